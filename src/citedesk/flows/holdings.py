"""`holdings` shows how a book of positions is read."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.exchange_rates import DOLLAR, ExchangeRates
from citedesk.records.holdings_file import HoldingsFile
from citedesk.records.portfolio import Holdings
from citedesk.risk.cross_checks import conflicts_in
from citedesk.risk.currencies import cash_to_convert, converted, with_currencies
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override
from citedesk.settings.portfolio import PortfolioOptions

HoldingsSource = str | os.PathLike[str] | HoldingsFile | Mapping[str, float] | None
"""Holdings come as a file's path or its content, or as shares by ticker with `CASH` for the cash."""
_MOST_CONFLICTS = 3


def show_holdings(
    runtime: Runtime,
    source: HoldingsSource,
    as_of: When,
    columns: Mapping[str, str] | None,
    overrides: Mapping[str, Any],
) -> Holdings:
    """Read holdings as a proposal on that date would. What would stop the proposal is listed, and not raised."""
    settings, market = override(runtime.settings, overrides), runtime.present()
    holdings = with_currencies(market, load_holdings(source, settings, columns), settings.currency)
    view = view_for(market, [position.ticker for position in holdings.positions], as_of)
    rates, currency = ExchangeRates(view), holdings.currency or DOLLAR
    conflicts = [*holdings.conflicts, *conflicts_in(view, holdings)]
    sums = {}
    for name, balances in (("cash", cash_to_convert(holdings, rates)), ("other", holdings.other_balances)):
        convertible = [part for part in balances if rates.find(part.currency or currency, currency)]
        sums[name] = converted(convertible, rates, currency)
        conflicts += [
            f"{part.amount:,.2f} {part.currency} is left out of `{name}`. "
            + rates.why_missing(part.currency or currency, currency)
            for part in balances
            if part not in convertible
        ]
    priced = filter(None, (view.find(position.ticker) for position in holdings.positions))
    quoted = sorted({company.currency for company in priced})
    conflicts += [rates.why_missing(code, currency) for code in quoted if not rates.find(code, currency)]
    return holdings.model_copy(update={**sums, "conflicts": conflicts})


def load_holdings(
    source: HoldingsSource, settings: PortfolioOptions, columns: Mapping[str, str] | None
) -> Holdings:
    """Read holdings. With none, the book is all cash."""
    from citedesk.ingest.holdings import holdings_of_shares, read_holdings

    if source is None:
        return Holdings(by_weight=True)
    if isinstance(source, Mapping):
        return holdings_of_shares(source)
    if not isinstance(source, HoldingsFile):
        return read_holdings(Path(source).expanduser(), settings.decimal, columns, settings.ticker_map)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, source.name)
        file.write_bytes(source.content)
        try:
            return load_holdings(file, settings, columns)
        except CitedeskError as error:
            raise CitedeskError(error.code, error.message.replace(f"{folder}{os.sep}", "")) from None


def view_for(market: AsOf, tickers: Sequence[str], as_of: When) -> AsOf:
    """Return the market at the last of the stocks' closes on that date."""
    if not tickers:
        return market.on(None, as_of)
    return market.at(max(market.cutoff_for(ticker, as_of)[0] for ticker in tickers))


def stop_at_conflicts(view: AsOf, holdings: Holdings) -> None:
    """Raise an error if the holdings disagree with themselves or with the store."""
    conflicts = [*holdings.conflicts, *conflicts_in(view, holdings)]
    if conflicts:
        message = f"{holdings.source}: {' '.join(conflicts[:_MOST_CONFLICTS])}"
        if len(conflicts) > _MOST_CONFLICTS:
            message += f" `citedesk holdings` lists all {len(conflicts)} conflicts."
        raise CitedeskError("bad_holdings", message)
