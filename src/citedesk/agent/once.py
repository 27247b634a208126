"""This module makes a turn's model calls and tool calls at most once, however often the turn is gone through."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace

from citedesk.agent.memory import TurnMemory, reply_as_json, reply_from_json
from citedesk.journal import Journal
from citedesk.journal.database import digest
from citedesk.models.caller import Caller
from citedesk.models.interface import Model, Reply, Request
from citedesk.records.jobs import JobQuestion
from citedesk.tools.gate import Gate, Result
from citedesk.tools.registry import Json

_REFUSALS = {
    "denied": "A person said no.",
    "expired": "It needs a person's yes, and nobody answered in time.",
}
_CUT_SHORT = "The call was cut short by a restart, and was not made again. It may have taken effect."


@dataclass
class OnceOnly:
    """This stands between a turn and its caller and gate. A call is known by its place in the turn."""

    memory: TurnMemory
    gate: Gate
    caller: Caller
    _step: str = ""
    _asked: Counter[str] = field(default_factory=Counter)
    _used: Counter[str] = field(default_factory=Counter)
    _verdicts: dict[str, str | None] = field(default_factory=dict)

    async def ask(self, model: Model, request: Request, step: str) -> Reply:
        """Return the reply that this step had before, or else call the model."""
        self._step = step
        if kept := self.memory.recall(f"reply {step}"):
            return reply_from_json(kept)

        def keep(reply: Reply) -> None:
            if reply.finish == "stop":
                self.memory.keep(f"reply {step}", reply_as_json(reply))

        return await self.caller.ask(model, request, self.gate.run_id, step, on_reply=keep)

    def seek_permission(self, tool: str, arguments: Json) -> None:
        """Get a person's verdict on a call that the model wants, if it needs one. No tool is running meanwhile."""
        place = self._place(self._asked, tool, arguments)
        if self.memory.recall(place):
            return
        self.memory.check_not_stopped()
        if self.gate.would_ask(tool, arguments):
            question = self.memory.permission(place, tool, arguments)
            audit_permission(self.gate.journal, self.gate.run_id, question)
            self._verdicts[place] = question.verdict

    async def use(self, tool: str, arguments: Json) -> tuple[Result, int]:
        """Return a call's result, and its number among the conversation's calls."""
        place = self._place(self._used, tool, arguments)
        kept, verdict = self.memory.recall(place), self._verdicts.get(place)
        if kept and "result" in kept:
            return Result(**kept["result"]), kept["number"]
        if kept:
            result = self.gate.record(tool, arguments, Result("error", _CUT_SHORT))
        elif verdict in _REFUSALS:
            result = self.gate.deny(tool, arguments, _REFUSALS[verdict])
        else:
            if tool in self.gate.tools and not self.gate.tools[tool].read_only:
                self.memory.keep(place, {"begun": True})
            gate = replace(self.gate, confirm=(lambda *_: True) if verdict == "allowed" else None)
            result = await gate.call(tool, arguments)
        number = self.gate.journal.audit.count(self.gate.run_id, "tool")
        self.memory.keep(place, {"result": asdict(result), "number": number})
        return result, number

    def _place(self, seen: Counter[str], tool: str, arguments: Json) -> str:
        """One reply can ask for the same call twice, and each of those is a call of its own."""
        call = digest([self._step, tool, arguments])[:16]
        seen[call] += 1
        return f"tool {call} {seen[call]}"


def audit_permission(journal: Journal, run_id: str, question: JobQuestion) -> None:
    """Put on record who allowed or denied something, or that nobody answered."""
    journal.audit.add_once(
        run_id,
        "permission",
        question.what[:80],
        question=question.question_id,
        verdict=question.verdict,
        by=question.answered_by,
    )
