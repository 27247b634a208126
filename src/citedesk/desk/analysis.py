"""This module takes a decision on one stock from its evidence to its outcome."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace

from citedesk.desk.agenda import Stage, agenda, writes_at_length
from citedesk.desk.assignment import proposed_facts
from citedesk.desk.drafting import Desk
from citedesk.desk.stages import DeskResult, run_stages
from citedesk.records.evidence import action_of
from citedesk.records.runs import Analysis, Decision, Failure, Stability
from citedesk.stops import Ending, ending_of

Scheduler = Callable[[Desk, Sequence[Stage]], Awaitable[DeskResult]]
"""A scheduler sets one stock's turns going: either `run_directly`, or the graph with its checkpoints."""


async def run_directly(desk: Desk, stages: Sequence[Stage]) -> DeskResult:
    """Run the stages without the graph.

    A writer that makes no calls has nothing paid to protect, and importing LangGraph would double its time.
    """
    (result,) = await run_stages([desk], stages)
    return result


async def analyze(
    desk: Desk, analysts: Collection[str], schedule: Scheduler, model: str, quick_model: str | None
) -> Analysis:
    """Run the desk as many times as `repeat` says, and report its most common action."""
    stages = agenda(analysts, desk.options, at_length=writes_at_length(model, desk.depth.depth))
    evidence, repeats = desk.evidence, await _repeats(desk, stages, schedule)
    if repeats[-1].stops:
        result, stability = repeats[-1], None
    else:
        result, stability = _most_common(repeats, desk.options.min_agreement)
    ending = _ending(result, stability)
    proposed = {
        key: fact for note in result.notes for key, fact in proposed_facts(note.plan, evidence).items()
    }
    analysis = Analysis(
        **desk.heading(model),
        **ending.fields(),
        decision=_decision(result) if ending.outcome == "published" else None,
        quick_model=quick_model,
        notes=result.notes,
        proposed=proposed,
        gaps=[*(gap for gap in evidence.gaps if gap.topic in analysts), *result.dropped],
        stability=stability,
        depth=desk.depth.depth,
        why_quick=desk.depth.why_quick,
        earlier=desk.earlier,
        saved_rule=desk.saved_rule,
    )
    if analysis.depth == "quick" or analysis.decision is None:
        return analysis
    from citedesk.present.note.compose import compose  # a quick report needs none of the note's sections

    return analysis.model_copy(update={"note": compose(analysis)})


async def _repeats(desk: Desk, stages: Sequence[Stage], schedule: Scheduler) -> list[DeskResult]:
    if (
        not desk.evidence.rule.seated
    ):  # there is no rule to hold a decision against, and next to nothing to read
        return [DeskResult()]
    results = [await schedule(desk, stages)]
    while len(results) < desk.options.repeat and not results[-1].stops:
        results.append(await schedule(replace(desk, suffix=f"#{len(results) + 1}"), stages))
    return results


def _most_common(repeats: Sequence[DeskResult], min_agreement: float) -> tuple[DeskResult, Stability | None]:
    """A repeat that reached no decision counts against the agreement."""
    ratings = [result.rating for result in repeats]
    actions = [None if rating is None else action_of(rating) for rating in ratings]
    counts = Counter(filter(None, actions)).most_common()
    if len(repeats) == 1 or not counts:
        return repeats[0], None
    action, count = counts[0]
    tied = len(counts) > 1 and counts[1][1] == count
    agreement = count / len(repeats)
    stability = Stability(ratings=ratings, agreement=agreement, abstained=tied or agreement < min_agreement)
    return repeats[actions.index(action)], stability


def _ending(result: DeskResult, stability: Stability | None) -> Ending:
    """A failure is never a hold: with no valid decision there is none."""
    if result.stops:
        return ending_of(result.stops)
    if stability and stability.abstained:
        tally = Counter(
            "no decision" if rating is None else action_of(rating) for rating in stability.ratings
        )
        split = ", ".join(f"{count} {name}" for name, count in tally.most_common())
        return Ending("abandoned", f"The desk abstains: its repeats agree too little ({split}).")
    if result.rating is not None:
        return Ending("published")
    causes = "; ".join(f"{gap.topic}: {gap.details['cause']}" for gap in result.dropped)
    if result.notes:
        return Ending("abandoned", f"No draft of the decision passed the checks ({causes}).")
    if not result.dropped:
        return Ending("abandoned", "None of the chosen analysts has enough data.")
    if all(gap.code == "role_failed" for gap in result.dropped):
        code = f"model_{result.dropped[0].details['cause']}"
        return ending_of([Failure(code=code, message=f"The model answered no analyst ({causes}).")])
    return Ending("abandoned", f"No analyst's draft passed the checks ({causes}).")


def _decision(result: DeskResult) -> Decision:
    assert result.rating is not None
    action = action_of(result.rating)
    plan = next((note.plan for note in result.notes if note.plan and note.stance == action), None)
    return Decision(action=action, rating=result.rating, plan=plan)
