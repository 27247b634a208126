"""This module judges a company's situation from its figures, so that the headline, thesis and reasons agree."""

from datetime import date, timedelta

from citedesk.present.note.history import days_of, has_gap, one_offs_between, prices_are_doubted
from citedesk.present.note.margin_change import Direction, MarginChange, direction_of
from citedesk.present.note.price_returns import before_the_first_shock, stock_return
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent

_SHARP_MOVE, _NOTABLE_DAY, _SHOCK = 15.0, 3.0, 10.0
"""These are moves in percent: over twenty sessions, and in one session against the market."""
_COLLAPSE = 25.0
_FLAT_GROWTH = 1.0
_YEAR_IN_DAYS = 365


def sharp_move(note: NoteWriter) -> Direction:
    """Say whether the last twenty sessions' move is the first thing that a reader must know."""
    if not note.has("return_20d") or prices_are_doubted(note):
        return "flat"
    return direction_of(note.value("return_20d"), _SHARP_MOVE)


def revenue_direction(note: NoteWriter) -> Direction | None:
    """Return the way in which revenue went over the last year, if that is known."""
    return direction_of(note.value("revenue_growth"), _FLAT_GROWTH) if note.has("revenue_growth") else None


def margin_is_distorted(note: NoteWriter, margin: MarginChange) -> bool:
    """Say whether a one-off lies in either of the two margins that are compared."""
    periods = [note.ledger.figures[key].period for key in (margin.now, margin.before) if key]
    return any(is_unusual(note, margin.row, period) for period in periods)


def is_unusual(note: NoteWriter, row: str, period: str) -> bool:
    """Say whether a period's margin holds a one-off. Tax and the like leave the operating margin alone."""
    flags = one_offs_between(note, *days_of(period))
    return any(row == "net_margin" or flag.cause in ("margin", "impairment") for flag in flags)


def comparison_is_distorted(note: NoteWriter, fact: str) -> bool:
    """Say whether a one-off lies in a fact's period or in that of a year before."""
    end = note.evidence.facts[fact].period_end
    slack, year = timedelta(days=14), timedelta(days=_YEAR_IN_DAYS)
    return any(one_offs_between(note, day - slack, day + slack) for day in (end, end - year))


def is_loss_making(note: NoteWriter) -> bool:
    """Say whether the company lost money over the last twelve months."""
    return note.has("net_income_ttm") and note.value("net_income_ttm") < 0


def largest_moves(note: NoteWriter) -> list[CompanyEvent]:
    """Return an event for each session in which the stock moved notably against the market, the largest first."""
    if prices_are_doubted(note):
        return []
    by_session: dict[date | None, CompanyEvent] = {}
    for event in sorted(note.evidence.events, key=lambda event: -event.importance):
        if event.stock_return and abs(_own_move(event)) >= _NOTABLE_DAY <= abs(event.stock_return):
            by_session.setdefault(event.session, event)
    return sorted(by_session.values(), key=lambda event: -abs(_own_move(event)))


def shocks(note: NoteWriter) -> list[CompanyEvent]:
    """Return the events that came with a fall of a tenth or more in one session, the largest first."""
    return [event for event in largest_moves(note) if _own_move(event) <= -_SHOCK]


def statements_predate_a_fall(note: NoteWriter) -> bool:
    """Say whether the stock has been hit hard since the period that its latest statements cover."""
    if not note.has("revenue"):
        return False
    end = note.evidence.facts["revenue"].period_end
    since = any(event.session and event.session > end for event in shocks(note))
    return sharp_move(note) == "down" or (since and before_the_first_shock(note) is not None)


def statements_predate_a_collapse(note: NoteWriter) -> bool:
    """Say whether the fall since the latest statements came with a change of guidance, or took a quarter off."""
    if not statements_predate_a_fall(note):
        return False
    eve = before_the_first_shock(note)
    if eve and any(event.kind == "guidance" for event in shocks(note)):
        return True
    falls = [stock_return(note, eve)] if eve else []
    return any(note.has(key) and note.value(key) <= -_COLLAPSE for key in (*falls, "return_20d"))


def statements_are_current(note: NoteWriter) -> bool:
    """Say whether there are statements, and recent enough ones to describe the company as it is."""
    return note.has("revenue") and not has_gap(note, "old_statements")


def _own_move(event: CompanyEvent) -> float:
    return event.excess_return if event.excess_return is not None else event.stock_return or 0.0
