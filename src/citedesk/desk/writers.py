"""A writer is whoever drafts a role's answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from citedesk.desk import fixed_form, long_form, long_prompts
from citedesk.desk.assignment import Assignment
from citedesk.desk.form import schema_for
from citedesk.desk.long_assignment import LongAssignment
from citedesk.desk.long_redraft_prompt import long_redraft_prompt
from citedesk.desk.packing import first_drafts, packed_request
from citedesk.desk.prompts import system_prompt, turn_lines, user_prompt
from citedesk.desk.redraft_prompt import redraft_prompt
from citedesk.desk.submissions import Rejection, latest_draft
from citedesk.models.caller import Caller
from citedesk.models.interface import Model, Reply, Request
from citedesk.models.traits import enumerates_ids
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions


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
    recalls_enumerated: bool = False
    """If this is set, so will a reply to the request with its ids enumerated, which is how 0.1.0 asked every model."""
    replies: list[tuple[str, Usage]] = field(default_factory=list)
    """This lists each reply's tier, and what it cost when it was made."""

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        write = partial(request_for, assignment, rejections, self.max_tokens)
        return await self._ask(assignment.role.tier, write, step)

    async def draft_pack(self, assignments: Sequence[Assignment], step: str) -> list[Reply]:
        async def ask(stocks: Sequence[Assignment], room: int) -> Reply:
            return await self._ask(stocks[0].role.tier, partial(packed_request, stocks, room), step)

        return await first_drafts(assignments, self.max_tokens, ask)

    async def _ask(self, tier: str, write: Callable[..., Request], step: str) -> Reply:
        """Ask in the form that suits the model."""
        model, reply = self.tiers[tier], None
        fixed = not enumerates_ids(model)
        if fixed and self.recalls_enumerated:
            enumerated = replace(write(fixed=False), repetition=self.repetition)
            reply = self.caller.recall(model, enumerated, self.run_id, step, reuse=self.reuse)
        if reply is None:
            request = replace(write(fixed=fixed), repetition=self.repetition)
            reply = await self.caller.ask(model, request, self.run_id, step, reuse=self.reuse)
        self.replies.append((tier, reply.usage))
        return reply


def request_for(
    assignment: Assignment, rejections: Sequence[Rejection], max_tokens: int, *, fixed: bool = False
) -> Request:
    """Write the request for a role's next draft, with the role's `fixed` schema or with one that lists its ids."""
    if isinstance(assignment, LongAssignment):
        request = _long_request(assignment, rejections, max_tokens, fixed=fixed)
    else:
        request = _quick_request(assignment, rejections, max_tokens, fixed=fixed)
    cut_off = any(problem.kind == "cut_off" for rejection in rejections for problem in rejection.problems)
    return replace(
        request, max_tokens=request.max_tokens * (2 if cut_off else 1), attempt=len(rejections) + 1
    )


def _quick_request(
    assignment: Assignment, rejections: Sequence[Rejection], max_tokens: int, *, fixed: bool
) -> Request:
    prompt = user_prompt(assignment)
    if rejections:
        prompt += redraft_prompt(assignment, rejections)
    if fixed:
        system = system_prompt(assignment, with_turn=False)
        return _fixed_request(assignment, system, [prompt, *turn_lines(assignment)], max_tokens)
    draft = latest_draft(rejections)
    lists = {"points": draft.points, "against": draft.against} if draft else {}
    sound = [name for name, points in lists.items() if points and not any(point.problems for point in points)]
    schema = schema_for(assignment, may_be_empty=sound)
    return Request(system=system_prompt(assignment), prompt=prompt, schema=schema, max_tokens=max_tokens)


def _long_request(
    assignment: LongAssignment, rejections: Sequence[Rejection], max_tokens: int, *, fixed: bool
) -> Request:
    """The manager's page does not fit the default limit, so it gets twice that. A limit that the user set stands."""
    prompt = long_prompts.user_prompt(assignment)
    if rejections:
        prompt += long_redraft_prompt(rejections)
    if assignment.role.concludes and max_tokens == ModelOptions.model_fields["max_tokens"].default:
        max_tokens *= 2
    if fixed:
        system = long_prompts.system_prompt(assignment, with_turn=False)
        return _fixed_request(assignment, system, [prompt, *long_prompts.turn_lines(assignment)], max_tokens)
    schema = long_form.schema_for(assignment, is_redraft=latest_draft(rejections) is not None)
    return Request(
        system=long_prompts.system_prompt(assignment), prompt=prompt, schema=schema, max_tokens=max_tokens
    )


def _fixed_request(assignment: Assignment, system: str, lines: Sequence[str], max_tokens: int) -> Request:
    """What changes from turn to turn goes last, so that a provider can cache all that comes before it."""
    return Request(
        system=f"{system}\n{fixed_form.limits_of(assignment.role)}",
        prompt="\n".join([*lines, *fixed_form.choices_in(assignment)]),
        schema=fixed_form.schema_of(assignment.role),
        max_tokens=max_tokens,
    )
