"""These jobs make decisions, briefs, proposals and backtests, and resume runs.

Their arguments are `tickers`, `as_of` and `settings`, unless a handler says otherwise.
"""

import tempfile
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from citedesk.flows.history import History
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.registry import load_flow
from citedesk.records.runs import STOPPED_SHORT, Progress, Refusal, Research
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.settings import given
from citedesk.settings.models import RULES, SIMULATED, Caps

_STEPS_KEPT = 60
_SECONDS_BETWEEN_WRITES = 0.25


class _Steps:
    """This keeps the latest state of each role in the job's progress."""

    def __init__(self, job: RunningJob) -> None:
        self._job = job
        self._latest: dict[tuple[str, str], Progress] = {}
        self._written_at = 0.0
        model = _settings(job).get("model") or job.runtime.settings.model
        # With no model to wait for, the steps come faster than anyone could read them.
        self._pause = _SECONDS_BETWEEN_WRITES if model in (RULES, SIMULATED) else 0.0

    def __call__(self, step: Progress) -> None:
        self._latest[step.run_id, step.step] = step
        self._latest = dict(list(self._latest.items())[-_STEPS_KEPT:])
        if time.monotonic() >= self._written_at + self._pause:
            self.write()

    def write(self) -> None:
        """Put the steps in the journal."""
        self._written_at = time.monotonic()
        self._job.report_details(steps=[step.model_dump(mode="json") for step in self._latest.values()])


async def analyze(job: RunningJob) -> None:
    """Decide on each stock."""
    await _each_stock(job, "analyze")


async def brief(job: RunningJob) -> None:
    """Write each stock's brief."""
    await _each_stock(job, "brief")


async def propose(job: RunningJob) -> None:
    """Decide on each stock, and propose trades for `holdings`, which is the text of a broker's file."""
    if made := _finished_proposal(job):
        job.report_details(results=[made])
        return
    flow, holdings = load_flow("proposal", job.runtime, _settings(job)), job.arguments.get("holdings")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "holdings.csv")
        file.write_text(holdings or "", encoding="utf-8")
        proposal = await flow.execute(
            job.arguments.get("tickers"), _as_of(job), file if holdings else None, _Steps(job)
        )
    job.report_details(results=[proposal.run_id])


def backtest(job: RunningJob) -> None:
    """Run a backtest under `settings`. With `accept_quote`, a paid one with no cap takes its quote's ceiling."""
    from citedesk.flows.backtest.flow import BacktestFlow

    earlier = job.runtime.journal.jobs.runs_of(job.id)
    has_model = _settings(job).get("model") not in (None, RULES, SIMULATED)

    def on_share(doing: str, share: float) -> None:
        job.report_share(doing, share)
        if share < 1 and not has_model:  # there is no call for it to stop at
            job.scope.before_work()

    if earlier and earlier[-1]["outcome"] not in (None, *STOPPED_SHORT):
        run_id = earlier[-1]["id"]
    elif earlier and has_model:
        run_id = wait_for(History(job.runtime).resume(earlier[-1]["id"], {}, None)).run_id
    else:
        flow = BacktestFlow(job.runtime, _settings(job))
        accepted = bool(job.arguments.get("accept_quote"))
        run_id = flow.execute_blocking(confirm=lambda _: accepted, on_progress=on_share).run_id
    job.report_details(results=[run_id])


async def resume_run(job: RunningJob) -> None:
    """Finish the run `run`. Caps among the `settings` replace its own."""
    journal = job.runtime.journal
    run = journal.summary(job.arguments["run"])
    taken_up_before = bool(journal.jobs.runs_of(job.id))
    if taken_up_before and run.outcome not in (None, *STOPPED_SHORT):
        return
    settings = given(_settings(job))
    with journal.together():
        job.take_up(run.run_id)
        budget_id = journal.jobs.budget_of(job.id)
        if not taken_up_before:
            journal.spending.replace_caps(budget_id, Caps.of(settings))
    spend = journal.jobs.get(job.id).spend  # if the job has been resumed, its caps may be newer
    settings |= spend.model_dump(include=settings.keys() & Caps._fields)
    await History(job.runtime).resume(run.run_id, settings, _Steps(job))


async def _each_stock(job: RunningJob, kind: str) -> None:
    steps = _Steps(job)
    results: Sequence[Research | Refusal] = await load_flow(kind, job.runtime, _settings(job)).execute(
        job.arguments.get("tickers"), _as_of(job), steps
    )
    steps.write()
    job.report_details(
        results=[result.run_id for result in results if not isinstance(result, Refusal)],
        refused=[result.error.message for result in results if isinstance(result, Refusal)],
    )


def _finished_proposal(job: RunningJob) -> str | None:
    """Return the proposal that an earlier try made, unless a decision has changed since or still could."""
    journal = job.runtime.journal
    runs = [journal.summary(run["id"]) for run in journal.jobs.runs_of(job.id)]
    if not runs or runs[-1].kind != "proposal" or runs[-1].outcome is None:
        return None
    for run in runs:
        is_settled = (
            run.outcome not in STOPPED_SHORT and run.finished_at and run.finished_at <= runs[-1].started_at
        )
        if run.kind != "proposal" and not is_settled:
            return None
    return runs[-1].run_id


def _settings(job: RunningJob) -> dict[str, Any]:
    return dict(job.arguments.get("settings", {}))


def _as_of(job: RunningJob) -> str | datetime:
    """With no date it is the moment at which the job was asked for, so that a restart does not move it."""
    return job.arguments.get("as_of") or job.created_at.replace(microsecond=0)
