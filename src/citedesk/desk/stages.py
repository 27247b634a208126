"""This is the stage runner. It takes one stock, a pack of stocks or a quote's rehearsal through the desk's stages."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from citedesk.desk.agenda import Stage, Turn
from citedesk.desk.drafting import Desk, DraftLoop
from citedesk.desk.roles import CALLS, DECIDERS
from citedesk.desk.writers import PackWriter
from citedesk.records.evidence import Gap
from citedesk.records.runs import Failure, Note
from citedesk.stops import RunStopped, is_final

TurnResult = Note | Gap | Failure | None
"""A turn gives a note, a gap for a dropped role, a stop, or None if the role had nothing to work from."""
_T = TypeVar("_T")


@dataclass
class DeskResult:
    """This is what came of one stock's turns, in the agenda's order."""

    notes: list[Note] = field(default_factory=list)
    dropped: list[Gap] = field(default_factory=list)
    stops: list[Failure] = field(default_factory=list)

    def add(self, result: TurnResult) -> None:
        """File a turn's result under its kind."""
        if isinstance(result, Note):
            self.notes.append(result)
        elif isinstance(result, Gap):
            self.dropped.append(result)
        elif result is not None:
            self.stops.append(result)

    @property
    def rating(self) -> int | None:
        """Return the decision, from −2 to 2, or None if none was reached."""
        if not self.notes or self.notes[-1].role not in DECIDERS:
            return None
        return CALLS.index(self.notes[-1].stance or "") - 2


async def run_stages(
    desks: Sequence[Desk], stages: Sequence[Stage], pack_writer: PackWriter | None = None
) -> list[DeskResult]:
    """Take each desk's stock through the stages, and return a result for each.

    A stock that meets a stop leaves after that stage. A stop that no call would get past ends it for all.
    With a `pack_writer`, the stocks' first drafts of each turn are written in one call.
    """
    results = [DeskResult() for _ in desks]
    for stage in stages:
        going = [(desk, result) for desk, result in zip(desks, results, strict=True) if not result.stops]
        stocks = [(desk, tuple(result.notes)) for desk, result in going]
        for turn_results in await _side_by_side(take_turn(turn, stocks, pack_writer) for turn in stage):
            for (_, result), turn_result in zip(going, turn_results, strict=True):
                result.add(turn_result)
        if any(is_final(stop) for result in results for stop in result.stops):
            break
    return results


async def take_turn(
    turn: Turn, stocks: Sequence[tuple[Desk, Sequence[Note]]], pack_writer: PackWriter | None = None
) -> list[TurnResult]:
    """Take one turn on each stock, which is given as its desk and the notes of the stages before."""
    loops = [DraftLoop(desk, turn, earlier) for desk, earlier in stocks]
    able = [loop for loop in loops if loop.assignment.has_material]
    if pack_writer and len(able) > 1:
        try:
            replies = await pack_writer.draft_pack([loop.assignment for loop in able], turn.id)
        except RunStopped as stop:
            return [stop.failure for _ in loops]
        await _side_by_side(loop.receive(reply) for loop, reply in zip(able, replies, strict=True))
    return await _side_by_side(_finish(loop) for loop in loops)


async def _finish(loop: DraftLoop) -> TurnResult:
    if not loop.assignment.has_material:
        loop.report("skipped", "no data")
        return None
    try:
        return await loop.finish()
    except RunStopped as stop:
        return stop.failure


async def _side_by_side(work: Iterable[Awaitable[_T]]) -> list[_T]:
    """When one fails, the others still finish the calls that are being paid for."""
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
