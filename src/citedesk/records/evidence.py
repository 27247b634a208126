"""These records hold what is known about one stock at one moment."""

from datetime import date, datetime
from typing import Literal, get_args

from pydantic import Field

from citedesk.records.base import Record, is_empty
from citedesk.records.documents import Passage, RiskChanges
from citedesk.records.events import CompanyEvent
from citedesk.records.exhibits import Exhibit, Flag

Analyst = Literal["fundamental", "technical", "news", "sentiment"]
ANALYSTS: tuple[Analyst, ...] = get_args(Analyst)
Topic = Analyst | Literal["plan", "portfolio", "memory"]
Action = Literal["buy", "hold", "sell"]
SIDES = {"buy": 1, "hold": 0, "sell": -1}
MADE_UP = "made-up-"
"""The sample market's file names start with this, so that whatever is made from them can say so."""


def action_of(rating: float) -> Action:
    """Return the action that a rating's sign stands for."""
    return "buy" if rating > 0 else "sell" if rating < 0 else "hold"


class Fact(Record):
    """A fact is a figure that code computed or read, with its source and the time when it became known."""

    id: str
    label: str
    value: float
    unit: str
    """The unit is a currency code, `%`, `x`, `shares`, `count` or `days`. It is empty for a pure number.

    A count that is only a floor, because a feed gave only its latest stories or posts, has `count+`.
    """
    period: str
    """The period is an ISO date, or an interval `start/end`."""
    source: str
    known_at: datetime
    topic: Topic
    assumed: bool = False
    """The statement had no filing date, so `known_at` is 90 days after its period."""
    quote: str | None = None
    """These are the words that a story's figure was read from or, for an outcome, the reflection on it."""
    span: str | None = None
    """This is the length of time that a story gives its figure, such as `quarter`."""

    @property
    def period_end(self) -> date:
        """Return the last day of the period."""
        return date.fromisoformat(self.period.rpartition("/")[2])


class Story(Record):
    """A story is one news item, with its tone."""

    ref: str
    """A role cites the story by this reference. `n1` is the newest story."""
    id: str
    headline: str
    lead: str
    tone: float
    known_at: datetime
    publisher: str | None = None
    url: str | None = None
    importance: float | None = None
    """A higher value matters more to this company. A story about no one company has none."""
    retells: str | None = None
    """This is the ref of the story that best tells the same event, if that is another story."""


class Post(Record):
    """A post is one message from social media, with the way that it leans."""

    ref: str
    id: str
    text: str
    lean: int
    known_at: datetime


class Gap(Record):
    """A gap is something that is missing or doubtful."""

    code: str
    message: str
    topic: str
    """This is the analyst or role that the gap bears on."""
    details: dict[str, str] = {}


class RuleAnswer(Record):
    """This is what a plain rule makes of the four scores, with no model."""

    action: Action | None
    """The action is None when no analyst is seated."""
    verdict: float | None
    disagreement: float | None
    seated: int
    scores: dict[Analyst, float]
    basis: Literal["universe", "own_history"]
    """The scores rank the stock against this."""


class MarketLevels(Record):
    """These levels follow the market that a stock is compared with. The ratio of two is its price return."""

    name: str
    """This is the benchmark's symbol. It is empty if the market is the mean of the store's stocks."""
    stocks: int
    levels: dict[date, float]
    """The first level is 100."""


class ReportDay(Record):
    """This is the first day on which a filing gave a period's results."""

    day: date
    is_release: bool
    """Otherwise it is the day of the annual or quarterly report, which a release may have come weeks before."""


class Week(Record):
    """This holds a stock's news in the seven days before a cutoff."""

    facts: dict[str, Fact]
    news: list[Story]
    gaps: list[Gap]


class Evidence(Record):
    """The evidence is all that the desk may know about one stock at a cutoff."""

    ticker: str
    """This is the symbol that the stock had on that date."""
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
    """These are the week's stories without copies, newest first."""
    market_news: list[Story] = []
    """These are the newest few stories that are about no one company."""
    events: list[CompanyEvent] = []
    """These are the events that mattered in the last 90 days, newest first."""
    latest_story_at: datetime | None = Field(None, exclude_if=is_empty)
    """This is when the newest story about the company became known. With None, none has been imported."""
    posts: list[Post]
    """This is a sample of the week's posts. The facts count them all."""
    passages: list[Passage] = []
    """These are the parts of the company's documents that bear most on a decision."""
    surroundings: dict[str, tuple[str, str]] = Field({}, exclude_if=is_empty)
    """This gives the text before and after each passage, by its id. It is for readers, and no role sees it."""
    focus: str | None = Field(None, exclude_if=is_empty)
    """The user asked the desk to attend to this, and some of the passages were chosen for it."""
    risk_changes: RiskChanges | None = None
    """This says what is new in the risk factors, if there is a recent annual or quarterly report."""
    flags: list[Flag] = []
    """These warn of one-offs, of profit without cash, and of dilution."""
    exhibits: list[Exhibit] = []
    """These are the tables of a research note. A backtest's evidence has none."""
    gaps: list[Gap]
    rule: RuleAnswer
    blind: bool = False
    """Names, symbols, dates and levels are masked, and prompts give no dates."""
    closes: dict[date, float]
    """The chart shows these closes. They cover up to a year, and are restated for splits up to the cutoff."""
    past_closes: dict[date, float] = Field({}, exclude_if=is_empty)
    """With no statements, these are five years' year-end closes and the ends of their largest fall, for readers."""
    market: MarketLevels | None = Field(None, exclude_if=is_empty)
    """This gives the market's course over the same year. It is for readers, and no role sees it."""
    report_days: list[ReportDay] = Field([], exclude_if=is_empty)
    """The company reported its results on these days of the last fifteen months, the oldest first."""
