"""What the built-in tools return."""

from datetime import date, datetime
from typing import Generic, Literal, TypeVar

from citedesk.records.base import Record
from citedesk.records.evidence import Fact, Gap, RuleAnswer

_T = TypeVar("_T")


class Stock(Record):
    ticker: str
    name: str | None
    exchange: str
    currency: str


class Bar(Record):
    day: date
    open: float | None
    high: float | None
    low: float | None
    close: float
    volume: float | None


class InsiderTrade(Record):
    insider: str | None
    role: str | None
    traded: date
    known_at: datetime
    code: str
    """P purchase, S sale, A grant, M exercise, F tax, G gift."""
    shares: float
    price: float | None
    owned_after: float | None
    planned: bool | None


class Observation(Record):
    series: str
    name: str | None
    period: date
    value: float
    unit: str | None
    known_at: datetime
    assumed: bool


class Page(Record, Generic[_T]):
    cutoff: datetime
    items: list[_T]
    total: int
    next_offset: int | None
    """Where there is more, the `offset` that fetches it."""
    note: str | None = None


class Facts(Record):
    ticker: str
    cutoff: datetime
    facts: dict[str, Fact]
    gaps: list[Gap]


class PriceSummary(Facts, Stock):
    as_of: date
    price_basis: Literal["traded", "adjusted"]
    closes: dict[date, float]


class Scores(Facts):
    rule: RuleAnswer
