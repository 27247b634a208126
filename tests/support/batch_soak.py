"""Backtests through all three batch APIs, which fail in every way, in a process that keeps being killed.

Run as a module, it is that process: it resumes each provider's backtest, or starts it.
"""

import asyncio
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from citedesk import Workspace
from tests.support.batch_server import BatchServer
from tests.support.markets import DAY, TICKERS

MODELS = ("anthropic:claude-haiku-4-5", "openai:gpt-5.4", "google:gemini-3.5-flash")
_KEYS = {f"{name}_API_KEY": "key-for-the-mock" for name in ("ANTHROPIC", "OPENAI", "GOOGLE")}
_CALLS_A_STOCK = 2 * 7 * len(MODELS)


@dataclass
class BatchFindings:
    outcomes: Counter
    faults: Counter
    """These befell whole batches."""
    calls: int
    left_out: int
    """This many calls were in a batch when their process was killed."""
    unaccounted: int
    """Calls that the mock billed and the journal does not charge, or the other way round."""
    paid_twice: int
    unverified: int


def soak_batches(workspace, stocks, kills, chance, misbehave):
    faults, left_out = Counter(), 0

    def drawn(names, weights):
        (fault,) = chance.choices(names, weights)
        faults.update([fault] if fault else [])
        return fault

    def ending(job):
        expired = drawn([None, "expired"], [80, 20])
        return ("expired", chance.randrange(len(job.lines))) if expired else ("done", len(job.lines))

    with BatchServer() as server:
        server.behave, server.ending = misbehave, ending
        server.creating = lambda job: drawn(
            [None, "refuse", "fail", "fail_but_create", "drop_but_create"], [72, 7, 7, 7, 7]
        )
        command = [sys.executable, "-m", __name__, str(workspace.home), server.url, str(stocks)]
        place = {"cwd": Path(__file__).parents[2], "env": os.environ | _KEYS}
        for _ in range(kills):
            with (
                server.holding(
                    after=chance.randrange(stocks * _CALLS_A_STOCK // (2 * kills))
                ) as wait_until_held,
                subprocess.Popen(command, **place) as worker,
            ):
                try:
                    wait_until_held(worker)
                finally:
                    worker.kill()
            left_out += sum(run.calls_in_batches for run in workspace.runs.list(kind="backtest"))
        subprocess.run(command, check=True, **place)
        server.behave = lambda call: None
        for job in server.jobs:  # a batch that was forgotten would be billed all the same
            server.advance(job)

    records = [workspace.runs.get(run.run_id) for run in workspace.runs.list(kind="backtest")]
    calls = [call for record in records for call in record.calls]
    answered = Counter(call.key for call in calls if call.status == "answered")
    return BatchFindings(
        outcomes=Counter(record.outcome for record in records),
        faults=faults,
        calls=len(calls),
        left_out=left_out,
        unaccounted=len({call.id for call in calls if call.usage.cost_usd} ^ set(server.billed())),
        paid_twice=answered.total() - len(answered),
        unverified=sum(not workspace.runs.verify(record.run_id).ok for record in records),
    )


async def _work(workspace, url, stocks):
    earlier = {run.model: run for run in workspace.runs.list(kind="backtest")}

    async def finish(model):
        if model not in earlier:
            await workspace.backtest_async(
                start="2024-05-28",
                end=DAY,
                universe=TICKERS[:stocks],
                analysts="technical",
                rounds=1,
                risk_rounds=0,
                model=model,
                base_url=f"{url}/v1" if model.startswith("openai") else url,
                batch=True,
                max_cost=500,
            )
        elif earlier[model].outcome is None:
            await workspace.runs.resume_async(earlier[model].run_id)

    await asyncio.gather(*map(finish, MODELS))


if __name__ == "__main__":
    from citedesk.models import batch_caller, batch_collection

    batch_caller.FIRST_POLL, batch_collection.TIME_TO_APPEAR = 0.005, timedelta(0)
    asyncio.run(_work(Workspace(sys.argv[1]), sys.argv[2], int(sys.argv[3])))
