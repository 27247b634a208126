"""This module lets a backtest that another version began go on from the drafts that it paid for.

Its finished decisions are in the cache. For those that it left half done it journalled only the calls, and they show
the verdicts: a draft was sent back if a redraft follows it, and passed if a later role was shown it.
"""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

from citedesk.desk.assignment import Assignment
from citedesk.desk.draft_checks import note_on_trust
from citedesk.desk.prompts import REJECTED, point_line, user_prompt
from citedesk.desk.submissions import Problem, Rejection, Submission
from citedesk.desk.writers import ModelWriter
from citedesk.models.interface import Finish, Reply
from citedesk.records.journal import Call
from citedesk.records.runs import Note

_LATEST_CALLS = 2_000
"""The decisions that were half done when the backtest stopped are among this many of its last calls."""
_PACKED_STOCK = re.compile(r"^<(s\d+)>\n(.*?)\n</\1>$", re.S | re.M)
_SENT_BACK = Rejection([Problem("figure", "It did not pass the checks.")])


@dataclass(frozen=True)
class PastDrafts:
    """This holds what a backtest's last calls say of its drafts."""

    redrafts: dict[tuple[int, str, int, str], Call]
    """Each is found by its run within the backtest, its step, its number and the material that it was shown."""
    passed_on: set[tuple[int, str, str]]
    """Each has a run within the backtest, the first line of a stock's material, and a point that a role was shown."""

    @classmethod
    def of(cls, calls: Iterable[Call]) -> Self:
        """Read a backtest's calls, which come oldest first."""
        past = cls({}, set())
        for call in deque(calls, maxlen=_LATEST_CALLS):
            run, number = call.request["repetition"], call.request["attempt"]
            prompt = call.request["prompt"].partition(f"\n{REJECTED}")[0]
            if number > 1:
                past.redrafts[run, call.step, number, prompt] = call
            for material in [block for _, block in _PACKED_STOCK.findall(prompt)] or [prompt]:
                heading, *lines = material.split("\n")
                past.passed_on.update((run, heading, line) for line in lines if line.startswith("- "))
        return past


@dataclass(frozen=True)
class ResumedBatch:
    """This is the writer of one batch of such a backtest, and knows the verdicts on its drafts."""

    past: PastDrafts
    model: ModelWriter

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        """Return a redraft that was paid for, however its request was worded, or else ask the model."""
        call = self._redraft(assignment, step, len(rejections) + 1)
        if call is None or call.status != "answered":
            return await self.model.draft(assignment, step, rejections)
        self.model.replies.append((assignment.role.tier, call.usage))
        return Reply(call.reply or "", call.usage, cast(Finish, call.finish))

    def verdict(self, submission: Submission) -> Note | Rejection | None:
        """Return what the calls show of the draft, or None if nothing was built on it."""
        assignment = submission.assignment
        redraft = self._redraft(assignment, submission.step, submission.number + 1)
        if redraft and redraft.status == "answered":
            return _SENT_BACK
        note = note_on_trust(replace(submission, rejections=[_SENT_BACK] * len(submission.rejections)))
        if redraft or note is None:
            return None
        stock = self.model.repetition, user_prompt(assignment).partition("\n")[0]
        return (
            note if all((*stock, point_line(point)) in self.past.passed_on for point in note.points) else None
        )

    def _redraft(self, assignment: Assignment, step: str, number: int) -> Call | None:
        return self.past.redrafts.get((self.model.repetition, step, number, user_prompt(assignment)))
