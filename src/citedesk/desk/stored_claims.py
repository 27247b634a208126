"""This module holds a stored point to what is true of it under any version of the checker.

It does not read the sentence. It confirms that the verdicts which the run stored fit the draft and the sources.
"""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from citedesk.checker import Item
from citedesk.desk.assignment import Citable
from citedesk.present.prose import fill_in
from citedesk.records.claims import Claim
from citedesk.records.evidence import Fact
from citedesk.records.runs import Point
from citedesk.text.formatting import format_value

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_SPACE_IN_DIGITS = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_HEDGE = re.compile(
    r"[~≈<>≤≥+]|\b(?:about|around|roughly|approx\w*|some|nearly|almost|near|circa|over|above|more|exceed\w*|least"
    r"|topped|under|below|less|fewer|un[oa]s|casi|cerca|alrededor|aproximadamente|torno|más|encima|super\w+|menos"
    r"|debajo|inferior)\b",
    re.I,
)
_HEDGE_REACH = 40
"""A word such as "about" is looked for this many characters before a figure."""
_CONVENTIONAL_LEVELS = range(0, 101, 10)
_DUST = 1e-9


class _Number(NamedTuple):
    value: float
    step: float
    """This is what its last digit is worth."""


def stored_faults(point: Point, sources: Mapping[str, Citable], lang: str) -> Iterator[str]:
    """Yield a sentence for each way in which a point's stored claims do not fit its draft, text or sources."""
    for key in point.cites:
        if key not in sources:
            yield f"There is no source {key[:40]!r}."
    for claim in point.claims:
        if fault := _fault(claim, point, sources):
            yield f"{claim.text!r} in {point.draft[:70]!r}: {fault}."
    facts = {key: item for key, item in sources.items() if isinstance(item, Fact)}
    if fill_in(point.draft, point.claims, facts, lang) != point.text:
        yield f"{point.text!r} is not what its draft and its facts give."


def _fault(claim: Claim, point: Point, sources: Mapping[str, Citable]) -> str | None:
    if claim.verdict != "supported":
        return f"it was {claim.verdict}"
    if point.draft[claim.start : claim.end] != claim.text:
        return "the draft does not have it at that place"
    if claim.source is None and claim.kind in ("figure", "placeholder", "citation"):
        return "it names no source"
    for key in filter(None, [claim.source, *(claim.calculation.operands if claim.calculation else ())]):
        if key not in sources or key not in point.cites:
            return f"its source {key[:40]!r} is not among those cited"
    if claim.source is None:
        return None
    if claim.kind == "placeholder" and claim.source.lower() not in re.findall(
        r"[^{}\s]+", claim.text.lower()
    ):
        return f"it is filled in from {claim.source}, which is another fact"
    if claim.kind == "figure" and not _digits_agree(claim, point.draft, sources[claim.source]):
        return f"{claim.source} does not have these digits"
    return None


def _digits_agree(claim: Claim, draft: str, source: Citable) -> bool:
    """Say whether the source has a number that rounds to the claim's, at any scale."""
    said = list(_numbers(claim.text))
    if not said:  # it is written in words
        return True
    hedged = bool(_HEDGE.search(draft[max(claim.start - _HEDGE_REACH, 0) : claim.end + 1]))
    if isinstance(source, Fact):
        if hedged and any(number.value in _CONVENTIONAL_LEVELS for number in said):  # "RSI is below 70"
            return True
        known = [abs(source.value), *(n.value for n in _numbers(format_value(source.value, source.unit)))]
    else:
        text = Item.of(source).text
        found_as = claim.reason.partition(" has ")[2]
        if found_as and not _DIGITS.search(found_as) and found_as in text:  # the source has it in words
            return True
        known = [number.value for number in _numbers(text)]
    return any(_rounds_to(value, number, hedged=hedged) for value in known for number in said)


def _numbers(text: str) -> Iterator[_Number]:
    """Yield each run of digits as it reads with a decimal point, and with a decimal comma."""
    for digits in {*_DIGITS.findall(text), *_DIGITS.findall(_SPACE_IN_DIGITS.sub("", text))}:
        for mark, grouping in (".,", ",."):
            whole, _, decimals = digits.replace(grouping, "").partition(mark)
            if mark not in decimals and math.isfinite(value := float(f"{whole}.{decimals}")):
                yield _Number(value, 10.0 ** -len(decimals))


def _rounds_to(value: float, said: _Number, *, hedged: bool) -> bool:
    slack = said.step / 2
    if hedged:  # "more than 10" covers up to 20
        slack = said.step
        while slack * 10 <= said.value and math.isclose(
            round(said.value / slack / 10) * slack * 10, said.value
        ):
            slack *= 10
    if not value or not said.value:
        return abs(value - said.value) <= slack
    power = round(math.log10(said.value / value))
    return any(
        abs(value * 10.0**n - said.value) <= slack * (1 + _DUST) for n in (power - 1, power, power + 1)
    )
