"""`Workspace` is the Python API. A flow is imported when it is first used, which keeps the start quick."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from citedesk.agent.conversation import Conversation
from citedesk.flows import data, watchlists
from citedesk.flows.comparing import comparison_of
from citedesk.flows.data import ImportSource
from citedesk.flows.holdings import HoldingsSource, show_holdings
from citedesk.flows.registry import load_flow
from citedesk.market.cutoff import When
from citedesk.models.keys import provider_with_key
from citedesk.records.checks import Sources, TextCheck, TextOrFile
from citedesk.records.comparison import StockComparison
from citedesk.records.documents import PassageInContext, SearchResults
from citedesk.records.evidence import Evidence
from citedesk.records.financials import Financials
from citedesk.records.imports import Coverage, FetchResult, ImportResult
from citedesk.records.lab import Demo, Quote
from citedesk.records.lines import Chat, Confirm, Line, LineSource
from citedesk.records.portfolio import Holdings, Proposal
from citedesk.records.proofs import Checkup, LeakTest, LivePlan, StarterFile
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import Analysis, Brief, OnProgress, OnShare, Refusal
from citedesk.records.screen import Screen, ScreenFact
from citedesk.records.tools import Stock
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import provider_settings, write_starter
from citedesk.settings.keywords import FetchKeywords, SettingsKeywords, SignalKeywords
from citedesk.settings.workspace import Settings
from citedesk.workspace.delivery import DeliveryMethods
from citedesk.workspace.digests import DigestMethods
from citedesk.workspace.frames import FrameMethods
from citedesk.workspace.imports import Imports
from citedesk.workspace.jobs import Jobs
from citedesk.workspace.keywords import (
    AnalyzeKeywords,
    BriefKeywords,
    ChatKeywords,
    CheckKeywords,
    CompareKeywords,
    DoctorKeywords,
    EvidenceKeywords,
    LeakTestKeywords,
    McpKeywords,
    ModelRunKeywords,
    ProposeKeywords,
    warns_of_unused_settings,
)
from citedesk.workspace.lab import LabMethods
from citedesk.workspace.rules import Rules
from citedesk.workspace.runs import Runs
from citedesk.workspace.schedules import Schedules
from citedesk.workspace.sweeps import SweepMethods
from citedesk.workspace.trials import Trials
from citedesk.workspace.watchlists import Watchlists

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    McpServer = Server[Any]
else:
    McpServer = Any  # the MCP library takes a second to import


class Workspace(DeliveryMethods, DigestMethods, FrameMethods, LabMethods, SweepMethods):
    """A workspace is a folder that holds a store, a journal, reports and `citedesk.toml`.

    Settings given here apply to every call, and those given to a method apply to that call alone. Wherever a
    method takes `as_of`, it is a date, meaning that day's close on the stock's exchange, or an exact time. The
    default is now. Bad input raises `CitedeskError`. A run that starts and then fails is a result, with its
    `outcome` and `reason`.

    Args:
        home: The folder. The default is `$CITEDESK_HOME`, or else `~/.citedesk`.
        **settings: Any of the workspace's settings, over those of its file and the environment.

    Example:
        workspace = Workspace("research", max_cost=1.00)
    """

    def __init__(
        self, home: str | os.PathLike[str] | None = None, **settings: Unpack[SettingsKeywords]
    ) -> None:
        self._runtime = Runtime(home, settings)
        self.runs = Runs(self._runtime)
        self.imports = Imports(self._runtime)
        self.trials = Trials(self._runtime)
        self.schedules = Schedules(self._runtime)
        self.jobs = Jobs(self._runtime)
        self.watchlists = Watchlists(self._runtime)
        self.rules = Rules(self._runtime)

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    # The workspace itself

    @property
    def home(self) -> Path:
        """Return the workspace's folder."""
        return self._runtime.path

    @property
    def settings(self) -> Settings:
        """Return the settings that are in force, each as a read-only attribute."""
        return self._runtime.settings

    def variable(self, name: str) -> str | None:
        """Return a variable of the process's environment, or else of the `.env` files.

        Args:
            name: The variable.

        Example:
            print(workspace.variable("CITEDESK_MODEL"))
        """
        return self._runtime.environment.get(name)

    def provider(self, name: str) -> dict[str, Any]:
        """Return a `[providers]` table as keyword arguments, with its caps lowered to the workspace's.

        Args:
            name: The table's id.

        Example:
            for name in workspace.settings.providers:
                print(workspace.analyze("AAPL", "2025-05-09", **workspace.provider(name)).outcome)
        """
        return provider_settings(self.settings, name)

    @property
    def provider_with_key(self) -> str | None:
        """Return the name of a model provider whose key is set, if there is one."""
        return provider_with_key(self._runtime.environment)

    def redact(self, text: str) -> str:
        """Strike every key out of a text, before it is logged or shown.

        Args:
            text: Any text, such as an error's message.

        Example:
            print(workspace.redact("The server said: bad key"))
        """
        return self._runtime.redactor()(text)

    def init(self) -> StarterFile:
        """Write a commented `citedesk.toml`, unless the workspace has one.

        Example:
            print(workspace.init().file)
        """
        return write_starter(self.home)

    @warns_of_unused_settings
    def doctor(
        self,
        *,
        call: bool = True,
        live: bool = False,
        on_plan: Callable[[LivePlan], None] | None = None,
        **settings: Unpack[DoctorKeywords],
    ) -> Checkup:
        """Check the install, the settings, the data, the keys and the model.

        Args:
            call: Whether to send the model one short request. With `live`, whether to go beyond the plan.
            live: Whether to try the models and every source, and make the result safe to share.
            on_plan: Is called with what a live checkup will ask and can cost, before it asks anything.
            **settings: The model's settings.

        Example:
            for finding in workspace.doctor().findings:
                print(finding.status, finding.message)
        """
        return wait_for(self.doctor_async(call=call, live=live, on_plan=on_plan, **settings))

    @warns_of_unused_settings
    async def doctor_async(
        self,
        *,
        call: bool = True,
        live: bool = False,
        on_plan: Callable[[LivePlan], None] | None = None,
        **settings: Unpack[DoctorKeywords],
    ) -> Checkup:
        """Do what `doctor` does, without blocking the event loop."""
        from citedesk.flows.doctor import DoctorFlow

        return await DoctorFlow(self._runtime, settings).execute(call=call, live=live, on_plan=on_plan)

    def demo(self, *, on_progress: OnShare | None = None) -> Demo:
        """Make up a market in the `demo` folder of this workspace, analyze one stock and run a backtest.

        Args:
            on_progress: Is called with what is being done, and the share that is finished.

        Example:
            print(workspace.demo().analysis.report)
        """
        from citedesk.flows.demo import run_demo

        return run_demo(self.home / "demo", on_progress)

    # Data

    def import_data(
        self,
        *paths: ImportSource,
        kind: str | None = None,
        ticker: str | None = None,
        filed: str | date | None = None,
        form: str | None = None,
        tz: str | None = None,
        basis: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        market: str | None = None,
        currency: str | None = None,
        scale: str | float | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        dry_run: bool = False,
        on_progress: OnShare | None = None,
    ) -> ImportResult:
        """Add files, folders or frames to the store: all of them, or on an error none.

        Args:
            *paths: The files and folders, and any polars or pandas frames.
            kind: The table that they hold, such as `prices`, where their headings leave it open.
            ticker: The stock of a document, or the stock or series of a table that has no ticker column.
            filed: When a document was filed or published. A date means the end of that day.
            form: What a document is, such as `10-K` or `transcript`, if it does not say.
            tz: The zone of times that name none.
            basis: Whether prices are as `traded`, adjusted for `splits`, or fully `adjusted`.
            date_order: Either `dmy` or `mdy`, where the dates leave it open.
            decimal: The decimal mark, where the numbers leave it open.
            market: Where the stocks trade, such as `XLON` or `NSE`, if their symbols do not say.
            currency: The currency of the amounts, such as `GBP`, or `GBp` for pence.
            scale: What statements' amounts are counted in, such as `millions`.
            encoding: The text's encoding, such as `gbk`, if it is not recognised.
            columns: The heading that holds each field, such as `{"close": "Settle"}`.
            dry_run: Whether to say what would happen, and store nothing.
            on_progress: Is called with what is being done, and the share that is finished.

        Example:
            print(workspace.import_data("prices.csv", ticker="AAPL").tables["prices"].added)
        """
        return data.import_files(
            self._runtime,
            paths,
            on_progress,
            dry_run=dry_run,
            kind=kind,
            ticker=ticker,
            filed=filed,
            form=form,
            tz=tz,
            basis=basis,
            date_order=date_order,
            decimal=decimal,
            market=market,
            currency=currency,
            scale=scale,
            encoding=encoding,
            columns=columns,
        )

    def fetch(
        self,
        tickers: Sequence[str] = (),
        as_of: When = None,
        *,
        on_progress: OnShare | None = None,
        **settings: Unpack[FetchKeywords],
    ) -> FetchResult:
        """Bring stocks, their benchmark and the economy up to date. Nothing else uses the network for data.

        Args:
            tickers: The stocks.
            as_of: The fetch reaches back far enough for a decision on this date.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: Any of the `[fetch]` settings.

        Example:
            print(workspace.fetch(["AAPL"], kinds="prices").missing)
        """
        from citedesk.flows.fetch import fetch

        return fetch(self._runtime, tickers, as_of, settings, on_progress)

    @property
    def sec_contact(self) -> str | None:
        """Return the name and email that the SEC asks of whoever fetches filings, if they are set."""
        from citedesk.flows.fetch import contact_of

        return contact_of(self._runtime)

    def set_sec_contact(self, contact: str) -> None:
        """Keep a name and email for the SEC in the workspace's `.env`.

        Args:
            contact: A name followed by an email address.

        Example:
            workspace.set_sec_contact("Ana Ruiz ana@example.org")
        """
        from citedesk.flows.fetch import remember_contact

        remember_contact(self._runtime, contact)

    def coverage(self, tickers: Sequence[str] | None = None, as_of: When = None) -> Coverage:
        """Say what the store holds, and what is wrong with it.

        Args:
            tickers: Only these stocks. The default is all of them.
            as_of: Only what was known by then.

        Example:
            print(workspace.coverage().tables["prices"].last)
        """
        return data.coverage_of(self._runtime, tickers, as_of)

    @property
    def data_version(self) -> str:
        """Return a text that changes whenever the store does, for use as the key of a cache."""
        return data.data_version(self._runtime)

    @property
    def last_price_day(self) -> date | None:
        """Return the newest day for which the store has prices, which is a good default for `as_of`."""
        return data.last_price_day(self._runtime)

    def stocks(self, tickers: Sequence[str] | None = None) -> dict[str, Stock]:
        """Describe the stocks that have prices, by ticker.

        Args:
            tickers: Only these. One that has no prices is left out.

        Example:
            print(workspace.stocks(["AAPL"])["AAPL"].currency)
        """
        return data.stocks_in(self._runtime, tickers)

    @warns_of_unused_settings
    def symbols(
        self, tickers: Sequence[str] | None = None, as_of: When = None, **settings: Unpack[SignalKeywords]
    ) -> list[str]:
        """Return the symbols that stocks had on a date. An unknown ticker is an error.

        Args:
            tickers: The stocks, under any of their symbols. The default is the universe on that date.
            as_of: The date.
            **settings: The settings that choose the universe.

        Example:
            print(workspace.symbols(as_of="2025-05-09"))
        """
        return data.symbols_of(self._runtime, tickers, as_of, settings)

    def watchlist(self, path: str | os.PathLike[str]) -> list[str]:
        """Return the tickers in a file, or else those of the watchlist with that name.

        Args:
            path: A list of tickers, any table that has a ticker column, or a watchlist's name.

        Example:
            print(workspace.watchlist("watchlist.txt"))
        """
        return watchlists.resolve(self._runtime, path)[1]

    def holdings(
        self,
        source: HoldingsSource,
        as_of: When = None,
        *,
        columns: Mapping[str, str] | None = None,
        decimal: str | None = None,
        currency: str | None = None,
        ticker_map: Mapping[str, str] | None = None,
    ) -> Holdings:
        """Show how holdings are read: their positions, their cash, and the rows that were passed over.

        Args:
            source: A broker's file, or shares by ticker with `CASH` for the cash.
            as_of: The date of the exchange rates, where the cash is in several currencies.
            columns: The heading that holds each field, such as `{"shares": "Units"}`.
            decimal: The decimal mark, where the numbers leave it open.
            currency: The currency that the book is kept in.
            ticker_map: The ticker of each ISIN or name that the file gives in its place.

        Example:
            print(workspace.holdings({"AAPL": 100, "CASH": 5_000}).positions)
        """
        settings = {"decimal": decimal, "currency": currency, "ticker_map": ticker_map}
        return show_holdings(self._runtime, source, as_of, columns, settings)

    def financials(self, ticker: str, as_of: When = None) -> Financials:
        """Return a company's statements and segments for every period, as filed or derived.

        Args:
            ticker: The company. It needs statements, and not prices.
            as_of: Later filings, restatements and splits are left out.

        Example:
            for row in workspace.financials("AAPL", "2025-05-09").rows[:8]:
                print(row.item, row.period_end, row.value)
        """
        from citedesk.flows.financials import show_financials

        return show_financials(self._runtime, ticker, as_of)

    @warns_of_unused_settings
    def evidence(self, ticker: str, as_of: When = None, **settings: Unpack[EvidenceKeywords]) -> Evidence:
        """Return what a model would see: facts, stories, posts, gaps and the rule's answer.

        Args:
            ticker: The stock.
            as_of: Nothing that became known after this is included.
            **settings: The signals' settings, `horizon` and `focus`.

        Example:
            print(workspace.evidence("AAPL", "2025-05-09").facts["return_20d"].value)
        """
        return data.evidence_of(self._runtime, ticker, as_of, settings)

    def search(
        self,
        query: str,
        ticker: str | None = None,
        as_of: When = None,
        *,
        document: str | None = None,
        form: str | None = None,
        section: str | None = None,
        limit: int = 5,
    ) -> SearchResults:
        """Find the passages of filings, calls, notes and stories that best answer a query.

        Args:
            query: Words or a question. A phrase in double quotes must be in every result.
            ticker: The company. The default is any that the query names, or else all.
            as_of: Nothing that became known after this is searched, or affects the ranking.
            document: Only the document with this file name.
            form: Only a form such as `10-K`, or `transcript`, `note` or `story`.
            section: Only an item such as `1A`, or `business`, `risks`, `mda` or `legal`.
            limit: How many passages, up to 100.

        Example:
            for result in workspace.search("guidance", "AAPL", "2025-05-09").results:
                print(result.id, result.text)
        """
        from citedesk.flows.search import search_passages

        return search_passages(
            self._runtime, query, as_of, limit, ticker=ticker, document=document, form=form, section=section
        )

    def passage(self, id: str, as_of: When = None, *, around: int = 1) -> PassageInContext:
        """Return a passage with those before and after it.

        Args:
            id: The passage's id, from a search or from the evidence.
            as_of: A passage that became known after this is refused as unknown.
            around: How many passages on each side, up to 20.

        Example:
            for result in workspace.search("guidance", "AAPL", limit=1).results:
                print(workspace.passage(result.id).passage.text)
        """
        from citedesk.flows.search import read_passage

        return read_passage(self._runtime, id, as_of, around)

    @warns_of_unused_settings
    def compare(
        self, tickers: Sequence[str], as_of: When = None, **settings: Unpack[CompareKeywords]
    ) -> StockComparison:
        """Set stocks' growth, margins, valuation and returns side by side.

        Args:
            tickers: Several stocks, or one, which is compared with its peers.
            as_of: Nothing that became known after this is included.
            **settings: `peers`, and the `universe` and `benchmark` for a stock with no peers by industry.

        Example:
            print(workspace.compare(["AAPL", "MSFT"], "2025-05-09").companies[0].figures["pe_ratio"].text)
        """
        return comparison_of(self._runtime, tickers, as_of, settings)

    @warns_of_unused_settings
    def screen(
        self,
        condition: str | None = None,
        as_of: When = None,
        *,
        sort: str | None = None,
        descending: bool | None = None,
        columns: str | Sequence[str] = (),
        limit: int | None = None,
        watchlist: str | os.PathLike[str] | None = None,
        currency: str | None = None,
        save: str | None = None,
        **settings: Unpack[SignalKeywords],
    ) -> Screen:
        """Filter and sort the universe by any of its facts.

        Args:
            condition: Comparisons of facts, joined by `and`, `or` and `not`. Without one, every stock matches.
            as_of: Nothing that became known after this is included.
            sort: A fact or a formula. The default order is by ticker.
            descending: The direction. By default, figures run from the largest, and texts from A.
            columns: Facts or formulas to show, beside the facts of the condition and the sort.
            limit: The most stocks to return.
            watchlist: A watchlist's name, or a file, whose stocks are screened in place of the universe.
            currency: The currency of typed amounts. The default is the one that most of the stocks have.
            save: The name of a watchlist, which is made to hold just the stocks that are returned.
            **settings: The settings that choose the universe and decide the scores.

        Example:
            for stock in workspace.screen("pe_ratio < 20", "2025-05-09", sort="revenue_growth").stocks:
                print(stock.ticker, stock.values["pe_ratio"].text)
        """
        from citedesk.flows import screening

        request = screening.ScreenRequest(condition, sort, descending, columns, limit, currency)
        return screening.screen(self._runtime, request, as_of, watchlist, save, settings)

    def screen_facts(self, as_of: When = None) -> list[ScreenFact]:
        """List the facts that a screen can use, with their units.

        Args:
            as_of: The date, which decides the economic series that are among them.

        Example:
            print([fact.id for fact in workspace.screen_facts() if fact.unit == "%"])
        """
        from citedesk.flows import screening

        return screening.facts(self._runtime, as_of)

    # Research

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

    @warns_of_unused_settings
    def check(
        self,
        text: TextOrFile,
        source: Sources | None = None,
        *,
        ticker: str | None = None,
        as_of: When = None,
        **settings: Unpack[CheckKeywords],
    ) -> TextCheck:
        """Audit a text's figures against sources, against a stock's data and documents, or against both.

        Args:
            text: The text to check, as plain text, Markdown or HTML. A `str` is never a file's name: give a
                file as a `Path` or as its `bytes`, which can be a PDF too.
            source: What it should agree with, given in the same way; or several, in a list or by name.
            ticker: The stock whose data and documents it should agree with.
            as_of: The date of that data.
            **settings: Those of `evidence`; and `verifier`, with the model's settings and caps. With a
                verifier, the check is a journalled run.

        Example:
            print(workspace.check("Sales were $95 billion.", "Sales were $95.36 billion.").ok)
        """
        from citedesk.flows.check.flow import CheckFlow

        return CheckFlow(self._runtime, settings).blocking(text, source, ticker, as_of)

    @warns_of_unused_settings
    async def check_async(
        self,
        text: TextOrFile,
        source: Sources | None = None,
        *,
        ticker: str | None = None,
        as_of: When = None,
        **settings: Unpack[CheckKeywords],
    ) -> TextCheck:
        """Do what `check` does, without blocking the event loop."""
        from citedesk.flows.check.flow import CheckFlow

        return await CheckFlow(self._runtime, settings).execute(text, source, ticker, as_of)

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

    @warns_of_unused_settings
    def extract(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Read guidance and key figures out of stories. Each becomes a fact, known from its story's time.

        Args:
            tickers: Only stories about these stocks.
            start: Only stories from this date on.
            as_of: Only stories up to this date.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: The model's settings. With no model, rules do the reading.

        Example:
            print(workspace.extract(["AAPL"], start="2025-05-01").kept)
        """
        return wait_for(
            self.extract_async(tickers, start=start, as_of=as_of, on_progress=on_progress, **settings)
        )

    @warns_of_unused_settings
    async def extract_async(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Do what `extract` does, without blocking the event loop."""
        from citedesk.flows.reading import ExtractFlow

        return await ExtractFlow(self._runtime, settings).execute(tickers, start, as_of, on_progress)

    @warns_of_unused_settings
    def score_tone(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Have a model score each story's tone, once. The `tone_model` setting then puts those scores to use.

        Args:
            tickers: Only stories about these stocks.
            start: Only stories from this date on.
            as_of: Only stories up to this date.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: The model's settings.

        Example:
            print(workspace.score_tone(["AAPL"], start="2025-05-01", model=MODEL, max_calls=20).read)
        """
        return wait_for(
            self.score_tone_async(tickers, start=start, as_of=as_of, on_progress=on_progress, **settings)
        )

    @warns_of_unused_settings
    async def score_tone_async(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Do what `score_tone` does, without blocking the event loop."""
        from citedesk.flows.reading import ToneFlow

        return await ToneFlow(self._runtime, settings).execute(tickers, start, as_of, on_progress)

    # The agent and the MCP server

    @warns_of_unused_settings
    def chat(
        self,
        message: str,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> Chat:
        """Send the agent one message, and return the conversation as it then stands.

        Args:
            message: What the person says.
            line: The agent's configuration, as a file or a dict. The default is stock research.
            run: The id of a conversation to go on with.
            as_of: Locks a new conversation's clock, so that no tool sees past it.
            confirm: Is called with a request and its details, and returns a person's yes or no. Without it,
                whatever needs a yes is denied.
            accept: The names of servers whose tools are accepted as they now are.
            **settings: The model's and the agent's settings, and those of a flow that the line runs.

        Example:
            print(workspace.chat("How did AAPL do?", as_of="2025-05-09", model=MODEL).answer)
        """
        return wait_for(
            self.chat_async(message, line, run=run, as_of=as_of, confirm=confirm, accept=accept, **settings)
        )

    @warns_of_unused_settings
    async def chat_async(
        self,
        message: str,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> Chat:
        """Do what `chat` does, without blocking the event loop."""
        from citedesk.flows.chat import ChatFlow

        flow = ChatFlow(self._runtime, settings)
        return await flow.execute(message, line, run_id=run, as_of=as_of, confirm=confirm, accept=accept)

    @warns_of_unused_settings
    def conversation(
        self,
        line: LineSource = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        **settings: Unpack[ChatKeywords],
    ) -> AbstractAsyncContextManager[Conversation]:
        """Open a conversation for several messages, or to stream the answers.

        Args:
            line: The agent's configuration, as a file or a dict. The default is stock research.
            run: The id of a conversation to go on with.
            as_of: Locks a new conversation's clock, so that no tool sees past it.
            confirm: The same as for `chat`.
            accept: The same as for `chat`.
            **settings: The same as for `chat`.

        Example:
            async with workspace.conversation(model=MODEL) as agent:
                await agent.send("How did AAPL do?", on_text=print)
        """
        from citedesk.flows.chat import ChatFlow

        flow = ChatFlow(self._runtime, settings)
        return flow.conversation(line, run_id=run, as_of=as_of, confirm=confirm, accept=accept)

    def lines(self, more: Sequence[Path] = ()) -> dict[str, Line]:
        """Return the agent's configurations by id: the built-in one, and those in the `lines` folder.

        Args:
            more: Other files to load as well.

        Example:
            print(workspace.lines()["research"].tools)
        """
        from citedesk.flows.chat import ChatFlow

        return ChatFlow(self._runtime).lines(more)

    @warns_of_unused_settings
    def mcp_server(
        self, as_of: When = None, **settings: Unpack[McpKeywords]
    ) -> AbstractContextManager[McpServer]:
        """Open the MCP server as an object, which `mcp.Client` takes as it is.

        Args:
            as_of: Locks the clock, so that no tool sees past it.
            **settings: The signals' and the server's settings.

        Example:
            from mcp import Client

            with workspace.mcp_server("2025-05-09") as server:
                async with Client(server) as client:
                    print(await client.call_tool("price_summary", {"ticker": "AAPL"}))
        """
        from citedesk.flows.mcp import McpServerFlow

        return McpServerFlow(self._runtime, settings).server(as_of)

    @warns_of_unused_settings
    async def serve_mcp(
        self,
        as_of: When = None,
        *,
        address: tuple[str, int] | None = None,
        on_ready: Callable[[str], None] = print,
        **settings: Unpack[McpKeywords],
    ) -> None:
        """Serve the tools over MCP: on standard input until it ends, or over HTTP until cancelled.

        Args:
            as_of: Locks the clock, so that no tool sees past it.
            address: The host and port for HTTP.
            on_ready: Is called with the server's URL once it listens.
            **settings: The same as for `mcp_server`.

        Example:
            await workspace.serve_mcp(address=("127.0.0.1", 8765))
        """
        from citedesk.flows.mcp import McpServerFlow

        await McpServerFlow(self._runtime, settings).execute(as_of, address, on_ready)

    # Any flow, by its name

    def quote_flow(
        self, flow: str, tickers: Sequence[str] | None = None, as_of: When = None, **settings: Any
    ) -> Quote:
        """Say what a flow's work would take. It makes no call, and needs no key.

        Args:
            flow: One of `analyze`, `brief`, `proposal` and `backtest`.
            tickers: The stocks. The default is the universe. A backtest takes its own from its settings.
            as_of: The date.
            **settings: Those of that flow's own method.

        Example:
            print(workspace.quote_flow("analyze", ["AAPL"], "2025-05-09", model=MODEL).ceiling.cost_usd)
        """
        return wait_for(load_flow(flow, self._runtime, settings).quote(tickers, as_of))

    @warns_of_unused_settings
    def mermaid(self, flow: str, **settings: Unpack[LeakTestKeywords]) -> str:
        """Draw a flow's graph as Mermaid.

        Args:
            flow: Either `analyze` or `brief`.
            **settings: The settings that shape the graph, such as `rounds` or `engine`.

        Example:
            print(workspace.mermaid("analyze", rounds=2))
        """
        return load_flow(flow, self._runtime, settings).mermaid()

    def run_flow(self, flow: str, *arguments: Any, **settings: Unpack[SettingsKeywords]) -> Any:
        """Run a flow that has no method of its own. CONTRIBUTING.md shows how to add one.

        Args:
            flow: Its name in the registry.
            *arguments: The arguments of its `execute`.
            **settings: Any of the workspace's settings.

        Example:
            print(workspace.run_flow("doctor").ok)
        """
        return wait_for(self.run_flow_async(flow, *arguments, **settings))

    async def run_flow_async(self, flow: str, *arguments: Any, **settings: Unpack[SettingsKeywords]) -> Any:
        """Do what `run_flow` does, without blocking the event loop."""
        return await load_flow(flow, self._runtime, settings).execute(*arguments)
