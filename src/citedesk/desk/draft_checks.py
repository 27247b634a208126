"""These checks decide whether a draft may go on: its form, citations, figures and price levels."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from citedesk.checker.second_opinion import Verifier
from citedesk.desk.assignment import Citable, proposed_facts
from citedesk.desk.field_checks import checked_fields, fields_as_written, with_prose_problems
from citedesk.desk.form import MOST_AGAINST, Draft, DraftPoint, read_draft
from citedesk.desk.long_checks import check_long_draft, checked_long_draft, concluded_at_length
from citedesk.desk.long_roles import LongRole
from citedesk.desk.mending import mend, same_side
from citedesk.desk.point_checks import EvidenceReading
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
from citedesk.records.runs import Note, Point
from citedesk.text.formatting import one_line

_NAMED = re.compile(r"(?<=[{\[])\w+|\b[enp]\d+\b")
"""This finds the ids that a text may be naming: placeholders, citations in brackets, and bare ones such as `n1`."""

_PointCheck = Callable[[DraftPoint, Mapping[str, Citable]], CheckedPoint]


@dataclass(frozen=True)
class DraftChecks:
    """These are the checks of all the drafts on one stock."""

    reading: EvidenceReading
    verifier: Verifier | None = None

    async def __call__(self, submission: Submission) -> Note | Rejection:
        """Return the note that the draft makes, or all that is wrong with it. A verifier can raise `RunStopped`."""
        assignment = submission.assignment
        if isinstance(assignment.role, LongRole):
            return await check_long_draft(submission, self.reading, self.verifier)

        def check_point(point: DraftPoint, sources: Mapping[str, Citable]) -> CheckedPoint:
            return self.reading.checker_for(sources, assignment.lang).check(point.text, point.cites)

        draft = _checked(submission, check_point)
        if isinstance(draft, Rejection):
            return draft
        # A draft that is going back anyway is reviewed too, so that one redraft can mend both kinds of fault.
        if self.verifier and not (submission.is_last and draft.all_problems):
            sources = assignment.sources | proposed_facts(draft.plan, assignment.evidence)
            items = self.reading.checker_for(sources, assignment.lang).items
            again = await reviewed([*draft.points, *draft.against], self.verifier, items, submission.step)
            draft = replace(draft, points=again[: len(draft.points)], against=again[len(draft.points) :])
        return _concluded(draft, submission)


def note_on_trust(submission: Submission) -> Note | None:
    """Return the note that a draft makes if its figures are right, or None if its form is wrong."""
    if isinstance(submission.assignment.role, LongRole):
        long = checked_long_draft(submission, lambda point, sources, _: _point_on_trust(point, sources))
        found = long if isinstance(long, Rejection) else concluded_at_length(long, submission)
    else:
        draft = _checked(submission, _point_on_trust)
        found = draft if isinstance(draft, Rejection) else _concluded(draft, submission)
    return found if isinstance(found, Note) else found.salvaged


def _point_on_trust(point: DraftPoint, sources: Mapping[str, Citable]) -> CheckedPoint:
    text = one_line(point.text)
    named = [key for key in _NAMED.findall(text) if key in sources]
    cited = list(dict.fromkeys([*(key.strip("{}[] ") for key in point.cites), *named]))
    return CheckedPoint(Point(text=text, draft=text, cites=cited), point.cites)


def _checked(submission: Submission, check_point: _PointCheck) -> CheckedDraft | Rejection:
    try:
        draft = read_draft(submission.text, Draft)
    except ValueError as error:
        return Rejection([Problem("form", str(error))], reply=submission.text)
    assignment, role = submission.assignment, submission.assignment.role
    stance, plan, problems = checked_fields(draft, assignment)
    sources = assignment.sources | proposed_facts(plan, assignment.evidence)

    def check(point: DraftPoint) -> CheckedPoint:
        return with_prose_problems(check_point(point, sources), assignment)

    earlier = latest_draft(submission.rejections)
    if earlier and not same_side(earlier.stance, stance):  # its points argue for another verdict
        earlier = None
    points = mend(earlier.points if earlier else (), draft.points, role.points, check)
    against = []
    if role.weighs_against:
        against = mend(earlier.against if earlier else (), draft.against, MOST_AGAINST, check)
    if not points:
        problems.append(Problem("form", "Give at least one point in `points`."))
    if role.weighs_against and not against:
        problems.append(Problem("form", "Give at least one point in `against`."))
    fields = fields_as_written(draft, role)
    return CheckedDraft(stance, plan, draft.answers, fields, points, against, problems)


def _concluded(draft: CheckedDraft, submission: Submission) -> Note | Rejection:
    if problems := draft.all_problems:
        return Rejection(problems, draft)
    turn = submission.turn
    return Note(
        id=turn.id,
        role=turn.role.name,
        round=turn.round,
        stance=draft.stance,
        points=sound_points(draft.points),
        against=sound_points(draft.against),
        answers=draft.answers,
        plan=draft.plan,
        drafts=submission.number,
    )
