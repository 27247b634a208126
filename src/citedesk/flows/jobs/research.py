"""These jobs make decisions, briefs, proposals and backtests, and resume runs.

Their arguments are `tickers`, `as_of` and `settings`, unless a handler says otherwise.
"""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from citedesk.errors import BatchWaiting, CitedeskError
from citedesk.flows.history import History
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.registry import load_flow
from citedesk.records.holdings_file import HoldingsFile
from citedesk.records.runs import STOPPED_SHORT, Failure, Progress, Refusal, Research
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.settings import given
from citedesk.settings.models import RULES, SIMULATED, Caps

_STEPS_KEPT = 60
_SECONDS_BETWEEN_WRITES = 0.25
_BETWEEN_LOOKS_AT_A_BATCH = timedelta(minutes=5)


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
    """Decide on each stock, and propose trades for a broker's file: the text `holdings`, or `holdings_file`."""
    if made := _finished_proposal(job):
        job.report_details(results=[made])
        return
    holdings, columns = HoldingsFile.among(job.arguments), job.arguments.get("columns")
    proposal = await load_flow("proposal", job.runtime, _settings(job)).execute(
        job.arguments.get("tickers"), _as_of(job), holdings, _Steps(job), columns
    )
    job.report_details(results=[proposal.run_id])


def backtest(job: RunningJob) -> None:
    """Run a backtest under `settings`. With `accept_quote`, a paid one with no cap takes its quote's ceiling.

    Its fitted rule is saved under the name `save_rule`, if there is one.
    """
    try:
        run_id = _finish_backtest(job)
    except BatchWaiting:
        job.wait_until(datetime.now(UTC) + _BETWEEN_LOOKS_AT_A_BATCH)
    job.report_details(results=[run_id])
    name = job.arguments.get("save_rule")
    if name and job.runtime.journal.summary(run_id).outcome == "published":
        _save_rule_once(job, run_id, name)


def _save_rule_once(job: RunningJob, run_id: str, name: str) -> None:
    """The backtest stands even if its rule cannot be saved."""
    from citedesk.flows.saved_rules.choosing import list_all
    from citedesk.flows.saved_rules.saving import save_rule

    if any(rule.backtest.run_id == run_id for rule in list_all(job.runtime).rules):
        return
    try:
        save_rule(job.runtime, run_id, name)
    except CitedeskError as error:
        _report_refusals(job, [Failure.of(error)])


def _finish_backtest(job: RunningJob) -> str:
    """Begin the job's backtest or go on with it, and return its run's id."""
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
    return str(run_id)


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
    try:
        await History(job.runtime).resume(run.run_id, settings, _Steps(job))
    except BatchWaiting:
        job.wait_until(datetime.now(UTC) + _BETWEEN_LOOKS_AT_A_BATCH)


async def _each_stock(job: RunningJob, kind: str) -> None:
    steps = _Steps(job)
    results: Sequence[Research | Refusal] = await load_flow(kind, job.runtime, _settings(job)).execute(
        job.arguments.get("tickers"), _as_of(job), steps
    )
    steps.write()
    job.report_details(
        results=[result.run_id for result in results if not isinstance(result, Refusal)],
    )
    _report_refusals(job, [result.error for result in results if isinstance(result, Refusal)])


def _report_refusals(job: RunningJob, failures: Sequence[Failure]) -> None:
    """Keep what could not be done, both as text and in the form that a page can translate."""
    job.report_details(
        refused=[failure.message for failure in failures],
        refusals=[failure.model_dump(mode="json") for failure in failures],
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
