"""This module tells which figures of an expression need no source, because its form explains them."""

import re
from collections.abc import Iterator, Mapping

from citedesk.checker.worked_steps.expressions import Node
from citedesk.text.figures import PERCENT, POINTS, Figure

SCALE_CHANGES = (1e3, 1e6, 1e9)
_PERIODS_IN_A_YEAR = {365: "days", 360: "days", 52: "weeks", 12: "months", 4: ""}
_NOT_COUNTED = frozenset(
    "to and for then in as is or which so we if quarters para y es o trimestres".split()
) | {""}
"""Any other word after a number says what it counts, as in "12 stores", and that needs a source."""
_MEAN = re.compile(r"\b(?:average|avg|mean|medi[ao]|promedio)\b")
_PERCENTAGE = re.compile(r"percent|porcent|%")
_CONVERSION = re.compile(r"thousands|[mb]illions|convert|miles|millones")


def constants_of(node: Node, result: Figure | None, line: str, sums: Mapping[float, int]) -> list[Figure]:
    """Return the constants of an expression that is said to come to `result`.

    `line` is the text around it, in lower case. `sums` holds the number of terms in each earlier sum.
    """
    found: list[Figure] = []
    for inner in node.walk():
        if inner.kind == "+":
            found += _ones(inner)
        elif inner.kind == "^":
            found += _root(inner.parts[1])
        elif inner.kind == "*":
            found += [
                part.figure
                for part in inner.parts
                if part.figure
                and _is_plain(part)
                and _is_factor(part, part.figure, inner, result, line, sums)
            ]
    if len(found) >= node.size:  # "4 x 12" works on nothing
        return []
    return sorted(set(found), key=lambda figure: figure.start)


def _is_plain(node: Node) -> bool:
    return node.noun in _NOT_COUNTED or node.noun.startswith(("divid", "multipl"))


def _is_bare(figure: Figure) -> bool:
    return not figure.unit and figure.scale == 1


def _is_one(node: Node) -> bool:
    figure = node.figure
    return figure is not None and _is_plain(node) and (figure.value, figure.unit) in ((1, ""), (100, PERCENT))


def _ones(total: Node) -> Iterator[Figure]:
    """Yield the 1 of "1 + rate" and "ratio - 1". That of "$5 million + 1" is no constant."""
    if len(total.parts) != 2:
        return
    for one, other in (total.parts, total.parts[::-1]):
        rate = other.figure
        is_rate = not rate or rate.unit == PERCENT or (_is_bare(rate) and rate.step < 1)
        if one.figure and _is_one(one) and is_rate:
            yield one.figure
            return


def _root(exponent: Node) -> list[Figure]:
    """Return the 1 and the n of a compound rate's 1/n."""
    parts = exponent.parts
    if exponent.kind != "*" or len(parts) != 2 or not _is_one(parts[0]) or not parts[1].divides:
        return []
    return [f for f in exponent.figures() if f.value.is_integer() and f.value <= 100]


def _is_factor(
    part: Node, figure: Figure, product: Node, result: Figure | None, line: str, sums: Mapping[float, int]
) -> bool:
    """Return whether a factor or a divisor makes a percentage, a mean, a rate for a year or another scale."""
    others = [other for other in product.parts if other is not part]
    has_ratio = any(other.divides or other.has_division() for other in others)
    if figure.value == 100 and figure.unit in ("", PERCENT):
        if part.divides:
            return any(f.unit in (PERCENT, POINTS) for other in others for f in other.figures())
        if result and not (_is_bare(result) or result.unit in (PERCENT, POINTS)):
            return False
        is_fraction = all(_is_bare(f) and f.step < 1 for other in others for f in other.figures())
        return has_ratio or (is_fraction and (not product.has_words() or bool(_PERCENTAGE.search(line))))
    if part.divides and not figure.unit and _is_mean(figure.value, others[0], line, sums):
        return True
    if figure.value in SCALE_CHANGES and not figure.unit:
        return not product.has_words() or bool(_CONVERSION.search(line))
    if figure.value in _PERIODS_IN_A_YEAR and figure.unit in ("", _PERIODS_IN_A_YEAR[int(figure.value)]):
        if part is product.parts[0] and figure.value < 360 and others[0].divides:  # "12 / 40" is a share
            return False
        return has_ratio or part.divides or not product.has_words()
    return False


def _is_mean(count: float, total: Node, line: str, sums: Mapping[float, int]) -> bool:
    if total.kind == "+":
        return count == len(total.parts)
    if total.figure:
        return count == sums.get(total.figure.value)
    return total.kind == "words" and count in range(2, 13) and bool(_MEAN.search(line))
