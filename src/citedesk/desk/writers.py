"""Whoever drafts a role's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from citedesk.desk.assignment import Assignment
from citedesk.desk.draft_checks import Problem
from citedesk.desk.form import schema_for
from citedesk.desk.prompts import redraft_prompt, system_prompt, user_prompt
from citedesk.models.caller import Caller
from citedesk.models.interface import Model, Reply, Request
from citedesk.records.runs import Usage

_MOST_PROBLEMS = 6


class Writer(Protocol):
    async def draft(
        self, assignment: Assignment, step: str, rejections: Sequence[Sequence[Problem]]
    ) -> Reply:
        """`rejections` holds what was wrong with each earlier draft."""


@dataclass(frozen=True)
class ModelWriter:
    run_id: str
    caller: Caller
    tiers: Mapping[str, Model]
    max_tokens: int
    repetition: int = 0
    """In a backtest, whose runs share their replies by this number."""
    reuse: bool = False
    """Whether another run's reply to the same request will do."""
    replies: list[tuple[str, Usage]] = field(default_factory=list)
    """Each one's tier, and what it cost when it was made."""

    async def draft(
        self, assignment: Assignment, step: str, rejections: Sequence[Sequence[Problem]]
    ) -> Reply:
        return await self.ask(
            assignment.role.tier, request_for(assignment, rejections, self.max_tokens), step
        )

    async def ask(self, tier: str, request: Request, step: str) -> Reply:
        request = replace(request, repetition=self.repetition)
        reply = await self.caller.ask(self.tiers[tier], request, self.run_id, step, reuse=self.reuse)
        self.replies.append((tier, reply.usage))
        return reply


def request_for(assignment: Assignment, rejections: Sequence[Sequence[Problem]], max_tokens: int) -> Request:
    prompt = user_prompt(assignment)
    if rejections:
        prompt += redraft_prompt(assignment, [problem.message for problem in rejections[-1][:_MOST_PROBLEMS]])
    cut_off = any(problem.kind == "cut_off" for problems in rejections for problem in problems)
    return Request(
        system=system_prompt(assignment),
        prompt=prompt,
        schema=schema_for(assignment),
        max_tokens=max_tokens * (2 if cut_off else 1),
        attempt=len(rejections) + 1,
    )
