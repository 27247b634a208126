"""This module values a book at one cutoff, with the closes and the exchange rates that were known by then."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.exchange_rates import DOLLAR, ExchangeRates
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, Floats, PriceGrid, price_grid
from citedesk.market.schema import PRICES
from citedesk.records.portfolio import Holdings, Position
from citedesk.risk.currencies import cash_to_convert, converted
from citedesk.risk.exposures import RISK_SESSIONS
from citedesk.text.formatting import whole_currency

_MOST_GROWTH = 8


class Market(NamedTuple):
    """These are the book's stocks that share an exchange and a currency, with their recent prices."""

    companies: list[Company]
    grid: PriceGrid
    rate: float
    """One of the unit that they are quoted in is worth this much of the book's currency."""


class Valuation:
    """A valuation gives each stock's price in the book's currency, and its weight."""

    def __init__(
        self, view: AsOf, holdings: Holdings, reviewed: Sequence[Company], capital: float | None
    ) -> None:
        self._view, self.rates, self.currency = view, ExchangeRates(view), holdings.currency or DOLLAR
        self.lots: dict[str, list[Position]] = defaultdict(list)
        by_id = {company.id: company for company in reviewed}
        for position in holdings.positions:
            company = self._company(position)
            by_id[company.id] = company
            self.lots[company.id].append(position)
        self.companies = sorted(by_id.values(), key=lambda company: (*_market_of(company), company.id))
        self.column = {company.id: column for column, company in enumerate(self.companies)}
        self.markets = [self._market(list(listed)) for _, listed in groupby(self.companies, _market_of)]
        self.closes: Floats = np.array([close for market in self.markets for close in self._closes(market)])
        """The closes are in the unit that each stock is quoted in."""
        self.prices: Floats = self.closes * [market.rate for market in self.markets for _ in market.companies]
        self.cash = converted(cash_to_convert(holdings, self.rates), self.rates, self.currency)
        self.other = converted(holdings.other_balances, self.rates, self.currency)
        self.value, self.weights = self._weigh(holdings.by_weight, capital)

    def facts_of(self, company: Company) -> dict[str, float]:
        """Return the stock's weight and its gain on cost, by the ids of the facts that the desk is given."""
        column, lots = self.column[company.id], self.lots.get(company.id, [])
        facts = {"position_weight": 100 * float(self.weights[column])}
        currency, unit = whole_currency(company.currency)
        price = float(self.closes[column]) * unit
        # A cost in another currency was paid at a rate that is not known.
        if all(
            whole_currency(lot.cost_currency or lot.value_currency or currency)[0] == currency for lot in lots
        ):
            costs = [_paid(lot, price, unit) for lot in lots]
            if None not in costs and (paid := sum(filter(None, costs))):
                facts["position_gain"] = (
                    100 * (sum(lot.shares or 0 for lot in lots) * price - paid) / abs(paid)
                )
        return facts

    def _company(self, position: Position) -> Company:
        """Return the position's company.

        One with no prices counts if the file has both its shares and their value. A subtotal has no shares.
        """
        if position.shares == 0 or (position.shares and position.value is not None):
            return self._view.owner(position.ticker)
        try:
            return self._view.company(position.ticker)
        except CitedeskError as error:
            in_app = Phrase(
                "The holdings have {ticker}, which has no prices on that date. "
                "Add it under Add data, or give its market value beside its shares.",
                ticker=position.ticker,
            )
            raise CitedeskError(error.code, error.message, in_app=in_app) from None

    def _market(self, companies: list[Company]) -> Market:
        view, calendar = self._view, self._view.calendar(companies[0].exchange)
        first = calendar.session_at(view.cutoff) - RISK_SESSIONS - MAX_AGE
        grid = price_grid(view, [company.id for company in companies], calendar, first, ["volume"])
        if any(company.id in view.listed for company in companies):
            return Market(companies, grid, self.rates.rate(companies[0].currency, self.currency))
        return Market(companies, grid, 1.0)  # there is no price to convert

    def _closes(self, market: Market) -> list[float]:
        closes = []
        for company, close in zip(market.companies, market.grid.close[-1], strict=True):
            if np.isnan(close) and company.id in self._view.listed:  # stale since before the grid
                closes.append(self._view.rows(PRICES, [company.id], columns=["close"])["close"][-1])
            else:
                closes.append(close)
        return closes

    def _weigh(self, by_weight: bool, capital: float | None) -> tuple[float | None, Floats]:
        amounts = np.zeros(len(self.companies))
        for key, lots in self.lots.items():
            column = self.column[key]
            for lot in lots:
                amounts[column] += (lot.weight or 0) if by_weight else self._worth(lot, self.prices[column])
        if by_weight:
            return capital, amounts
        value = capital or float(amounts.sum()) + self.cash + self.other
        if value <= 0:
            raise CitedeskError(
                "bad_holdings",
                "The holdings are worth nothing or less. Add their cash, or --capital.",
                in_app=Phrase("The holdings are worth nothing or less. Add their cash, or give the capital."),
            )
        return value, amounts / value

    def _worth(self, lot: Position, price: float) -> float:
        if lot.shares is not None and not np.isnan(price):
            return lot.shares * price
        if not lot.value:
            return 0
        value = lot.value * self.rates.rate(lot.value_currency or self.currency, self.currency)
        return math.copysign(value, lot.shares or value)


def _market_of(company: Company) -> tuple[str, str]:
    return company.exchange, company.currency


def _paid(lot: Position, price: float, unit: float) -> float | None:
    """Return what the lot cost, or None if that is ambiguous: a "cost basis" can be the position's or a share's."""
    if not lot.shares or not lot.cost:
        return None
    totals = {abs(lot.cost)} if lot.cost_is_total else {abs(lot.cost), abs(lot.cost * lot.shares)}
    totals |= {total * unit for total in totals}  # and it may be in pence
    likely = [
        total
        for total in totals
        if len(totals) == 1 or 1 / _MOST_GROWTH < total / abs(lot.shares * price) < _MOST_GROWTH
    ]
    return math.copysign(likely[0], lot.shares) if len(likely) == 1 else None
