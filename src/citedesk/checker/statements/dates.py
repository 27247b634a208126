"""This module checks the date that a sentence gives an event."""

from collections.abc import Iterator
from datetime import date, timedelta

from citedesk.checker.findings import Finding
from citedesk.checker.sources import Item
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.text.formatting import one_line
from citedesk.text.periods import Period, PeriodSpan, conflict, day_of, only
from citedesk.text.sentences import Passage
from citedesk.text.vocabulary import MAY_FORECAST

_DATES_AN_EVENT = ("on ", "el ")
_DATES_BY_YEAR = ("since ", "until ", "in ", "desde ", "en ")
_SAME_EVENT, _SAME_WORDS = 0.6, 0.99
"""A source's sentence tells the same event if it has this share of the terms, and for a bare year all of them."""
_MOST_DATES = 6
_DAYS_TO_BE_TOLD = 4
"""A story may come out this many days after its event, or the day before it."""


def dates(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each day, or year, that the sentence says something happened on."""
    has_figures = bool(sentence.passage.mentions)
    for span in sentence.passage.times[:_MOST_DATES]:
        said = only(span.period | span.base, "year", "month", "day")
        before = sentence.text[max(span.start - 10, 0) : span.start].lower()
        if only(said, "day") and before.endswith(_DATES_AN_EVENT):
            yield from _check_day(said, span, sentence)
        elif said and not only(said, "day") and before.endswith(_DATES_BY_YEAR) and not has_figures:
            yield from _against_tellings(said, span, sentence, _SAME_WORDS)


def _check_day(said: Period, span: PeriodSpan, sentence: Sentence) -> Iterator[Statement]:
    prose = sentence.matcher.index.prose
    near, elsewhere, teller = _stories_telling(said, sentence)
    told = _against_tellings(said, span, sentence, _SAME_EVENT)
    if told and (told[0].finding.supported or near < _SAME_EVENT):
        yield from told
    elif teller and elsewhere >= _SAME_EVENT and near <= elsewhere / 2:
        reason = f"wrong date: {teller.id} tells of it on {teller.dated}, and no source near this date does"
        yield Statement(span.start, span.end, Finding("unsupported", reason, kind="date"), teller.id)
    elif MAY_FORECAST.isdisjoint(sentence.passage.words) and prose.dates_events and not prose.has_day(said):
        yield Statement(span.start, span.end, Finding("unsupported", "no source has this date", kind="date"))


def _stories_telling(said: Period, sentence: Sentence) -> tuple[float, float, Item | None]:
    """Return how well a story near the date tells the event, how well one of another date does, and that story."""
    terms = sentence.passage.terms - sentence.company_terms
    near, elsewhere, teller = 0.0, 0.0, None
    is_past = MAY_FORECAST.isdisjoint(sentence.passage.words - {"guidance", "outlook", "forecast"})
    if len(terms) > 1 and is_past:
        for share, item in sentence.matcher.index.prose.stories_about(terms):
            if item.has_day(said) or any(not conflict(said, day) for day in _days_around(item.dated)):
                near = max(near, share)
            elif share > elsewhere:
                elsewhere, teller = share, item
    return near, elsewhere, teller


def _against_tellings(said: Period, span: PeriodSpan, sentence: Sentence, share: float) -> list[Statement]:
    """Return the verdict of the sources' sentences that tell the same event and date it."""
    terms = sentence.passage.terms - sentence.company_terms
    if len(terms) < 2:
        return []
    alike = sentence.matcher.index.prose.sentences_about(terms)
    dimension = "day" if only(said, "day") else "month" if only(said, "month") else "year"
    others = []
    for shared, item, passage in alike:
        told = [period for period in _dates_of(passage) if only(period, dimension)]
        if any(not conflict(said, period) for period in told):
            if shared < share:
                return []
            finding = Finding("supported", f"{item.id} has this date", kind="date")
            return [Statement(span.start, span.end, finding, item.id)]
        if told and shared >= share and (dimension == "day" or len(passage.terms - terms) <= 2):
            others.append((item, passage))
    if not others or (dimension == "day" and any(item.has_day(said) for item, _ in others)):
        return []  # the source may give the day in another sentence
    item, passage = others[0]
    reason = f"wrong date: {item.id} says: {one_line(item.text[passage.start : passage.end], 120)}"
    return [Statement(span.start, span.end, Finding("contradicted", reason, kind="date"), item.id)]


def _dates_of(passage: Passage) -> Iterator[Period]:
    for span in passage.times:
        yield only(span.period | span.base, "year", "month", "day")


def _days_around(day: date | None) -> list[Period]:
    if day is None:
        return []
    return [day_of(day + timedelta(days=offset)) for offset in range(-_DAYS_TO_BE_TOLD, 2)]
