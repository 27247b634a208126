"""This tool sets companies side by side. Its docstring is sent to models, so a change to it changes a prompt."""

from typing import Annotated

from pydantic import Field

from citedesk.evidence import comparing
from citedesk.records.comparison import StockComparison
from citedesk.tools.builtin import When
from citedesk.tools.clock import Clock
from citedesk.tools.registry import tool

_Tickers = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=24)]],
    Field(min_length=1, max_length=8, description="Symbols. One alone is compared with its peers."),
]


@tool(type="mixed", read_only=True)
def compare(clock: Clock, tickers: _Tickers, as_of: When = None) -> StockComparison:
    """Stocks' growth, margins, valuation and returns side by side, with their median."""
    views = {ticker: clock.view(ticker, as_of) for ticker in tickers}
    return comparing.compare([(view, view.company(ticker)) for ticker, view in views.items()], clock.options)
