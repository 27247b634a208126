"""From a checked result to its report: at once, or when a person has approved it."""

import getpass
from datetime import UTC, datetime
from typing import TypeVar

from citedesk.errors import CitedeskError
from citedesk.journal.database import digest
from citedesk.journal.integrity import tampering
from citedesk.present.report import html, markdown
from citedesk.records.journal import DecisionSummary, RunRecord
from citedesk.records.lines import Chat
from citedesk.records.portfolio import Proposal
from citedesk.records.runs import Analysis, Brief, Research, Review
from citedesk.text.formatting import one_line
from citedesk.workspace.home import Home

KINDS: dict[str, type[Analysis] | type[Brief]] = {"analyze": Analysis, "brief": Brief}
_R = TypeVar("_R", bound=Research)


def conclude(home: Home, result: _R, *, review: bool) -> _R:
    """Record how a run ended. One that got as far as a report is published, or held for review."""
    if result.outcome == "published":
        result = result.model_copy(update={"outcome": "awaiting_review", "draft": markdown(result)})
        if not review:
            return _publish(home, result)
    home.journal.finish(
        result.run_id, result.outcome, result.reason, result.stored(), summary=_gist_of(result)
    )
    return result


def decide(
    home: Home, run: str, *, approved: bool, by: str | None, reason: str | None
) -> Analysis | Brief | Proposal | Chat:
    """Of two people who answer at once, one finishes the run and the other is told so."""
    journal = home.journal
    with journal.together():
        record = journal.record(run)
        if record.outcome not in ("awaiting_review", "handoff") or record.reviewed:
            state = "already answered" if record.reviewed else record.outcome or "unfinished"
            raise CitedeskError(
                "not_in_review", f"Run {record.run_id} is {state}, and is not awaiting review."
            )
        if approved and (faults := tampering(record)):
            raise CitedeskError(
                "altered", f"Run {record.run_id} was altered: {faults[0]} Reject it, and run it again."
            )
        who, why = one_line(by or _user(), 200), one_line(reason or "", 2_000) or None
        review = Review(approved=approved, by=who, at=datetime.now(UTC), reason=why)
        journal.audit.add(record.run_id, "approved" if approved else "rejected", by=who, reason=why)
        journal.mark_reviewed(record.run_id)
        if record.outcome == "handoff":  # it stays with the person who has taken it, and leaves the queue
            journal.finish(record.run_id, record.outcome, record.reason, record.documents["result"])
            return Chat.model_validate(record.documents["result"])
        if record.kind == "proposal":
            ending = {"outcome": "published" if approved else "rejected", "reason": None if approved else why}
            proposal = Proposal.model_validate(record.documents["result"] | ending | {"review": review})
            journal.finish(record.run_id, proposal.outcome, proposal.reason, proposal.model_dump(mode="json"))
            return proposal
        result = stored_result(record).model_copy(update={"review": review})
        if approved:
            return _publish(home, result)
        result = result.model_copy(update={"outcome": "rejected", "reason": why})
        return conclude(home, result, review=False)


def stored_result(record: RunRecord) -> Analysis | Brief:
    if record.kind not in KINDS or "result" not in record.documents:
        cause = f"is a {record.kind}" if record.kind not in KINDS else "has not finished"
        raise CitedeskError(
            "no_result", f"Run {record.run_id} {cause}. This needs a finished decision or brief."
        )
    return KINDS[record.kind].model_validate(
        record.documents["result"] | {"evidence": record.documents["evidence"]}
    )


def _gist_of(result: Research) -> DecisionSummary:
    decision, stability = (
        (result.decision, result.stability) if isinstance(result, Analysis) else (None, None)
    )
    return DecisionSummary(
        rating=decision.rating if decision else None,
        agreement=stability.agreement if stability else None,
        rule_action=result.rule.action,
        rule_verdict=result.rule.verdict,
    )


def _publish(home: Home, result: _R) -> _R:
    """The Markdown is the very text that was held, whatever version of citedesk approves it."""
    name, text, page = (
        f"{result.ticker.lstrip('^')}-{result.as_of}-{result.run_id}",
        result.draft or "",
        html(result),
    )
    files = {"markdown": home.save(f"{name}.md", text), "html": home.save(f"{name}.html", page)}
    result = result.model_copy(update={"outcome": "published", "report": text, "draft": None, "files": files})
    home.journal.finish(
        result.run_id,
        "published",
        None,
        result.stored(),
        summary=_gist_of(result),
        markdown=digest(text),
        html=digest(page),
    )
    return result


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise CitedeskError(
            "no_reviewer", "This account has no name. Say who is reviewing with --by."
        ) from None
