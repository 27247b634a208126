"""`brief` writes the weekly one-writer note on each stock."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from citedesk.desk.brief.material import with_the_week, writers_turn
from citedesk.desk.brief.steps import BriefData, BriefSteps, Engine, RecordedData
from citedesk.desk.drafting import Desk
from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.desks import desk_for
from citedesk.flows.research import ResearchFlow, or_refusals
from citedesk.market.cutoff import When
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Quote
from citedesk.records.runs import Brief, OnProgress, Refusal
from citedesk.runtime.evidence import gatherers_for, listed_tickers
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.settings.workspace import Settings

if TYPE_CHECKING:
    from citedesk.lab.quote import Estimate


class BriefFlow(ResearchFlow[Brief]):
    """A brief gathers its evidence as its first steps, from the store or from an MCP server."""

    kind = "brief"
    result_type = Brief

    async def execute(
        self, tickers: Sequence[str] | None, as_of: When, on_progress: OnProgress | None = None
    ) -> list[Brief | Refusal]:
        async with self._stocks(tickers, as_of) as stocks, self.runtime.open_models(self.settings) as models:
            engine = _load_engine(self.settings)

            async def brief(stock: tuple[str, BriefData]) -> Brief | CitedeskError:
                try:
                    return await self._brief(engine, models, *stock, on_progress)
                except CitedeskError as error:
                    return error

            return or_refusals([ticker for ticker, _ in stocks], await models.each(brief, stocks))

    async def run_on(self, models: ModelPool, gatherer: EvidenceGatherer, ticker: str) -> Brief:
        return await self._brief(_load_engine(models.settings), models, ticker, gatherer, None)

    async def write(self, desk: Desk, settings: Settings, *, checkpoints: bool) -> Brief:
        """A brief has no checkpoints, since the journal holds its one writer's replies."""
        steps = BriefSteps(desk.evidence.ticker, RecordedData(desk.evidence), settings.model, lambda _: desk)
        return await _load_engine(settings).run(steps)

    async def rehearse(self, estimate: "Estimate", models: ModelPool, stocks: Sequence[Evidence]) -> Quote:
        for evidence in stocks:
            if evidence.news:
                week = with_the_week(evidence, evidence.news, evidence.events)
                await estimate.add([week], [(writers_turn(week),)])
        return estimate.quote(len(stocks))

    def mermaid(self) -> str:
        return _load_engine(self.settings).mermaid()

    async def _brief(
        self, engine: Engine, models: ModelPool, ticker: str, data: BriefData, on_progress: OnProgress | None
    ) -> Brief:
        if finished := await self.left_by_job(models, ticker, on_progress):
            return finished
        run: Run | None = None
        with ExitStack() as stack:

            def open_desk(evidence: Evidence) -> Desk:
                nonlocal run
                run = stack.enter_context(self.new_run(models, evidence))
                return desk_for(run, evidence, on_progress)

            result = await engine.run(BriefSteps(ticker, data, models.settings.model, open_desk))
            assert run is not None
            return self.conclude(run, result)

    @asynccontextmanager
    async def _stocks(
        self, tickers: Sequence[str] | None, as_of: When
    ) -> AsyncIterator[list[tuple[str, BriefData]]]:
        """Yield each ticker with where its data comes from. With no tickers, take every stock that is there."""
        if not self.settings.mcp:
            names = self.tickers_or_universe(tickers, as_of)
            yield list(
                zip(names, gatherers_for(self.runtime.present(), names, as_of, self.settings), strict=True)
            )
            return
        from citedesk.flows.mcp import RemoteGatherFlow

        async with RemoteGatherFlow(self.runtime, self.overrides).connect(self.settings.mcp, as_of) as remote:
            named = listed_tickers(tickers)
            names = await asyncio.to_thread(remote.tickers) if named is None else named
            yield [(ticker, remote) for ticker in names]


def _load_engine(settings: Settings) -> Engine:
    if settings.engine == "llamaindex":
        from citedesk.desk.brief.on_llamaindex import ENGINE
    else:
        from citedesk.desk.brief.on_langgraph import ENGINE
    return ENGINE
