"""A conversation: its turns, its check, and its place in the journal."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from citedesk.agent.grounding import SentenceValve, checker_for, faults_in
from citedesk.agent.turn import ChatTurn, Ended
from citedesk.checker import Checker
from citedesk.errors import CitedeskError
from citedesk.models.caller import Caller
from citedesk.models.interface import Message
from citedesk.records.lines import Chat, Line, ToolUse
from citedesk.records.runs import Failure
from citedesk.tools.gate import Gate
from citedesk.tools.registry import Json

AgentLoop = Callable[[ChatTurn, SentenceValve | None], Awaitable[str]]
"""Works a turn through to a text, or raises `Ended`."""
_LONGEST_MESSAGE = 50_000


class Transcript(BaseModel):
    """All that it takes to go on with a conversation, or for a person to take it over."""

    line: Line
    cutoff: datetime | None = None
    messages: list[Message] = []
    said: list[str] = []
    """The person's messages."""
    results: list[tuple[str, Json]] = []


@dataclass
class Conversation:
    _transcript: Transcript
    _gate: Gate
    _caller: Caller
    _runner: AgentLoop
    _max_tokens: int
    _max_drafts: int
    _instructions: str
    """What follows the line's own."""
    _on_handoff: Callable[[Json], Any] | None = None
    notes: list[str] = field(default_factory=list)
    """What the person should know of the line and its servers."""
    _over: bool = False

    @property
    def run_id(self) -> str:
        return self._gate.run_id

    async def send(
        self,
        message: str,
        *,
        on_text: Callable[[str], None] | None = None,
        on_tool: Callable[[ToolUse], None] | None = None,
    ) -> Chat:
        """`on_text` streams the answer. Where answers are checked, no sentence is let out before it has passed."""
        if self._over:
            raise CitedeskError(
                "handed_off", f"Conversation {self.run_id} is with a person now. Start a new one."
            )
        if not message.strip() or len(message) > _LONGEST_MESSAGE:
            raise CitedeskError("bad_message", f"A message needs from 1 to {_LONGEST_MESSAGE:,} characters.")
        kept, line, journal = self._transcript, self._transcript.line, self._gate.journal
        message = self._gate.redact(message.encode(errors="replace").decode())
        journal.reopen(self.run_id)
        journal.audit.add(self.run_id, "message", text=message)
        turn = ChatTurn(
            self._gate,
            self._caller,
            f"{line.system_prompt}\n{self._instructions}".strip(),
            [*kept.messages, Message("user", message)],
            line.max_tool_calls_per_turn,
            self._max_tokens,
            f"turn_{journal.audit.count(self.run_id, 'message')}",
            on_tool,
        )
        ending: dict[str, Any]
        try:
            if len(kept.said) >= line.max_turns_per_session:
                raise Ended(
                    "capped",
                    f"The conversation has had its maxTurnsPerSession, which is {line.max_turns_per_session}.",
                )
            kept.said.append(message)
            ending = {"outcome": "success", "answer": await self._answer(turn, on_text)}
            journal.audit.add(self.run_id, "answer", text=ending["answer"])
        except Ended as end:
            error = Failure(code=end.code, message=str(end)) if end.outcome == "error" else None
            ending = {"outcome": end.outcome, "answer": None, "reason": str(end), "error": error}
            turn.messages.append(Message("assistant", f"(No answer was given: {end.outcome}.)"))
        kept.messages, kept.results = turn.messages, kept.results + turn.results
        return self._record(turn, ending)

    async def _answer(self, turn: ChatTurn, on_text: Callable[[str], None] | None) -> str:
        kept = self._transcript

        def checker() -> Checker | None:
            checked = kept.line.check_answers and kept.line.mode == "ia_direct"  # a flow checks its own
            return checker_for(kept.results + turn.results, kept.said) if checked else None

        valve = SentenceValve(on_text, checker) if on_text else None
        for draft in range(1, self._max_drafts + 1):
            answer = await self._runner(turn, valve)
            faults = faults_in(answer, checker())
            problems = [{"kind": "figure", "message": fault} for fault in faults]
            self._gate.journal.audit.add(self.run_id, "check", turn.name, draft=draft, problems=problems)
            turn.messages.append(Message("assistant", answer or "(empty)"))
            if not faults:
                if valve:
                    valve.finish(answer)
                return answer
            again = "That answer was not shown. Give it again, with only figures from tool results:"
            turn.messages.append(Message("user", "\n- ".join([again, *faults[:6]])))
        turn.messages.pop()
        raise Ended("error", f"No answer passed the check in {self._max_drafts} tries.", "unchecked_answer")

    def _record(self, turn: ChatTurn, ending: dict[str, Any]) -> Chat:
        kept, journal = self._transcript, self._gate.journal
        chat = Chat(
            run_id=self.run_id,
            line_id=kept.line.line_id,
            turns=len(kept.said),
            tool_calls=turn.uses,
            usage=journal.spending.usage(self.run_id),
            cutoff=kept.cutoff,
            notes=self.notes,
            **ending,
        )
        transcript = kept.model_dump(mode="json")
        journal.finish(
            self.run_id, chat.outcome, chat.reason, chat.model_dump(mode="json"), {"transcript": transcript}
        )
        self._over = chat.outcome == "handoff"
        if self._over and self._on_handoff:
            try:
                self._on_handoff(chat.to_json() | {"transcript": transcript["messages"]})
            except Exception as error:  # it is in the queue all the same
                note = self._gate.redact(f"The handoff hook failed: {error!r}")
                return chat.model_copy(update={"notes": [*chat.notes, note]})
        return chat
