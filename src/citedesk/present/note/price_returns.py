"""This module enters in the ledger what a stock and its market have returned since a day."""

from datetime import date, timedelta

from citedesk.i18n import Phrase
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Evidence, MarketLevels

_OLDEST_STAND_IN = timedelta(days=7)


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


def market_return(note: NoteWriter, start: date) -> str | None:
    """Enter the market's return over the same days, and return its id. It is None if that is not known."""
    market, end = note.evidence.market, last_close_day(note.evidence)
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
    label = Phrase("The market's price return since {day}", day=note.day(start))
    return note.ledger.calculate(
        f"market_return_since_d{start:%Y%m%d}", label, f"100 * ({now} / {then} - 1)", "%"
    )


def market_source(market: MarketLevels) -> str:
    """Return what the market's returns were worked out from."""
    return market.name or Phrase("the equal-weighted mean of {count} stocks", count=market.stocks)
