"""These are the methods of `Workspace` that make decisions, briefs and proposals."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from citedesk.flows.holdings import HoldingsSource
from citedesk.market.cutoff import When
from citedesk.records.portfolio import Proposal
from citedesk.records.proofs import LeakTest
from citedesk.records.runs import Analysis, Brief, OnProgress, Refusal
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import (
    AnalyzeKeywords,
    BriefKeywords,
    LeakTestKeywords,
    ProposeKeywords,
    warns_of_unused_settings,
)


class ResearchMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    @warns_of_unused_settings
    def analyze(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[AnalyzeKeywords],
    ) -> Analysis:
        """Run the desk on one stock, and return its decision and report.

        Args:
            ticker: The stock.
            as_of: The desk sees nothing that became known after this.
            on_progress: Is called whenever a role starts, is sent back or finishes.
            **settings: The model's, the desk's and the signals' settings, and the note's `depth`, `focus` and `pdf`.

        Example:
            result = workspace.analyze("AAPL", "2025-05-09", model=MODEL, max_cost=0.50)
            print(result.outcome, result.decision, result.rule.action)
        """
        return wait_for(self.analyze_async(ticker, as_of, on_progress=on_progress, **settings))

    @warns_of_unused_settings
    async def analyze_async(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[AnalyzeKeywords],
    ) -> Analysis:
        """Do what `analyze` does, without blocking the event loop."""
        from citedesk.flows.analyze import AnalyzeFlow

        return await AnalyzeFlow(self._runtime, settings).execute_one(ticker, as_of, on_progress)

    @warns_of_unused_settings
    def analyze_many(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[AnalyzeKeywords],
    ) -> list[Analysis | Refusal]:
        """Run the desk on several stocks, under one cap. A stock whose run cannot start gets a `Refusal`.

        Args:
            tickers: The stocks, in the order of the results. The default is the universe.
            as_of: The desk sees nothing that became known after this.
            on_progress: Is called whenever a role starts, is sent back or finishes.
            **settings: The same as for `analyze`.

        Example:
            for result in workspace.analyze_many(["AAPL", "MSFT"], "2025-05-09"):
                print(result.ticker, result.outcome)
        """
        return wait_for(self.analyze_many_async(tickers, as_of, on_progress=on_progress, **settings))

    @warns_of_unused_settings
    async def analyze_many_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[AnalyzeKeywords],
    ) -> list[Analysis | Refusal]:
        """Do what `analyze_many` does, without blocking the event loop."""
        from citedesk.flows.analyze import AnalyzeFlow

        return await AnalyzeFlow(self._runtime, settings).execute(tickers, as_of, on_progress)

    @warns_of_unused_settings
    def propose(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        on_progress: OnProgress | None = None,
        **settings: Unpack[ProposeKeywords],
    ) -> Proposal:
        """Decide on stocks, and size the trades within the limits. The proposal waits for `runs.approve`.

        Args:
            tickers: The stocks. The default is those held.
            as_of: The date of the decisions and the prices.
            holdings: A broker's file, or shares by ticker with `CASH` for the cash. Without it the book is cash.
            columns: The heading that holds each field of that file.
            on_progress: Is called whenever a role starts, is sent back or finishes.
            **settings: Those of `analyze`, and the limits.

        Example:
            proposal = workspace.propose(as_of="2025-05-09", holdings={"AAPL": 100, "CASH": 5_000})
            print(proposal.trades)
        """
        return wait_for(
            self.propose_async(
                tickers, as_of, holdings=holdings, columns=columns, on_progress=on_progress, **settings
            )
        )

    @warns_of_unused_settings
    async def propose_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        on_progress: OnProgress | None = None,
        **settings: Unpack[ProposeKeywords],
    ) -> Proposal:
        """Do what `propose` does, without blocking the event loop."""
        from citedesk.flows.proposal import ProposalFlow

        return await ProposalFlow(self._runtime, settings).execute(
            tickers, as_of, holdings, on_progress, columns
        )

    @warns_of_unused_settings
    def brief(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[BriefKeywords],
    ) -> Brief:
        """Write the weekly one-writer note on a stock.

        Args:
            ticker: The stock.
            as_of: The end of the week.
            on_progress: Is called when the writer starts, is sent back or finishes.
            **settings: The model's and the signals' settings, and those for writing.

        Example:
            print(workspace.brief("AAPL", "2025-05-09", lang="es").report)
        """
        return wait_for(self.brief_async(ticker, as_of, on_progress=on_progress, **settings))

    @warns_of_unused_settings
    async def brief_async(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[BriefKeywords],
    ) -> Brief:
        """Do what `brief` does, without blocking the event loop."""
        from citedesk.flows.brief import BriefFlow

        return await BriefFlow(self._runtime, settings).execute_one(ticker, as_of, on_progress)

    @warns_of_unused_settings
    def brief_many(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[BriefKeywords],
    ) -> list[Brief | Refusal]:
        """Write briefs on several stocks, under one cap. A stock whose run cannot start gets a `Refusal`.

        Args:
            tickers: The stocks, in the order of the results. The default is the universe.
            as_of: The end of the week.
            on_progress: Is called when a writer starts, is sent back or finishes.
            **settings: The same as for `brief`.

        Example:
            print([brief.outcome for brief in workspace.brief_many(as_of="2025-05-09")])
        """
        return wait_for(self.brief_many_async(tickers, as_of, on_progress=on_progress, **settings))

    @warns_of_unused_settings
    async def brief_many_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[BriefKeywords],
    ) -> list[Brief | Refusal]:
        """Do what `brief_many` does, without blocking the event loop."""
        from citedesk.flows.brief import BriefFlow

        return await BriefFlow(self._runtime, settings).execute(tickers, as_of, on_progress)

    def check_start(
        self,
        flow: str,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        save_rule: str | None = None,
        **settings: Any,
    ) -> None:
        """Raise the errors that a quote passes over, such as a missing key or holdings in conflict. No model is called.

        Args:
            flow: One of `analyze`, `brief`, `proposal` and `backtest`.
            tickers: A proposal's stocks. The default is those held.
            as_of: A proposal's date.
            holdings: A proposal's holdings.
            columns: The heading that holds each field of their file.
            save_rule: The name under which a backtest's rule is to be saved.
            **settings: Those of that flow's own method.

        Example:
            workspace.check_start("proposal", as_of="2025-05-09", holdings={"AAPL": 100, "CASH": 5_000})
        """
        from citedesk.flows.starting import check_start

        check_start(self._runtime, flow, tickers, as_of, holdings, columns, save_rule, settings)

    @warns_of_unused_settings
    def leaktest(
        self,
        ticker: str,
        as_of: When = None,
        *,
        plant_leak: bool = False,
        **settings: Unpack[LeakTestKeywords],
    ) -> LeakTest:
        """Alter all later data in a copy of the store, and see whether any prompt changes. No model is called.

        Args:
            ticker: The stock.
            as_of: Everything that became known after this is altered.
            plant_leak: Whether to peek a week ahead on purpose, to see the test fail.
            **settings: The desk's and the signals' settings.

        Example:
            print(workspace.leaktest("AAPL", "2025-05-09").ok)
        """
        from citedesk.flows.leaktest import leak_test

        return wait_for(leak_test(self._runtime, ticker, as_of, settings, plant=plant_leak))
