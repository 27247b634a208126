"""A conversation takes turns, checks its answers and keeps its place in the journal."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from citedesk.agent.grounding import AnswerCheck
from citedesk.agent.memory import TurnMemory
from citedesk.agent.once import OnceOnly, audit_permission
from citedesk.agent.turn import ChatTurn
from citedesk.agent.valve import SentenceValve
from citedesk.errors import CitedeskError
from citedesk.models.caller import Caller
from citedesk.models.interface import Message
from citedesk.records.answers import CheckedAnswer
from citedesk.records.lines import Chat, Line, ToolUse
from citedesk.stops import CAPPED, NO_ANSWER_PASSED, TOO_MANY_TURNS, Ending, RunStopped, ending_of
from citedesk.tools.gate import Gate
from citedesk.tools.registry import Json

AgentLoop = Callable[[ChatTurn, SentenceValve | None], Awaitable[str]]
"""A loop works a turn through to a text, or raises `RunStopped`."""
_LONGEST_MESSAGE = 50_000
_MOST_FAULTS_SHOWN = 20


def check_message(message: str) -> None:
    """Refuse a message that is empty or too long."""
    if not message.strip() or len(message) > _LONGEST_MESSAGE:
        raise CitedeskError("bad_message", f"A message needs from 1 to {_LONGEST_MESSAGE:,} characters.")


class Transcript(BaseModel):
    """A transcript holds all that it takes to go on with a conversation, or for a person to take it over."""

    model_config = ConfigDict(defer_build=True)

    line: Line
    cutoff: datetime | None = None
    about: str | None = None
    """This is the id of the run whose report the conversation is about."""
    messages: list[Message] = []
    said: list[str] = []
    """These are the person's own messages."""
    results: list[tuple[str, Json]] = []


class ConversationRun(Protocol):
    """A conversation is one run, which is reopened and finished at every turn."""

    def reopen(self) -> None: ...

    def finish(self, result: Mapping[str, Any], ending: Ending, *, documents: Mapping[str, Any]) -> None: ...


@dataclass(repr=False)
class Conversation:
    """This is an open conversation with the agent. `Workspace.conversation` makes one."""

    _run: ConversationRun
    _transcript: Transcript
    _gate: Gate
    _caller: Caller
    _loop: AgentLoop
    _max_tokens: int
    _max_drafts: int
    _instructions: str
    """These follow the line's own instructions."""
    _check: AnswerCheck
    _on_handoff: Callable[[Json], Any] | None = None
    notes: list[str] = field(default_factory=list)
    """The notes say what the person should know of the line and its servers."""
    _memory: TurnMemory | None = None
    """With a memory, the conversation is open for one turn, which may have begun in another process."""
    _answered_by: Mapping[str, str] = field(default_factory=dict)
    """This goes on record with each message: the `model` that it is put to and, within a job, the `job`."""
    _handed_off: bool = False

    def __repr__(self) -> str:
        return f"Conversation({self.run_id!r})"

    @property
    def run_id(self) -> str:
        """Return the id under which the journal keeps the conversation."""
        return self._gate.run_id

    async def send(
        self,
        message: str,
        *,
        on_text: Callable[[str], None] | None = None,
        on_tool: Callable[[ToolUse], None] | None = None,
        on_tool_start: Callable[[str], None] | None = None,
        on_withdrawn: Callable[[], None] | None = None,
    ) -> Chat:
        """Send a message, and return the conversation as it stands after the answer.

        Args:
            message: What the person says.
            on_text: Is called with each piece of the answer. Where answers are checked, no sentence is let
                out before it has passed.
            on_tool: Is called after each tool call.
            on_tool_start: Is called with a tool's name before each call.
            on_withdrawn: Is called when the pieces so far turn out not to be the answer. Without it, `on_text`
                is given a new line.

        Example:
            async with workspace.conversation(model=MODEL) as agent:
                chat = await agent.send("How did AAPL do?", on_text=print)
        """
        if self._handed_off:
            raise CitedeskError(
                "handed_off", f"Conversation {self.run_id} is with a person now. Start a new one."
            )
        check_message(message)
        kept, line, audit = self._transcript, self._transcript.line, self._gate.journal.audit
        message = self._gate.redact(message.encode(errors="replace").decode())
        turn = ChatTurn(
            self._gate,
            self._caller,
            f"{line.system_prompt}\n{self._instructions}".strip(),
            [*kept.messages, Message("user", message)],
            line.max_tool_calls_per_turn,
            self._max_tokens,
            self._begin(message),
            on_tool,
            self._check.sources.add_result if self._check.sources else None,
            OnceOnly(self._memory, self._gate, self._caller) if self._memory else None,
            on_tool_start,
        )
        valve = SentenceValve(on_text, self._check.shown_so_far, on_withdrawn) if on_text else None
        answer, ending = None, Ending("success")
        try:
            if len(kept.said) >= line.max_turns_per_session:
                raise RunStopped(CAPPED, TOO_MANY_TURNS.format(most=line.max_turns_per_session))
            kept.said.append(message)
            if self._check.sources:
                self._check.sources.add_message(message)
            answer = await self._answer(turn, valve)
            audit.add(self.run_id, "answer", **answer.model_dump(mode="json", exclude_defaults=True))
        except RunStopped as stop:
            ending = ending_of([stop.failure])
            turn.messages.append(Message("assistant", f"(No answer was given: {ending.outcome}.)"))
        kept.messages, kept.results = turn.messages, kept.results + turn.results
        return self._finish(turn, answer, ending)

    def _begin(self, message: str) -> str:
        """Put the message on record, unless the turn has begun before, and return the turn's name."""
        journal, memory = self._gate.journal, self._memory
        if memory and (begun := memory.recall("turn")):
            return str(begun["name"])
        with journal.together():
            self._run.reopen()
            journal.audit.add(self.run_id, "message", text=message, **self._answered_by)
            name = f"turn_{journal.audit.count(self.run_id, 'message')}"
            if memory:
                memory.keep("turn", {"name": name, "first_entry": len(journal.audit.events(self.run_id))})
                for question in memory.settled_questions():
                    audit_permission(journal, self.run_id, question)
        return name

    async def _answer(self, turn: ChatTurn, valve: SentenceValve | None) -> CheckedAnswer:
        for number in range(1, self._max_drafts + 1):
            draft = await self._loop(turn, valve)
            answer, faults = await self._check.judge(draft, turn.name)
            if valve and not answer:
                valve.restart()
            problems = [{"kind": "figure", "message": fault} for fault in faults]
            self._gate.journal.audit.add_once(
                self.run_id, "check", turn.name, draft=number, problems=problems
            )
            if answer:
                turn.messages.append(Message("assistant", answer.text, native=turn.last_native))
                if valve:
                    valve.finish(answer.text)
                return answer
            again = "That answer was not shown. Give it again, with only figures from tool results:"
            turn.messages.append(Message("assistant", draft or "(empty)", native=turn.last_native))
            turn.messages.append(Message("user", "\n- ".join([again, *faults[:_MOST_FAULTS_SHOWN]])))
        turn.messages.pop()
        raise RunStopped("unchecked_answer", NO_ANSWER_PASSED.format(tries=self._max_drafts))

    def _finish(self, turn: ChatTurn, answer: CheckedAnswer | None, ending: Ending) -> Chat:
        kept = self._transcript
        chat = Chat(
            run_id=self.run_id,
            line_id=kept.line.line_id,
            answer=answer.text if answer else None,
            turns=len(kept.said),
            tool_calls=turn.uses,
            usage=self._gate.journal.spending.usage(self.run_id),
            cutoff=kept.cutoff,
            notes=self.notes,
            **ending.fields(),
            **(answer.model_dump(exclude={"text"}) if answer else {}),
        )
        transcript = kept.model_dump(mode="json")
        self._run.finish(chat.model_dump(mode="json"), ending, documents={"transcript": transcript})
        self._handed_off = chat.outcome == "handoff"
        if self._handed_off and self._on_handoff:
            try:
                self._on_handoff(chat.to_json() | {"transcript": transcript["messages"]})
            except Exception as error:  # it is in the queue all the same
                note = self._gate.redact(f"The handoff hook failed: {error!r}")
                return chat.model_copy(update={"notes": [*chat.notes, note]})
        return chat
