"""These are the methods of `Workspace` that fill the store, and say what it holds."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Unpack

from citedesk.flows import data, watchlists
from citedesk.flows.data import ImportSource
from citedesk.flows.holdings import HoldingsSource, show_holdings
from citedesk.market.cutoff import When
from citedesk.records.imports import Coverage, DataFlaw, FetchResult, ImportResult
from citedesk.records.portfolio import Holdings
from citedesk.records.runs import OnShare
from citedesk.records.tools import Stock
from citedesk.runtime.context import Runtime
from citedesk.settings.keywords import FetchKeywords, SignalKeywords
from citedesk.workspace.keywords import warns_of_unused_settings


class DataMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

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

    def check_fetch(self, tickers: Sequence[str]) -> bool:
        """Refuse tickers that cannot be fetched, and say whether their filings wait for `set_sec_contact`.

        Args:
            tickers: The stocks.

        Example:
            print(workspace.check_fetch(["AAPL"]))
        """
        from citedesk.flows.fetch import lacks_contact

        return lacks_contact(self._runtime, tickers)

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

    def coverage(
        self, tickers: Sequence[str] | None = None, as_of: When = None, *, flaws: bool = True
    ) -> Coverage:
        """Say what the store holds, and what is wrong with it.

        Args:
            tickers: Only these stocks. The default is all of them.
            as_of: Only what was known by then.
            flaws: Whether to look for flaws, which takes most of the time in a large store.

        Example:
            print(workspace.coverage().tables["prices"].last)
        """
        return data.coverage_of(self._runtime, tickers, as_of, flaws=flaws)

    def data_flaws(self, tickers: Sequence[str], as_of: When = None) -> list[DataFlaw]:
        """Say what is doubtful in the data of some stocks or series.

        Args:
            tickers: The keys under which `coverage` lists them.
            as_of: Only what was known by then.

        Example:
            print(workspace.data_flaws(["AAPL"]))
        """
        return data.flaws_in(self._runtime, tickers, as_of)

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
