"""This module sends batches to a Dask cluster.

A worker is sent its evidence, so it needs the journal and its keys but no store.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any

from citedesk.errors import CitedeskError, missing_extra
from citedesk.flows.backtest.batch_work import BatchExecutor, BatchResult, work_on_batch
from citedesk.flows.worker_versions import require_matching_workers
from citedesk.lab.batches import DecisionBatch, DeskSetup
from citedesk.records.runs import Failure
from citedesk.runtime.context import Runtime
from citedesk.runtime.run import Run
from citedesk.settings.workspace import Settings

try:
    import distributed
except ImportError as missing:
    raise missing_extra("--scheduler", "dask") from missing

_CALLS_PER_BATCH = 4


@asynccontextmanager
async def on_cluster(
    address: str, runtime: Runtime, run: Run, setup: DeskSetup
) -> AsyncIterator[tuple[BatchExecutor, int]]:
    """Yield an executor that sends batches to the cluster, and how many it takes at once."""
    connect: Any = distributed.Client
    try:
        client = await connect(address, asynchronous=True, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise CitedeskError(
            "no_scheduler", f"No Dask scheduler answers at {address}. Check --scheduler."
        ) from error
    each = min(run.models.settings.concurrency, _CALLS_PER_BATCH)
    settings = run.models.settings.recorded() | {"concurrency": each}
    place = str(runtime.path), runtime.settings.database
    run_id = run.id  # the run itself cannot be sent to a worker

    async def execute(batch: DecisionBatch) -> BatchResult:
        try:
            # In a closure, or Dask would look inside the batch's tuples for tasks.
            result: BatchResult = await client.submit(
                lambda: _work(place, settings, run_id, setup, batch), pure=False
            )
        except CitedeskError as error:
            return Failure(code=error.code, message=f"On a worker: {error.message}")
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            return Failure(code="cluster", message=f"The cluster lost the work ({type(error).__name__}).")
        return result

    async with client:
        await require_matching_workers(client)
        yield execute, run.models.settings.concurrency // each


def _work(
    place: tuple[str, str | None],
    settings: dict[str, Any],
    run_id: str,
    setup: DeskSetup,
    batch: DecisionBatch,
) -> BatchResult:
    async def work() -> BatchResult:
        runtime = _runtime(*place)
        async with runtime.open_models(Settings.model_validate(settings)) as models:
            return await work_on_batch(runtime.journal, models, run_id, setup, batch)

    return asyncio.run(work())


@lru_cache(maxsize=4)
def _runtime(path: str, database: str | None) -> Runtime:
    runtime = Runtime(path, {"database": database})
    if database is None and not (runtime.path / "journal.sqlite").exists():
        raise CitedeskError(
            "bad_option", "It cannot see the workspace. Put the journal in PostgreSQL with `database`."
        )
    return runtime
