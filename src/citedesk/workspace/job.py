"""One command's runs: the models, the concurrency limit and the checkpoints that they share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from citedesk.desk.analysis import analyze
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.steps import Desk, OnProgress, Runner, walk
from citedesk.desk.writers import ModelWriter, Writer
from citedesk.errors import CitedeskError
from citedesk.models.caller import Caller
from citedesk.models.interface import Model
from citedesk.models.options import RULES
from citedesk.models.registry import open_model
from citedesk.present.report import decision_html, decision_markdown
from citedesk.records.evidence import Evidence
from citedesk.records.runs import Analysis
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

_CALLS_AT_ONCE = 4
"""The most that one run makes, side by side."""


@dataclass(frozen=True)
class Job:
    home: Home
    settings: Settings
    tiers: dict[str, Model]
    caller: Caller
    runner: Runner
    on_progress: OnProgress | None

    async def start_all(self, evidence: Sequence[Evidence]) -> list[Analysis]:
        """The caps cover all the runs together. Few run at once, so that a cap leaves few half done."""
        journal, settings = self.home.journal, self.settings
        budget = journal.spending.open_budget(settings.max_calls, settings.max_cost)
        places = asyncio.Semaphore(max(settings.concurrency // _CALLS_AT_ONCE, 1))

        async def start(pack: Evidence) -> Analysis:
            async with places:
                run_id = journal.start(
                    "analyze",
                    model=settings.model,
                    settings=settings.model_dump(mode="json"),
                    documents={"evidence": pack.model_dump(mode="json")},
                    budget_id=budget,
                    ticker=pack.ticker,
                    as_of=pack.as_of,
                )
                with journal.claim(run_id):
                    return await self.carry_on(run_id, pack)

        return list(await asyncio.gather(*map(start, evidence)))

    async def carry_on(self, run_id: str, evidence: Evidence) -> Analysis:
        settings, journal = self.settings, self.home.journal
        writer: Writer = (
            ModelWriter(run_id, self.caller, self.tiers, settings.max_tokens)
            if self.tiers
            else RulesWriter(settings.threshold)
        )
        desk = Desk(run_id, evidence, settings, writer, journal, self.on_progress)
        quick_model = settings.quick_model if self.tiers else None
        result = await analyze(desk, settings.analysts, self.runner, settings.model, quick_model)
        if result.outcome == "published":
            name, report = f"{result.ticker.lstrip('^')}-{result.as_of}-{run_id}", decision_markdown(result)
            files = {
                "markdown": self.home.save(f"{name}.md", report),
                "html": self.home.save(f"{name}.html", decision_html(result)),
            }
            result = result.model_copy(update={"report": report, "files": files})
        journal.finish(
            run_id, result.outcome, result.reason, result.model_dump(mode="json", exclude={"evidence"})
        )
        return result


@asynccontextmanager
async def open_job(home: Home, settings: Settings, on_progress: OnProgress | None) -> AsyncIterator[Job]:
    """Whatever is wrong with the models is raised here, before any run starts."""
    if settings.model == RULES:
        yield Job(home, settings, {}, Caller(home.journal, settings), walk, on_progress)
        return
    if settings.quick_model == RULES:
        raise CitedeskError(
            "bad_option", "--quick-model cannot be rules beside a model. Name one, or leave it out."
        )
    from citedesk.desk.checkpoints import open_checkpoints
    from citedesk.desk.graph import run_desk

    names = {"deep": settings.model, "quick": settings.quick_model or settings.model}
    async with AsyncExitStack() as stack:
        models = {}
        for name in dict.fromkeys(names.values()):
            models[name] = await asyncio.to_thread(open_model, name, settings, home.environment)
            stack.push_async_callback(models[name].close)
        tiers, caller = {tier: models[name] for tier, name in names.items()}, Caller(home.journal, settings)
        checkpointer = await stack.enter_async_context(open_checkpoints(home.path / "checkpoints.sqlite"))
        yield Job(home, settings, tiers, caller, partial(run_desk, checkpointer), on_progress)
