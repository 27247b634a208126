"""This module holds a real model's part in a backtest: its cap, its ratings and its results."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from citedesk.desk.version import DESK_VERSION, desk_version_in
from citedesk.errors import CitedeskError
from citedesk.flows.backtest.batch_work import BatchExecutor, BatchResult, work_on_batch
from citedesk.i18n import Phrase
from citedesk.lab.backtest import Experiment
from citedesk.lab.batches import DESK, DecisionBatch, DeskSetup, Schedule
from citedesk.lab.comparisons import with_model
from citedesk.lab.model_ratings import Ratings
from citedesk.lab.past_drafts import PastDrafts
from citedesk.models.training_cutoffs import training_cutoff
from citedesk.records.lab import Backtest, Decided, Quote
from citedesk.records.runs import Failure, OnProgress, OnShare, Progress, Usage
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.settings.models import Caps

_CALLS_PER_BATCH_AT_ONCE = 50
"""Under a cap, one batch runs at a time for every so many calls, so that the cap leaves few half done."""


def needs_a_cap(models: ModelPool) -> bool:
    """Say whether the models could cost money, and nothing limits how much."""
    if models.settings.caps != Caps():
        return False
    costs = [model.cost(Usage(input_tokens=1_000, output_tokens=1_000)) for model in models.tiers.values()]
    if any(costs):
        return True
    own_server = all(model.name.startswith(("compat:", "ollama:")) for model in models.tiers.values())
    here = urlsplit(models.settings.base_url or "//localhost").hostname in ("localhost", "127.0.0.1", "::1")
    return None in costs and not (own_server and here)


def accepted_caps(offer: Quote, confirm: Callable[[Quote], bool] | None) -> Caps:
    """Ask for a yes to the quote, which makes its ceiling the cap."""
    if offer.expected.calls and not (confirm and confirm(offer)):
        cost = "an unknown cost" if offer.expected.cost_usd is None else f"${offer.expected.cost_usd:,.2f}"
        most = f"{offer.ceiling.calls:,} calls"
        if offer.ceiling.cost_usd is not None:
            most += f" and ${offer.ceiling.cost_usd:,.2f}"
        message = (
            f"That is about {offer.expected.calls:,} calls, at {cost}. "
            f"Pass --max-cost or --max-calls, or --yes to allow up to {most}."
        )
        in_app = Phrase(
            "That is about {calls:,} paid calls. Set a cap, or accept the quote.", calls=offer.expected.calls
        )
        raise CitedeskError("cap_needed", message, in_app=in_app)
    return Caps(offer.ceiling.calls, offer.ceiling.cost_usd)


async def gather_ratings(
    runtime: Runtime, run: Run, experiment: Experiment, progress: OnShare, on_batch: OnProgress | None = None
) -> Ratings:
    """Have the model decide on every date. Dates go in order, so a run that stops has finished the earliest."""
    settings, options = run.models.settings, experiment.options
    version = desk_version_in(run.journal.record(run.id, calls=False).documents)
    schedule, setup = (
        Schedule(experiment.panel, options, version),
        DeskSetup.of(settings, settings, options, version),
    )
    if version != DESK_VERSION:
        setup = replace(setup, past=PastDrafts.of(run.journal.spending.calls(run.id)))
    ratings = Ratings(schedule, setup)
    total, done = int(schedule.sent.sum()) * options.model_runs, 0

    def take_in(batch: DecisionBatch, result: BatchResult) -> None:
        nonlocal done
        if isinstance(result, Failure):
            run.stops.append(result)
            return
        for strategy, decisions in result.items():
            ratings.add(strategy, batch, decisions)
        done += len(batch.stocks) if DESK in result else 0
        progress(Phrase("asking {model}", model=settings.model), done / total)

    def waiting(calls: int) -> None:
        progress(Phrase("waiting for {calls:,} calls in batches", calls=calls), done / (total + 1))
        if on_batch:
            on_batch(
                Progress(run_id=run.id, ticker="", step="batch", state="writing", detail=f"{calls:,} calls")
            )

    def going_on() -> bool:
        return not run.stops and not any(losses.is_an_outage for losses in ratings.losses.values())

    if options.batch:
        from citedesk.flows.backtest.provider_batches import decide_in_batches

        await decide_in_batches(run, schedule, setup, take_in, waiting, going_on)
    else:
        await _decide_call_by_call(runtime, run, schedule, setup, ratings, take_in, going_on)
    run.stops += [losses.failure(name) for name, losses in ratings.losses.items() if losses.too_many]
    return ratings


async def _decide_call_by_call(
    runtime: Runtime,
    run: Run,
    schedule: Schedule,
    setup: DeskSetup,
    ratings: Ratings,
    on_result: Callable[[DecisionBatch, BatchResult], None],
    going_on: Callable[[], bool],
) -> None:
    settings, options = run.models.settings, schedule.options
    running: set[asyncio.Task[None]] = set()

    async def decide(batch: DecisionBatch) -> None:
        on_result(batch, await execute(ratings.with_lessons(batch) if options.memory else batch))

    async def until_running(most: int) -> None:
        while len(running) > most:
            for task in (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0]:
                running.remove(task)
                task.result()

    async with _executor(runtime, run, setup, options.scheduler) as (execute, at_once):
        if settings.max_calls is not None:
            at_once = min(at_once, settings.max_calls // _CALLS_PER_BATCH_AT_ONCE + 1)
        try:
            for row in range(len(schedule.sent)):
                batches = schedule.batches(row)
                await until_running(0 if options.memory else at_once)  # a lesson needs its decision
                while going_on() and (batch := await asyncio.to_thread(next, batches, None)):
                    running.add(asyncio.create_task(decide(batch)))
                    await until_running(at_once - 1)
            await until_running(0)
        finally:
            for task in running:
                task.cancel()


def with_model_results(
    result: Backtest, run: Run, experiment: Experiment, ratings: Ratings, earlier: Sequence[Decided]
) -> tuple[Backtest, Decided]:
    """Add the model's part to a result. Also return what later backtests will compare themselves with."""
    settings = run.models.settings
    report = ratings.report(settings.model, experiment.tracks, training_cutoff(settings), earlier)
    verdict = with_model(
        result.verdict, report, experiment.options.periods_a_year, in_parts=result.tested is not None
    )
    changes = run.ending.fields() | {"usage": run.usage, "model": report, "verdict": verdict}
    whole = result.strategies.get(DESK)
    return result.model_copy(update=changes), ratings.decided(
        run.id, settings.model, whole.net_pct if whole else None
    )


@asynccontextmanager
async def _executor(
    runtime: Runtime, run: Run, setup: DeskSetup, scheduler: str | None
) -> AsyncIterator[tuple[BatchExecutor, int]]:
    """Yield what works on batches, and how many it takes at once."""
    if scheduler is None:
        yield partial(work_on_batch, run.journal, run.models, run.id, setup), run.models.settings.concurrency
        return
    from citedesk.flows.backtest.cluster import on_cluster

    async with on_cluster(scheduler, runtime, run, setup) as found:
        yield found
