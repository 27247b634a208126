"""This module finds the stocks that a person may mean by what they type."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citedesk.records.tools import Stock
from citedesk.web.services.service import Service

_MOST_SUGGESTED = 8
_MOST_WORDS_LOOKED_UP = 60


class Meaning(NamedTuple):
    """This is one way to read a text that has companies' names in it."""

    tickers: list[str]
    label: str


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


def meanings(service: Service, text: str) -> list[Meaning]:
    """Return what a text may mean: each company that it could name, or else its list with tickers for the names."""
    typed = tickers_in(text)
    if not typed or len(typed) > _MOST_WORDS_LOOKED_UP or _are_tickers(service, typed):
        return []
    stocks = list(stocks_by_ticker(service).values())
    if companies := _named(stocks, text.strip())[:_MOST_SUGGESTED]:
        return [Meaning([one.ticker], f"{one.ticker} · {one.name}") for one in companies]
    tickers = [ticker for part in re.split("[,;]", text) for ticker in _tickers_for(service, part.strip())]
    return [Meaning(tickers, ", ".join(tickers))] if tickers != [word.upper() for word in typed] else []


def _are_tickers(service: Service, words: Sequence[str]) -> bool:
    return len(service.workspace.stocks(words)) == len(set(words))


def _tickers_for(service: Service, text: str) -> list[str]:
    """Read a text as one company's name or, failing that, word by word. What names no one company stays as it is."""
    words = tickers_in(text)
    if words and not _are_tickers(service, words):
        whole_words = re.compile(rf"\b{re.escape(text)}(?!\w)", re.IGNORECASE)
        named = [
            one.ticker for one in stocks_by_ticker(service).values() if whole_words.search(one.name or "")
        ]
        if len(named) == 1:
            return named
        if len(words) > 1:
            return [ticker for word in words for ticker in _tickers_for(service, word)]
    return [word.upper() for word in words]


def _named(stocks: Sequence[Stock], text: str) -> list[Stock]:
    at_a_word = re.compile(rf"\b{re.escape(text)}", re.IGNORECASE)
    return [stock for stock in stocks if at_a_word.search(stock.name or "")]
