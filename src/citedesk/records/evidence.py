"""What is known about one stock at one moment."""

from datetime import date, datetime
from typing import Literal, get_args

from citedesk.records.base import Record

Analyst = Literal["fundamental", "technical", "news", "sentiment"]
ANALYSTS: tuple[Analyst, ...] = get_args(Analyst)
Topic = Analyst | Literal["plan", "portfolio", "memory"]
Action = Literal["buy", "hold", "sell"]
SIDES = {"buy": 1, "hold": 0, "sell": -1}
MADE_UP = "made-up-"
"""How the sample market's files are named, so that whatever is made from them can say so."""


def action_of(rating: float) -> Action:
    return "buy" if rating > 0 else "sell" if rating < 0 else "hold"


class Fact(Record):
    id: str
    label: str
    value: float
    unit: str
    """A currency code, `%`, `x`, `shares`, `count`, `days`, or empty for a pure number."""
    period: str
    """An ISO date, or an interval `start/end`."""
    source: str
    known_at: datetime
    topic: Topic
    assumed: bool = False
    """The statement had no filing date, so `known_at` is 90 days after its period."""
    quote: str | None = None
    """For a figure read from a story, the words that it was read from. For an outcome, the reflection on it."""
    span: str | None = None
    """And the length of time that they give it, such as `quarter`."""

    @property
    def period_end(self) -> date:
        return date.fromisoformat(self.period.rpartition("/")[2])


class Story(Record):
    ref: str
    """What a role cites: `n1` is the newest story."""
    id: str
    headline: str
    lead: str
    tone: float
    known_at: datetime
    publisher: str | None = None
    url: str | None = None


class Post(Record):
    ref: str
    id: str
    text: str
    lean: int
    known_at: datetime


class Gap(Record):
    """Something that is missing or doubtful."""

    code: str
    message: str
    topic: str
    """The analyst or role that it bears on."""
    details: dict[str, str] = {}


class RuleAnswer(Record):
    """What a plain rule makes of the four scores, with no model."""

    action: Action | None
    """None when no analyst is seated."""
    verdict: float | None
    disagreement: float | None
    seated: int
    scores: dict[Analyst, float]
    basis: Literal["universe", "own_history"]
    """What the scores rank the stock against."""


class Week(Record):
    """A stock's news in the seven days before a cutoff."""

    facts: dict[str, Fact]
    news: list[Story]
    gaps: list[Gap]


class Evidence(Record):
    ticker: str
    """The symbol of that date."""
    name: str | None
    as_of: date
    cutoff: datetime
    cutoff_moved: bool = False
    """The requested moment was still to come, so the cutoff is when the evidence was gathered."""
    exchange: str
    currency: str
    price_basis: Literal["traded", "adjusted"]
    universe: list[str]
    facts: dict[str, Fact]
    news: list[Story]
    """The week's stories without copies, newest first."""
    market_news: list[Story] = []
    """The newest few about no one company."""
    posts: list[Post]
    """A sample of the week's posts. The facts count them all."""
    gaps: list[Gap]
    rule: RuleAnswer
    blind: bool = False
    """Names, symbols, dates and levels are masked, and prompts give no dates."""
    closes: dict[date, float]
    """Up to a year of closes for the chart, restated for splits up to the cutoff."""
