"""This module finds the stocks that a person may mean by what they type."""

import re
from collections.abc import Sequence

from citedesk.records.tools import Stock
from citedesk.web.services.service import Service

_MOST_SUGGESTED = 8


def stocks_by_ticker(service: Service) -> dict[str, Stock]:
    """Describe every stock that has prices."""
    return service.cache.get("stock of each ticker", service.workspace.stocks)


def suggestions(service: Service, text: str) -> list[Stock]:
    """Return the stocks whose ticker starts with a text, and then those with a word of their name that does."""
    typed, stocks = text.strip().upper(), stocks_by_ticker(service).values()
    by_ticker = sorted((one for one in stocks if one.ticker.startswith(typed)), key=lambda one: one.ticker)
    by_name = [stock for stock in _named(list(stocks), typed) if not stock.ticker.startswith(typed)]
    return [*by_ticker, *by_name][:_MOST_SUGGESTED]


def tickers_in(text: str) -> list[str]:
    """Split what a person typed or pasted into tickers."""
    return re.findall(r"[^\s,;]+", text)


def companies_meant(service: Service, text: str) -> list[Stock]:
    """Return the companies that a text may be the name of, unless it is all tickers that have prices."""
    tickers = tickers_in(text)
    if len(service.workspace.stocks(tickers[:_MOST_SUGGESTED])) == len(set(tickers[:_MOST_SUGGESTED])):
        return []
    return _named(list(stocks_by_ticker(service).values()), text.strip())[:_MOST_SUGGESTED]


def _named(stocks: Sequence[Stock], text: str) -> list[Stock]:
    at_a_word = re.compile(rf"\b{re.escape(text)}", re.IGNORECASE)
    return [stock for stock in stocks if at_a_word.search(stock.name or "")]
