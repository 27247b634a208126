"""This module sends a new run's first calls before LangGraph is loaded, and loads it while they are answered."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from citedesk.desk.agenda import Stage
from citedesk.desk.analysis import Scheduler
from citedesk.desk.drafting import Desk
from citedesk.desk.stages import DeskResult, TurnResult, take_turn

if TYPE_CHECKING:
    from citedesk.desk.checkpoints import Checkpointer

_HEAD_START = 2.0
"""An import slows all else in the process, so it waits for the first reply, or for this many seconds."""


@asynccontextmanager
async def scheduler_for_new_runs(folder: Path, database: str | None) -> AsyncIterator[Scheduler]:
    """Yield a scheduler that begins the first stage at once, and has the graph take its turns over.

    It is not for a resumed run, whose checkpoint says which turns are still to be taken. If the process dies
    before the first checkpoint, the journal has the replies.
    """
    opened: list[Checkpointer] = []
    opening = asyncio.Lock()

    async def schedule(desk: Desk, stages: Sequence[Stage]) -> DeskResult:
        begun = {turn.id: asyncio.create_task(take_turn(turn, [(desk, [])])) for turn in stages[0]}
        try:
            async with opening:
                if not opened:
                    await _first_to_call(list(begun.values()))
                    await asyncio.to_thread(importlib.import_module, "citedesk.desk.graph")
                    from citedesk.desk.checkpoints import open_checkpoints

                    opened.append(await stack.enter_async_context(open_checkpoints(folder, database)))
            from citedesk.desk.graph import run_with_checkpoints

            return await run_with_checkpoints(opened[0], desk, stages, begun)
        finally:
            for task in begun.values():
                task.cancel()
            await asyncio.gather(*begun.values(), return_exceptions=True)

    async with AsyncExitStack() as stack:
        yield schedule


async def _first_to_call(turns: Sequence[asyncio.Task[list[TurnResult]]]) -> None:
    """Wait for the first turn that made a call to end. A role with nothing to work from ends at once."""
    waiting = set(turns)
    while waiting:
        ended, waiting = await asyncio.wait(waiting, timeout=_HEAD_START, return_when=asyncio.FIRST_COMPLETED)
        if not ended or any(turn.result() != [None] for turn in ended):
            return
