"""This module plans the live checks, and then makes them."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime

from citedesk.errors import CitedeskError
from citedesk.flows.fetch import _chosen
from citedesk.flows.live.model_checks import CALLS_A_MODEL, ModelChecks, most_cost
from citedesk.flows.live.privacy import Privacy
from citedesk.flows.live.remarks import Remark
from citedesk.flows.live.server_checks import cluster_remark, database_remark
from citedesk.flows.live.source_checks import SourceCheck, source_checks
from citedesk.ingest.blocks import Blocks
from citedesk.ingest.vendors import SOURCES
from citedesk.models.interface import Model
from citedesk.records.proofs import Checkup, Finding, LivePlan
from citedesk.records.runs import Usage
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.runtime.settings import override
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.models import Caps
from citedesk.settings.workspace import Settings
from citedesk.stops import ending_of

_TRIES_A_CALL = 2
"""The cap on calls leaves room for each to fail once."""


class LiveCheckup:
    """A live checkup adds what the models, sources and servers answer to a checkup that asked them nothing."""

    def __init__(self, runtime: Runtime, settings: Settings, offline: Checkup) -> None:
        self._runtime, self._settings = runtime, settings
        self._findings = list(offline.findings)
        self._options: FetchOptions | None = None
        self._keys = [source.key for source in SOURCES if source.key]
        self._scheduler = str(settings.backtest.get("scheduler") or "")

    async def execute(self, *, call: bool, on_plan: Callable[[LivePlan], None] | None) -> Checkup:
        """Give the plan to `on_plan`, and then carry it out if `call` is set."""
        async with AsyncExitStack() as stack:
            pool = None
            with suppress(CitedeskError):  # the offline checkup has this among its problems
                pool = await stack.enter_async_context(
                    self._runtime.open_models(self._settings, verifier=False)
                )
            models = list({model.name: model for model in pool.tiers.values()}.values()) if pool else []
            sources, private = self._sources(), self._privacy()
            caps = self._caps(models)
            servers = {"PostgreSQL": self._settings.database, "Dask": self._scheduler}
            plan = LivePlan(
                models=[private(model.name) for model in models],
                most_calls=caps.max_calls or 0,
                most_cost_usd=caps.max_cost,
                sources=[private(check.label) for check in sources],
                servers=[name for name, address in servers.items() if address],
            )
            if on_plan:
                on_plan(plan)
            usage = Usage()
            if call:
                if pool and models:
                    usage = await self._try_models(pool.capped_at(caps), models)
                await self._try_sources(sources)
                await self._try_servers()
        findings = [
            Finding(topic=private(found.topic), status=found.status, message=private(found.message))
            for found in self._findings
        ]
        return Checkup(home="[workspace]", findings=findings, plan=plan, usage=usage)

    def _caps(self, models: list[Model]) -> Caps:
        costs = [most_cost(model, self._settings) for model in models]
        cost = None if None in costs else round(sum(filter(None, costs)), 2)
        return Caps(len(models) * CALLS_A_MODEL * _TRIES_A_CALL, cost).lowered_to(self._settings.caps)

    def _sources(self) -> list[SourceCheck]:
        runtime = self._runtime
        with suppress(CitedeskError):  # the offline checkup has this among its problems
            self._options = override(FetchOptions(), self._settings.fetch)
        if self._options is None:
            return []
        try:
            kinds = _chosen(runtime, self._options)
            self._keys += [kind.key for kind in kinds if kind.key]
            return list(
                source_checks(kinds, self._options, runtime.environment, runtime.present().cutoff.date())
            )
        except CitedeskError as error:
            self._add("sources", ("problem", error.message))
            return []

    def _privacy(self) -> Privacy:
        addresses = [self._settings.base_url or "", self._settings.database or "", self._scheduler]
        if self._options:
            addresses += [*self._options.urls.values(), *self._options.feeds]
        return Privacy(self._runtime.environment, self._keys, addresses, self._runtime.path)

    async def _try_models(self, pool: ModelPool, models: list[Model]) -> Usage:
        self._findings = [found for found in self._findings if found.topic != "model"]
        async with self._runtime.run("doctor", pool, as_of=self._runtime.present().cutoff.date()) as run:
            for topic, model in zip(("model", "quick model"), models, strict=False):
                self._add(topic, ("ok", f"{model.name} is set up."))
                async for remark in ModelChecks(run, model).remarks():
                    self._add(topic, remark)
            run.finish({}, ending_of(run.stops, otherwise="success"))
        return run.usage

    async def _try_sources(self, sources: list[SourceCheck]) -> None:
        blocks, now = Blocks(self._runtime.store.folder), datetime.now(UTC)
        remarks = await asyncio.gather(*(asyncio.to_thread(check.remark, blocks, now) for check in sources))
        for check, remark in zip(sources, remarks, strict=True):
            self._add(check.label, remark)

    async def _try_servers(self) -> None:
        journal_opens = all(found.status == "ok" for found in self._findings if found.topic == "journal")
        if self._settings.database and journal_opens:
            self._add("database", await asyncio.to_thread(database_remark, self._settings.database))
        if self._scheduler:
            self._add("cluster", await cluster_remark(self._scheduler))

    def _add(self, topic: str, remark: Remark) -> None:
        self._findings.append(Finding(topic=topic, status=remark[0], message=remark[1]))
