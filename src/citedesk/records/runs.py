"""These records hold what a run of the desk produced."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, StoredPhrase
from citedesk.records.base import SCHEMA_VERSION, Record, is_empty
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Action, Evidence, Fact, Gap, RuleAnswer
from citedesk.records.note import Depth, ResearchNote
from citedesk.records.points import Condition, Scenario
from citedesk.records.points import Point as Point
from citedesk.records.saved_rules import SavedRuleView

Outcome = Literal["published", "awaiting_review", "rejected", "abandoned", "capped", "stopped", "error"]
STOPPED_SHORT = ("capped", "stopped", "error")
"""A run with one of these outcomes can be resumed."""
StepState = Literal["writing", "redrafting", "done", "dropped", "skipped"]


class Usage(Record):
    """Usage counts model calls, their tokens and their cost in dollars."""

    calls: int = 0
    input_tokens: int = 0
    """The count includes cached tokens."""
    output_tokens: int = 0
    """The count includes reasoning tokens."""
    reasoning_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0
    """The cost is None where the model's price is unknown."""

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        """Add usages up. If the cost of one is unknown, so is the total's."""
        usages = list(parts)
        columns = {name: [getattr(usage, name) for usage in usages] for name in cls.model_fields}
        return cls.model_validate(
            {name: None if None in values else round(sum(values), 8) for name, values in columns.items()}
        )


class Plan(Record):
    """A plan holds the price levels that the trader proposes. Nothing executes it."""

    horizon_sessions: int
    entry: float | None = None
    stop: float | None = None
    target: float | None = None


class Note(Record):
    """A note is one role's checked contribution."""

    id: str
    """The id is the role, with its round where it has several, such as `news` or `bull_2`."""
    role: str
    round: int | None = None
    stance: str | None = None
    points: list[Point]
    against: list[Point] = []
    answers: str | None = None
    """This is the id of the turn that this one replies to."""
    plan: Plan | None = None
    drafts: int = 1
    headline: Point | None = Field(None, exclude_if=is_empty)
    """At full depth the manager writes this, and the thesis, the scenarios and the conditions."""
    thesis: list[Point] = Field([], exclude_if=is_empty)
    scenarios: list[Scenario] = Field([], exclude_if=is_empty)
    conditions: list[Condition] = Field([], exclude_if=is_empty)
    withdrawn: list[str] = Field([], exclude_if=is_empty)
    """These parts, such as `scenarios`, were left out because the last draft still had faults in them."""

    def every_point(self) -> list[Point]:
        """Return all of its checked prose."""
        reasons = [reason for scenario in self.scenarios for reason in scenario.reasons.values()]
        written = [self.headline, *self.thesis, *self.points, *self.against, *reasons]
        return [point for point in (*written, *(one.reason for one in self.conditions)) if point]


class ChosenDepth(Record):
    """This is the depth that a decision is made at."""

    depth: Depth = "quick"
    why_quick: StoredPhrase | None = None
    """This says what kept the decision from full depth, if `auto` chose."""


class Decision(Record):
    """A decision is the desk's conclusion on one stock."""

    action: Action
    """The action is a view against the market, not a trade."""
    rating: int
    plan: Plan | None = None
    """This is the trader's plan, if it takes the same side as the decision."""


class Stability(Record):
    """This says how far the repeats of one decision agreed."""

    ratings: list[int | None]
    """This lists each repeat's rating."""
    agreement: float
    """This is the share of the repeats that took the most common action."""
    abstained: bool


class Failure(Record):
    """A failure has a code for programs and a message for people."""

    code: str
    message: str
    in_app: StoredPhrase | None = Field(None, exclude_if=is_empty)
    """Pages show this in place of the message, in the reader's language."""

    @classmethod
    def of(cls, error: CitedeskError, redact: Callable[[str], str] = str) -> "Failure":
        """Return an error in the form that is stored. A phrase that holds a secret is left out."""
        phrase = error.in_app
        stored = phrase.stored if isinstance(phrase, Phrase) and redact(phrase) == phrase else None
        return cls(code=error.code, message=redact(error.message), in_app=stored)

    def as_error(self) -> CitedeskError:
        """Return the failure as an error that can be raised."""
        in_app = Phrase.from_stored(self.in_app) if self.in_app else None
        return CitedeskError(self.code, self.message, in_app=in_app)


class Refusal(Record):
    """A refusal stands in for the result of one ticker among several, when its run could not start."""

    ticker: str
    outcome: Literal["error"] = "error"
    error: Failure


class Progress(Record):
    """A role has started, been sent back or finished."""

    run_id: str
    ticker: str
    step: str
    state: StepState
    detail: str = ""
    in_report: bool = True
    """It is False where a template stands in for the role and the research note leaves its turn out."""


OnProgress = Callable[[Progress], None]
OnShare = Callable[[str, float], None]
"""Long work calls this with what it is doing, and the share that is done."""


def ignore_progress(doing: str, share: float) -> None:
    """Stand in for an `OnShare` when nobody is watching."""


class Review(Record):
    """A review is a person's answer to a run that waited for one."""

    approved: bool
    by: str
    at: datetime
    reason: str | None = None


class Research(Record):
    """This holds what every run on one stock has."""

    run_id: str
    ticker: str
    as_of: date
    outcome: Outcome
    reason: str | None = None
    """This says why there is no report."""
    error: Failure | None = None
    rule: RuleAnswer
    model: str
    verifier: str | None = None
    """This model gave a second opinion on the notes' points. It is None if none was asked."""
    desk_version: str | None = None
    """This is the version of the desk that wrote the result. Release 0.1.0 recorded none."""
    lang: str = "en"
    notes: list[Note] = []
    gaps: list[Gap] = []
    usage: Usage = Usage()
    report: str | None = None
    """This is the report's Markdown text, once it is published."""
    draft: str | None = None
    """This is the report's text while it awaits review, and if it is rejected."""
    review: Review | None = None
    files: dict[str, str] = {}
    """This says where the report was saved, by format."""
    evidence: Evidence

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints. It leaves out the evidence, which `runs show` has."""
        return {"schema_version": SCHEMA_VERSION, **self.stored()}

    def stored(self) -> dict[str, Any]:
        """Return the result as the journal keeps it, without the evidence."""
        return self.model_dump(mode="json", exclude={"evidence"})

    def _repr_markdown_(self) -> str:
        return self.report or f"**{self.ticker}: {self.outcome}.** {self.reason or ''}\n\n{self.draft or ''}"


class Analysis(Research):
    """An analysis is the desk's work on one stock, with its notes, decision and report."""

    decision: Decision | None = None
    stability: Stability | None = None
    quick_model: str | None = None
    proposed: dict[str, Fact] = {}
    """These are the trader's levels, as later roles could cite them."""
    depth: Depth = "quick"
    why_quick: StoredPhrase | None = Field(None, exclude_if=is_empty)
    """This says what kept the decision from full depth, if `auto` chose."""
    earlier: EarlierNote | None = Field(None, exclude_if=is_empty)
    """The note compares itself with this one. No role sees it."""
    saved_rule: SavedRuleView | None = Field(None, exclude_if=is_empty)
    """This is the view of the workspace's saved rule, if it has one. No role sees it."""
    note: ResearchNote | None = None
    """This is the research note of a decision at full depth. The report is its Markdown."""

    @property
    def by_model(self) -> bool:
        """Say whether a model wrote the roles' notes, and not templates."""
        return self.model not in ("rules", "simulated")


class Brief(Research):
    """A brief is a short, checked note on one stock's week."""

    drafts: int
    no_news: bool
    """The week had no news, so no model was called."""
    news_status: Literal["stories", "quiet", "none_imported", "none_for_stock", "ended"] | None = None
    """This says whether the week had stories, was quiet, or lacks imported news. It is None if that is not known."""
    events: list[CompanyEvent] = []
    """The brief opens with these events of the week, the weightiest first."""
