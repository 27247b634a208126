"""This module values a user's holdings at one cutoff, and works out the trades that decisions make of them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, Floats, price_grid
from citedesk.market.schema import PRICES
from citedesk.records.evidence import SIDES, Action
from citedesk.records.portfolio import Holdings, LimitUse, Position, Trade
from citedesk.risk.engine import book, measures, within_limits
from citedesk.risk.exposures import RISK_SESSIONS, ExposureReader, Exposures, sectors_of
from citedesk.settings.portfolio import Limits
from citedesk.text.formatting import whole_currency

_MOST_GROWTH = 8


class Portfolio:
    """A portfolio is the stocks held and those under review, each with its price and its weight."""

    def __init__(
        self, view: AsOf, holdings: Holdings, tickers: Sequence[str], limits: Limits, capital: float | None
    ) -> None:
        self._view, self._limits, self.notes = view, limits, list(holdings.notes)
        self._lots: dict[str, list[Position]] = defaultdict(list)
        for position in holdings.positions:
            self._lots[self._company(position).id].append(position)
        by_id = {
            company.id: company for company in (*map(view.company, tickers), *map(view.owner, self._lots))
        }
        self.companies = sorted(by_id.values(), key=lambda company: (company.exchange, company.id))
        self._column = {company.id: column for column, company in enumerate(self.companies)}
        self.currency = _one_currency(self.companies, holdings)

        restricted = {view.owner(ticker).id for ticker in limits.restricted}
        sectors = sectors_of(self.companies)
        if unknown_tickers := [ticker for ticker in limits.restricted if not view.find(ticker)]:
            self.notes.append(
                Phrase(
                    "Check the restricted list: there are no prices for {tickers}.",
                    tickers=", ".join(unknown_tickers[:10]),
                )
            )
        if unplaced := [company for company in self.companies if not company.sector]:
            self.notes.append(
                Phrase(
                    "max_sector leaves out {count:,} stocks with no sector. Import a companies table that has them.",
                    count=len(unplaced),
                )
            )
        readers, closes = [], []
        for exchange in sorted({company.exchange for company in self.companies}):
            listed, calendar = [c for c in self.companies if c.exchange == exchange], view.calendar(exchange)
            first = calendar.session_at(view.cutoff) - RISK_SESSIONS - MAX_AGE
            grid = price_grid(view, [company.id for company in listed], calendar, first, ["volume"])
            readers.append(
                (
                    ExposureReader(grid, listed, sectors, restricted),
                    len(grid.age) - 1,
                    whole_currency(listed[0].currency)[1],
                )
            )
            closes += [
                self._price(company, close) for company, close in zip(listed, grid.close[-1], strict=True)
            ]
        self.prices: Floats = np.array(closes)

        self.value, self.weights = self._weigh(holdings, capital)
        self._elsewhere = holdings.other / self.value if self.value else 0
        self._stocks = Exposures.joined(
            [reader.at(row, self.value and self.value / unit) for reader, row, unit in readers]
        )

    def position(self, ticker: str) -> dict[str, float]:
        """Return the stock's weight and its gain on cost, by the ids of the facts that the desk is given."""
        company = self._view.company(ticker)
        column, lots = self._column[company.id], self._lots.get(company.id, [])
        facts = {"position_weight": 100 * float(self.weights[column])}
        price = float(self.prices[column])
        costs = [_paid(lot, price, whole_currency(company.currency)[1]) for lot in lots]
        if None not in costs and (paid := sum(filter(None, costs))):
            facts["position_gain"] = 100 * (sum(lot.shares or 0 for lot in lots) * price - paid) / abs(paid)
        return facts

    def trades(self, decisions: Mapping[str, Action | None]) -> tuple[list[Trade], list[LimitUse]]:
        """Return a trade for each stock, and how much of each limit is used.

        A hold is no view, so it leaves a position as it is. So does having no decision.
        """
        held, limits = self.weights, self._limits
        actions = {self._view.company(ticker).id: action for ticker, action in decisions.items()}
        sides = np.array(
            [SIDES.get(actions.get(company.id) or "", 0) for company in self.companies], dtype=np.int8
        )
        staying = within_limits(np.where(sides == 0, held, 0), held, self._stocks, limits).weights
        spare = max(1 - self._elsewhere - np.abs(staying[sides == 0]).sum(), 0)
        fresh = spare * book(sides[None], limits.long_only)[0]
        if not spare and (sides > 0).any():
            self.notes.append(
                Phrase("The positions that stay take all the capital, so none is left for the buys.")
            )
        wanted = np.where((sides == 0) | (sides * held > np.abs(fresh)), held, fresh)
        share = np.nan_to_num(self.prices / self.value, nan=1.0) if self.value else None
        coins = np.array([company.kind == "crypto" for company in self.companies], dtype=bool)
        sized = within_limits(
            wanted, held, self._stocks, limits, None if share is None else share / np.where(coins, 1e6, 1)
        )

        def count(weights: Floats) -> list[Any]:
            found = weights / share if share is not None else np.full(len(weights), np.nan)
            return [
                None if np.isnan(n) else n + 0.0
                for n in np.where(np.isnan(self.prices), np.nan, found).round(6).tolist()
            ]

        columns = {
            "price": [None if np.isnan(price) else price for price in self.prices.round(8).tolist()],
            "shares": count(held),
            "share_change": count(sized.weights - held),
            "weight": (held.round(10) + 0.0).tolist(),
            "wanted_weight": (wanted.round(10) + 0.0).tolist(),
            "target_weight": (sized.weights.round(10) + 0.0).tolist(),
        }
        day = self._view.cutoff.date()
        trades = [
            Trade(
                ticker=company.symbol_on(day),
                name=company.name_on(day),
                sector=company.sector,
                view=actions.get(company.id),
                limits=[name for name, cut in sized.cuts.items() if cut[column]],
                **{name: values[column] for name, values in columns.items()},
            )
            for column, company in enumerate(self.companies)
        ]
        if unknown := int((np.isinf(self._stocks.daily_value) & (sized.weights != held)).sum()):
            self.notes.append(
                Phrase(
                    "max_volume_share is not applied to {count:,} trades, for lack of a volume or a value.",
                    count=unknown,
                )
            )
        before, after = (measures(weights, held, self._stocks) for weights in (held, sized.weights))
        uses = [
            LimitUse(name=n, limit=getattr(limits, n), before=round(before[n], 8), after=round(after[n], 8))
            for n in before
            if n != "max_sector" or self._stocks.sector.any()
        ]
        return trades, uses

    def _company(self, position: Position) -> Company:
        """Return the position's company.

        One with no prices counts if the file has both its shares and their value. A subtotal has no shares.
        """
        if self._view.find(position.ticker) or not (position.shares and position.value):
            return self._view.company(position.ticker)
        self.notes.append(
            Phrase(
                "{ticker} has no prices. It counts at the file's value, and is not traded.",
                ticker=position.ticker,
            )
        )
        return self._view.owner(position.ticker)

    def _price(self, company: Company, close: float) -> float:
        if np.isnan(close) and company.id in self._view.listed:  # stale since before the grid
            close = self._view.rows(PRICES, [company.id], columns=["close"])["close"][-1]
        return close * whole_currency(company.currency)[1]

    def _weigh(self, holdings: Holdings, capital: float | None) -> tuple[float | None, Floats]:
        amounts = np.zeros(len(self.companies))
        for key, lots in self._lots.items():
            price = self.prices[self._column[key]]
            for lot in lots:
                priced = lot.shares is not None and not np.isnan(price)
                worth = (lot.shares or 0) * price if priced else lot.value or 0
                amounts[self._column[key]] += (lot.weight or 0) if holdings.by_weight else worth
        if holdings.by_weight:
            if capital is None:
                self.notes.append(
                    Phrase(
                        "The holdings are weights, so there are no share changes. --capital gives them a value."
                    )
                )
            return capital, amounts
        value = capital or float(amounts.sum()) + holdings.cash + holdings.other
        if value <= 0:
            raise CitedeskError(
                "bad_holdings", "The holdings are worth nothing or less. Add their cash, or --capital."
            )
        return value, amounts / value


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


def _one_currency(companies: Sequence[Company], holdings: Holdings) -> str:
    currencies = {whole_currency(company.currency)[0] for company in companies}
    if not holdings.by_weight:
        currencies |= set(holdings.currencies)
    if len(currencies) > 1:
        message = (
            f"The holdings are in {' and '.join(sorted(currencies))}. Make a proposal for each currency."
        )
        raise CitedeskError("bad_holdings", message)
    return next(iter(currencies), "USD")
