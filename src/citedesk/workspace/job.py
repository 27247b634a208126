"""One command's runs: the models, the concurrency limit and the checkpoints that they share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from citedesk.desk.analysis import analyze
from citedesk.desk.checkpoints import Checkpointer, open_checkpoints
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.steps import Desk, OnProgress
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
    checkpointer: Checkpointer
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
            ModelWriter(run_id, self.caller, self.tiers, settings.max_tokens) if self.tiers else RulesWriter()
        )
        desk = Desk(run_id, evidence, settings, writer, journal, self.on_progress)
        quick_model = settings.quick_model if self.tiers else None
        result = await analyze(desk, settings.analysts, self.checkpointer, settings.model, quick_model)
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
        # A run that failed before any note starts over when resumed; the journal spares it its finished calls.
        if result.outcome in ("published", "abandoned") or not result.notes:
            await self.checkpointer.adelete_thread(run_id)
        return result


@asynccontextmanager
async def open_job(home: Home, settings: Settings, on_progress: OnProgress | None) -> AsyncIterator[Job]:
    """Whatever is wrong with the models is raised here, before any run starts."""
    names = {"deep": settings.model, "quick": settings.quick_model or settings.model}
    if settings.model == RULES:
        names = {}
    elif names["quick"] == RULES:
        raise CitedeskError(
            "bad_option", "--quick-model cannot be rules beside a model. Name a model, or leave it out."
        )
    async with AsyncExitStack() as stack:
        models = {}
        for name in dict.fromkeys(names.values()):
            models[name] = await asyncio.to_thread(open_model, name, settings, home.environment)
            stack.push_async_callback(models[name].close)
        caller = Caller(home.journal, settings)
        checkpointer = await stack.enter_async_context(open_checkpoints(home.path / "checkpoints.sqlite"))
        yield Job(
            home,
            settings,
            {tier: models[name] for tier, name in names.items()},
            caller,
            checkpointer,
            on_progress,
        )
