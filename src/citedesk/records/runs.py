"""What a run of the desk produced."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any, Literal

from citedesk.records.base import SCHEMA_VERSION, Record
from citedesk.records.claims import Claim
from citedesk.records.evidence import Action, Evidence, Fact, Gap, RuleAnswer

Outcome = Literal["published", "awaiting_review", "rejected", "abandoned", "capped", "error"]
StepState = Literal["writing", "redrafting", "done", "dropped", "skipped"]


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    """Cached tokens included."""
    output_tokens: int = 0
    """Reasoning tokens included."""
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


class Point(Record):
    """A checked sentence or two."""

    text: str
    draft: str
    """As it was written, with placeholders. The claims' positions are in this."""
    cites: list[str]
    claims: list[Claim] = []


class Plan(Record):
    """The trader's proposal. Nothing executes it."""

    horizon_sessions: int
    entry: float | None = None
    stop: float | None = None
    target: float | None = None


class Note(Record):
    """One role's checked contribution."""

    id: str
    """The role, with its round where it has several: `news`, `bull_2`."""
    role: str
    round: int | None = None
    stance: str | None = None
    points: list[Point]
    against: list[Point] = []
    answers: str | None = None
    """The id of the turn that this one replies to."""
    plan: Plan | None = None
    drafts: int = 1


class Decision(Record):
    action: Action
    """A view against the market, not a trade."""
    rating: int
    plan: Plan | None = None
    """The trader's, where it takes the same side."""


class Stability(Record):
    ratings: list[int | None]
    """Each repeat's."""
    agreement: float
    """The share of them that took the most common action."""
    abstained: bool


class Failure(Record):
    code: str
    message: str


class Refusal(Record):
    """Stands in for the result of one ticker among several, when its run could not start."""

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


OnProgress = Callable[[Progress], None]
OnShare = Callable[[str, float], None]
"""Long work calls this with what it is doing, and the share that is done."""


def ignore_progress(doing: str, share: float) -> None:
    """Stand in for an `OnShare` when nobody is watching."""


class Review(Record):
    """A person's answer to a run that waited for one."""

    approved: bool
    by: str
    at: datetime
    reason: str | None = None


class Research(Record):
    """What every run on one stock has."""

    run_id: str
    ticker: str
    as_of: date
    outcome: Outcome
    reason: str | None = None
    """Why there is no report."""
    error: Failure | None = None
    rule: RuleAnswer
    model: str
    lang: str = "en"
    notes: list[Note] = []
    gaps: list[Gap] = []
    usage: Usage = Usage()
    report: str | None = None
    """The Markdown text, once published."""
    draft: str | None = None
    """The same text while it awaits review, and if it is rejected."""
    review: Review | None = None
    files: dict[str, str] = {}
    """Where the report was saved, by format."""
    evidence: Evidence

    def to_json(self) -> dict[str, Any]:
        """Without the evidence, which `runs show` has."""
        return {"schema_version": SCHEMA_VERSION, **self.stored()}

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"evidence"})

    def _repr_markdown_(self) -> str:
        return self.report or f"**{self.ticker}: {self.outcome}.** {self.reason or ''}\n\n{self.draft or ''}"


class Analysis(Research):
    decision: Decision | None = None
    stability: Stability | None = None
    quick_model: str | None = None
    proposed: dict[str, Fact] = {}
    """The trader's levels, as later roles could cite them."""


class Brief(Research):
    drafts: int
    no_news: bool
    """The week had none, so no model was called."""
