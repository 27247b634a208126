"""A draft is submitted to a check, and comes back as a note or as a rejection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from citedesk.desk.agenda import Turn
from citedesk.desk.assignment import Assignment
from citedesk.records.runs import Note, Plan, Point


@dataclass(frozen=True)
class Problem:
    """A problem is one reason why a draft was sent back."""

    kind: Literal["form", "citation", "figure", "levels", "cut_off", "verifier", "scenarios", "conditions"]
    message: str
    """The message is for the writer and the journal. It quotes the draft, so it must never reach a report."""


@dataclass(frozen=True)
class CheckedPoint:
    """This is a point of a draft as it would be published, with what is wrong with it."""

    point: Point
    cites: Sequence[str]
    """These are the ids that the writer gave. The point has those that code added too."""
    problems: Sequence[Problem] = ()
    reviewed: bool = False
    """The verifier has given its opinion on it."""


def sound_points(points: Sequence[CheckedPoint]) -> list[Point]:
    """Return the points that have no fault, with each text once."""
    return list({checked.point.text: checked.point for checked in points if not checked.problems}.values())


@dataclass(frozen=True)
class CheckedDraft:
    """This is a draft that could be read, merged with the points that were kept from the one before."""

    stance: str | None
    """It is None if the role gives none, or if the draft's is not one of its choices."""
    plan: Plan | None
    answers: str | None
    fields: Mapping[str, object]
    """These are its fields other than the points, as the writer gave them."""
    points: Sequence[CheckedPoint]
    against: Sequence[CheckedPoint]
    problems: Sequence[Problem]
    """These are its faults that are not any one point's."""

    @property
    def all_problems(self) -> list[Problem]:
        """Return its own faults and its points', each once."""
        in_points = (problem for point in (*self.points, *self.against) for problem in point.problems)
        return list(dict.fromkeys([*self.problems, *in_points]))


@dataclass(frozen=True)
class Rejection:
    """A rejection is a draft that was sent back, with all that is wrong with it."""

    problems: Sequence[Problem]
    draft: CheckedDraft | None = None
    """It is None if the reply could not be read, or if another version judged it."""
    reply: str = ""
    """This is the reply's text, for when there is no `draft` to show."""
    salvaged: Note | None = None
    """A long role's last draft can stand without its faulty parts, as this note."""


def latest_draft(rejections: Sequence[Rejection]) -> CheckedDraft | None:
    """Return the last draft that could be read. Its points outlast a reply that was cut off or unreadable."""
    return next((rejection.draft for rejection in reversed(rejections) if rejection.draft), None)


@dataclass(frozen=True)
class Submission:
    """A submission is one reply of a writer, with the turn that it was written for."""

    text: str
    turn: Turn
    assignment: Assignment
    step: str
    """The journal files the turn's calls and checks under this name."""
    rejections: Sequence[Rejection] = ()
    """These are the turn's earlier drafts."""
    is_last: bool = False
    """The turn has no try after this one."""

    @property
    def number(self) -> int:
        """Return which draft of the turn this is, from 1."""
        return len(self.rejections) + 1
