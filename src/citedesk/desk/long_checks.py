"""These checks decide whether a long role's draft may go on.

A paragraph has many figures, so one fault should not cost a whole turn. What still fails in the last draft is
withdrawn, and the rest stands.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from citedesk.checker.second_opinion import Verifier
from citedesk.desk.assignment import Citable, proposed_facts
from citedesk.desk.assumptions import assumed_facts
from citedesk.desk.conclusions import Outlook, outlook_of
from citedesk.desk.field_checks import checked_fields, fields_as_written, with_prose_problems
from citedesk.desk.form import MOST_AGAINST, DraftPoint, read_draft
from citedesk.desk.long_form import MOST_THESIS, DraftCondition, DraftScenario, LongDraft
from citedesk.desk.mending import mend, same_side
from citedesk.desk.paragraph_checks import ParagraphChecker
from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.roles import CALLS
from citedesk.desk.second_opinion import reviewed
from citedesk.desk.submissions import (
    CheckedDraft,
    CheckedPoint,
    Problem,
    Rejection,
    Submission,
    latest_draft,
    sound_points,
)
from citedesk.records.evidence import action_of
from citedesk.records.points import ScenarioName
from citedesk.records.runs import Note

_SHOWN_VALUE = re.compile(r"\s*(?:→|->)[^{}]{0,40}(?=\})")
"""A prompt shows `{close → $198.53}`, and a writer may copy that. Only the id counts."""
_CONDITION = re.compile(r"\bcondition_\d+\b")

ParagraphCheck = Callable[[DraftPoint, Mapping[str, Citable], bool], CheckedPoint]
"""It takes a paragraph, its sources, and whether it is the reason for an assumption."""


@dataclass(frozen=True)
class CheckedLongDraft(CheckedDraft):
    """This is a long role's draft. All that it adds is the manager's."""

    headline: Sequence[CheckedPoint] = ()
    thesis: Sequence[CheckedPoint] = ()
    outlook: Outlook = field(default_factory=Outlook)
    reasons: Mapping[str, CheckedPoint] = field(default_factory=dict)
    scenarios: Mapping[ScenarioName, DraftScenario] | None = None
    conditions: Sequence[DraftCondition] | None = None
    """These and the scenarios are as they were written, for a redraft that leaves them alone."""

    @property
    def prose(self) -> dict[str, Sequence[CheckedPoint]]:
        """Return its texts under the names of their fields, in the order in which they are read."""
        return {
            "headline": self.headline,
            "thesis": self.thesis,
            "points": self.points,
            "against": self.against,
            "reasons": list(self.reasons.values()),
        }

    @property
    def all_problems(self) -> list[Problem]:
        of_numbers = [problem for problems in self.outlook.problems.values() for problem in problems]
        of_prose = [
            problem for points in self.prose.values() for point in points for problem in point.problems
        ]
        return list(dict.fromkeys([*self.problems, *of_numbers, *of_prose]))


async def check_long_draft(
    submission: Submission, reading: EvidenceReading, verifier: Verifier | None
) -> Note | Rejection:
    """Return the note that the draft makes, or all that is wrong with it. A verifier can raise `RunStopped`."""
    lang = submission.assignment.lang

    def check(paragraph: DraftPoint, sources: Mapping[str, Citable], is_reason: bool) -> CheckedPoint:
        checker = ParagraphChecker(reading.checker_for(sources, lang), reading.evidence)
        return checker.check(paragraph.text, paragraph.cites, is_reason=is_reason)

    draft = checked_long_draft(submission, check)
    if isinstance(draft, Rejection):
        return draft
    if verifier and not (submission.is_last and draft.problems):
        items = reading.checker_for(_sources_of(draft, submission), lang).items
        texts = [point for points in draft.prose.values() for point in points]
        opinions = iter(await reviewed(texts, verifier, items, submission.step))
        again = {name: [next(opinions) for _ in points] for name, points in draft.prose.items()}
        reasons = dict(zip(draft.reasons, again["reasons"], strict=True))
        draft = replace(
            draft,
            headline=again["headline"],
            thesis=again["thesis"],
            points=again["points"],
            against=again["against"],
            reasons=reasons,
        )
    return concluded_at_length(draft, submission)


def checked_long_draft(
    submission: Submission, check_paragraph: ParagraphCheck
) -> CheckedLongDraft | Rejection:
    """Read and check a reply, and merge it with what passed in the draft before."""
    try:
        draft = read_draft(submission.text, LongDraft)
    except ValueError as error:
        return Rejection([Problem("form", str(error))], reply=submission.text)
    assignment, role = submission.assignment, submission.turn.role
    stance, plan, problems = checked_fields(draft, assignment)
    earlier = latest_draft(submission.rejections)
    if not (isinstance(earlier, CheckedLongDraft) and same_side(earlier.stance, stance)):
        earlier = CheckedLongDraft(None, None, None, {}, (), (), ())
    found = CheckedLongDraft(stance, plan, draft.answers, fields_as_written(draft, role), (), (), problems)
    if role.weighs_against:
        scenarios, conditions = draft.scenarios or earlier.scenarios, draft.conditions or earlier.conditions
        action = action_of(CALLS.index(stance) - 2) if stance else None
        outlook = outlook_of(scenarios, conditions, action, assignment.evidence)
        found = replace(found, scenarios=scenarios, conditions=conditions, outlook=outlook)
    sources = _sources_of(found, submission)

    def check(paragraph: DraftPoint, *, is_reason: bool = False) -> CheckedPoint:
        return with_prose_problems(check_paragraph(paragraph, sources, is_reason), assignment)

    def tidied(text: str, cites: Sequence[str] = ()) -> DraftPoint:
        text = found.outlook.renumbered(_SHOWN_VALUE.sub("", text))
        return DraftPoint.model_construct(text=text, cites=list(cites))

    def merged(
        before: Sequence[CheckedPoint], written: Sequence[DraftPoint], most: int
    ) -> list[CheckedPoint]:
        if earlier.outlook.watched != found.outlook.watched:  # {condition_1} may be another condition's now
            before = [_failed_if_it_names_a_condition(point) for point in before]
        return mend(before, [tidied(point.text, point.cites) for point in written], most, check)

    found = replace(found, points=merged(earlier.points, draft.points, role.points))
    if role.weighs_against:
        written_headline = (
            [DraftPoint.model_construct(text=draft.headline, cites=[])] if draft.headline else []
        )
        reasons = found.outlook.reasons
        found = replace(
            found,
            headline=merged(earlier.headline, written_headline, 1),
            thesis=merged(earlier.thesis, draft.thesis, MOST_THESIS),
            against=merged(earlier.against, draft.against, MOST_AGAINST),
            reasons={key: check(tidied(text), is_reason=True) for key, text in reasons.items() if text},
        )
    lacking = [name for name in ("points", "against")[: 1 + role.weighs_against] if not found.prose[name]]
    return replace(
        found,
        problems=[
            *problems,
            *(Problem("form", f"Give at least one paragraph in `{name}`.") for name in lacking),
        ],
    )


def concluded_at_length(draft: CheckedLongDraft, submission: Submission) -> Note | Rejection:
    """Return the note of a sound draft. A last draft is salvaged if it makes a case without its faulty parts."""
    sound = {name: sound_points(points) for name, points in draft.prose.items()}
    stands = not draft.problems and (sound["points"] or sound["thesis"])
    if draft.all_problems and not (submission.is_last and stands):
        return Rejection(draft.all_problems, draft)
    scenarios, conditions = draft.outlook.with_reasons(draft.reasons)
    faulty = [name for name, points in draft.prose.items() if any(point.problems for point in points)]
    turn = submission.turn
    note = Note(
        id=turn.id,
        role=turn.role.name,
        round=turn.round,
        stance=draft.stance,
        points=sound["points"],
        against=sound["against"],
        answers=draft.answers,
        plan=draft.plan,
        drafts=submission.number,
        headline=next(iter(sound["headline"]), None),
        thesis=sound["thesis"],
        scenarios=scenarios,
        conditions=conditions,
        withdrawn=[*faulty, *draft.outlook.problems],
    )
    return Rejection(draft.all_problems, draft, salvaged=note) if draft.all_problems else note


def _sources_of(draft: CheckedLongDraft, submission: Submission) -> dict[str, Citable]:
    assignment, outlook = submission.assignment, draft.outlook
    assumed = assumed_facts(outlook.scenarios, outlook.conditions, assignment.evidence)
    return {**assignment.sources, **proposed_facts(draft.plan, assignment.evidence), **assumed}


def _failed_if_it_names_a_condition(checked: CheckedPoint) -> CheckedPoint:
    if checked.problems or not _CONDITION.search(checked.point.draft):
        return checked
    return replace(checked, problems=[Problem("conditions", "The conditions that it names have changed.")])
