"""One role's turn: assign, draft, check, redraft. No framework is involved."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.draft_checks import Problem, review
from citedesk.desk.roles import CALLS
from citedesk.desk.writers import Writer
from citedesk.evidence.gaps import gap
from citedesk.journal import Journal
from citedesk.journal.spending import CapReached
from citedesk.models.interface import ModelError, Reply
from citedesk.records.evidence import Evidence, Gap
from citedesk.records.runs import Failure, Note, Progress, StepState, Usage
from citedesk.settings.desk import DeskOptions

OnProgress = Callable[[Progress], None]
_CUT_OFF = Problem("cut_off", "The answer ran out of tokens before it ended. Think less, and write less.")


class Halt(Exception):
    """The run cannot go on for now. What it has finished stands, and it can be resumed."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


@dataclass(frozen=True)
class Desk:
    """Everything that a run's turns share. It is handed its evidence, and has no way to any other data."""

    run_id: str
    evidence: Evidence
    options: DeskOptions
    writer: Writer
    journal: Journal | None
    """None in a backtest, where only the calls and the ratings are kept."""
    on_progress: OnProgress | None = None
    suffix: str = ""
    """Tells apart the steps of a repeat, such as `#2`."""

    def heading(self, model: str) -> dict[str, Any]:
        """The fields that every run's result has."""
        return {
            "run_id": self.run_id,
            "ticker": self.evidence.ticker,
            "as_of": self.evidence.as_of,
            "rule": self.evidence.rule,
            "model": model,
            "lang": self.options.lang,
            "usage": self.journal.spending.usage(self.run_id) if self.journal else Usage(),
            "evidence": self.evidence,
        }

    async def perform(self, turn: Turn, earlier: Sequence[Note]) -> Note | Gap | None:
        """The role's checked note; a gap if it was dropped; None if it had nothing to work from."""
        piece = Piece(self, turn, earlier)
        if not piece.assignment.has_material:
            piece.tell("skipped", "no data")
            return None
        return await piece.finish()


class Piece:
    """A turn in progress. `write` and `check` alternate until there is a `result`."""

    def __init__(self, desk: Desk, turn: Turn, earlier: Sequence[Note] = ()) -> None:
        self.assignment = Assignment.of(turn.role, desk.evidence, earlier, desk.options.lang, turn.round)
        self.result: Note | Gap | None = None
        self.rejections: list[list[Problem]] = []
        self._desk, self._turn = desk, turn
        self._reply: Reply | None = None

    async def finish(self) -> Note | Gap:
        while self.result is None:
            await self.write()
            self.check()
        return self.result

    def receive(self, reply: Reply) -> None:
        """Check a draft that was written elsewhere."""
        self._reply = reply
        self.check()

    async def write(self) -> None:
        """Raises `Halt` if the run cannot go on."""
        self.tell(*(("redrafting", self.rejections[-1][0].kind) if self.rejections else ("writing", "")))
        self._reply = None
        try:
            reply = await self._desk.writer.draft(
                self.assignment, self._turn.id + self._desk.suffix, self.rejections
            )
            if reply.finish == "filtered":
                raise ModelError("rejected", "the provider's content filter stopped the reply")
            self._reply = reply
        except CapReached as cap:
            raise Halt(Failure(code="capped", message=str(cap))) from cap
        except ModelError as error:
            if error.kind in ("unusable", "unreachable") or self._turn.role.essential:
                message = f"The model did not answer ({error.kind}): {error}"
                raise Halt(Failure(code=f"model_{error.kind}", message=message)) from error
            self._settle(gap("role_failed", self._turn.id, cause=error.kind))

    def check(self) -> None:
        if self._reply is None:
            return
        reply, number = self._reply, len(self.rejections) + 1
        found = (
            [_CUT_OFF]
            if reply.finish == "length"
            else review(reply.text, self._turn, self.assignment, number)
        )
        self._record(
            "check", draft=number, problems=[] if isinstance(found, Note) else list(map(asdict, found))
        )
        if isinstance(found, Note):
            self._settle(found)
            return
        self.rejections.append(found)
        if number >= self._desk.options.max_drafts:
            self._settle(
                gap("role_rejected", self._turn.id, cause=", ".join(sorted({p.kind for p in found})))
            )

    def tell(self, state: StepState, detail: str) -> None:
        desk = self._desk
        if desk.on_progress:
            about = {"run_id": desk.run_id, "ticker": desk.evidence.ticker, "step": self._turn.id}
            desk.on_progress(Progress(**about, state=state, detail=detail))

    def _settle(self, result: Note | Gap) -> None:
        self.result = result
        self._record("note" if isinstance(result, Note) else "gap", **result.model_dump(mode="json"))
        self.tell(
            *(
                ("done", result.stance or "")
                if isinstance(result, Note)
                else ("dropped", result.details["cause"])
            )
        )

    def _record(self, kind: str, **body: object) -> None:
        if self._desk.journal:
            self._desk.journal.audit.add_once(
                self._desk.run_id, kind, self._turn.id + self._desk.suffix, **body
            )


class Minutes(NamedTuple):
    """What came of the turns, in the agenda's order."""

    notes: list[Note]
    dropped: list[Gap]
    stops: list[Failure]

    def add(self, result: Note | Gap | None) -> None:
        if isinstance(result, Note):
            self.notes.append(result)
        elif result:
            self.dropped.append(result)

    @property
    def rating(self) -> int | None:
        """None if no decision was reached."""
        decided = self.notes and self.notes[-1].role in ("manager", "solo")
        return rating_of(self.notes[-1]) if decided else None

    def failure(self) -> dict[str, Any]:
        """The outcome of a run that stopped, if it did."""
        if errors := [stop for stop in self.stops if stop.code != "capped"]:
            return {"outcome": "error", "reason": errors[0].message, "error": errors[0]}
        return {"outcome": "capped", "reason": self.stops[0].message} if self.stops else {}


def rating_of(note: Note) -> int:
    return CALLS.index(note.stance or "") - 2


Runner = Callable[[Desk, Sequence[Stage]], Awaitable[Minutes]]


async def walk(desk: Desk, stages: Sequence[Stage]) -> Minutes:
    """The turns one by one, for a writer that makes no calls.

    With nothing to wait for and nothing paid to protect, it can do without the graph, whose import would
    double the time of the whole run.
    """
    minutes = Minutes([], [], [])
    for stage in stages:
        earlier = list(minutes.notes)
        for turn in stage:
            try:
                minutes.add(await desk.perform(turn, earlier))
            except Halt as halt:
                minutes.stops.append(halt.failure)
        if minutes.stops:
            break
    return minutes
