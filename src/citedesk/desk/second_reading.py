"""This module reads a refused figure again, in the few words that are its own.

A paragraph's sentences hold several subjects and periods, and the checker can give a figure its neighbour's. A refusal
therefore stands only if the figure also fails in its own clause.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from citedesk.records.claims import CheckResult, Claim
from citedesk.text.language import sentences

_NEW_CLAUSE = re.compile(
    r"[;:—]|,\s(?:and|but|so|yet|y|pero)\s|\s(?:but|while|whereas|when|though|although|because|which|against|versus"
    r"|after|pero|mientras|cuando|aunque|porque|frente)\s|,\s(?=\w+(?:ed|ing)\s)"
    r"|\s(?:and|y)\s(?=(?:an?|the|its|una?|el|la|su)\s)",
    re.I,
)
_WHEN_OR_WHOSE = re.compile(
    r"\s(?:in|for|on|at|during|over|since|last|a\syear|en|para|durante|desde)\b(?:\s[\w'’&-]+){0,5}", re.I
)
_ITS_NAME = re.compile(
    r"(?:\s(?!(?:the|a|an|and|or|but|is|was|are|were|that|to|el|la|y|es|fue)\b)[\w'’/-]+){1,3}", re.I
)
_LAST_YEAR = re.compile(r"\blast year\b", re.I)
_YEARS_NAMED = range(-30, 11)
"""A bare number is a year if it is this near to today's."""


def read_again(
    text: str, result: CheckResult, check: Callable[[str], CheckResult], today: date
) -> CheckResult:
    """Return the result without the refusals that a figure's own clause clears."""
    figures = [claim for claim in result.claims if claim.kind in ("figure", "placeholder", "formula")]
    claims = []
    for claim in result.claims:
        if claim.verdict == "unsupported" and _is_a_year(claim, today):
            continue
        if claim.verdict == "unsupported" and claim in figures:
            claim = next(_passes_alone(text, claim, figures, check, today), claim)
        claims.append(claim)
    return result.model_copy(update={"claims": claims})


def _is_a_year(claim: Claim, today: date) -> bool:
    return claim.kind == "figure" and claim.text.isdecimal() and int(claim.text) - today.year in _YEARS_NAMED


def _passes_alone(
    text: str, claim: Claim, figures: Sequence[Claim], check: Callable[[str], CheckResult], today: date
) -> Iterator[Claim]:
    """Yield the claim as its own clause supports it, if it does. It has to be the same source's figure."""
    if claim.source is None:
        return
    start, end = next((span for span in sentences(text) if span[1] > claim.start), (0, len(text)))
    start = max([start, *(other.end for other in figures if other.end <= claim.start)])
    end = min([end, *(other.start for other in figures if other.start >= claim.end)])
    before = _NEW_CLAUSE.split(text[start : claim.start])[-1].lstrip(", ")
    rest = _NEW_CLAUSE.split(text[claim.end : end])[0]
    following = _WHEN_OR_WHOSE.match(rest) or _ITS_NAME.match(rest)
    # "Last year" can be a length of time, or any part of the year before.
    before, after = (
        _LAST_YEAR.sub(f"in {today.year - 1}", words) for words in (before, following[0] if following else "")
    )
    for alone in check(f"{before}{claim.text}{after}.").claims:
        if (alone.text, alone.verdict, alone.source) == (claim.text, "supported", claim.source):
            yield alone.model_copy(update={"start": claim.start, "end": claim.end})
