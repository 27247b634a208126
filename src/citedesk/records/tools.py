"""These records are what the built-in tools return."""

from datetime import date, datetime
from typing import Generic, Literal, TypeVar

from citedesk.records.base import Record
from citedesk.records.evidence import Fact, Gap, RuleAnswer

_T = TypeVar("_T")


class Stock(Record):
    """This identifies a listed stock."""

    ticker: str
    name: str | None
    exchange: str
    currency: str


class Bar(Record):
    """This is one session's prices and volume."""

    day: date
    open: float | None
    high: float | None
    low: float | None
    close: float
    volume: float | None


class InsiderTrade(Record):
    """This is one trade that an insider reported."""

    insider: str | None
    role: str | None
    traded: date
    known_at: datetime
    code: str
    """P is a purchase, S a sale, A a grant, M an exercise, F a tax payment and G a gift."""
    shares: float
    price: float | None
    owned_after: float | None
    planned: bool | None


class Observation(Record):
    """This is an economic series' value for one period."""

    series: str
    name: str | None
    period: date
    value: float
    unit: str | None
    known_at: datetime
    assumed: bool


class Page(Record, Generic[_T]):
    """This is one page of a longer list."""

    cutoff: datetime
    items: list[_T]
    total: int
    next_offset: int | None
    """If there is more, this is the `offset` that fetches it."""
    note: str | None = None


class Facts(Record):
    """These are a stock's facts on one subject, and the gaps in them."""

    ticker: str
    cutoff: datetime
    facts: dict[str, Fact]
    gaps: list[Gap]


class PriceSummary(Facts, Stock):
    """These are a stock's price facts, with its closes if they were asked for."""

    as_of: date
    price_basis: Literal["traded", "adjusted"]
    closes: dict[date, float]


class Scores(Facts):
    """These are a stock's scores, with the rule's answer."""

    rule: RuleAnswer


class Calculated(Record):
    """This is a formula's result, with the facts that it was worked out from."""

    ticker: str
    cutoff: datetime
    formula: str
    result: Fact
    operands: list[Fact]
    """Another stock's fact has that stock's symbol in its id, as in `MSFT.pe_ratio`."""
