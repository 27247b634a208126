"""These records hold a company's financial history, as it was known at a cutoff."""

from datetime import date, datetime

from citedesk.records.base import Record


class FinancialRow(Record):
    """This is one item for one period, for the whole company or for a part of it."""

    item: str
    segment: str | None = None
    """This is the part's name, or None for the whole company."""
    period_start: date
    period_end: date
    """A balance starts and ends on the same day."""
    span: str
    """This is `quarter`, `year_to_date`, `year`, `instant` or `other`."""
    value: float
    """Share counts and figures per share follow the splits that were known by the cutoff."""
    unit: str
    """This is a currency such as `USD`, or `USD/share`, or `shares`."""
    known_at: datetime
    source: str
    derived: bool
    """The value was worked out from other rows, and `source` says how."""
    assumed: bool
    """The source gave no filing date, so `known_at` is a cautious guess."""
    axis: str | None = None
    """A part is a `segment`, a `product` or a `region`. Parts on different axes overlap."""
    member: str | None = None
    """This is the part's name in XBRL, or in the imported table."""
    subtotal: bool = False
    """The part is the sum of other parts on its axis."""
    superseded: bool = False
    """A later filing divided this period into other parts."""


class Financials(Record):
    """This holds every statement row of a company that was known by the cutoff."""

    ticker: str
    name: str | None
    cutoff: datetime
    currency: str
    """This is the currency of the newest statement."""
    fiscal_years: list[date]
    """The fiscal years in the rows end on these days, newest first. Some filers report other twelve months too."""
    rows: list[FinancialRow]


class FinancialPeriod(Record):
    """This holds a quarter's or a year's figures side by side."""

    period_start: date
    period_end: date
    currency: str
    values: dict[str, float]
    """These are the figures by item, or by part and item. Balances are those at the period's end."""
    derived: list[str]
    """These values were worked out from others."""
    subtotals: list[str]
    """These values are sums of others here."""
    known_at: datetime
    """All the values were known by this time."""
    sources: list[str]
