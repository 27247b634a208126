"""A run of the desk, from its evidence to its outcome."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from citedesk.desk.agenda import agenda
from citedesk.desk.assignment import proposed_facts
from citedesk.desk.steps import Desk, Minutes, Runner, rating_of
from citedesk.records.evidence import Gap, action_of
from citedesk.records.runs import Analysis, Decision, Failure, Note, Plan, Stability
from citedesk.settings.desk import DeskOptions


async def analyze(
    desk: Desk, analysts: Collection[str], run: Runner, model: str, quick_model: str | None
) -> Analysis:
    # With nobody seated there is no rule to hold a decision against, and next to nothing to read.
    stages = agenda(analysts, desk.options)
    sittings = []
    for number in range(1, desk.options.repeat + 1):
        again = replace(desk, suffix=f"#{number}" * (number > 1))
        sittings.append(await run(again, stages) if desk.evidence.rule.seated else Minutes([], [], []))
        if sittings[-1].stops:
            break
    minutes, stability = (sittings[-1], None) if sittings[-1].stops else _most_common(sittings, desk.options)
    notes, dropped = minutes.notes, minutes.dropped
    evidence = desk.evidence
    return Analysis(
        **desk.heading(model),
        quick_model=quick_model,
        notes=notes,
        proposed={key: fact for note in notes for key, fact in proposed_facts(note.plan, evidence).items()},
        gaps=[*(gap for gap in evidence.gaps if gap.topic in analysts), *dropped],
        stability=stability,
        **minutes.failure() or _abstention(stability) or _outcome(notes, dropped),
    )


def _most_common(sittings: Sequence[Minutes], options: DeskOptions) -> tuple[Minutes, Stability | None]:
    """A repeat that reached no decision counts against the agreement."""
    ratings = [minutes.rating for minutes in sittings]
    actions = [None if rating is None else action_of(rating) for rating in ratings]
    counts = Counter(filter(None, actions)).most_common()
    if len(sittings) == 1 or not counts:
        return sittings[0], None
    (action, count), tied = counts[0], len(counts) > 1 and counts[0][1] == counts[1][1]
    agreement = count / len(sittings)
    stability = Stability(
        ratings=ratings, agreement=agreement, abstained=tied or agreement < options.min_agreement
    )
    return sittings[actions.index(action)], stability


def _abstention(stability: Stability | None) -> dict[str, Any]:
    if stability is None or not stability.abstained:
        return {}
    tally = Counter("no decision" if rating is None else action_of(rating) for rating in stability.ratings)
    split = ", ".join(f"{count} {name}" for name, count in tally.most_common())
    return {"outcome": "abandoned", "reason": f"The desk abstains: its repeats agree too little ({split})."}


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


def _decision(notes: Sequence[Note]) -> Decision:
    rating = rating_of(notes[-1])
    action = action_of(rating)
    plan: Plan | None = next((note.plan for note in notes if note.plan and note.stance == action), None)
    return Decision(action=action, rating=rating, plan=plan)
