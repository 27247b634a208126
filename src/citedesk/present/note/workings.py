"""This module writes a note's calculations out for a reader, in any format."""

import ast
import math
import re
from collections.abc import Callable
from functools import lru_cache

from citedesk.checker.formulas import pieces
from citedesk.checker.formulas.working import Piece
from citedesk.evidence.arithmetic import Operand, work_out
from citedesk.i18n import Phrase, localize_number, translate
from citedesk.records.claims import Calculation
from citedesk.records.note import Figure, ResearchNote, Series
from citedesk.text.formatting import format_value, format_with_decimals, scale_of

_PERCENTAGES = ("%", "pp")
_TOKEN = re.compile(r"(?P<name>[^\W\d]\w*)|(?P<number>\d[\d.]*(?:e[+-]?\d+)?)|\*\*|.")
_SIGNS = {"**": "^", "*": "×", "-": "−", ",": ";"}  # a comma could be read as part of a number
_FUNCTIONS = {
    "count": Phrase.in_context("a function", "count"),
    "largest_fall": Phrase.in_context("a function", "largest fall"),
    "mean": Phrase.in_context("a function", "mean"),
    "median": Phrase.in_context("a function", "median"),
    "percent_below": Phrase.in_context("a function", "share below"),
    "round": Phrase.in_context("a function", "rounded"),
    "sqrt": "√",
}


class Working:
    """A working is one calculation as true arithmetic: `$230.00 / $198.53 − 1`, which is 15.85%."""

    def __init__(self, figure: Figure, note: ResearchNote) -> None:
        assert figure.formula is not None
        self._note = note
        if figure.by_model:
            self._keeps_percent_signs = True
            self.pieces = list(
                pieces(Calculation(**figure.model_dump(include={"formula", "value", "unit"}), operands=[]))
            )
            return
        simpler = _simplified(figure.formula)
        self._keeps_percent_signs = _holds_with_fractions(simpler, figure, note)
        formula = simpler if self._keeps_percent_signs else figure.formula
        self.pieces = [_piece(token, figure, note.lang) for token in _TOKEN.finditer(formula)]

    def written(self, operand: Callable[[str], str]) -> str:
        """Return the formula with something else, such as a letter, in the place of each operand's id."""
        return "".join(operand(text) if is_operand else text for text, is_operand in self.pieces)

    def with_values(self) -> str:
        """Return the arithmetic with each operand's value in it. A series, or a lone operand, goes by its name."""
        if len(self.pieces) == 1 and self.pieces[0].is_operand:
            return self._note.figures[self.pieces[0].text].label
        parts: list[str] = []
        for text, is_operand in self.pieces:
            shown = self._value(text) if is_operand else text
            follows_a_sign = "".join(parts).rstrip().endswith(tuple("+−×/^"))
            parts.append(f"({shown})" if is_operand and shown.startswith("−") and follows_a_sign else shown)
        return "".join(parts)

    def _value(self, key: str) -> str:
        if key in self._note.series:
            return described(self._note.series[key])
        operand = self._note.figures[key]
        if operand.unit in _PERCENTAGES and not self._keeps_percent_signs:
            return format_value(operand.value, "", self._note.lang)
        return exact_value(operand, self._note.lang)


def described(series: Series) -> str:
    """Return a series' label with its first and last days."""
    return f"{series.label}, {min(series.values)} – {max(series.values)}" if series.values else series.label


def exact_value(figure: Figure, lang: str) -> str:
    """Write a figure with more digits than the note's text gives it. Billions keep their millions, as in a filing."""
    return in_full(figure.value, figure.unit, lang)


@lru_cache(maxsize=4_096)  # a figure is written again in each calculation that uses it
def in_full(value: float, unit: str, lang: str) -> str:
    """Write a value as `exact_value` writes a figure."""
    size = scale_of(value)
    if size == 1 or unit in (*_PERCENTAGES, "x"):
        return format_value(value, unit, lang)
    decimals = f"{value / size:.3f}".partition(".")[2].rstrip("0")
    return format_with_decimals(value, unit, len(decimals), lang)


def period_of(figure: Figure) -> str:
    """Write a figure's day, or its first and last days."""
    return figure.period.replace("/", " – ")


def _piece(token: re.Match[str], figure: Figure, lang: str) -> Piece:
    text = token[0]
    if text in figure.operands:
        return Piece(text, is_operand=True)
    if token["name"]:
        return Piece(translate(_FUNCTIONS.get(text, text), lang), is_operand=False)
    if token["number"]:
        return Piece(localize_number(f"{float(text):,.12g}", lang), is_operand=False)
    return Piece(_SIGNS.get(text, text), is_operand=False)


@lru_cache(maxsize=4_096)  # notes share most of their formulas
def _simplified(formula: str) -> str:
    return ast.unparse(_without_hundreds(ast.parse(formula, mode="eval").body))


def _without_hundreds(node: ast.expr) -> ast.expr:
    """Leave out each factor or divisor of 100, which only turns a fraction into a percentage or back."""
    match node:
        case ast.BinOp(op=ast.Mult() | ast.Div(), left=other, right=ast.Constant(value=100)):
            return _without_hundreds(other)
        case ast.BinOp(op=ast.Mult(), left=ast.Constant(value=100), right=other):
            return _without_hundreds(other)
        case ast.BinOp(op=sign, left=left, right=right):
            return ast.BinOp(_without_hundreds(left), sign, _without_hundreds(right))
        case ast.UnaryOp(op=unary, operand=inner):
            return ast.UnaryOp(unary, _without_hundreds(inner))
        case ast.Call(func=function, args=arguments):
            return ast.Call(function, [_without_hundreds(argument) for argument in arguments], [])
    return node


def _holds_with_fractions(formula: str, figure: Figure, note: ResearchNote) -> bool:
    """Say whether a formula gives the figure when 5% is read as 0.05, as a reader would."""

    def as_read(value: float, unit: str) -> float:
        return value / 100 if unit in _PERCENTAGES else value

    operands: dict[str, Operand] = {}
    for key in figure.operands:
        if series := note.series.get(key):
            operands[key] = [as_read(value, series.unit) for _, value in sorted(series.values.items())]
        else:
            operands[key] = as_read(note.figures[key].value, note.figures[key].unit)
    try:
        found = work_out(formula, operands)
    except ValueError:
        return False
    # These two functions give a percentage by themselves.
    gives_percent = formula.startswith(("largest_fall(", "percent_below("))
    expected = figure.value if gives_percent else as_read(figure.value, figure.unit)
    return math.isclose(found, expected, rel_tol=1e-6, abs_tol=1e-9)
