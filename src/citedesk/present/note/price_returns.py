"""This module enters in the ledger what a stock and its market have returned since a day."""

from datetime import date, timedelta
from itertools import pairwise

from citedesk.evidence.moves import EVENTS_FOR
from citedesk.i18n import Phrase
from citedesk.present.note.history import prices_are_doubted
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Evidence, MarketLevels

_OLDEST_STAND_IN, _LONG_WEEKEND = timedelta(days=7), timedelta(days=4)
_SHOCK = -10.0


def last_close_day(evidence: Evidence) -> date:
    """Return the day of the latest close."""
    return evidence.facts["close"].period_end


def close_day_near(evidence: Evidence, day: date) -> date | None:
    """Return the latest day with a close that is on this day, or up to a week before it."""
    return max((one for one in evidence.closes if day - _OLDEST_STAND_IN <= one <= day), default=None)


def stock_return(note: NoteWriter, start: date) -> str:
    """Enter the stock's price return since one of the days that have a close, and return its id."""
    label = Phrase("Price return since {day}", day=note.day(start))
    formula = f"100 * (close / {note.ledger.close_on(start)} - 1)"
    return note.ledger.calculate(f"return_since_d{start:%Y%m%d}", label, formula, "%")


def market_return(note: NoteWriter, start: date, until: date | None = None) -> str | None:
    """Enter the market's return over the same days, and return its id. It is None if that is not known.

    With `until`, it is the return in that one session, which follows `start`.
    """
    market, end = note.evidence.market, until or last_close_day(note.evidence)
    if market is None or start not in market.levels or end not in market.levels:
        return None
    then, now = (
        note.ledger.fact(
            f"market_level_d{day:%Y%m%d}",
            Phrase("The market's level on {day}", day=note.day(day)),
            market.levels[day],
            "",
            period=str(day),
            source=Phrase(
                "{market}, from 100 on {day}", market=market_source(market), day=note.day(min(market.levels))
            ),
            known_at=note.evidence.facts["close"].known_at,
        )
        for day in (start, end)
    )
    key = f"market_return_since_d{start:%Y%m%d}"
    label = Phrase("The market's price return since {day}", day=note.day(start))
    if until:
        key = f"market_return_on_d{until:%Y%m%d}"
        label = Phrase("The market's price return on {day}", day=note.day(until))
    return note.ledger.calculate(key, label, f"100 * ({now} / {then} - 1)", "%")


def market_source(market: MarketLevels) -> str:
    """Return what the market's returns were worked out from."""
    return market.name or Phrase("the equal-weighted mean of {count} stocks", count=market.stocks)


def market_name(note: NoteWriter) -> str:
    """Return what the market is called at the start of a sentence or a row: an index's symbol, or what was averaged."""
    market = note.evidence.market
    if market is None:
        return Phrase("The market")
    if market.name:
        return note.verbatim(market.name)
    return Phrase("An average of {count} stocks", count=note.show(_stocks_averaged(note, market)))


def _stocks_averaged(note: NoteWriter, market: MarketLevels) -> str:
    close, label = note.evidence.facts["close"], Phrase("Stocks in the equal-weighted average")
    return note.ledger.fact(
        "market_stocks",
        label,
        market.stocks,
        "count",
        period=close.period,
        source=close.source,
        known_at=close.known_at,
    )


def past_close(note: NoteWriter, day: date) -> str:
    """Enter the close of one of the chart's days, or of one of the earlier days that are kept, and return its id."""
    evidence, close = note.evidence, note.evidence.facts["close"]
    if day in evidence.closes:
        return note.ledger.close_on(day)
    return note.ledger.fact(
        f"close_d{day:%Y%m%d}",
        Phrase("Close on {day}", day=note.day(day)),
        evidence.past_closes[day],
        close.unit,
        period=str(day),
        source=close.source,
        known_at=close.known_at,
    )


def session_moves(evidence: Evidence) -> dict[date, tuple[date, float]]:
    """Return the day before each session of the last 90 days, and the return in percent since that day's close.

    A day that follows missing bars is left out, so that several sessions do not pass for one.
    """
    closes, moves = evidence.closes, {}
    sessions = sorted({*closes, *(evidence.market.levels if evidence.market else ())})
    for before, day in pairwise(sessions):
        is_next = before in closes and day in closes and day - before <= _LONG_WEEKEND
        if is_next and evidence.as_of - day <= EVENTS_FOR:
            moves[day] = before, 100 * (closes[day] / closes[before] - 1)
    return moves


def before_the_first_shock(note: NoteWriter) -> date | None:
    """Return the last day before a recent fall of a tenth in one session, if the price has not made good that much."""
    closes, now = note.evidence.closes, note.value("close")
    for before, change in session_moves(note.evidence).values():
        if change <= _SHOCK and 100 * (now / closes[before] - 1) <= _SHOCK and not prices_are_doubted(note):
            return before
    return None
