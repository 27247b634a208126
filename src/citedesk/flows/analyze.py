"""`analyze` makes the desk's decision on each stock."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from citedesk.desk.agenda import agenda, writes_at_length
from citedesk.desk.analysis import Scheduler, analyze, run_directly
from citedesk.desk.drafting import Desk
from citedesk.desk.head_start import scheduler_for_new_runs
from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.depth import choose_depth
from citedesk.flows.desks import desk_for, on_terms
from citedesk.flows.earlier_note import earlier_note
from citedesk.flows.research import ResearchFlow, or_refusals
from citedesk.flows.saved_rules.viewing import views_of
from citedesk.market.cutoff import When
from citedesk.models.registry import preload
from citedesk.models.traits import thinking_room
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Quote
from citedesk.records.runs import Analysis, ChosenDepth, OnProgress, Refusal, Usage
from citedesk.runtime.evidence import evidence_for_each, evidence_from, evidence_on
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.settings.desk import HorizonOptions
from citedesk.settings.models import RULES, SIMULATED
from citedesk.settings.signals import EvidenceOptions
from citedesk.settings.workspace import TRANSPORT, Settings

if TYPE_CHECKING:
    from citedesk.lab.quote import Estimate

_HEAVY_OUTPUT = 50_000
"""A decision's replies come to about this many tokens if the model thinks at length."""
_CALLS_AT_ONCE = 4
"""One decision makes at most this many calls side by side."""


class AnalyzeFlow(ResearchFlow[Analysis]):
    """Each stock gets a run of its own, and the runs share one budget."""

    kind = "analyze"
    result_type = Analysis
    in_proposal = False
    in_strict_order = False
    """Each stock is finished before the next is begun, so that a cap falls on the last."""

    async def execute(
        self,
        tickers: Sequence[str] | None,
        as_of: When,
        on_progress: OnProgress | None = None,
        amend: Callable[[Evidence], Evidence] = lambda evidence: evidence,
    ) -> list[Analysis | Refusal]:
        """`amend` can add to each stock's evidence, as a proposal adds the position held."""
        names, market = self.tickers_or_universe(tickers, as_of), self.runtime.present()
        settings = self.settings  # a bad one is refused here, before any work is begun
        gathered, _ = await asyncio.gather(
            asyncio.to_thread(lambda: list(evidence_for_each(market, names, as_of, settings))),
            asyncio.to_thread(preload, settings.model),
        )
        results: list[Analysis] = []
        if ready := [amend(item) for item in gathered if isinstance(item, Evidence)]:
            async with self.runtime.open_models(self.settings) as models:
                results = await self.decide_each(models, ready, on_progress)
        made = iter(results)
        return or_refusals(
            names, [item if isinstance(item, CitedeskError) else next(made) for item in gathered]
        )

    async def run_on(self, models: ModelPool, gatherer: EvidenceGatherer, ticker: str) -> Analysis:
        """The report has no saved rule's view, since a conversation may hand it to a model."""
        evidence = evidence_from(gatherer, ticker, models.settings)
        (result,) = await self.decide_each(models, [evidence], None, with_saved_rule=False)
        return result

    async def write(self, desk: Desk, settings: Settings, *, checkpoints: bool) -> Analysis:
        async with self._scheduler(checkpoints=checkpoints) as schedule:
            return await _decide(desk, settings, schedule)

    async def terms_for(
        self, models: ModelPool, stocks: Sequence[Evidence], *, with_saved_rule: bool = True
    ) -> list[dict[str, Any]]:
        chosen = self._depth_of_earlier_try()
        if chosen is None:
            chosen = await choose_depth(models, stocks, in_proposal=self.in_proposal)
        terms = [{"depth": chosen.model_dump(mode="json")} for _ in stocks]
        for evidence, documents in zip(stocks, terms, strict=True):
            if earlier := earlier_note(self.runtime, evidence, models.settings.model):
                documents["earlier"] = earlier.model_dump(mode="json")
        if with_saved_rule:
            views = await asyncio.to_thread(views_of, self.runtime, models.settings, stocks)
            for view, documents in zip(views, terms, strict=True):
                if view:
                    documents["saved_rule"] = view.model_dump(mode="json")
        return terms

    async def rehearse(self, estimate: "Estimate", models: ModelPool, stocks: Sequence[Evidence]) -> Quote:
        """The quote is for the depth that a run would choose, under the same caps."""
        settings = self.settings
        chosen = await choose_depth(models.capped_at(settings.caps), stocks, in_proposal=self.in_proposal)
        at_length = writes_at_length(settings.model, chosen.depth)
        stages = agenda(settings.analysts, settings, at_length=at_length)
        for evidence in [stock for stock in stocks if stock.rule.seated] * settings.repeat:
            if at_length:
                await estimate.add_note(evidence, stages)
            else:
                await estimate.add([evidence], stages)
        return estimate.quote(len(stocks)).model_copy(update=dict(chosen))

    async def resume(self, run: Run, on_progress: OnProgress | None) -> Analysis:
        """Naming the depth that `auto` chose is no change, so the run goes on and nothing is paid for twice."""
        settled = ChosenDepth.model_validate(self.runtime.journal.document(run.id, "depth") or {})
        if self.overrides.keys() - TRANSPORT == {"depth"} and self.overrides["depth"] == settled.depth:
            del self.overrides["depth"]
        return await super().resume(run, on_progress)

    def evidence_under(self, settings: Settings, changed: set[str], recorded: Evidence) -> Evidence:
        if changed.isdisjoint([*EvidenceOptions.model_fields, *HorizonOptions.model_fields, "focus"]):
            return recorded
        position = {key: fact for key, fact in recorded.facts.items() if key.startswith("position_")}
        evidence = evidence_on(self.runtime.present(), recorded.ticker, recorded.cutoff, settings)
        return evidence.model_copy(update={"facts": evidence.facts | position})

    def mermaid(self) -> str:
        from citedesk.desk.graph import draw

        settings = self.settings
        at_length = writes_at_length(settings.model, "quick" if settings.depth == "quick" else "full")
        return draw(agenda(settings.analysts, settings, at_length=at_length))

    async def decide_each(
        self,
        models: ModelPool,
        stocks: Sequence[Evidence],
        on_progress: OnProgress | None,
        *,
        with_saved_rule: bool = True,
    ) -> list[Analysis]:
        """Start a run for each stock, within a flow that has already opened the models."""
        async with scheduler_for_new_runs(self.runtime.path, self.runtime.settings.database) as with_graph:
            schedule = with_graph if models.tiers else run_directly

            async def decide(stock: tuple[Evidence, dict[str, Any]]) -> Analysis:
                evidence, terms = stock
                if finished := await self.left_by_job(models, evidence.ticker, on_progress):
                    return finished
                async with self.new_run(models, evidence, terms) as run:
                    desk = on_terms(desk_for(run, evidence, on_progress), terms)
                    return self.conclude(run, await _decide(desk, models.settings, schedule))

            all_terms = await self.terms_for(models, stocks, with_saved_rule=with_saved_rule)
            one_at_a_time = self.in_strict_order or _may_outrun_its_cap(models, len(stocks))
            calls_each = models.settings.concurrency if one_at_a_time else _CALLS_AT_ONCE
            return await models.each(decide, list(zip(stocks, all_terms, strict=True)), calls_each)

    def _depth_of_earlier_try(self) -> ChosenDepth | None:
        """A job's stocks share one depth, though less of its cap is left after a restart."""
        earlier = self.runtime.job.earlier_runs(self.kind) if self.runtime.job else []
        settled = self.runtime.journal.document(earlier[0]["id"], "depth") if earlier else None
        return ChosenDepth.model_validate(settled) if settled else None

    @asynccontextmanager
    async def _scheduler(self, *, checkpoints: bool) -> AsyncIterator[Scheduler]:
        if not checkpoints:
            yield run_directly
            return
        from citedesk.desk.checkpoints import open_checkpoints
        from citedesk.desk.graph import run_with_checkpoints

        async with open_checkpoints(self.runtime.path, self.runtime.settings.database) as checkpointer:
            yield partial(run_with_checkpoints, checkpointer)


def _may_outrun_its_cap(models: ModelPool, stocks: int) -> bool:
    """Say whether a model's thinking, whose length no quote knows, could leave all the stocks half done."""
    left = models.money_left()
    if left is None or not any(thinking_room(model) for model in models.tiers.values()):
        return False
    heavy = Usage(output_tokens=_HEAVY_OUTPUT)
    return left < stocks * max(model.cost(heavy) or 0 for model in models.tiers.values())


async def _decide(desk: Desk, settings: Settings, schedule: Scheduler) -> Analysis:
    quick_model = None if settings.model in (RULES, SIMULATED) else settings.quick_model
    return await analyze(desk, settings.analysts, schedule, settings.model, quick_model)
