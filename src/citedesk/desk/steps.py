"""One role's turn: assign, draft, check, redraft. No framework is involved."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.assignment import Assignment
from citedesk.desk.options import DeskOptions
from citedesk.desk.review import Problem, review
from citedesk.desk.writers import Writer
from citedesk.evidence.gaps import gap
from citedesk.journal import Journal
from citedesk.journal.spending import CapReached
from citedesk.models.interface import ModelError
from citedesk.records.evidence import Evidence, Gap
from citedesk.records.runs import Failure, Note, Progress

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
    journal: Journal
    on_progress: OnProgress | None = None

    async def perform(self, turn: Turn, earlier: Sequence[Note]) -> Note | Gap | None:
        """The role's checked note; a gap if it was dropped; None if it had nothing to work from."""
        assignment = Assignment.of(turn.role, self.evidence, earlier, self.options.lang, turn.round)
        if not assignment.has_material:
            self._tell(turn, "skipped", "no data")
            return None
        try:
            result = await self._write(turn, assignment)
        except CapReached as cap:
            raise Halt(Failure(code="capped", message=str(cap))) from cap
        except ModelError as error:
            if error.trouble in ("unusable", "unreachable") or turn.role.weighs_against:
                message = f"The model did not answer ({error.trouble}): {error}"
                raise Halt(Failure(code=f"model_{error.trouble}", message=message)) from error
            result = gap("role_failed", turn.id, cause=error.trouble)
        done = isinstance(result, Note)
        self.journal.audit.add_once(
            self.run_id, "note" if done else "gap", turn.id, **result.model_dump(mode="json")
        )
        self._tell(
            turn,
            "done" if done else "dropped",
            (result.stance or "") if isinstance(result, Note) else result.details["cause"],
        )
        return result

    async def _write(self, turn: Turn, assignment: Assignment) -> Note | Gap:
        rejections: list[list[Problem]] = []
        for number in range(1, self.options.max_drafts + 1):
            self._tell(
                turn, "redrafting" if rejections else "writing", rejections[-1][0].kind if rejections else ""
            )
            reply = await self.writer.draft(assignment, turn.id, rejections)
            if reply.finish == "filtered":
                raise ModelError("rejected", "the provider's content filter stopped the reply")
            result = [_CUT_OFF] if reply.finish == "length" else review(reply.text, turn, assignment, number)
            problems = [] if isinstance(result, Note) else [asdict(problem) for problem in result]
            self.journal.audit.add_once(self.run_id, "check", turn.id, draft=number, problems=problems)
            if isinstance(result, Note):
                return result
            rejections.append(result)
        return gap(
            "role_rejected", turn.id, cause=", ".join(sorted({problem.kind for problem in rejections[-1]}))
        )

    def _tell(
        self, turn: Turn, state: Literal["writing", "redrafting", "done", "dropped", "skipped"], detail: str
    ) -> None:
        if self.on_progress:
            self.on_progress(
                Progress(
                    run_id=self.run_id, ticker=self.evidence.ticker, step=turn.id, state=state, detail=detail
                )
            )


class Minutes(NamedTuple):
    """What came of the turns, in the agenda's order."""

    notes: list[Note]
    dropped: list[Gap]
    stops: list[Failure]


Runner = Callable[[Desk, Sequence[Stage]], Awaitable[Minutes]]


async def walk(desk: Desk, stages: Sequence[Stage]) -> Minutes:
    """The turns one by one, for a writer that makes no calls.

    With nothing to wait for and nothing paid to protect, it can do without the graph, whose import would
    double the time of the whole run.
    """
    results: list[Note | Gap | None] = []
    for stage in stages:
        earlier = [result for result in results if isinstance(result, Note)]
        results += [await desk.perform(turn, earlier) for turn in stage]
    return Minutes(
        [r for r in results if isinstance(r, Note)], [r for r in results if isinstance(r, Gap)], []
    )
