"""This module describes a typed fact in the same parts as a figure in a text."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

from citedesk.catalog import CATALOG, FactSpec
from citedesk.records.evidence import Fact
from citedesk.text.figures import Figure
from citedesk.text.formatting import AT_LEAST, whole_currency
from citedesk.text.mentions import Mention, mask_periods, subjects_in
from citedesk.text.periods import NO_PERIOD, Period, day_of, fill_period, only, span_of, without
from citedesk.text.terms import terms_in, words_in

_OWN_VARIETIES = ("net", "operating")
_CHANGES = frozenset("growth change return move gain".split())
_DAYS_IN_A_MONTH = 30.4
_TECHNICAL_TERMS = {"close": terms_in("stock price close"), "rsi_14": terms_in("RSI relative strength")}


def read_fact(fact: Fact, period_name: str = "") -> Mention:
    """Return the fact as a mention. The catalogue describes the facts that it knows, and a label the others."""
    unit, worth = whole_currency("" if fact.unit in ("count", AT_LEAST, "shares") else fact.unit)
    figure = Figure(0, 0, abs(fact.value) * worth, 0.0, -1 if fact.value < 0 else 0, unit)
    mention = replace(_read_label(fact.label), figure=figure, sign=1 if fact.value > 0 else 0)
    _, times = mask_periods(period_name)
    named = NO_PERIOD.union(*(span.period for span in times))
    if spec := CATALOG.get(fact.id):
        mention.moves, mention.subjects = spec.change, frozenset(spec.subjects.split())
        mention.period = _catalogue_period(fact, spec, named)
        mention.terms = mention.context = _TECHNICAL_TERMS.get(fact.id, mention.terms)
    else:
        mention.period = fill_period(mention.period, _dated_period(fact, named))
    return mention


@lru_cache(maxsize=4096)
def _read_label(label: str) -> Mention:
    masked, times = mask_periods(label)
    words = words_in(masked)
    terms = terms_in(masked)
    return Mention(
        Figure(0, 0, 0.0, 0.0),
        moves=not _CHANGES.isdisjoint(words) and "on" not in words[1:2],  # but for "return on equity"
        period=NO_PERIOD.union(*(span.period for span in times)),
        terms=terms,
        context=terms,
        subjects=subjects_in(words),
        words=frozenset(words),
        forecast="guidance" in words,
        may_forecast=bool({"guidance", "proposed", "estimate"}.intersection(words)),
    )


def _catalogue_period(fact: Fact, spec: FactSpec, named: Period) -> Period:
    variety = fact.id.partition("_")[0]
    varieties = spec.varieties.split() or ([variety] if variety in _OWN_VARIETIES else _OWN_VARIETIES)
    period = spec.period | {("variety", name) for name in varieties}
    if fact.span:
        return fill_period(frozenset({("span", fact.span)}), period)
    if fact.id == "close":
        return period | day_of(fact.period_end)
    if fact.topic != "fundamental" or not (named or "/" in fact.period):
        return period
    if not named:  # a fiscal year may be named for the calendar year after
        period |= {("year", fact.period_end.year), ("year", fact.period_end.year + 1)}
    return fill_period(period, _dated_period(fact, named))


def _dated_period(fact: Fact, named: Period) -> Period:
    """Return a fact's own dates. A period answers to its fiscal name, and to the calendar's."""
    try:
        end, start = fact.period_end, date.fromisoformat(fact.period.partition("/")[0])
    except ValueError:
        return named
    if start == end and not named:
        return day_of(end)
    days = (end - start).days
    period = without(named, "span") | _months_near(end) | {("ends", end.toordinal())}
    if not only(named, "year"):
        period |= {("year", end.year)}
    else:
        period |= {("calendar", "fiscal"), ("calendar_year", end.year)}
    if days > 20:
        return period | span_of(round(days / _DAYS_IN_A_MONTH), "month")
    return period | (span_of(1, "week") if days > 3 else NO_PERIOD)


def _months_near(end: date) -> Period:
    """Return the month in which a period ends. One that runs a few days into the next answers to both."""
    earlier = {("month", (end.month - 2) % 12 + 1)} if end.day <= 5 else set()
    return frozenset({("month", end.month), *earlier})
