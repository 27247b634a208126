"""These records set companies side by side."""

from datetime import date, datetime

from pydantic import Field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record
from citedesk.records.exhibits import PeerBasis


class ComparedFigure(Record):
    """This is one figure of one company, or a median of several."""

    value: float
    unit: str
    text: str
    """This is the value as a report would write it."""
    period: str | None = None
    """The period is an ISO date, or an interval `start/end`. A median has none."""


class ComparedCompany(Record):
    """This is one company's part of a comparison. Each measure is in either `figures` or `withheld`."""

    ticker: str
    name: str | None
    as_of: date
    period: str | None
    """Growth and margins are for this period, which is the latest that the company had reported."""
    span: str | None
    """That period is a `quarter` or a `year`."""
    sources: list[str]
    figures: dict[str, ComparedFigure]
    withheld: dict[str, str]
    """This gives the reason for each measure that has no figure, as a key of `reasons`."""
    reasons: dict[str, str]
    warnings: list[str]
    """These are the company's flags, such as a one-off inside its P/E."""


class StockComparison(Record):
    """A comparison holds several companies' growth, margins, valuation and returns, as known on one date."""

    cutoff: datetime
    basis: PeerBasis | None
    """This says how one company's peers were chosen. It is None where the companies were all named."""
    description: str
    measures: dict[str, str]
    """This gives each measure's name, in the order in which they are shown."""
    companies: list[ComparedCompany]
    median: dict[str, ComparedFigure]
    """This is the median of the peers or, where the companies were all named, of them all."""
    notes: list[str]
    phrases: list[StoredPhrase] = Field([], exclude=True)
    """With these, `restore_phrase` can translate the texts that have values in them. JSON leaves them out."""
