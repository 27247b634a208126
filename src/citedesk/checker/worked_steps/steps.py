"""This module follows a calculation from one side to the next, and from line to line."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citedesk.checker.worked_steps.constants import SCALE_CHANGES, constants_of
from citedesk.checker.worked_steps.expressions import Node, sub_expressions
from citedesk.checker.worked_steps.rounding import NEAR, fit, value_of
from citedesk.checker.worked_steps.sides import Link, Side, read_sides
from citedesk.checker.worked_steps.tokens import tokens
from citedesk.text.figures import Figure
from citedesk.text.language import lowered

_ARITHMETIC = re.compile(
    r"[=≈≃≅×÷^]|\\(?:[dt]?frac|times|approx)|divid(?!end)|multipl[yi]|subtract|adding"
    r"|\s(?:[*/x+]\s|[-−]\s[$€£(]?\d)"
    r"|\b(?:equals\b|(?:plus|minus|less|times|más|menos|[-−])\s[$€£(]?\d|(?:suma|resta)(?:r|ndo|mos)\b)"
)
_FALL = re.compile(
    r"decreas|declin|loss|drop|fall|fell|lower|reduc|outflow|deficit|negative|caída|pérdida|descens"
)
_NOT_OF_A_NAME = re.compile(r"\W+")
_REACH = 200
"""Words and figures that are more than this many characters from an expression do not bear on it."""


@dataclass(frozen=True)
class Step:
    """A step is one expression, with what the text says it comes to.

    In "(4 + 6) / 2 = 10 / 2 = 5" there are two steps, and 10 is a result of the first and an operand of the second.
    """

    operands: tuple[Figure, ...]
    """These need a source or an earlier step."""
    constants: tuple[Figure, ...]
    """These need no source where they stand, like the 100 that makes a percentage."""
    results: tuple[Figure, ...]
    """The text says that the expression, or a part of it, comes to these. There are none if `value` is None."""
    value: float | None
    """This is None if a term is in words. Before a lone result it is in that one's terms: 38.83 for "= 39%"."""
    holds: bool
    """Every result is a fair rounding of the value."""
    near_miss: bool
    """The step does not hold, but is within 0.2%."""


def has_arithmetic(text: str) -> bool:
    """Say whether a text has a sign or a word of arithmetic. One that has none has no steps."""
    return bool(_ARITHMETIC.search(lowered(text)))


def read_steps(text: str, figures: Sequence[Figure]) -> list[Step]:
    """Return the text's steps in order. `figures` are its figures in order, placed from the start of `text`."""
    if not figures or not has_arithmetic(text):
        return []
    lower = lowered(text)
    placed: list[tuple[int, Step]] = []
    sums: dict[float, int] = {}
    for sides in read_sides(tokens(text, figures)):
        for chain in _chains(sides, lower):
            for index, side in enumerate(chain):
                if side.node.parts and (step := _step(chain, index, lower, sums)):
                    placed.append((side.start, step))
    return [step for _, step in sorted(placed, key=lambda entry: entry[0])]


def _chains(sides: list[Side], text: str) -> Iterator[list[Side]]:
    """Yield each run of sides that are said to be equal. A line that repeats the last one's name goes on with it."""
    chain: list[Side] = []
    name = ""
    after_words = False
    for index, side in enumerate(sides):
        is_linked = side.link in (Link.EQUALS, Link.GIVES)
        if not is_linked and index + 1 < len(sides) and sides[index + 1].link is Link.EQUALS:
            previous, name = name, _NOT_OF_A_NAME.sub("", text[side.start : side.end])
            if name == previous and chain and (side.node.has_words() or side.node.figure):
                following = sides[index + 1]
                # After a result, the same name may start afresh, for another year.
                is_open = chain[-1].node.parts and not following.node.parts
                following.link = Link.GIVES if is_open else Link.MAYBE
                after_words = False
                continue
        elif side.node.kind == "words":
            after_words = side.link is not Link.GIVES or side.node.size > 1
            continue
        if side.carries_on and chain and not after_words:
            side = _carried_on(side, chain[-1], sides[index + 1 : index + 2])
        if side.link is Link.NONE or side.carries_on or (after_words and side.link is not Link.EQUALS):
            yield chain
            chain = []
        after_words = False
        chain.append(side)
    yield chain


def _carried_on(side: Side, last: Side, following: list[Side]) -> Side:
    """Put the figure before "dividing by 1,000 gives" in the place of the term that is left unsaid."""
    has_result = any(other.link is not Link.NONE and other.node.figure for other in following)
    if not has_result or not last.node.figure or not side.node.parts or side.start - last.end > _REACH:
        return side
    return replace(side, node=replace(side.node, parts=(last.node, *side.node.parts[1:])))


def _step(chain: list[Side], index: int, text: str, sums: dict[float, int]) -> Step | None:
    side, node = chain[index], chain[index].node
    line = text[max(side.start - _REACH, 0) : side.start].rpartition("\n")[2]
    line += text[side.start : side.end + _REACH].partition("\n")[0]
    following = chain[index + 1] if index + 1 < len(chain) else None
    if following is None and index and chain[index - 1].node.figure and side.link is Link.EQUALS:
        following = replace(chain[index - 1], link=Link.MAYBE)  # "65% = 520 / 800"
    constants = constants_of(node, following.node.figure if following else None, line, sums)
    results: list[Figure] = []
    value, miss = value_of(node), 0.0
    if following and not node.has_words() and not following.node.has_words():
        found = fit(node, constants, following.node, any_sign=bool(_FALL.search(line)))
        if found.miss == 0 or _is_asserted(side, following, found.miss):
            miss = found.miss
            if result := following.node.figure:
                value = found.value
                results = [result, *_restatements(chain, index + 1)]
                if not found.rescaled and result.scale != 1 and any(f.scale != 1 for f in node.figures()):
                    constants = [figure for figure in constants if figure.value not in SCALE_CHANGES]
            else:
                results, part_miss = _worked_parts(node, constants, following.node)
                miss = max(miss, part_miss)
    if not results and not miss and not _stands_alone(side, constants):
        return None
    for total in (inner for inner in node.walk() if inner.kind == "+" and not inner.has_words()):
        for result in results:
            if fit(total, (), Node("figure", figure=result)).miss <= NEAR:
                sums[result.value] = len(total.parts)
    return Step(
        operands=tuple(sorted((f for f in node.figures() if f not in constants), key=lambda f: f.start)),
        constants=tuple(constants),
        results=tuple(results),
        value=value if math.isfinite(value) else None,
        holds=miss == 0,
        near_miss=0 < miss <= NEAR,
    )


def _is_asserted(side: Side, following: Side, miss: float) -> bool:
    """Return whether the text surely says that two sides are equal, though their values differ."""
    if following.link is Link.EQUALS:
        return True
    may_be_range = all(o.kind == "share" or o[:2] == ("sign", "-") for o in side.operators)
    if may_be_range and side.link is not Link.EQUALS:
        return False
    return following.link is Link.GIVES or miss <= NEAR


def _stands_alone(side: Side, constants: list[Figure]) -> bool:
    """Return whether an expression with no result is arithmetic, unlike "10-15%" or "rated 3/4"."""
    if not side.node.figures() or all(o.text == "-" or o.kind == "share" for o in side.operators):
        return side.link is Link.EQUALS and bool(constants)
    if side.link is Link.EQUALS:
        return True
    return bool(constants) and (len(side.operators) > 1 or side.operators[0].kind != "sign")


def _restatements(chain: list[Side], index: int) -> Iterator[Figure]:
    """Yield the figures after a result that say it again: "0.3883, or 38.83%, about 39%"."""
    for later in range(index + 1, len(chain)):
        result, again = chain[index].node, chain[later].node
        if not again.figure or fit(result, (), again).miss > 0:
            return
        yield again.figure


def _worked_parts(node: Node, constants: list[Figure], reduced: Node) -> tuple[list[Figure], float]:
    """Return the figures of a partly worked expression that parts of `node` come to, and the worst miss."""
    known = {(figure.value, figure.unit) for figure in node.figures()}
    parts = [*sub_expressions(node), *(inner for inner in node.walk() if inner.figure)]
    results, worst = [], 0.0
    for inner in reduced.walk():
        if inner.figure and (inner.figure.value, inner.figure.unit) not in known:
            unsigned = Node("figure", figure=inner.figure)
            miss = min(fit(part, constants, unsigned, any_sign=True).miss for part in parts)
            if miss <= NEAR:
                results.append(inner.figure)
                worst = max(worst, miss)
    return results, worst
