"""Starting decisions and briefs, and taking them up again."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from citedesk.desk.agenda import Turn, agenda
from citedesk.desk.analysis import analyze
from citedesk.desk.brief.steps import STORIES, BriefSteps, Recorded, Source, load_engine
from citedesk.desk.roles import WRITER
from citedesk.desk.steps import Desk, OnProgress, Runner, walk
from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.market.cutoff import When
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Quote
from citedesk.records.runs import Analysis, Brief, Failure, Refusal, Research
from citedesk.workspace.home import Home
from citedesk.workspace.job import Job, open_job
from citedesk.workspace.publishing import conclude
from citedesk.workspace.settings import Settings

_R = TypeVar("_R")
_CALLS_AT_ONCE = 4
"""The most that one decision makes, side by side."""


async def analyze_all(
    home: Home,
    tickers: Sequence[str],
    as_of: When,
    settings: Settings,
    on_progress: OnProgress | None,
    amend: Callable[[Evidence], Evidence] = lambda evidence: evidence,
) -> list[Analysis | Refusal]:
    """One result for each ticker, in order."""
    gathered = await asyncio.to_thread(lambda: list(home.gather(tickers, as_of, settings)))
    results: list[Analysis] = []
    if ready := [amend(item) for item in gathered if isinstance(item, Evidence)]:
        async with open_job(home, settings, on_progress) as job:
            results = await start_analyses(job, ready)
    made = iter(results)
    return _or_refusals(
        tickers, [item if isinstance(item, CitedeskError) else next(made) for item in gathered]
    )


async def brief_all(
    home: Home, tickers: list[str] | None, as_of: When, settings: Settings, on_progress: OnProgress | None
) -> list[Brief | Refusal]:
    async with (
        _brief_sources(home, tickers, as_of, settings) as wanted,
        open_job(home, settings, on_progress) as job,
    ):
        return _or_refusals([ticker for ticker, _ in wanted], await start_briefs(job, wanted))


async def quote_flow(home: Home, flow: str, tickers: Sequence[str], as_of: When, settings: Settings) -> Quote:
    from citedesk.lab.quote import Estimate

    async with open_job(home, settings.model_copy(update={"max_cost": None}), priced_only=True) as job:
        estimate = Estimate(job.tiers, settings, settings.max_drafts, home.journal)
        for ticker, gatherer in zip(tickers, home.gatherers(tickers, as_of, settings), strict=True):
            evidence = gatherer.evidence(ticker)
            if flow == "brief" and evidence.news:
                estimate.add(
                    [evidence.model_copy(update={"news": evidence.news[:STORIES]})], [(Turn(WRITER),)]
                )
            for _ in range(settings.repeat if flow == "analyze" and evidence.rule.seated else 0):
                estimate.add([evidence], agenda(settings.analysts, settings))
        return estimate.quote(len(tickers))


def _or_refusals(tickers: Sequence[str], results: Sequence[_R | CitedeskError]) -> list[_R | Refusal]:
    return [
        Refusal(ticker=ticker, error=Failure(code=item.code, message=item.message))
        if isinstance(item, CitedeskError)
        else item
        for ticker, item in zip(tickers, results, strict=True)
    ]


async def start_analyses(job: Job, evidence: Sequence[Evidence]) -> list[Analysis]:
    async with _runner(job) as runner:

        async def start(pack: Evidence) -> Analysis:
            with job.home.journal.claim(run_id := new_run_id()):
                return await _analyze(job, job.start_desk(run_id, "analyze", pack), runner)

        return await job.each(start, evidence, _CALLS_AT_ONCE)


@asynccontextmanager
async def _brief_sources(
    home: Home, tickers: list[str] | None, as_of: When, settings: Settings
) -> AsyncIterator[list[tuple[str, Source]]]:
    """Each ticker with where its data comes from. With no tickers, every stock that the source has."""
    if settings.mcp:
        from citedesk.workspace.serving import remote_source

        async with remote_source(home, settings.mcp, as_of, settings) as remote:
            names = await asyncio.to_thread(remote.tickers) if tickers is None else tickers
            yield [(ticker, remote) for ticker in names]
        return
    tickers = home.universe(as_of, settings) if tickers is None else tickers
    yield list(zip(tickers, home.gatherers(tickers, as_of, settings), strict=True))


async def start_briefs(job: Job, wanted: Sequence[tuple[str, Source]]) -> list[Brief | CitedeskError]:
    engine, finish = load_engine(job.settings.engine), partial(conclude, job.home, review=job.settings.review)

    async def start(request: tuple[str, Source]) -> Brief | CitedeskError:
        try:
            with job.home.journal.claim(run_id := new_run_id()):
                open_desk = partial(job.start_desk, run_id, "brief")
                return await engine.run(BriefSteps(*request, job.settings.model, open_desk, finish))
        except CitedeskError as error:
            return error

    return await job.each(start, wanted)


async def carry_on(job: Job, kind: str, run_id: str, evidence: Evidence) -> Research:
    """For a run that is already in the journal."""
    if kind == "brief":
        finish = partial(conclude, job.home, review=job.settings.review)
        steps = BriefSteps(
            evidence.ticker, Recorded(evidence), job.settings.model, partial(job.desk, run_id), finish
        )
        return await load_engine(job.settings.engine).run(steps)
    async with _runner(job) as runner:
        return await _analyze(job, job.desk(run_id, evidence), runner)


def mermaid(kind: str, settings: Settings) -> str:
    if kind == "brief":
        return load_engine(settings.engine).mermaid()
    from citedesk.desk.graph import draw

    return draw(agenda(settings.analysts, settings))


async def _analyze(job: Job, desk: Desk, runner: Runner) -> Analysis:
    settings = job.settings
    result = await analyze(
        desk, settings.analysts, runner, settings.model, settings.quick_model if job.tiers else None
    )
    return conclude(job.home, result, review=settings.review)


@asynccontextmanager
async def _runner(job: Job) -> AsyncIterator[Runner]:
    if not job.tiers:
        yield walk
        return
    from citedesk.desk.checkpoints import open_checkpoints
    from citedesk.desk.graph import run_desk

    async with open_checkpoints(job.home.path, job.home.settings.database) as checkpointer:
        yield partial(run_desk, checkpointer)
