"""These functions import data and look at it. None of this calls a model or leaves a run."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from citedesk.journal.database import digest
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.identity import Company
from citedesk.market.schema import PRICES
from citedesk.market.symbols import normalize
from citedesk.records.evidence import Evidence
from citedesk.records.imports import Coverage, DataFlaw, ImportResult
from citedesk.records.runs import OnShare
from citedesk.records.tools import Stock
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_on, listed_tickers, universe_on
from citedesk.runtime.settings import given, override

ImportSource = str | os.PathLike[str] | Any
"""What is imported is a file, a folder, or a polars or pandas frame."""
_SAMPLED = 20


def import_files(
    runtime: Runtime,
    paths: Sequence[ImportSource],
    on_progress: OnShare | None,
    *,
    dry_run: bool,
    **options: Any,
) -> ImportResult:
    """Add files, folders or frames to the store. `options` are the fields of `ImportOptions`."""
    from citedesk.ingest.frames import table_of_frame
    from citedesk.ingest.importer import import_paths
    from citedesk.ingest.options import ImportOptions

    files = [
        Path(path).expanduser() if isinstance(path, str | os.PathLike) else table_of_frame(path)
        for path in paths
    ]
    return import_paths(runtime.store, files, ImportOptions(**given(options)), on_progress, dry_run=dry_run)


def coverage_of(runtime: Runtime, tickers: Sequence[str] | None, as_of: When, *, flaws: bool) -> Coverage:
    """Say what the store held on a date."""
    from citedesk.market.coverage import coverage

    return coverage(runtime.present().on(None, as_of), listed_tickers(tickers), with_flaws=flaws)


def flaws_in(runtime: Runtime, tickers: Sequence[str], as_of: When) -> list[DataFlaw]:
    """Say what was doubtful on a date in the data that `coverage_of` lists under these keys."""
    from citedesk.market.coverage import flaws_of

    return flaws_of(runtime.present().on(None, as_of), listed_tickers(tickers) or [])


def evidence_of(runtime: Runtime, ticker: str, as_of: When, overrides: Mapping[str, Any]) -> Evidence:
    """Gather what a model would see."""
    market = runtime.present()
    return evidence_on(market, _with_its_market(market, ticker), as_of, override(runtime.settings, overrides))


def symbols_of(
    runtime: Runtime, tickers: Sequence[str] | None, as_of: When, overrides: Mapping[str, Any]
) -> list[str]:
    """Return each stock's symbol on that date, once. With no tickers, return the universe."""
    market, named = runtime.present(), listed_tickers(tickers)
    if named is None:
        return universe_on(market, as_of, override(runtime.settings, overrides))
    views = {ticker: market.on(ticker, as_of) for ticker in named}
    return list(dict.fromkeys(view.symbol(view.company(ticker)) for ticker, view in views.items()))


def stocks_in(runtime: Runtime, tickers: Sequence[str] | None) -> dict[str, Stock]:
    """Describe those of the tickers that have prices, or with None all that do."""
    market, named = runtime.present(), listed_tickers(tickers)
    if named is None:
        return {key: _stock(company) for key, company in market.listed.items()}
    return {ticker: _stock(company) for ticker in named if (company := market.find(ticker))}


def last_price_day(runtime: Runtime) -> date | None:
    """Find the newest day with prices, from a sample of the stocks so that it is quick in any store."""
    market = runtime.present()
    sample = list(market.listed)[:_SAMPLED]
    span = market.span(PRICES, sample) if sample else None
    return span[1].date() if span else None


def data_version(runtime: Runtime) -> str:
    """Return a digest of the store's manifest."""
    return digest(runtime.store.snapshot().files)


def _with_its_market(market: AsOf, ticker: str) -> str:
    """Return `BANKO.NS` for `BANKO`, if that has no prices and only one market lists such a symbol."""
    if market.find(ticker):
        return ticker
    twins = [key for key in market.listed if "." in key and key.rpartition(".")[0] == normalize(ticker)]
    return twins[0] if len(twins) == 1 else ticker


def _stock(company: Company) -> Stock:
    return Stock(ticker=company.id, name=company.name, exchange=company.exchange, currency=company.currency)
