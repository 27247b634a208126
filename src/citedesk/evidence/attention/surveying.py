"""This module looks over many stocks at once for what happened to them in a period."""

from collections.abc import Sequence
from datetime import datetime

from citedesk.market.asof import AsOf
from citedesk.market.prices import price_grid
from citedesk.records.digest import DigestStock
from citedesk.settings.signals import SignalOptions


def survey(view: AsOf, tickers: Sequence[str], since: datetime, settings: SignalOptions) -> list[DigestStock]:
    """Return each stock with the reasons that market data gives for the period (`since`, cutoff]."""
    stocks = []
    for company in map(view.company, tickers):
        calendar = view.calendar(company.exchange)
        grid = price_grid(view, [company.id], calendar, calendar.session_at(since))
        close = float(grid.close[-1, 0]) if grid.live[-1, 0] else None
        stocks.append(
            DigestStock(
                ticker=view.symbol(company), name=company.name, close=close, currency=company.currency
            )
        )
    return stocks
