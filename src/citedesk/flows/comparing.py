"""This module compares stocks on a date."""

from collections.abc import Mapping, Sequence
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.evidence.comparing import compare
from citedesk.market.cutoff import When
from citedesk.records.comparison import StockComparison
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import listed_tickers
from citedesk.runtime.settings import override


def comparison_of(
    runtime: Runtime, tickers: Sequence[str], as_of: When, overrides: Mapping[str, Any]
) -> StockComparison:
    """Set the stocks side by side, or one stock beside its peers. A date means each one's own close."""
    named = listed_tickers(tickers)
    if not named:
        raise CitedeskError(
            "usage", "Name one stock to compare with its peers, or several, as in `compare AAPL MSFT`."
        )
    market = runtime.present()
    views = {ticker: market.on(ticker, as_of) for ticker in named}
    stocks = [(view, view.company(ticker)) for ticker, view in views.items()]
    return compare(stocks, override(runtime.settings, overrides))
