"""These records say what tells one run from another, and what people have decided."""

from datetime import date, datetime
from typing import Any, Literal

from citedesk.records.base import Record
from citedesk.records.journal import RunSummary
from citedesk.records.portfolio import ProposalTotals
from citedesk.records.runs import Review

RulingVerdict = Literal["approved", "rejected", "taken", "dismissed", "allowed", "denied", "expired"]


class BacktestOutline(Record):
    """This is what a list shows of a backtest or a sweep."""

    start: date
    end: date
    stocks: int
    cost_bp: float
    subject: str
    """The verdict is about this strategy."""
    verdict: str
    """This is `edge`, `no_edge`, `too_short` or `likely_leak`."""
    net_pct: dict[str, float | None]
    """This gives each strategy's yearly return after costs, or None if it never traded. A sweep gives its best."""
    points: int | None = None
    """A sweep tried this many settings."""
    has_rule: bool = False
    """It ended with weights, which `rules.save` can keep."""


class RunOverview(Record):
    """An overview tells a run from the others of its kind, without opening it."""

    company: str | None = None
    """This is the company's name on the run's date."""
    headline: str | None = None
    """This is a report's conclusion, a conversation's first message or what a digest covers."""
    gaps: int = 0
    """So many things were missing from a report's evidence."""
    unchecked: int = 0
    """So many sentences that a model wrote assert something that nothing checked."""
    proposal: ProposalTotals | None = None
    backtest: BacktestOutline | None = None
    review: Review | None = None


class Ruling(Record):
    """A ruling is a person's answer to a report, a proposal, a handoff or a tool call, or the lack of one."""

    at: datetime
    verdict: RulingVerdict
    """A handoff is `taken` or `dismissed`. A tool call is `allowed`, `denied` or, if nobody answered, `expired`."""
    by: str | None
    reason: str | None = None
    run: RunSummary
    tool: str | None = None
    arguments: dict[str, Any] = {}
