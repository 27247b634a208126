"""A draft that another version of the desk judged keeps that verdict, whatever today's checks think of it."""

from collections.abc import Mapping
from typing import Protocol

from citedesk.desk.assignment import proposed_facts
from citedesk.desk.assumptions import assumed_facts
from citedesk.desk.form import Draft, read_draft, stance_in
from citedesk.desk.long_form import LongDraft
from citedesk.desk.long_roles import LongRole
from citedesk.desk.submissions import Problem, Rejection, Submission
from citedesk.desk.version import DESK_VERSION
from citedesk.present.prose import fill_in
from citedesk.records.evidence import Fact
from citedesk.records.journal import RunRecord
from citedesk.records.runs import Note, Point
from citedesk.text.formatting import one_line


class PastVerdicts(Protocol):
    """This knows what became of the drafts of a run that another version began."""

    def verdict(self, submission: Submission) -> Note | Rejection | None:
        """Return the verdict that the draft got, or None if today's checks have to give one."""


class JournalledVerdicts:
    """These are the verdicts in the audit entries of a decision or a brief."""

    def __init__(self, record: RunRecord) -> None:
        checks = [event for event in record.events if event.kind == "check"]
        self._checks = {(event.step, event.body["draft"]): event.body for event in checks}
        self._notes = {event.step: event.body for event in record.events if event.kind == "note"}
        self._calls = record.calls

    def verdict(self, submission: Submission) -> Note | Rejection | None:
        check = self._checks.get((submission.step, submission.number))
        if check is None or check.get("desk") == DESK_VERSION:
            return None
        if check["problems"]:
            return Rejection([Problem(**problem) for problem in check["problems"]], reply=submission.text)
        if submission.step not in self._notes:  # it was killed between the two entries
            return None
        note = Note.model_validate(self._notes[submission.step])
        return _filled_in_again(note, submission) if self._was_written(note, submission) else None

    def _was_written(self, note: Note, submission: Submission) -> bool:
        """Say whether the recorded replies hold the note, so that a changed reply still shows in a replay."""
        replies = [call.reply for call in self._calls if call.step == submission.step and call.reply]
        if not replies:  # templates wrote it, and the note is all that is kept of them
            return True
        is_long = isinstance(submission.turn.role, LongRole)
        written, stances = set[str](), set[str | None]()
        for reply in replies:
            try:
                draft = read_draft(reply, LongDraft if is_long else Draft)
            except ValueError:
                continue
            written |= {one_line(point.text) for point in (*draft.points, *draft.against)}
            stances.add(stance_in(draft, submission.turn.role))
        if (
            is_long
        ):  # its paragraphs are tidied before they are checked, so they are not the reply's very words
            return note.stance in stances
        return note.stance in stances and written >= {point.draft for point in (*note.points, *note.against)}


def _filled_in_again(note: Note, submission: Submission) -> Note:
    assignment = submission.assignment
    proposed = {key: item for key, item in assignment.sources.items() if isinstance(item, Fact)}
    facts: Mapping[str, Fact] = (
        assignment.evidence.facts
        | proposed
        | proposed_facts(note.plan, assignment.evidence)
        | assumed_facts(note.scenarios, note.conditions, assignment.evidence)
    )

    def filled(point: Point) -> Point:
        return point.model_copy(update={"text": fill_in(point.draft, point.claims, facts, assignment.lang)})

    return note.model_copy(
        update={"points": list(map(filled, note.points)), "against": list(map(filled, note.against))}
    )
