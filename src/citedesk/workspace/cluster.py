"""Sittings on a Dask cluster. A worker is sent its evidence, so it needs the journal and its keys but no store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any

from citedesk.errors import CitedeskError, missing_extra
from citedesk.lab.batches import DecisionBatch, Method
from citedesk.records.runs import Failure
from citedesk.workspace.home import Home
from citedesk.workspace.job import Job, open_job
from citedesk.workspace.settings import Settings
from citedesk.workspace.trials import Outcome, Venue, hold_sitting

try:
    import distributed
except ImportError as missing:
    raise missing_extra("--scheduler", "dask") from missing

_CALLS_A_SITTING = 4


@asynccontextmanager
async def on_cluster(address: str, job: Job, run_id: str, method: Method) -> AsyncIterator[tuple[Venue, int]]:
    connect: Any = distributed.Client
    try:
        client = await connect(address, asynchronous=True, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise CitedeskError(
            "no_scheduler", f"No Dask scheduler answers at {address}. Check --scheduler."
        ) from error
    each = min(job.settings.concurrency, _CALLS_A_SITTING)
    settings = job.settings.recorded() | {"concurrency": each}
    place = str(job.home.path), job.home.settings.database

    async def venue(sitting: DecisionBatch) -> Outcome:
        try:
            # In a closure, or Dask would look inside the sitting's tuples for tasks.
            outcome: Outcome = await client.submit(
                lambda: _work(place, settings, run_id, method, sitting), pure=False
            )
        except CitedeskError as error:
            return Failure(code=error.code, message=f"On a worker: {error.message}")
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            return Failure(code="cluster", message=f"The cluster lost the work ({type(error).__name__}).")
        return outcome

    async with client:
        yield venue, job.settings.concurrency // each


def _work(
    place: tuple[str, str | None],
    settings: dict[str, Any],
    run_id: str,
    method: Method,
    sitting: DecisionBatch,
) -> Outcome:
    async def work() -> Outcome:
        async with open_job(_home(*place), Settings.model_validate(settings)) as job:
            return await hold_sitting(job, run_id, method, sitting)

    return asyncio.run(work())


@lru_cache(maxsize=4)
def _home(path: str, database: str | None) -> Home:
    home = Home(path, {"database": database})
    if database is None and not (home.path / "journal.sqlite").exists():
        raise CitedeskError(
            "bad_option", "It cannot see the workspace. Put the journal in PostgreSQL with `database`."
        )
    return home
