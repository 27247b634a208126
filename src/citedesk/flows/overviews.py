"""This module reads what a list needs of each run from its result alone, and lists what people have decided."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from citedesk.records.journal import Entry, RunSummary
from citedesk.records.lab import Performance, Verdict
from citedesk.records.overviews import BacktestOutline, Ruling, RunOverview
from citedesk.records.portfolio import Proposal
from citedesk.records.runs import Note, Review
from citedesk.runtime.context import Runtime
from citedesk.settings.models import RULES
from citedesk.text.formatting import one_line

Stored = dict[str, Any]
_LONGEST_HEADLINE = 280
_NAMED_IN_A_DIGEST = 4
_HANDOFF_VERDICTS = {"approved": "taken", "rejected": "dismissed"}


def overviews(runtime: Runtime, runs: Sequence[RunSummary]) -> dict[str, RunOverview]:
    """Return each run's overview by its id. That of a run with no result is nearly empty."""
    names = company_names(runtime, runs)
    return {run.run_id: RunOverview(company=names[run.run_id], **_read(runtime, run)) for run in runs}


def company_names(runtime: Runtime, runs: Sequence[RunSummary]) -> dict[str, str | None]:
    """Return, by each run's id, the name that its company had on the run's date."""
    market = runtime.present()
    names: dict[str, str | None] = {}
    for run in runs:
        company = market.find(run.ticker) if run.ticker else None
        names[run.run_id] = company.name_on(run.as_of) if company and run.as_of else None
    return names


def rulings(runtime: Runtime, limit: int, before: datetime | None) -> list[Ruling]:
    """List the answers to all that waited for a person, newest first."""
    return [_ruling(runtime, entry) for entry in runtime.journal.audit.latest_answers(limit, before)]


def _read(runtime: Runtime, run: RunSummary) -> Stored:
    journal = runtime.journal
    fields: Stored = {}
    if run.line and (message := journal.audit.first(run.run_id, "message")):
        fields["headline"] = one_line(message.body["text"], _LONGEST_HEADLINE)
    if run.reviewed and (answer := journal.audit.first(run.run_id, "approved", "rejected")):
        fields["review"] = Review.model_validate(
            {"approved": answer.kind == "approved", "at": answer.at, **answer.body}
        )
    if run.kind in _READERS and (result := journal.document(run.run_id, "result")):
        fields |= _READERS[run.kind](result)
    return fields


def _of_report(result: Stored) -> Stored:
    notes = [Note.model_validate(note) for note in result["notes"]]
    if result.get("note"):
        headline = "".join(span["text"] for span in result["note"]["headline"])
    else:  # the last note is the fund manager's, or the brief's own
        headline = notes[-1].points[0].text if notes and notes[-1].points else ""
    written = [] if result["model"] == RULES else [point for note in notes for point in note.every_point()]
    return {
        "headline": one_line(headline, _LONGEST_HEADLINE) or None,
        "gaps": len(result["gaps"]),
        "unchecked": sum(len(point.unchecked) for point in written),
    }


def _of_proposal(result: Stored) -> Stored:
    return {"proposal": Proposal.model_validate(result).totals()}


def _of_digest(result: Stored) -> Stored:
    tickers = [stock["ticker"] for stock in (*result["stocks"], *result["quiet"])]
    named = ", ".join(tickers[:_NAMED_IN_A_DIGEST])
    if len(tickers) > _NAMED_IN_A_DIGEST:
        named += f" +{len(tickers) - _NAMED_IN_A_DIGEST}"
    return {"headline": result["watchlist"] or named}


def _of_backtest(result: Stored) -> Stored:
    has_rule = bool((result.get("fit") or {}).get("rule"))
    return {"backtest": _outline(result, result["strategies"], has_rule=has_rule)}


def _of_sweep(result: Stored) -> Stored:
    best = {result["subject"]: result["rows"][0]["performance"]}
    return {"backtest": _outline(result, best, points=len(result["rows"]))}


def _outline(result: Stored, strategies: Stored, **more: Any) -> BacktestOutline:
    performances = {name: Performance.model_validate(stored) for name, stored in strategies.items()}
    return BacktestOutline(
        **{name: result[name] for name in ("start", "end", "stocks", "subject")},
        cost_bp=result["settings"]["cost_bp"],
        verdict=Verdict.model_validate(result["verdict"]).label,
        net_pct={name: one.net_pct if one.turnover else None for name, one in performances.items()},
        **more,
    )


_READERS: dict[str, Callable[[Stored], Stored]] = {
    "analyze": _of_report,
    "brief": _of_report,
    "proposal": _of_proposal,
    "digest": _of_digest,
    "backtest": _of_backtest,
    "sweep": _of_sweep,
}


def _ruling(runtime: Runtime, entry: Entry) -> Ruling:
    run, body = runtime.journal.summary(entry.run_id), entry.body
    fields = {"at": entry.at, "by": body["by"], "run": run}
    if entry.kind == "permission":
        arguments = runtime.journal.questions.details(body["question"])
        fields |= {"verdict": body["verdict"], "tool": entry.step, "arguments": arguments}
    else:
        verdict = _HANDOFF_VERDICTS[entry.kind] if run.line else entry.kind
        fields |= {"verdict": verdict, "reason": body["reason"]}
    return Ruling.model_validate(fields)
