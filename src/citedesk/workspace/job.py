"""What one command's runs share: the models, the budget and the limit on calls at once."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.stand_ins import SimulatedWriter
from citedesk.desk.steps import Desk, OnProgress
from citedesk.desk.writers import ModelWriter, Writer
from citedesk.errors import CitedeskError
from citedesk.models.caller import Caller
from citedesk.models.interface import Model
from citedesk.models.registry import open_model, price_list
from citedesk.records.evidence import Evidence
from citedesk.settings.models import RULES, SIMULATED
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

_T = TypeVar("_T")
_R = TypeVar("_R")


@dataclass(frozen=True)
class Job:
    home: Home
    settings: Settings
    tiers: dict[str, Model]
    """Empty for `rules`."""
    caller: Caller
    on_progress: OnProgress | None
    budget_id: str | None = None
    """By default it opens its own."""

    def charged_to(self, run_id: str) -> "Job":
        return replace(self, budget_id=self.home.journal.spending.budget_of(run_id))

    def start(
        self,
        run_id: str,
        kind: str,
        documents: Mapping[str, Any],
        ticker: str | None,
        as_of: date,
        line: str | None = None,
    ) -> None:
        self.home.journal.start(
            run_id,
            kind,
            model=self.settings.model,
            settings=self.settings.recorded(),
            documents=documents,
            budget_id=self._budget,
            ticker=ticker,
            as_of=as_of,
            line=line,
        )

    def start_desk(self, run_id: str, kind: str, evidence: Evidence) -> Desk:
        self.start(
            run_id, kind, {"evidence": evidence.model_dump(mode="json")}, evidence.ticker, evidence.as_of
        )
        return self.desk(run_id, evidence)

    def desk(self, run_id: str, evidence: Evidence) -> Desk:
        rules = RulesWriter(self.settings.threshold)
        model = ModelWriter(run_id, self.caller, self.tiers, self.settings.max_tokens)
        writers: dict[str, Writer] = {RULES: rules, SIMULATED: SimulatedWriter(rules, model)}
        writer = writers.get(self.settings.model, model)
        return Desk(run_id, evidence, self.settings, writer, self.home.journal, self.on_progress)

    async def each(
        self, work: Callable[[_T], Awaitable[_R]], items: Iterable[_T], calls_each: int = 1
    ) -> list[_R]:
        """Start only as many as can be served at once, so that a cap leaves few half done."""
        places = asyncio.Semaphore(max(self.settings.concurrency // calls_each, 1))

        async def one(item: _T) -> _R:
            async with places:
                return await work(item)

        return list(await asyncio.gather(*map(one, items)))

    @cached_property
    def _budget(self) -> str:
        return self.budget_id or self.home.journal.spending.open_budget(
            self.settings.max_calls, self.settings.max_cost
        )


@asynccontextmanager
async def open_job(
    home: Home, settings: Settings, on_progress: OnProgress | None = None, *, priced_only: bool = False
) -> AsyncIterator[Job]:
    """Whatever is wrong with the models is raised here, before any run starts. Pricing them needs no key."""
    names = {"deep": settings.model, "quick": settings.quick_model or settings.model}
    if settings.model in (RULES, SIMULATED):
        names = {}
    elif settings.quick_model in (RULES, SIMULATED):
        raise CitedeskError(
            "bad_option", f"--quick-model cannot be {settings.quick_model}. Name a model, or leave it out."
        )
    async with AsyncExitStack() as stack:
        models = {}
        for name in dict.fromkeys(names.values()):
            models[name] = await asyncio.to_thread(
                price_list if priced_only else open_model, name, settings, home.environment
            )
            stack.push_async_callback(models[name].close)
        tiers = {tier: models[name] for tier, name in names.items()}
        yield Job(home, settings, tiers, Caller(home.journal, settings), on_progress)
