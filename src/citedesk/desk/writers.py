"""A writer is whoever drafts a role's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from citedesk.desk import long_form, long_prompts
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import schema_for
from citedesk.desk.long_assignment import LongAssignment
from citedesk.desk.long_redraft_prompt import long_redraft_prompt
from citedesk.desk.packing import packed_request, split_reply
from citedesk.desk.prompts import system_prompt, user_prompt
from citedesk.desk.redraft_prompt import redraft_prompt
from citedesk.desk.submissions import Rejection, latest_draft
from citedesk.models.caller import Caller
from citedesk.models.interface import Model, Reply, Request
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions
from citedesk.stops import RunStopped, is_final


class Writer(Protocol):
    """A writer drafts one role's answer on one stock."""

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        """Return a draft, or raise `RunStopped`. `rejections` holds what was wrong with each earlier draft."""


class PackWriter(Protocol):
    """A pack writer drafts one role's answers on several stocks at once."""

    async def draft_pack(self, assignments: Sequence[Assignment], step: str) -> list[Reply]:
        """Return a first draft for each assignment, or raise `RunStopped`."""


@dataclass(frozen=True)
class ModelWriter:
    """This writer asks a model, for one stock or for a pack."""

    run_id: str
    caller: Caller
    tiers: Mapping[str, Model]
    max_tokens: int
    repetition: int = 0
    """Backtests share their replies by this number of the run within them."""
    reuse: bool = False
    """If this is set, another run's reply to the same request will do."""
    replies: list[tuple[str, Usage]] = field(default_factory=list)
    """This lists each reply's tier, and what it cost when it was made."""

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        request = request_for(assignment, rejections, self.max_tokens)
        return await self._ask(assignment.role.tier, request, step)

    async def draft_pack(self, assignments: Sequence[Assignment], step: str) -> list[Reply]:
        request = packed_request(assignments, self.max_tokens)
        try:
            text = (await self._ask(assignments[0].role.tier, request, step)).text
        except RunStopped as stop:
            if is_final(stop.failure):
                raise
            text = ""  # each stock is then asked alone, which may fare better
        return split_reply(text, len(assignments))

    async def _ask(self, tier: str, request: Request, step: str) -> Reply:
        request = replace(request, repetition=self.repetition)
        reply = await self.caller.ask(self.tiers[tier], request, self.run_id, step, reuse=self.reuse)
        self.replies.append((tier, reply.usage))
        return reply


def request_for(assignment: Assignment, rejections: Sequence[Rejection], max_tokens: int) -> Request:
    """Write the request for a role's next draft."""
    if isinstance(assignment, LongAssignment):
        request = _long_request(assignment, rejections, max_tokens)
    else:
        request = _quick_request(assignment, rejections, max_tokens)
    cut_off = any(problem.kind == "cut_off" for rejection in rejections for problem in rejection.problems)
    return replace(
        request, max_tokens=request.max_tokens * (2 if cut_off else 1), attempt=len(rejections) + 1
    )


def _quick_request(assignment: Assignment, rejections: Sequence[Rejection], max_tokens: int) -> Request:
    prompt = user_prompt(assignment)
    if rejections:
        prompt += redraft_prompt(assignment, rejections)
    draft = latest_draft(rejections)
    lists = {"points": draft.points, "against": draft.against} if draft else {}
    sound = [name for name, points in lists.items() if points and not any(point.problems for point in points)]
    schema = schema_for(assignment, may_be_empty=sound)
    return Request(system=system_prompt(assignment), prompt=prompt, schema=schema, max_tokens=max_tokens)


def _long_request(assignment: LongAssignment, rejections: Sequence[Rejection], max_tokens: int) -> Request:
    """The manager's page does not fit the default limit, so it gets twice that. A limit that the user set stands."""
    prompt = long_prompts.user_prompt(assignment)
    if rejections:
        prompt += long_redraft_prompt(rejections)
    if assignment.role.concludes and max_tokens == ModelOptions.model_fields["max_tokens"].default:
        max_tokens *= 2
    schema = long_form.schema_for(assignment, is_redraft=latest_draft(rejections) is not None)
    return Request(
        system=long_prompts.system_prompt(assignment), prompt=prompt, schema=schema, max_tokens=max_tokens
    )
