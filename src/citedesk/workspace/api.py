"""`Workspace`, the Python API."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from citedesk.errors import CitedeskError
from citedesk.market.cutoff import When
from citedesk.records.claims import CheckResult
from citedesk.records.evidence import Evidence
from citedesk.records.imports import Coverage, FetchResult, ImportResult
from citedesk.records.proofs import LeakTest
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import Analysis, Brief, Progress, Refusal
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.runs import Runs
from citedesk.workspace.settings import Overrides

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager, AbstractContextManager

    from mcp.server.lowlevel import Server

    from citedesk.agent.conversation import Conversation
    from citedesk.lab.custom import Strategy
    from citedesk.records.lab import Backtest, Quote
    from citedesk.records.lines import Chat
    from citedesk.records.portfolio import Proposal
    from citedesk.tools.gate import Confirm
    from citedesk.workspace.backtests import BacktestOverrides
    from citedesk.workspace.chatting import LineSource
    from citedesk.workspace.fetching import FetchOverrides
    from citedesk.workspace.proposals import HoldingsSource

OnProgress = Callable[[Progress], None]
OnShare = Callable[[str, float], None]
_R = TypeVar("_R")


class Workspace:
    """A folder that holds a store, a journal, reports and `citedesk.toml`.

    Settings given here apply to every call; those given to a call apply to it alone. `as_of` is a date,
    meaning that day's close on the stock's exchange, or an exact time; the default is now. Bad input raises
    `CitedeskError`. A run that starts and then fails is a result, with its `outcome` and `reason`.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None, **settings: Unpack[Overrides]) -> None:
        self._runtime = Home(home, settings)
        self.runs = Runs(self._runtime)

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    @property
    def home(self) -> Path:
        return self._runtime.path

    def import_data(
        self,
        *paths: str | os.PathLike[str],
        kind: str | None = None,
        ticker: str | None = None,
        tz: str | None = None,
        basis: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        columns: Mapping[str, str] | None = None,
        dry_run: bool = False,
        on_progress: OnShare | None = None,
    ) -> ImportResult:
        """Add files or folders to the store: all of them, or on an error none.

        `columns` gives a field its heading. With `dry_run`, the result says what would happen.
        """
        from citedesk.ingest.importer import import_paths
        from citedesk.ingest.options import ImportOptions

        options = ImportOptions(kind, ticker, tz, basis, date_order, decimal, columns or {})
        files = [Path(path).expanduser() for path in paths]
        return import_paths(self._runtime.store, files, options, on_progress, dry_run=dry_run)

    def fetch(
        self,
        tickers: Sequence[str] = (),
        as_of: When = None,
        *,
        on_progress: OnShare | None = None,
        **settings: "Unpack[FetchOverrides]",
    ) -> FetchResult:
        """Bring these stocks, their benchmark and the economy up to date. Nothing else uses the network for data.

        With `as_of`, it reaches back far enough for a decision on that date.
        """
        from citedesk.workspace.fetching import fetch

        return fetch(self._runtime, _listed(tickers), as_of, settings, on_progress)

    def coverage(self, tickers: Sequence[str] | None = None, as_of: When = None) -> Coverage:
        """What the store holds, and what is wrong with it."""
        from citedesk.market.coverage import coverage

        return coverage(self._runtime.present().on(None, as_of), tickers and _listed(tickers))

    def evidence(self, ticker: str, as_of: When = None, **settings: Unpack[Overrides]) -> Evidence:
        """What a model would see."""
        return self._runtime.evidence(ticker, as_of, self._runtime.settings.overridden(settings))

    def analyze(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> Analysis:
        """The desk's decision and report."""
        return wait_for(self.analyze_async(ticker, as_of, on_progress=on_progress, **settings))

    async def analyze_async(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> Analysis:
        return _only(await self.analyze_many_async([ticker], as_of, on_progress=on_progress, **settings))

    def analyze_many(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Analysis | Refusal]:
        """One result for each ticker, in order; with none, for the universe. The caps cover them together."""
        return wait_for(self.analyze_many_async(tickers, as_of, on_progress=on_progress, **settings))

    async def analyze_many_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Analysis | Refusal]:
        from citedesk.workspace.flows import analyze_all

        chosen = self._runtime.settings.overridden(settings)
        names = self._runtime.universe(as_of, chosen) if tickers is None else _listed(tickers)
        return await analyze_all(self._runtime, names, as_of, chosen, on_progress)

    def propose(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        holdings: "HoldingsSource" = None,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> "Proposal":
        """Decide on these stocks, or with none on those held, and size the trades. It awaits `runs.approve`.

        `holdings` is a broker's file, or shares by ticker with `CASH` for the cash. Without it, the book is cash.
        """
        from citedesk.workspace.proposals import propose

        chosen, names = (
            self._runtime.settings.overridden(settings),
            None if tickers is None else _listed(tickers),
        )
        return wait_for(propose(self._runtime, names, as_of, holdings, chosen, on_progress))

    def brief(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> Brief:
        """The weekly one-writer note."""
        return wait_for(self.brief_async(ticker, as_of, on_progress=on_progress, **settings))

    async def brief_async(
        self,
        ticker: str,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> Brief:
        return _only(await self.brief_many_async([ticker], as_of, on_progress=on_progress, **settings))

    def brief_many(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Brief | Refusal]:
        """Like `analyze_many`. With no tickers, every stock in the universe on that date."""
        return wait_for(self.brief_many_async(tickers, as_of, on_progress=on_progress, **settings))

    async def brief_many_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Brief | Refusal]:
        from citedesk.workspace.flows import brief_all

        chosen, names = (
            self._runtime.settings.overridden(settings),
            None if tickers is None else _listed(tickers),
        )
        return await brief_all(self._runtime, names, as_of, chosen, on_progress)

    def check(
        self,
        text: str,
        source: str | Mapping[str, str] | None = None,
        *,
        ticker: str | None = None,
        as_of: When = None,
        **settings: Unpack[Overrides],
    ) -> CheckResult:
        """Audit a text's figures against a source text (or several, by name), or against a stock's data."""
        from citedesk.workspace.checking import check_against_store, check_against_texts

        if source is not None and ticker is None:
            return check_against_texts(text, {"the source": source} if isinstance(source, str) else source)
        if ticker is not None and source is None:
            return check_against_store(
                self._runtime, text, ticker, as_of, self._runtime.settings.overridden(settings)
            )
        raise CitedeskError(
            "bad_option", "Say what to check it against: either --source FILE or --ticker TICKER."
        )

    def leaktest(
        self, ticker: str, as_of: When = None, *, plant_leak: bool = False, **settings: Unpack[Overrides]
    ) -> LeakTest:
        """Alter all later data in a copy of the store, and see whether any prompt changes. No model is called."""
        from citedesk.workspace.leaktest import leak_test

        return wait_for(
            leak_test(
                self._runtime, ticker, as_of, self._runtime.settings.overridden(settings), plant=plant_leak
            )
        )

    def extract(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[Overrides],
    ) -> StoriesRead:
        """Read guidance and key figures out of stories. Each becomes a fact, known from its story's time."""
        return self._read("extract", tickers, start, as_of, settings, on_progress)

    def score_tone(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[Overrides],
    ) -> StoriesRead:
        """Have a model score each story's tone, once. The `tone_model` setting then puts those scores to use."""
        return self._read("tone", tickers, start, as_of, settings, on_progress)

    def chat(
        self,
        message: str,
        line: "LineSource" = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: "Confirm | None" = None,
        accept: Collection[str] = (),
        **settings: Unpack[Overrides],
    ) -> "Chat":
        """One message to the agent. See `conversation`."""

        async def once() -> "Chat":
            async with self.conversation(
                line, run=run, as_of=as_of, confirm=confirm, accept=accept, **settings
            ) as agent:
                return await agent.send(message)

        return wait_for(once())

    def conversation(
        self,
        line: "LineSource" = None,
        *,
        run: str | None = None,
        as_of: When = None,
        confirm: "Confirm | None" = None,
        accept: Collection[str] = (),
        **settings: Unpack[Overrides],
    ) -> "AbstractAsyncContextManager[Conversation]":
        """Open a conversation on a line (a file or a dict; by default, stock research), or go on with `run`.

        `as_of` locks its clock. `confirm(what, details)` asks a person; without it, whatever needs a yes is
        denied. `accept` names servers whose tools are accepted as they now are.
        """
        from citedesk.workspace.chatting import open_conversation

        return open_conversation(self._runtime, line, run, as_of, confirm, accept, settings)

    def mcp_server(
        self, as_of: When = None, **settings: Unpack[Overrides]
    ) -> "AbstractContextManager[Server[Any]]":
        """The MCP server as an object, which `mcp.Client` takes as it is."""
        from citedesk.workspace.serving import mcp_server

        return mcp_server(self._runtime, as_of, self._runtime.settings.overridden(settings))

    def mermaid(self, flow: Literal["analyze", "brief"], **settings: Unpack[Overrides]) -> str:
        """The flow's graph under these settings."""
        from citedesk.workspace.flows import mermaid

        return mermaid(flow, self._runtime.settings.overridden(settings))

    def backtest(
        self,
        *,
        signal: "Strategy | None" = None,
        weights: "Strategy | None" = None,
        confirm: "Callable[[Quote], bool] | None" = None,
        on_progress: OnShare | None = None,
        **settings: "Unpack[BacktestOverrides]",
    ) -> "Backtest":
        """Test the rule, the signals and a simulated desk after costs, and with them a strategy of your own.

        `signal` (higher is better) or `weights` (shares of the capital) is a table or a function. A table has
        `date`, `ticker` and a value, or `date` and a column for each ticker; its rows are taken as known at
        their date's close, so it is for you to keep the future out of them. A function is called at each
        decision with the closes so far, and returns a value by ticker.

        With `model`, the real desk is tested too. A paid run needs a cap, or a `confirm` that says yes to its quote.
        """
        from citedesk.workspace.backtests import run_backtest

        return run_backtest(self._runtime, signal, weights, settings, on_progress, confirm)

    def quote(
        self, *, on_progress: OnShare | None = None, **settings: "Unpack[BacktestOverrides]"
    ) -> "Quote":
        """What a backtest of a real model would take. It makes no call, and needs no key."""
        from citedesk.workspace.backtests import quote_backtest

        return quote_backtest(self._runtime, settings, on_progress)

    def _read(
        self,
        what: str,
        tickers: Sequence[str] | None,
        start: When,
        as_of: When,
        settings: Overrides,
        on_progress: OnShare | None,
    ) -> StoriesRead:
        from citedesk.desk.reading import READINGS
        from citedesk.workspace.reading import read_stories

        chosen, names = self._runtime.settings.overridden(settings), tickers and _listed(tickers)
        return wait_for(read_stories(self._runtime, READINGS[what], names, start, as_of, chosen, on_progress))

    def _hint(self) -> str | None:
        """For the CLI: a nudge when a provider's key is set and no model is."""
        from citedesk.models.keys import provider_with_key

        provider = provider_with_key(self._runtime.environment)
        if provider is None or "model" in self._runtime.settings.model_fields_set:
            return None
        return f"No model was used. You have a key for {provider}: add --model {provider}:NAME to use it."


def _listed(tickers: Sequence[str]) -> list[str]:
    """A lone string is one ticker, not its letters."""
    return [tickers] if isinstance(tickers, str) else list(tickers)


def _only(results: Sequence[_R | Refusal]) -> _R:
    if isinstance(result := results[0], Refusal):
        raise CitedeskError(result.error.code, result.error.message)
    return result
