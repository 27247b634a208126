"""This module says what the store holds. Each answer is kept until the store changes."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from citedesk.records.imports import Coverage, DataFlaw
from citedesk.web.services.service import Service

_MOST_OFFERED = 3


class NextStep(NamedTuple):
    """This is a stock on which a note can be written."""

    ticker: str
    name: str | None
    as_of: date
    """This is the last day for which it has a price."""


def next_steps(service: Service, tickers: Sequence[str], as_of: date | None) -> list[NextStep]:
    """Return a few of these stocks that had prices on a date: those with the most kinds of data, and the most."""
    stocks = {stock.ticker: stock for stock in service.workspace.stocks(tickers).values()} if tickers else {}
    held = counts_on(service, as_of).tickers if stocks else {}
    priced = [ticker for ticker in stocks if "prices" in held.get(ticker, ())]
    priced.sort(key=lambda ticker: (-len(held[ticker]), -sum(span.rows for span in held[ticker].values())))
    return [NextStep(one, stocks[one].name, held[one]["prices"].last) for one in priced[:_MOST_OFFERED]]


def last_price_day(service: Service) -> date | None:
    """Return the last day for which the store has a price."""
    return service.cache.get("last price day", lambda: service.workspace.last_price_day)


def counts_on(service: Service, as_of: date | str | None) -> Coverage:
    """Count what was known on a date, without looking for flaws."""
    return service.cache.get(("counts", as_of), lambda: service.workspace.coverage(None, as_of, flaws=False))


def flaws_on(service: Service, tickers: Sequence[str], as_of: date | str | None) -> list[DataFlaw]:
    """Find the flaws of some tickers. That reads each of their bars, so a page asks for its own alone."""
    return service.cache.get(("flaws", as_of, *tickers), lambda: service.workspace.data_flaws(tickers, as_of))
