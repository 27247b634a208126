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
    past_figures,
    prices_are_doubted,
    value_of,
)
from citedesk.present.note.margin_change import margin_change
from citedesk.present.note.situation import is_unusual
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.points import Condition

_MOST_CONDITIONS, _FEWEST_PERIODS = 4, 3
_RECENT_PERIODS = 5
"""Five quarters hold every season, and the latest quarter's own a year before."""
_THIN_MARGIN, _NEAREST_POINTS = 5.0, 0.25
_NEAREST_LEVEL, _FURTHEST_LEVEL = 0.04, 0.2
"""An average nearer the close than the first share would be crossed by noise. A level beyond the second is remote."""
_FURTHEST_GROWTH, _FURTHEST_MARGIN = 6.0, 3.0
"""A past rate or margin more than this many points from today's is out of the next report's reach."""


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


class _Extreme(NamedTuple):
    formula: str
    since: str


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
    margin = margin_change(note)
    if margin and note.value(margin.now) > 0:
        if (weakest := _extreme(note, margin.row, "min")) and value_of(note, weakest.formula) > 0:
            meaning = Phrase(
                "Costs would take more of sales than in any period known since {day}.", day=weakest.since
            )
            yield _Level(margin.row, weakest.formula, meaning)
        if note.value(margin.now) < _THIN_MARGIN:
            yield _Level(margin.row, None, Phrase("It would be losing money."))
    slowest = _extreme(note, "revenue_growth", "min")
    shrinking = _Level("revenue_growth", None, Phrase("Sales would be shrinking."))
    is_near_zero = note.has("revenue_growth") and note.value("revenue_growth") <= _FURTHEST_GROWTH
    if is_near_zero and (slowest is None or value_of(note, slowest.formula) <= 0):
        yield shrinking
    if slowest:
        meaning = Phrase("Growth would be the weakest known since {day}.", day=slowest.since)
        yield _Level("revenue_growth", slowest.formula, meaning)
    yield from _price_levels(note, above=False)


def _recoveries(note: NoteWriter) -> Iterator[_Level]:
    margin = margin_change(note)
    if margin:
        yield _Level(margin.row, None, Phrase("Sales would be covering those costs."))
    yield _Level("free_cash_flow_ttm", None, Phrase("The business would be funding itself."))
    yield _Level("revenue_growth", None, Phrase("Sales would be growing."))
    if fastest := _extreme(note, "revenue_growth", "max"):
        meaning = Phrase("Growth would be the strongest known since {day}.", day=fastest.since)
        yield _Level("revenue_growth", fastest.formula, meaning)
    if margin and (widest := _extreme(note, margin.row, "max")):
        meaning = Phrase(
            "Costs would take less of sales than in any period known since {day}.", day=widest.since
        )
        yield _Level(margin.row, widest.formula, meaning)
    yield from _price_levels(note, above=True)


def _extreme(note: NoteWriter, fact: str, function: str) -> _Extreme | None:
    """Return a figure's lowest or highest recent period, if it is within reach and no one-off distorts the run."""
    past = (past_figures(note, fact, "q") or past_figures(note, fact, "y"))[-_RECENT_PERIODS:]
    is_margin = fact != "revenue_growth"
    while is_margin and any(is_unusual(note, fact, figure.period) for figure in past):
        past = past[1:]
    if len(past) < _FEWEST_PERIODS or not note.has(fact):
        return None
    formula = f"{function}({', '.join(figure.id for figure in past)})"
    if abs(value_of(note, formula) - note.value(fact)) > (
        _FURTHEST_MARGIN if is_margin else _FURTHEST_GROWTH
    ):
        return None
    return _Extreme(formula, note.day(days_of(past[0].period)[0]))


def _price_levels(note: NoteWriter, *, above: bool) -> Iterator[_Level]:
    """Yield the levels within reach on one side of the close, nearest first."""
    if prices_are_doubted(note):
        return
    close, side = note.value("close"), 1 if above else -1
    averages = {"sma_50": Phrase("50-session average"), "sma_200": Phrase("200-session average")}
    levels = {}
    for key, name in averages.items():
        if note.has(key) and side * (note.value(key) / close - 1) >= _NEAREST_LEVEL:
            if above:
                levels[key] = Phrase(
                    "Regaining its {average} would suggest that the trend is turning up.", average=name
                )
            else:
                levels[key] = Phrase(
                    "Losing its {average} would suggest that the trend is turning down.", average=name
                )
    if enter_price_range(note):
        day = note.day(min(note.evidence.closes))
        if above:
            levels[HIGHEST_CLOSE] = Phrase("It would have broken above every close since {day}.", day=day)
        else:
            levels[LOWEST_CLOSE] = Phrase("It would have broken below every close since {day}.", day=day)
    for key in sorted(levels, key=lambda key: abs(note.value(key) - close)):
        if abs(note.value(key) / close - 1) <= _FURTHEST_LEVEL:
            yield _Level("close", key, levels[key])
