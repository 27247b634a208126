"""Whoever drafts a role's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from citedesk.desk.assignment import Assignment
from citedesk.desk.form import schema_for
from citedesk.desk.prompts import redraft_prompt, system_prompt, user_prompt
from citedesk.desk.review import Problem
from citedesk.models.caller import Caller
from citedesk.models.interface import Model, Reply, Request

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

    async def draft(
        self, assignment: Assignment, step: str, rejections: Sequence[Sequence[Problem]]
    ) -> Reply:
        request = request_for(assignment, rejections, self.max_tokens)
        return await self.caller.ask(self.tiers[assignment.role.tier], request, self.run_id, step)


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
