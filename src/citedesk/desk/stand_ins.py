"""These writers stand in for a model: one errs on purpose, and two repeat a journal."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import cast

from citedesk.desk.assignment import Assignment
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.submissions import Rejection
from citedesk.desk.writers import ModelWriter, Writer, request_for
from citedesk.models.interface import Finish, Reply
from citedesk.models.scripted import Scripted
from citedesk.records.evidence import Fact
from citedesk.records.journal import Call
from citedesk.stops import CAPPED, RunStopped, model_stop


@dataclass(frozen=True)
class SimulatedWriter:
    """This writer's first draft invents a citation and writes a percentage as a fraction. Its second is the rule's."""

    rules: RulesWriter
    model: ModelWriter

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        answer = json.loads((await self.rules.draft(assignment, step, rejections[1:])).text)
        if not rejections:
            answer["points"] = [{"text": "Insiders are said to be buying.", "cites": ["n404"]}]
            if isinstance(fact := assignment.sources.get("return_20d"), Fact):
                fraction = f"The stock returned {fact.value / 100:.4f}% in 20 sessions."
                answer["points"].append({"text": fraction, "cites": [fact.id]})
        scripted = replace(self.model, tiers={assignment.role.tier: Scripted(json.dumps(answer))})
        return await scripted.draft(assignment, step, rejections)


@dataclass(frozen=True)
class RecordedWriter:
    """This writer finds a reply by its step and draft, so a run still replays when prompts are reworded."""

    calls: Sequence[Call]
    max_tokens: int
    changed_prompts: list[str] = field(default_factory=list)

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        tries = [
            call for call in self.calls if (call.step, call.request["attempt"]) == (step, len(rejections) + 1)
        ]
        call = next(
            (call for call in reversed(tries) if call.status == "answered"), tries[-1] if tries else None
        )
        if call is None or call.status == "sent":
            raise RunStopped(CAPPED, "The record ends here.")
        requests = (
            request_for(assignment, rejections, self.max_tokens, fixed=fixed) for fixed in (False, True)
        )
        if call.request not in map(asdict, requests):
            self.changed_prompts.append(step)
        if call.status != "answered":
            kind, _, message = (call.error or "").partition(": ")  # the journal stores the two in one column
            raise model_stop(kind, message)
        return Reply(call.reply or "", call.usage, cast(Finish, call.finish))


@dataclass(frozen=True)
class ResumingWriter:
    """This writer takes up a run that another version began. What was answered is not asked again in new words."""

    calls: Sequence[Call]
    live: Writer

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        for call in reversed(self.calls):
            if (call.step, call.request["attempt"], call.status) == (step, len(rejections) + 1, "answered"):
                return Reply(call.reply or "", call.usage, cast(Finish, call.finish))
        return await self.live.draft(assignment, step, rejections)
