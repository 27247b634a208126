"""These records hold the stocks that meet a condition on a date."""

from datetime import date, datetime

from citedesk.records.base import Record
from citedesk.records.portfolio import ExchangeRate
from citedesk.records.watchlists import WatchlistChange


class ScreenFact(Record):
    """This describes a fact that a screen can use, or a column of one."""

    id: str
    """This is what a formula calls it. A column that is worked out has its formula here."""
    name: str
    unit: str
    """The unit is `money`, `text`, `%`, `pp`, `x`, `shares`, `count` or `days`. It is empty for a pure number."""
    topic: str
    """The topic is a part of the evidence, `company` or `formula`."""


class ScreenCell(Record):
    """This is one stock's figure or text. A fact has the value, unit and source that its evidence gives it."""

    value: float | str
    unit: str = ""
    text: str
    """This is the value as a report would write it."""
    period: str | None = None
    source: str | None = None
    known_at: datetime | None = None


class ScreenedStock(Record):
    """This is a stock that meets the condition. Each column is in either `values` or `missing`."""

    ticker: str
    name: str | None
    as_of: date
    values: dict[str, ScreenCell]
    missing: dict[str, str]
    """This says why it has no value in a column."""
    warnings: list[str]
    """These are doubts about the data behind its values, such as an old statement."""


class Undecided(Record):
    """For want of one fact, it is not known whether these stocks meet the condition."""

    fact: str
    count: int
    tickers: list[str]
    reasons: dict[str, int]
    """This gives the number of stocks for each reason that the fact is lacking, the commonest first."""


class Screen(Record):
    """A screen holds the stocks that meet a condition. `matched`, `rejected` and `undecided` add up to `screened`."""

    as_of: date
    cutoff: datetime
    condition: str | None
    sort: str | None
    descending: bool
    watchlist: str | None
    screened: int
    matched: int
    """This counts every match, though a limit may keep some out of `stocks`."""
    rejected: int
    undecided: int
    columns: list[ScreenFact]
    stocks: list[ScreenedStock]
    left_out: list[Undecided]
    """This groups the undecided stocks by fact. One that lacks two facts is under both."""
    unpriced: list[str]
    """These have no recent price, so they were not screened."""
    currency: str
    """An amount that is typed in the condition is in this currency, and amounts are sorted in it."""
    rates: list[ExchangeRate]
    notes: list[str]
    saved: WatchlistChange | None = None
