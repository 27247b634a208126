"""These records hold what is known of one company on a date, and lists of companies."""

from datetime import date, datetime
from typing import Literal

from citedesk.records.base import Record
from citedesk.records.documents import DocumentSummary
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Action, Gap, Story
from citedesk.records.exhibits import Exhibit, Flag
from citedesk.records.journal import AnyOutcome
from citedesk.records.points import Condition


class LatestPrice(Record):
    """This is the last close that was known."""

    day: date
    close: float
    change: float | None
    """This is the change from the session before, in percent. It is None if that session has no bar."""
    is_stale: bool = False
    """The close is too old to value the company at, as a delisted stock's is."""


class ListedCompany(Record):
    """This says who a company is, under the symbol and the name that it had on the date."""

    ticker: str
    name: str | None
    sector: str | None
    industry: str | None
    kind: str
    """The kind is `stock`, `fund`, `index` or `crypto`. An exchange rate counts as an index."""
    exchange: str
    currency: str
    price: LatestPrice | None
    """In a list, a stale price is left out too."""


class CompanyList(Record):
    """This is one page of the companies that had prices by a date, in order of ticker."""

    as_of: date
    listed: int
    """This counts all the companies, before any filter."""
    matched: int
    companies: list[ListedCompany]
    sectors: list[str]
    """These are the sectors of all the companies, and not only of the matches."""
    near: list[ListedCompany] = []
    """When nothing matches the text, these have the most similar symbols or names."""
    unknown: list[str] = []
    """These tickers were asked for, and had no price by the date."""


class KeyFigure(Record):
    """This is one of the few figures that sum a company up."""

    id: str
    label: str
    value: float
    unit: str
    period: str
    source: str
    known_at: datetime
    assumed: bool = False
    """Its filing date is not known, so `known_at` is a guess on the late side."""
    formula: str = ""
    """The formula has `{0}`, `{1}` and so on in the places of its operands."""
    operands: list["KeyFigure"] = []


class ReadableEvent(CompanyEvent):
    """This is an event, with the texts in the store that tell it."""

    day: date
    """This is its session or, while that is still open, the day on which it became known."""
    passage_id: str | None = None
    """This is the first passage of its story."""
    document_ids: list[str] = []


class ReadableStory(Story):
    """This is a story, with the place where its whole text is."""

    day: date
    passage_id: str


class CallReturn(Record):
    """These are the returns that followed a call, in percent and with dividends."""

    start: date
    """This is the day of the first close at or after the call's cutoff."""
    end: date
    stock: float
    market: float | None
    market_name: str | None
    """This is a benchmark's symbol, or words such as `mean of 20 stocks`."""


class PastCall(Record):
    """This is one decision on the company."""

    run_id: str
    as_of: date
    made_at: datetime
    model: str
    outcome: AnyOutcome | None
    rating: int | None
    action: Action | None
    rule_action: Action | None
    since: CallReturn | None = None
    """This runs to the last close that was known. It is None until a session has passed."""
    at_horizon: CallReturn | None = None
    """This is its score in the track record, if it has been scored and its horizon had ended."""


class WatchedCondition(Record):
    """This is a condition of a note that still stands, tested on the date's figures."""

    run_id: str
    set_on: date
    condition: Condition
    """Its threshold is restated for any split since the note."""
    changes_the_call: bool
    """The fund manager set it. Otherwise code chose it, only as a reason to look again."""
    unit: str
    value_then: float
    value: float | None
    """This is None if the figure is gone, or cannot be compared with the note's."""
    known_at: datetime | None
    state: Literal["met", "not_met", "untestable"]
    first_met: date | None = None
    """A condition on the close was first met on this day, though the price may have come back since."""


class CompanyOverview(ListedCompany):
    """This is all that a company's page shows, apart from its peers. Nothing in it was known after `cutoff`."""

    as_of: date
    cutoff: datetime
    is_made_up: bool
    """Its prices are the sample market's."""
    figures: list[KeyFigure]
    value_at_later_count: KeyFigure | None = None
    """If a filing's count of the shares outstanding was too doubtful for the market value to use, this is the
    value at that count, which is its one operand."""
    closes: dict[date, float]
    """These cover up to five years, and are restated for splits up to the cutoff."""
    events: list[ReadableEvent]
    """These are a research note's events, of the last 90 days."""
    stories: list[ReadableStory]
    """These matter most among the latest week of stories, and run newest first."""
    exhibits: list[Exhibit]
    """These are a research note's tables of quarters, years and parts of the company."""
    flags: list[Flag]
    gaps: list[Gap]
    """These are doubts about the prices and the statements."""
    documents: list[DocumentSummary]
    calls: list[PastCall]
    """These are the latest calls, newest first."""
    has_earlier_calls: bool
    conditions: list[WatchedCondition]
