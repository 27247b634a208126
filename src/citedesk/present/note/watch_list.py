"""This module picks the conditions that are worth watching, where no model has named any.

Each threshold is a level that the company or its stock has set itself, or zero. They are not the rule's triggers.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from citedesk.evidence.conditions import condition_fault
from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    HIGHEST_CLOSE,
    LOWEST_CLOSE,
    days_of,
    enter_price_range,
    one_offs_between,
    past_figures,
    prices_are_doubted,
    value_of,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.points import Condition

_MOST_CONDITIONS, _FEWEST_PERIODS = 4, 3
_RECENT_PERIODS = 5
"""Five quarters hold every season, and the latest quarter's own a year before."""
_THIN_MARGIN, _NEAREST_POINTS = 5.0, 0.25
_NEAREST_LEVEL = 0.04
"""A price level within this share of the close would be crossed by noise."""


class Watch(NamedTuple):
    """A watch is a condition, with the formula of its threshold and a sentence that says what that is."""

    condition: Condition
    formula: str | None
    """A threshold of zero has no formula."""
    meaning: str


class _Level(NamedTuple):
    fact: str
    formula: str | None
    meaning: str


def watch_list(note: NoteWriter, action: Action) -> list[Watch]:
    """Return a few conditions that are not yet met, and that would count against the call."""
    if action == "hold":
        warnings, recoveries = _watches(note, "<", "sell"), _watches(note, ">", "buy")
        return [*_first_and_last(warnings), *_first_and_last(recoveries)]
    return _watches(note, "<" if action == "buy" else ">", "hold")[:_MOST_CONDITIONS]


def _first_and_last(watches: list[Watch]) -> list[Watch]:
    """Keep the most telling figure of the business, and the price."""
    return [*watches[:-1][:1], *watches[-1:]]


def _watches(note: NoteWriter, comparison: Literal["<", ">"], moves_to: Action) -> list[Watch]:
    watches: dict[str, Watch] = {}
    levels = _warnings(note) if comparison == "<" else _recoveries(note)
    for fact, formula, meaning in levels:
        threshold = value_of(note, formula) if formula else 0.0
        condition = Condition(fact=fact, comparison=comparison, threshold=threshold, moves_to=moves_to)
        if condition_fault(condition, None, note.evidence) is None and not _is_as_good_as_met(
            note, condition
        ):
            watches.setdefault(fact, Watch(condition, formula, meaning))
    return list(watches.values())


def _is_as_good_as_met(note: NoteWriter, condition: Condition) -> bool:
    """Say whether a past level is so near today's that passing it would tell nothing."""
    now = note.evidence.facts[condition.fact]
    nearest = _NEAREST_POINTS if now.unit == "%" and condition.threshold else abs(now.value) / 1000
    return abs(now.value - condition.threshold) <= nearest


def _warnings(note: NoteWriter) -> Iterator[_Level]:
    if note.has("operating_margin") and note.value("operating_margin") > 0:
        weakest = _extreme(note, "operating_margin", "min")
        if weakest and value_of(note, weakest) > 0:
            yield _Level("operating_margin", weakest, Phrase("That would be a new low for recent periods."))
        if note.value("operating_margin") < _THIN_MARGIN:
            yield _Level("operating_margin", None, Phrase("Operations would be losing money."))
    weakest = _extreme(note, "revenue_growth", "min")
    if weakest and value_of(note, weakest) > 0:
        yield _Level("revenue_growth", weakest, Phrase("That would be a new low for recent periods."))
    yield _Level("revenue_growth", None, Phrase("Sales would be shrinking."))
    if weakest:
        yield _Level("revenue_growth", weakest, Phrase("That would be a new low for recent periods."))
    yield from _price_levels(note, above=False)


def _recoveries(note: NoteWriter) -> Iterator[_Level]:
    yield _Level("operating_margin", None, Phrase("Operations would be making money."))
    yield _Level("free_cash_flow_ttm", None, Phrase("The business would be funding itself."))
    yield _Level("revenue_growth", None, Phrase("Sales would be growing."))
    for fact in ("revenue_growth", "operating_margin"):
        if strongest := _extreme(note, fact, "max"):
            yield _Level(fact, strongest, Phrase("That would be a new high for recent periods."))
    yield from _price_levels(note, above=True)


def _extreme(note: NoteWriter, fact: str, function: str) -> str | None:
    """Return the formula of a figure's lowest or highest recent period. A margin's one-offs are left out."""
    past = (past_figures(note, fact, "q") or past_figures(note, fact, "y"))[-_RECENT_PERIODS:]
    usual = [figure for figure in past if fact != "operating_margin" or not _is_unusual(note, figure.period)]
    if len(usual) < _FEWEST_PERIODS or usual[-1] != past[-1] or not note.has(fact):
        return None
    return f"{function}({', '.join(figure.id for figure in usual)})"


def _is_unusual(note: NoteWriter, period: str) -> bool:
    return any(flag.cause in ("margin", "impairment") for flag in one_offs_between(note, *days_of(period)))


def _price_levels(note: NoteWriter, *, above: bool) -> Iterator[_Level]:
    """Yield the levels on one side of the close, nearest first. The end of the range serves however near it is."""
    if prices_are_doubted(note):
        return
    close, side = note.value("close"), 1 if above else -1
    averages = {
        "sma_50": Phrase("That is today's 50-session average."),
        "sma_200": Phrase("That is today's 200-session average."),
    }
    clear = [
        key for key in averages if note.has(key) and side * (note.value(key) / close - 1) >= _NEAREST_LEVEL
    ]
    for key in sorted(clear, key=lambda key: abs(note.value(key) - close)):
        yield _Level("close", key, averages[key])
    if enter_price_range(note):
        day = note.day(min(note.evidence.closes))
        if above:
            yield _Level("close", HIGHEST_CLOSE, Phrase("That is its highest close since {day}.", day=day))
        else:
            yield _Level("close", LOWEST_CLOSE, Phrase("That is its lowest close since {day}.", day=day))
