"""A run of the desk, from its evidence to its outcome."""

from collections.abc import Collection, Sequence
from typing import Any

from citedesk.desk.agenda import agenda
from citedesk.desk.assignment import proposed_facts
from citedesk.desk.roles import CALLS
from citedesk.desk.steps import Desk, Minutes, Runner
from citedesk.records.evidence import Action, Gap
from citedesk.records.runs import Analysis, Decision, Failure, Note, Plan


async def analyze(
    desk: Desk, analysts: Collection[str], run: Runner, model: str, quick_model: str | None
) -> Analysis:
    # With nobody seated there is no rule to hold a decision against, and next to nothing to read.
    stages = agenda(analysts, desk.options)
    minutes = await run(desk, stages) if desk.evidence.rule.seated else Minutes([], [], [])
    notes, dropped = minutes.notes, minutes.dropped
    evidence = desk.evidence
    return Analysis(
        **desk.heading(model),
        quick_model=quick_model,
        notes=notes,
        proposed={key: fact for note in notes for key, fact in proposed_facts(note.plan, evidence).items()},
        gaps=[*(gap for gap in evidence.gaps if gap.topic in analysts), *dropped],
        **minutes.failure() or _outcome(notes, dropped),
    )


def _outcome(notes: Sequence[Note], dropped: Sequence[Gap]) -> dict[str, Any]:
    """A failure is never a hold: with no valid decision there is none."""
    if notes and notes[-1].role == "manager":
        return {"outcome": "published", "decision": _decision(notes)}
    causes = "; ".join(f"{gap.topic}: {gap.details['cause']}" for gap in dropped)
    if notes:
        return {"outcome": "abandoned", "reason": f"No draft of the decision passed the checks ({causes})."}
    if dropped and all(gap.code == "role_failed" for gap in dropped):
        failure = Failure(
            code=f"model_{dropped[0].details['cause']}", message=f"The model answered no analyst ({causes})."
        )
        return {"outcome": "error", "reason": failure.message, "error": failure}
    reason = (
        f"No analyst's draft passed the checks ({causes})."
        if dropped
        else "None of the chosen analysts has enough data."
    )
    return {"outcome": "abandoned", "reason": reason}


def rating_of(note: Note) -> int:
    return CALLS.index(note.stance or "") - 2


def _decision(notes: Sequence[Note]) -> Decision:
    rating = rating_of(notes[-1])
    action: Action = "buy" if rating > 0 else "sell" if rating < 0 else "hold"
    plan: Plan | None = next((note.plan for note in notes if note.plan and note.stance == action), None)
    return Decision(action=action, rating=rating, plan=plan)
