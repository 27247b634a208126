"""This module reads a refused figure again, in the few words that are its own.

A paragraph's sentences hold several subjects and periods, and the checker can give a figure its neighbour's. A refusal
therefore stands only if the figure also fails in its own clause. Its value is never in doubt here: that is code's, or
a cited text's.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from citedesk.checker import Checker
from citedesk.checker.findings import Fault
from citedesk.i18n import month_name
from citedesk.records.claims import CheckResult, Claim
from citedesk.records.evidence import Evidence, Fact
from citedesk.text.language import sentence_at

_NEW_CLAUSE = re.compile(
    r"[;:—]|,\s(?:and|but|so|yet|then|y|pero)\s|\s(?:but|while|whereas|when|though|although|because|which|against"
    r"|versus|after|pero|mientras|cuando|aunque|porque|frente)\s|,\s(?=\w+(?:ed|ing)\s)"
    r"|\s(?:and|y)\s(?=(?:an?|the|its|una?|el|la|su)\s)",
    re.I,
)
_WHEN_OR_WHOSE = re.compile(
    r"\s(?:in|for|on|at|during|over|since|last|a\syear|en|para|durante|desde)\b(?:\s[\w'’&-]+){0,5}", re.I
)
_ITS_NAME = re.compile(
    r"(?:\s(?!(?:the|a|an|and|or|but|is|was|are|were|that|to|el|la|y|es|fue)\b)[\w'’/-]+){1,3}", re.I
)
_NAMES_A_PERIOD = re.compile(
    r"\b(?:(?:19|20)\d\d|FY\s?\d+|Q[1-4]|(?:first|second|third|fourth|latest|this)[\s-]quarter|quarterly|annual"
    r"|full-year|trailing|(?:\d+|twelve)[\s-](?:month|session|day|week)s?|currently|today|trimestral"
    r"|(?:primer|segundo|tercer|cuarto|último)\strimestre|(?:\d+|doce)\s(?:meses|sesiones|días)"
    r"|(?-i:January|February|March|April|May|June|July|August|September|October|November|December)"
    r"|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre)\b",
    re.I,
)
"""Without one of these, a clause's time is relative, as "a year ago" is, and too loose to refuse a figure by."""
_POINTS_TO_IT = re.compile(
    r"\b(?:today['’]s|(?:the|its)\s(?:current|trailing|underlying|present|usual))\s$", re.I
)
"""In "profit would not support today's {pe_ratio}", the words before these do not name the figure."""
_A_LENGTH_OF_SOMETHING = re.compile(r"\ban?\s\d+-(?:day|week|month|year)\s(?!period|basis)")
"""In "rose 15% on a 90-day pause", the days are the pause's."""
_NAMED_BEFORE = re.compile(r"\b(?:of|was|were|is|are|de|del|fue|es)\s$")
_A_VERB = re.compile(r"\s(?:will|would|could|should|may|might|can|must|has|have|had|\w+(?:ed|s))\b")
_TO_A_LEVEL = re.compile(r"\b(?:below|above|under|over|towards?|near|past|beyond|bajo|sobre|hacia)\s$", re.I)
_AN_EXTREME = re.compile(r"\b(?:recent|previous|prior)\s(?:low|high|peak|level|pace|rate)\sof\s$", re.I)
"""In "growth falls below the recent low of {x}", no word near the figure says what it measures."""
_OF_A_REPORT = re.compile(
    r"\b(?:quarterly|annual|\w+-quarter)\s(?=(?:report|results|filing|release)\b)", re.I
)
"""A stock's move "on the quarterly report" is a day's, and not a quarter's."""
_A_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_USUAL_WINDOW = re.compile(
    r"(?:5|10|12|14|20|50|52|60|90|200|twelve|eight|doce|ocho|cinco)(?:\s(?P<noun>\w+))?", re.I
)
_OF_A_WINDOW = re.compile(
    r"sesiones|sessions?|días|days?|semanas|weeks?|meses|months?|trimestres|quarters", re.I
)
_AN_AVERAGE = re.compile(r"\b(?:medias?|averages?)\b", re.I)
_OF_A_WHOLE = re.compile(r"\sof\s(?:the|its|their|all|total|revenue|sales|profits?|earnings|assets|\{)", re.I)
_YEARS_NAMED = range(-30, 11)
"""A bare number is a year if it is this near to today's."""


def read_again(
    text: str, cites: Sequence[str], checker: Checker, evidence: Evidence, facts: Mapping[str, Fact]
) -> CheckResult:
    """Check a paragraph, and return the result without the refusals that a figure's own clause clears."""
    result = checker.overlooking("chance").check(text, cites)
    figures = [claim for claim in result.claims if claim.kind in ("figure", "placeholder", "formula")]
    own_events = {event.ref for event in evidence.events}
    claims = []
    for claim in result.claims:
        if claim.verdict == "supported" or claim not in figures:
            claims.append(claim)
        elif not _is_a_time(text, claim, evidence.as_of):
            before, after = (_OF_A_REPORT.sub("", words) for words in _own_words(text, claim, figures))
            overlooked: list[Fault] = ["chance"]
            if not _names_a_period(before, after, facts.get(claim.source or "")):
                overlooked.append("period")
            if claim.source in own_events and not _A_NAME.search(before):
                overlooked.append("owner")
            if claim.kind != "figure" and (_TO_A_LEVEL.search(before) or text.startswith(" of ", claim.end)):
                overlooked.append("level")
            alone = checker.overlooking(*overlooked).check(f"{before}{claim.text}{after}.", cites)
            claims.append(_as_cleared(claim, alone))
    return result.model_copy(update={"claims": claims})


def _names_a_period(before: str, after: str, fact: Fact | None) -> bool:
    """Say whether a clause names a period, other than the very month in which its fact's period ends."""
    clause = f"{before} {_A_LENGTH_OF_SOMETHING.sub('', after)}"
    if fact:
        for lang in ("en", "es"):
            own_month = rf"\b{month_name(fact.period_end, lang)}(?:\sde)?\s{fact.period_end.year}\b"
            clause = re.sub(own_month, "", clause, flags=re.I)
    return bool(_NAMES_A_PERIOD.search(clause))


def _is_a_time(text: str, claim: Claim, today: date) -> bool:
    """Say whether a number that no source has is only a year, a usual window, or "a quarter" of a year."""
    if claim.kind != "figure" or claim.verdict != "unsupported":
        return False
    if claim.text.isdecimal() and int(claim.text) - today.year in _YEARS_NAMED:
        return True
    if claim.text.lower() in ("a quarter", "one quarter"):
        return text.startswith(" of ", claim.end) and not _OF_A_WHOLE.match(text, claim.end)
    window = _USUAL_WINDOW.fullmatch(claim.text)
    if window and window["noun"]:
        return bool(_OF_A_WINDOW.fullmatch(window["noun"]))
    start, _ = sentence_at(text, claim.start)
    return bool(
        window and _AN_AVERAGE.search(text, start, claim.start) and text[: claim.start].endswith(" de ")
    )


def _own_words(text: str, claim: Claim, figures: Sequence[Claim]) -> tuple[str, str]:
    """Return the words of a figure's clause that stand before it, and the few after it that name or date it."""
    start, end = sentence_at(text, claim.start)
    start = max([start, *(other.end for other in figures if other.end <= claim.start)])
    end = min([end, *(other.start for other in figures if other.start >= claim.end)])
    rest = _NEW_CLAUSE.split(text[claim.end : end])[0]
    before = _NEW_CLAUSE.split(text[start : claim.start])[-1].lstrip(", ")
    following = _WHEN_OR_WHOSE.match(rest)
    if not following and not (_NAMED_BEFORE.search(before) and _A_VERB.match(rest)):
        following = _ITS_NAME.match(rest)
    if stands_as_a_noun := _POINTS_TO_IT.search(before):
        before = stands_as_a_noun[0]
    elif _AN_EXTREME.search(before):
        before = ""
    return before, following[0] if following else ""


def _as_cleared(claim: Claim, alone: CheckResult) -> Claim:
    """Return the claim as its own clause supports it, or else as it is. It has to stay the same source's figure."""
    for found in alone.claims:
        if (found.text, found.source, found.verdict) == (claim.text, claim.source, "supported"):
            return found.model_copy(update={"start": claim.start, "end": claim.end})
    return claim
