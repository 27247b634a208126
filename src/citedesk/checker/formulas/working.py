"""This module writes a calculation out for a reader, with something else in the place of each id."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from citedesk.checker.formulas.syntax import Call, Constant, Node, Product, Sum, parse, write
from citedesk.records.claims import Calculation
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_value

_SIGNS = str.maketrans({"*": "×", "-": "−"})


class Piece(NamedTuple):
    """A piece of a formula is an operand's id, or the signs and brackets between two operands."""

    text: str
    is_operand: bool


def pieces(calculation: Calculation) -> Iterator[Piece]:
    """Split a formula at its operands. With their values put in, it reads as true arithmetic: `$8 × 25%`."""
    marked = write(_as_arithmetic(parse(calculation.formula)), lambda key: f"\n{key}\n")
    for place, text in enumerate(marked.split("\n")):
        if place % 2:
            yield Piece(text, is_operand=True)
        elif text:
            yield Piece(text.translate(_SIGNS), is_operand=False)


def with_values(
    calculation: Calculation, facts: Mapping[str, Fact], lang: str
) -> Iterator[tuple[str, str | None]]:
    """Yield the text of each piece with the operands' values put in, and its id if it is an operand."""
    for place, (text, is_operand) in enumerate(pieces(calculation)):
        if is_operand:
            fact = facts[text]
            shown = format_value(fact.value, fact.unit, lang)
            yield f"({shown})" if fact.value < 0 and place else shown, text
        else:
            yield text.replace(",", ";"), None  # a comma could be read as part of a number


def _as_arithmetic(node: Node) -> Node:
    """Leave out whatever only chose the unit, which is `percent`, `times` and a factor of 100."""
    match node:
        case Constant(100):
            return Constant(1)
        case Call("percent" | "times", (inner,)):
            return _as_arithmetic(inner)
        case Call(function, arguments):
            return Call(function, tuple(map(_as_arithmetic, arguments)))
        case Sum(added, subtracted):
            return Sum(tuple(map(_as_arithmetic, added)), tuple(map(_as_arithmetic, subtracted)))
        case Product(above, below):
            top, bottom = (
                tuple(_as_arithmetic(factor) for factor in side if factor != Constant(100))
                for side in (above, below)
            )
            return top[0] if len(top) == 1 and not bottom else Product(top or (Constant(1),), bottom)
    return node
