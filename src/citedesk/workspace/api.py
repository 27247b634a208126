"""`Workspace`, the Python API."""

import asyncio
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from citedesk.errors import CitedeskError
from citedesk.market.cutoff import When
from citedesk.records.evidence import Evidence
from citedesk.records.imports import ImportResult
from citedesk.records.runs import Analysis, Failure, Progress, Refusal
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.runs import Runs
from citedesk.workspace.settings import Overrides, Settings

if TYPE_CHECKING:
    from citedesk.lab.custom import Strategy
    from citedesk.records.lab import Backtest
    from citedesk.workspace.backtests import BacktestOverrides

OnProgress = Callable[[Progress], None]


class Workspace:
    """A folder that holds a store, a journal, reports and `citedesk.toml`.

    Settings given here apply to every call; those given to a call apply to it alone. `as_of` is a date,
    meaning that day's close on the stock's exchange, or an exact time; the default is now. Bad input raises
    `CitedeskError`. A run that starts and then fails is a result, with its `outcome` and `reason`.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None, **settings: Unpack[Overrides]) -> None:
        self._home = Home(home, settings)
        self.runs = Runs(self._home)

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    @property
    def home(self) -> Path:
        return self._home.path

    def import_data(
        self,
        *paths: str | os.PathLike[str],
        kind: str | None = None,
        ticker: str | None = None,
        tz: str | None = None,
        basis: str | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> ImportResult:
        """Add files or folders to the store: all of them, or on an error none."""
        from citedesk.ingest.importer import import_paths
        from citedesk.ingest.options import ImportOptions

        options = ImportOptions(kind, ticker, tz, basis, date_order, decimal)
        return import_paths(
            self._home.store, [Path(path).expanduser() for path in paths], options, on_progress
        )

    def evidence(self, ticker: str, as_of: When = None, **settings: Unpack[Overrides]) -> Evidence:
        """What a model would see."""
        return self._home.evidence(ticker, as_of, self._home.settings.overridden(settings))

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
        chosen = self._home.settings.overridden(settings)
        evidence = await asyncio.to_thread(self._home.evidence, ticker, as_of, chosen)
        return (await self._run([evidence], chosen, on_progress))[0]

    def analyze_many(
        self,
        tickers: Sequence[str],
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Analysis | Refusal]:
        """One result for each ticker, in order. They run concurrently, and the caps cover them together."""
        return wait_for(self.analyze_many_async(tickers, as_of, on_progress=on_progress, **settings))

    async def analyze_many_async(
        self,
        tickers: Sequence[str],
        as_of: When = None,
        *,
        on_progress: OnProgress | None = None,
        **settings: Unpack[Overrides],
    ) -> list[Analysis | Refusal]:
        chosen = self._home.settings.overridden(settings)
        tickers = [tickers] if isinstance(tickers, str) else tickers
        gathered = await asyncio.to_thread(lambda: list(self._home.gather(tickers, as_of, chosen)))
        results = iter(
            await self._run([item for item in gathered if isinstance(item, Evidence)], chosen, on_progress)
        )
        return [
            Refusal(ticker=ticker, error=Failure(code=item.code, message=item.message))
            if isinstance(item, CitedeskError)
            else next(results)
            for ticker, item in zip(tickers, gathered, strict=True)
        ]

    def backtest(
        self,
        *,
        signal: "Strategy | None" = None,
        weights: "Strategy | None" = None,
        on_progress: Callable[[str, float], None] | None = None,
        **settings: "Unpack[BacktestOverrides]",
    ) -> "Backtest":
        """Test the rule, the signals and a simulated desk after costs, and with them a strategy of your own.

        `signal` (higher is better) or `weights` (shares of the capital) is a table or a function. A table has
        `date`, `ticker` and a value, or `date` and a column for each ticker; its rows are taken as known at
        their date's close, so it is for you to keep the future out of them. A function is called at each
        decision with the closes so far, and returns a value by ticker.
        """
        from citedesk.workspace.backtests import run_backtest

        return run_backtest(self._home, signal, weights, settings, on_progress)

    async def _run(
        self, evidence: list[Evidence], settings: Settings, on_progress: OnProgress | None
    ) -> list[Analysis]:
        if not evidence:
            return []
        from citedesk.workspace.job import open_job

        async with open_job(self._home, settings, on_progress) as job:
            return await job.start_all(evidence)

    def _hint(self) -> str | None:
        """For the CLI: a nudge when a provider's key is set and no model is."""
        from citedesk.models.keys import provider_with_key

        provider = provider_with_key(self._home.environment)
        if provider is None or "model" in self._home.settings.model_fields_set:
            return None
        return f"No model was used. You have a key for {provider}: add --model {provider}:NAME to use it."
