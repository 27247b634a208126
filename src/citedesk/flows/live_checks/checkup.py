"""This module plans the live checks, and then makes them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime

from citedesk.errors import CitedeskError
from citedesk.flows.fetch import _chosen
from citedesk.flows.live_checks.model_checks import CALLS_A_MODEL, ModelChecks, most_cost
from citedesk.flows.live_checks.privacy import Privacy
from citedesk.flows.live_checks.remarks import Remark
from citedesk.flows.live_checks.server_checks import cluster_remark, database_remark
from citedesk.flows.live_checks.source_checks import SourceCheck, source_checks
from citedesk.i18n import Phrase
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

    def __init__(self, runtime: Runtime, settings: Settings, offline: Sequence[Finding] = ()) -> None:
        self._runtime, self._settings = runtime, settings
        self._findings = list(offline)
        self._scheduler = str(settings.backtest.get("scheduler") or "")

    async def execute(self, *, call: bool, on_plan: Callable[[LivePlan], None] | None) -> Checkup:
        """Give the plan to `on_plan`, and then carry it out if `call` is set."""
        async with AsyncExitStack() as stack:
            pool = None
            with suppress(CitedeskError):  # the offline checkup has this among its problems
                pool = await stack.enter_async_context(
                    self._runtime.open_models(self._settings, verifier=False)
                )
            models = _distinct_models(pool) if pool else []
            sources, private = self._sources(), privacy_of(self._runtime, self._settings)
            caps = check_caps(models, self._settings)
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
        return self._shareable(usage, plan)

    async def models_alone(self) -> Checkup:
        """Try the models, and nothing else."""
        try:
            async with self._runtime.open_models(self._settings, verifier=False) as pool:
                models = _distinct_models(pool)
                capped = pool.capped_at(check_caps(models, self._settings))
                return self._shareable(await self._try_models(capped, models))
        except CitedeskError as error:
            self._add("model", ("problem", error.in_app))
            return self._shareable(Usage())

    async def sources_alone(self) -> Checkup:
        """Try the sources, and nothing else."""
        await self._try_sources(self._sources())
        return self._shareable(Usage())

    def _shareable(self, usage: Usage, plan: LivePlan | None = None) -> Checkup:
        private = privacy_of(self._runtime, self._settings)
        findings = [Finding.of(found.topic, found.status, found.wording, private) for found in self._findings]
        return Checkup(home="[workspace]", findings=findings, plan=plan, usage=usage)

    def _sources(self) -> list[SourceCheck]:
        runtime, options = self._runtime, _fetch_options(self._settings)
        if options is None:
            return []
        try:
            kinds, today = _chosen(runtime, options), runtime.present().cutoff.date()
            return list(source_checks(kinds, options, runtime.environment, today))
        except CitedeskError as error:
            self._add("sources", ("problem", error.message))
            return []

    async def _try_models(self, pool: ModelPool, models: list[Model]) -> Usage:
        self._findings = [found for found in self._findings if found.topic != "model"]
        async with self._runtime.run("doctor", pool, as_of=self._runtime.present().cutoff.date()) as run:
            for topic, model in zip(("model", "quick model"), models, strict=False):
                self._add(topic, ("ok", Phrase("{model} is set up.", model=model.name)))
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
        self._findings.append(Finding.of(topic, *remark))


def check_caps(models: Sequence[Model], settings: Settings) -> Caps:
    """Return the caps that a live check of these models runs under."""
    costs = [most_cost(model, settings) for model in models]
    cost = None if None in costs else round(sum(filter(None, costs)), 2)
    return Caps(len(models) * CALLS_A_MODEL * _TRIES_A_CALL, cost).lowered_to(settings.caps)


def privacy_of(runtime: Runtime, settings: Settings) -> Privacy:
    """Return what strikes this workspace's secrets out of a text."""
    sources = list(SOURCES)
    addresses = [
        settings.base_url or "",
        settings.database or "",
        str(settings.backtest.get("scheduler") or ""),
    ]
    if options := _fetch_options(settings):
        addresses += [*options.urls.values(), *options.feeds]
        with suppress(CitedeskError):  # then none of the user's own sources is asked
            sources += _chosen(runtime, options)
    keys = [source.key for source in sources if source.key]
    return Privacy(runtime.environment, keys, addresses, runtime.path)


def _fetch_options(settings: Settings) -> FetchOptions | None:
    """A table that cannot be read is among the problems of the offline checkup."""
    with suppress(CitedeskError):
        return override(FetchOptions(), settings.fetch)
    return None


def _distinct_models(pool: ModelPool) -> list[Model]:
    return list({model.name: model for model in pool.tiers.values()}.values())
