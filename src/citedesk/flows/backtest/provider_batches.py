"""This module runs a backtest through a provider's batch API. All its dates go through each stage together."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from itertools import islice
from typing import cast

from citedesk.errors import BatchWaiting
from citedesk.flows.backtest.batch_work import BatchResult, work_on_batch
from citedesk.lab.batches import DESK, DecisionBatch, DeskSetup, Schedule
from citedesk.models.batch_caller import PLACE_IN_LINE, BatchCaller
from citedesk.models.batch_model import BatchModel
from citedesk.models.keys import key_variables
from citedesk.records.lab import Quote
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run

MOST_AT_ONCE = 20_000
"""The evidence of this many stock-dates is held in memory. Later ones begin as those finish."""
_USUAL_WAIT, _LONGEST_WAIT = 3_600, 86_400


@asynccontextmanager
async def at_batch_prices(
    runtime: Runtime, models: ModelPool, *, prices_only: bool = False
) -> AsyncIterator[ModelPool]:
    """Yield the pool with the same models, reached through their batch APIs."""
    async with AsyncExitStack() as stack:
        opened = {}
        for name in {model.name for model in models.tiers.values()}:
            stand_in = {key_variables(name.partition(":")[0])[0]: "unused"} if prices_only else {}
            opened[name] = BatchModel(name, models.settings, {**stand_in, **runtime.environment})
            stack.push_async_callback(opened[name].close)
        yield replace(models, tiers={tier: opened[model.name] for tier, model in models.tiers.items()})


def with_waiting_time(offer: Quote, setup: DeskSetup, packed: bool) -> Quote:
    """Replace a quote's times by those of batches that follow one another."""
    if not offer.expected.calls:
        return offer
    stages = len(setup.agendas[DESK])
    waves = math.ceil((offer.decisions - offer.cached) / MOST_AT_ONCE) or 1
    drafts = setup.options.max_drafts + (1 if packed else 0)
    return offer.model_copy(
        update={
            "batch_stages": stages,
            "expected": offer.expected.model_copy(update={"seconds": waves * stages * _USUAL_WAIT}),
            "ceiling": offer.ceiling.model_copy(update={"seconds": waves * stages * drafts * _LONGEST_WAIT}),
        }
    )


async def decide_in_batches(
    run: Run,
    schedule: Schedule,
    setup: DeskSetup,
    on_result: Callable[[DecisionBatch, BatchResult], None],
    on_waiting: Callable[[int], None],
    going_on: Callable[[], bool],
) -> None:
    """Decide on every date, or add to the run's stops. With `detach`, raise `BatchWaiting` in place of waiting."""
    models = {model.name: cast(BatchModel, model) for model in run.models.tiers.values()}
    caller = BatchCaller(run.journal, run.models.settings, run.id, models)
    pool = replace(run.models, caller=caller)
    packs = enumerate(pack for row in range(len(schedule.sent)) for pack in schedule.batches(row))
    most, running = _packs_at_once(run, schedule, setup), set[asyncio.Task[None]]()

    def waiting(calls: int) -> None:
        if schedule.options.detach:
            raise BatchWaiting(run.id, calls)
        on_waiting(calls)

    async def decide(place: int, pack: DecisionBatch) -> None:
        PLACE_IN_LINE.set(place)
        alone = [replace(setup, agendas={name: stages}) for name, stages in setup.agendas.items()]
        for result in await asyncio.gather(
            *(work_on_batch(run.journal, pool, run.id, s, pack) for s in alone)
        ):
            on_result(pack, result)

    async def advance() -> None:
        """Go on until every pack that there is room for is waiting, or none is left."""
        while True:
            is_waiting = await caller.until_idle()
            for task in [task for task in running if task.done()]:
                running.remove(task)
                task.result()
            more = await asyncio.to_thread(list, islice(packs, most - len(running) if going_on() else 0))
            running.update(asyncio.create_task(decide(*pack)) for pack in more)
            if not more and (is_waiting or not running):
                return

    try:
        with run.collecting_stops():
            while True:
                with run.collecting_stops():  # what was answered is still worked through, for the report
                    await caller.collect(waiting)
                caller.wake()
                await advance()
                if run.stops or not running:
                    return
                await caller.submit()
                if calls := caller.calls_out():
                    waiting(calls)
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def _packs_at_once(run: Run, schedule: Schedule, setup: DeskSetup) -> int:
    """Under a cap on calls, no more packs begin than could finish, or it would leave them all half done."""
    most = MOST_AT_ONCE // schedule.options.pack
    if (cap := run.models.settings.max_calls) is not None:
        turns = sum(len(stage) for stages in setup.agendas.values() for stage in stages)
        most = min(most, cap // turns)
    return max(most, 1)
