"""What a run of the desk produced."""

from datetime import date
from typing import Any, Literal

from citedesk.records.base import Record
from citedesk.records.claims import Claim
from citedesk.records.evidence import Action, Evidence, Fact, Gap, RuleAnswer

Outcome = Literal["published", "awaiting_review", "rejected", "abandoned", "capped", "error"]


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
    """None where the model's price is unknown."""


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
    state: Literal["writing", "redrafting", "done", "dropped", "skipped"]
    detail: str = ""


class Analysis(Record):
    run_id: str
    ticker: str
    as_of: date
    outcome: Outcome
    reason: str | None = None
    """Why there is no decision."""
    error: Failure | None = None
    decision: Decision | None = None
    rule: RuleAnswer
    model: str
    quick_model: str | None = None
    lang: str = "en"
    notes: list[Note] = []
    proposed: dict[str, Fact] = {}
    """The trader's levels, as later roles could cite them."""
    gaps: list[Gap] = []
    usage: Usage = Usage()
    report: str | None = None
    """The Markdown text."""
    files: dict[str, str] = {}
    """Where the report was saved, by format."""
    evidence: Evidence

    def to_json(self) -> dict[str, Any]:
        """Without the evidence, which `runs show` has."""
        return {key: value for key, value in super().to_json().items() if key != "evidence"}

    def _repr_markdown_(self) -> str:
        return self.report or f"**{self.ticker}: {self.outcome}.** {self.reason}"
