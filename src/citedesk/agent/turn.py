"""A turn is a person's message and all that the agent does to answer it. Every loop works through this."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from citedesk.agent.once import OnceOnly
from citedesk.agent.sources.source import ToolResult
from citedesk.models.caller import Caller
from citedesk.models.interface import Message, Model, Reply, Request, ToolCall
from citedesk.records.lines import ToolUse
from citedesk.stops import (
    ASKED_FOR_A_PERSON,
    CAPPED,
    HANDOFF,
    REPEATED_A_CALL,
    TOO_MANY_TOOL_CALLS,
    WENT_BACK_AND_FORTH,
    RunStopped,
)
from citedesk.tools.gate import Gate, Result
from citedesk.tools.registry import Json, Tool, tool, tools_in


@tool
def request_human(reason: str) -> str:
    """Hand the conversation to a person, when you are asked to or cannot help."""
    return reason


(HANDOFF_TOOL,) = tools_in(request_human)


@dataclass
class ChatTurn:
    """A turn holds what the agent has asked, used and learnt since the person's last message."""

    gate: Gate
    caller: Caller
    system: str
    messages: list[Message]
    """This is the conversation so far, which the agent's loop adds to."""
    most_calls: int
    max_tokens: int
    name: str
    on_tool: Callable[[ToolUse], None] | None = None
    on_result: Callable[[ToolResult], None] | None = None
    """This is given each result that can be a source."""
    once: OnceOnly | None = None
    """A turn that may be gone through again makes its calls through this."""
    on_tool_start: Callable[[str], None] | None = None
    uses: list[ToolUse] = field(default_factory=list)
    results: list[tuple[str, Json]] = field(default_factory=list)
    last_native: str | None = None
    """This is the provider's own form of the latest answer, if it wants that back on later turns."""
    _asked: list[str] = field(default_factory=list)
    _steps: int = 0

    @property
    def tools(self) -> dict[str, Tool]:
        """Return the tools on offer, by the name that a model is given."""
        return {name_for_model(offered.name): offered for offered in (*self.gate.offered(), HANDOFF_TOOL)}

    async def ask(self, model: Model, request: Request) -> Reply:
        """Make one call to the model. Raise `RunStopped` unless the tool calls that it wants may go ahead."""
        self._steps += 1
        step = f"{self.name}.{self._steps}"
        if self.once:
            reply = await self.once.ask(model, request, step)
        else:
            reply = await self.caller.ask(model, request, self.gate.run_id, step)
        if reply.finish != "stop":
            cause = (
                "ran out of tokens. Raise --max-tokens"
                if reply.finish == "length"
                else "was stopped by a content filter"
            )
            raise RunStopped(f"model_{reply.finish}", f"The reply {cause}.")
        if stop := self._objection(reply.tool_calls):
            for call in reply.tool_calls:
                if call.name != HANDOFF_TOOL.name:
                    self._note(
                        call.name, self.gate.deny(self._real(call.name), call.arguments, f"Not run. {stop}")
                    )
            raise stop
        for call in reply.tool_calls:
            self.prepare(call.name, call.arguments)
        return reply

    def prepare(self, name: str, arguments: Json) -> None:
        """Announce a call before it is made. Within a job, this is where the turn waits for a person's yes."""
        if self.once:
            self.once.seek_permission(self._real(name), arguments)

    async def use(self, name: str, arguments: Json) -> Result:
        """Call a tool through the gate, and keep its result for the check."""
        if self.on_tool_start:
            self.on_tool_start(self._real(name)[:80])
        if self.once:
            result, call = await self.once.use(self._real(name), arguments)
        else:
            result = await self.gate.call(self._real(name), arguments)
            call = self.gate.journal.audit.count(self.gate.run_id, "tool")
        if result.data is not None:
            self.results.append((self._real(name), result.data))
            if self.on_result:
                self.on_result(ToolResult(self._real(name), arguments, result.data, call))
        self._note(name, result)
        return result

    def _objection(self, calls: Sequence[ToolCall]) -> RunStopped | None:
        for call in calls:
            if call.name == HANDOFF_TOOL.name:
                reason = str(call.arguments.get("reason", ""))[:300]
                return RunStopped(HANDOFF, ASKED_FOR_A_PERSON.format(reason=reason))
            asked = self._asked = [
                *self._asked,
                json.dumps([self._real(call.name), _canonical(call.arguments)], sort_keys=True),
            ]
            if asked[-3:] == [asked[-1]] * 3:
                return RunStopped(HANDOFF, REPEATED_A_CALL.format(tool=call.name[:80]))
            if len(asked) >= 4 and asked[-2:] == asked[-4:-2]:
                return RunStopped(HANDOFF, WENT_BACK_AND_FORTH)
        if len(self._asked) > self.most_calls:
            return RunStopped(CAPPED, TOO_MANY_TOOL_CALLS.format(most=self.most_calls))
        return None

    def _real(self, name: str) -> str:
        return next((real for real in self.gate.tools if name_for_model(real) == name), name)

    def _note(self, name: str, result: Result) -> None:
        self.uses.append(ToolUse(tool=self._real(name)[:80], status=result.status))
        if self.on_tool:
            self.on_tool(self.uses[-1])


def name_for_model(name: str) -> str:
    """Return the name that a model knows a tool by. Providers allow no dot in it."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name.replace(".", "__"))[:64]


def _canonical(value: Any) -> Any:
    """Spell equal calls alike: a null is no argument, and 5.0 is 5."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
