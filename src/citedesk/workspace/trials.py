"""Running a real model through a backtest, in this process or on a cluster."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from urllib.parse import urlsplit

from citedesk.desk.steps import Halt
from citedesk.desk.writers import ModelWriter
from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.journal.decision_cache import CachedDecision
from citedesk.lab.backtest import Experiment
from citedesk.lab.batches import DESK, DecisionBatch, Method, Schedule, sit
from citedesk.lab.panel import Panel
from citedesk.lab.quote import Estimate
from citedesk.lab.real import Ratings
from citedesk.lab.verdict import with_model
from citedesk.models.cutoffs import training_cutoff
from citedesk.records.lab import Backtest, Decided, Quote
from citedesk.records.runs import Failure, Usage
from citedesk.settings.backtest import BacktestOptions
from citedesk.workspace.home import Home
from citedesk.workspace.job import Job, open_job
from citedesk.workspace.settings import ModelOverrides, Settings

Outcome = Mapping[str, list[CachedDecision]] | Failure
"""Of a sitting: each strategy's judgements, or why the backtest has to stop."""
OnShare = Callable[[str, float], None]
Venue = Callable[[DecisionBatch], Awaitable[Outcome]]

_CALLS_A_PLACE = 50
"""Under a cap, one sitting at a time for every so many calls, so that it leaves few half done."""


@dataclass(frozen=True)
class ModelTrial:
    home: Home
    settings: Settings
    ratings: Ratings
    stop: Failure | None

    def added_to(self, result: Backtest, experiment: Experiment) -> Backtest:
        earlier = [Decided(**kept) for kept in self.home.journal.documents("backtest", "decided")]
        report = self.ratings.report(
            self.settings.model, experiment.tracks, training_cutoff(self.settings), earlier
        )
        changes = {
            "outcome": "published"
            if self.stop is None
            else "capped"
            if self.stop.code == "capped"
            else "error",
            "reason": self.stop and self.stop.message,
            "usage": self.home.journal.spending.usage(result.run_id),
            "model": report,
            "verdict": with_model(result.verdict, report, experiment.options.periods_a_year),
        }
        return result.model_copy(update=changes)

    def decided(self, result: Backtest) -> Decided:
        whole = result.strategies.get(DESK)
        return self.ratings.decided(result.run_id, self.settings.model, whole.net_pct if whole else None)


async def quote_trial(
    home: Home, settings: Settings, panel: Panel, options: BacktestOptions, progress: OnShare
) -> Quote:
    async with open_job(home, settings.model_copy(update={"max_cost": None}), priced_only=True) as job:
        method = Method.of(settings, settings, options)
        estimate = Estimate(job.tiers, settings, settings.max_drafts, home.journal)
        return estimate.of_backtest(Schedule(panel, options), method, partial(progress, "quoting"))


async def run_trial(
    home: Home,
    settings: Settings,
    panel: Panel,
    options: BacktestOptions,
    run_id: str,
    resumed: bool,
    confirm: Callable[[Quote], bool] | None,
    progress: OnShare,
) -> ModelTrial:
    journal, schedule, method = home.journal, Schedule(panel, options), Method.of(settings, settings, options)
    if options.scheduler:
        import_module("citedesk.workspace.cluster")  # a missing extra stops it before the run begins
    async with open_job(home, settings) as job:
        if settings.max_calls is None and settings.max_cost is None and not resumed and not _is_free(job):
            caps = _accepted_caps(await quote_trial(home, settings, panel, options, progress), confirm)
            settings = settings.model_copy(update=caps)
        recorded = options.model_dump(mode="json", exclude_unset=True) | {"end": str(panel.days[-1])}
        recorded |= settings.model_dump(mode="json", include=set(ModelOverrides.__annotations__))
        if resumed:
            journal.spending.set_caps(run_id, settings.max_calls, settings.max_cost)
            journal.reopen(run_id, recorded)
        else:
            budget = journal.spending.open_budget(settings.max_calls, settings.max_cost)
            journal.start(
                run_id,
                "backtest",
                model=settings.model,
                settings=recorded,
                documents={},
                budget_id=budget,
                as_of=panel.days[-1],
            )
        advance = partial(progress, Phrase("asking {model}", model=settings.model))
        return ModelTrial(home, settings, *await _gather_ratings(job, run_id, schedule, method, advance))


async def hold_sitting(job: Job, run_id: str, method: Method, sitting: DecisionBatch) -> Outcome:
    """The one path that a sitting takes, wherever it is held."""
    judged = {}
    try:
        for strategy in method.agendas:
            writer = ModelWriter(
                run_id, job.caller, job.tiers, job.settings.max_tokens, sitting.run, reuse=not method.retrying
            )
            judged[strategy] = await sit(sitting, strategy, method, writer, job.home.journal.decision_cache)
    except Halt as halt:
        return halt.failure
    return judged


async def _gather_ratings(
    job: Job, run_id: str, schedule: Schedule, method: Method, advance: Callable[[float], None]
) -> tuple[Ratings, Failure | None]:
    """Dates go in order, so a run that stops has finished the earliest."""
    ratings, stops, settings = Ratings(schedule, method), list[Failure](), job.settings
    total, done = int(schedule.sent.sum()) * schedule.options.model_runs, 0
    memory = schedule.options.memory
    running: set[asyncio.Task[None]] = set()

    async def attend(sitting: DecisionBatch) -> None:
        nonlocal done
        if isinstance(outcome := await venue(ratings.with_lessons(sitting) if memory else sitting), Failure):
            stops.append(outcome)
            return
        for strategy, judgements in outcome.items():
            ratings.add(strategy, sitting, judgements)
        done += len(sitting.stocks)
        advance(done / total)

    async def until_running(most: int) -> None:
        while len(running) > most:
            for task in (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0]:
                running.remove(task)
                task.result()

    async with _venue(job, run_id, method, schedule.options.scheduler) as (venue, places):
        if settings.max_calls is not None:
            places = min(places, settings.max_calls // _CALLS_A_PLACE + 1)
        try:
            for row in range(len(schedule.sent)):
                sittings = schedule.sittings(row)
                await until_running(0 if memory else places)  # a lesson needs its decision
                while not stops and (sitting := await asyncio.to_thread(next, sittings, None)):
                    running.add(asyncio.create_task(attend(sitting)))
                    await until_running(places - 1)
            await until_running(0)
        finally:
            for task in running:
                task.cancel()
    return ratings, next((stop for stop in stops if stop.code != "capped"), stops[0] if stops else None)


def _is_free(job: Job) -> bool:
    """Priced at nothing, or with no price and served from this machine."""
    costs = [model.cost(Usage(input_tokens=1_000, output_tokens=1_000)) for model in job.tiers.values()]
    own_server = all(model.name.startswith(("compat:", "ollama:")) for model in job.tiers.values())
    here = urlsplit(job.settings.base_url or "//localhost").hostname in ("localhost", "127.0.0.1", "::1")
    return not any(costs) and (None not in costs or (own_server and here))


def _accepted_caps(offer: Quote, confirm: Callable[[Quote], bool] | None) -> dict[str, float | None]:
    """A yes to a quote makes its ceiling the cap."""
    if offer.expected.calls and not (confirm and confirm(offer)):
        cost = "an unknown cost" if offer.expected.cost_usd is None else f"${offer.expected.cost_usd:,.2f}"
        message = (
            f"That is about {offer.expected.calls:,} calls, at {cost}. Pass --max-cost, --max-calls or --yes."
        )
        raise CitedeskError("cap_needed", message)
    return {"max_calls": offer.ceiling.calls, "max_cost": offer.ceiling.cost_usd}


@asynccontextmanager
async def _venue(
    job: Job, run_id: str, method: Method, scheduler: str | None
) -> AsyncIterator[tuple[Venue, int]]:
    """Where sittings are held, and how many at once."""
    if scheduler is None:
        yield partial(hold_sitting, job, run_id, method), job.settings.concurrency
        return
    from citedesk.workspace.cluster import on_cluster

    async with on_cluster(scheduler, job, run_id, method) as found:
        yield found
