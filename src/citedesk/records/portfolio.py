"""Holdings, the proposal that is made of them, and how past decisions turned out."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record
from citedesk.records.evidence import Action
from citedesk.records.runs import Analysis, Outcome, Refusal, Review, Usage


class Position(Record):
    ticker: str
    shares: float | None = None
    weight: float | None = None
    value: float | None = None
    cost: float | None = None
    """Of the whole position, or if it is not `cost_is_total`, perhaps of one share."""
    cost_is_total: bool = False


class Holdings(Record):
    positions: list[Position] = []
    by_weight: bool = False
    cash: float = 0
    other: float = 0
    """The value of what is neither a stock nor cash."""
    currencies: list[str] = []
    """Those that the file names."""
    source: str = "your holdings"
    notes: list[str] = []


class Trade(Record):
    ticker: str
    name: str | None
    sector: str | None
    view: Action | None
    """The decision, or None. The trade is `share_change`: a limit can sell some of a hold."""
    price: float | None
    shares: float | None
    share_change: float | None
    weight: float
    wanted_weight: float
    """Before any limit."""
    target_weight: float
    limits: list[str]
    """Those that moved it from the wanted weight."""


class LimitUse(Record):
    name: str
    limit: float
    before: float
    after: float


class Proposal(Record):
    """Trades as data. Nothing executes them."""

    run_id: str
    as_of: date
    outcome: Outcome
    """`published` once it is approved."""
    reason: str | None = None
    decide: Literal["rule", "desk"]
    currency: str
    value: float | None
    trades: list[Trade]
    limits: list[LimitUse]
    notes: list[str]
    phrases: list[StoredPhrase] = []
    """These let a page show the notes in the reader's language."""
    runs: dict[str, str]
    """By ticker, the run that explains it."""
    usage: Usage = Usage()
    """This is what those runs spent together."""
    review: Review | None = None
    analyses: list[Analysis | Refusal] = Field(default_factory=list, exclude=True)
    """Only as it is made. Later they are under `runs`."""


class Scored(Record):
    run_id: str
    ticker: str
    as_of: date
    known_at: datetime
    horizon: int
    model: str
    live: bool
    """It was made at the time, and not about the past."""
    rating: int
    rule_action: Action | None
    return_pct: float
    benchmark_pct: float
    benchmark: str
    delisted: bool
    reflection: str | None


class Tally(Record):
    """Decisions that share a rating, an analyst's view or a model, and the rule's on the same stocks and dates."""

    by: Literal["all", "rating", "analyst", "model"]
    name: str
    decisions: int
    sided: int
    """Buys and sells. A hold is neither a hit nor a miss."""
    hit_rate: float | None
    low: float | None
    high: float | None
    """Wilson's 95% interval."""
    excess_pct: float | None
    """The mean return beyond the benchmark's, on the side taken."""
    rule_sided: int
    rule_hit_rate: float | None
    rule_excess_pct: float | None


class TrackRecord(Record):
    live: list[Tally]
    hindsight: list[Tally]
    decisions: list[Scored]
    """The newest thousand."""
    pending: int = 0
    """Decisions whose horizon the store's prices do not reach."""
    notes: list[str] = []
    usage: Usage = Usage()
