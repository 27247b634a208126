"""A draft is submitted to a check, and comes back as a note or as a rejection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citedesk.desk.agenda import Turn
from citedesk.desk.assignment import Assignment
from citedesk.records.runs import Point


@dataclass(frozen=True)
class Problem:
    """A problem is one reason why a draft was sent back."""

    kind: Literal["form", "citation", "figure", "levels", "cut_off"]
    message: str
    """The message is for the writer and the journal. It quotes the draft, so it must never reach a report."""


@dataclass(frozen=True)
class CheckedPoint:
    """This is a point of a draft as it would be published, with what is wrong with it."""

    point: Point
    cites: Sequence[str]
    """These are the ids that the writer gave. The point has those that code added too."""
    problems: Sequence[Problem] = ()


@dataclass(frozen=True)
class Rejection:
    """A rejection is a draft that was sent back, with all that is wrong with it."""

    problems: Sequence[Problem]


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

    @property
    def number(self) -> int:
        """Return which draft of the turn this is, from 1."""
        return len(self.rejections) + 1
