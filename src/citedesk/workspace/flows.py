"""Starting decisions and briefs, and taking them up again."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from citedesk.desk.agenda import agenda
from citedesk.desk.analysis import analyze
from citedesk.desk.brief.steps import BriefSteps, Recorded, Source, load_engine
from citedesk.desk.steps import Desk, Runner, walk
from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.market.cutoff import When
from citedesk.records.evidence import Evidence
from citedesk.records.runs import Analysis, Brief, Research
from citedesk.workspace.home import Home
from citedesk.workspace.job import Job
from citedesk.workspace.publishing import conclude
from citedesk.workspace.settings import Settings

_CALLS_AT_ONCE = 4
"""The most that one decision makes, side by side."""


async def start_analyses(job: Job, evidence: Sequence[Evidence]) -> list[Analysis]:
    async with _runner(job) as runner:

        async def start(pack: Evidence) -> Analysis:
            with job.home.journal.claim(run_id := new_run_id()):
                return await _analyze(job, job.start_desk(run_id, "analyze", pack), runner)

        return await job.each(start, evidence, _CALLS_AT_ONCE)


@asynccontextmanager
async def brief_sources(
    home: Home, tickers: list[str] | None, as_of: When, settings: Settings
) -> AsyncIterator[list[tuple[str, Source]]]:
    """Each ticker with where its data comes from. With no tickers, every stock that the source has."""
    if settings.mcp:
        from citedesk.workspace.serving import remote_source

        async with remote_source(home, settings.mcp, as_of, settings) as remote:
            names = await asyncio.to_thread(remote.tickers) if tickers is None else tickers
            yield [(ticker, remote) for ticker in names]
        return
    if tickers is None and not (tickers := home.universe(as_of, settings)):
        raise CitedeskError(
            "no_data", "No stock has a recent price on that date. Check --as-of, or import prices."
        )
    yield list(zip(tickers, home.researchers(tickers, as_of, settings), strict=True))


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
