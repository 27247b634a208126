"""This module works out the trades that decisions make of a user's holdings."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import Floats
from citedesk.records.evidence import SIDES, Action
from citedesk.records.portfolio import Holdings, LimitUse, Trade
from citedesk.risk.currencies import cash_to_convert, with_currencies
from citedesk.risk.engine import book, measures, within_limits
from citedesk.risk.exposures import ExposureReader, Exposures, sectors_of
from citedesk.risk.valuation import Valuation
from citedesk.settings.portfolio import Limits
from citedesk.text.formatting import whole_currency


class Portfolio:
    """A portfolio is the stocks held and those under review, each with its price and its weight."""

    def __init__(
        self, view: AsOf, holdings: Holdings, tickers: Sequence[str], limits: Limits, capital: float | None
    ) -> None:
        self._view, self._limits, self._capital = view, limits, capital
        self._reviewed = [view.company(ticker) for ticker in tickers]
        if holdings.currency is None:
            holdings = with_currencies(view, holdings, None, self._reviewed)
        self._valuation = valuation = Valuation(view, holdings, self._reviewed, capital)
        self._by_cutoff: dict[datetime, Valuation | None] = {view.cutoff: valuation}
        self.holdings = holdings.model_copy(update={"cash": valuation.cash, "other": valuation.other})
        self.companies, self.currency, self.value = valuation.companies, valuation.currency, valuation.value
        self.rates, self.notes = valuation.rates.used, list(holdings.notes)
        self._note_what_is_assumed()
        self._elsewhere = valuation.other / self.value if self.value else 0

        restricted = {view.owner(ticker).id for ticker in limits.restricted}
        sectors = sectors_of(self.companies)
        self._stocks = Exposures.joined(
            [
                ExposureReader(market.grid, market.companies, sectors, restricted).at(
                    len(market.grid.age) - 1, self.value and self.value / market.rate
                )
                for market in valuation.markets
            ]
        )

    def position(self, ticker: str, cutoff: datetime) -> dict[str, float]:
        """Return the facts about a position, from the book as it stood at that stock's own cutoff.

        Another market, a coin or a rate can close later. Where the book cannot be valued without such a close,
        there are no facts.
        """
        if cutoff not in self._by_cutoff:
            try:
                earlier = Valuation(self._view.at(cutoff), self.holdings, self._reviewed, self._capital)
            except CitedeskError:
                earlier = None
            self._by_cutoff[cutoff] = earlier
        if valuation := self._by_cutoff[cutoff]:
            return valuation.facts_of(self._view.company(ticker))
        self.notes.append(
            Phrase(
                "The desk did not see the position in {ticker}: the book had no value yet at its close.",
                ticker=ticker,
            )
        )
        return {}

    def trades(self, decisions: Mapping[str, Action | None]) -> tuple[list[Trade], list[LimitUse]]:
        """Return a trade for each stock, and how much of each limit is used.

        A hold is no view, so it leaves a position as it is. So does having no decision.
        """
        held, limits, prices = self._valuation.weights, self._limits, self._valuation.prices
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
        share = np.nan_to_num(prices / self.value, nan=1.0) if self.value else None
        coins = np.array([company.kind == "crypto" for company in self.companies], dtype=bool)
        sized = within_limits(
            wanted, held, self._stocks, limits, None if share is None else share / np.where(coins, 1e6, 1)
        )

        def count(weights: Floats) -> list[Any]:
            found = weights / share if share is not None else np.full(len(weights), np.nan)
            return [
                None if np.isnan(n) else n + 0.0
                for n in np.where(np.isnan(prices), np.nan, found).round(6).tolist()
            ]

        columns = {
            "price": [None if np.isnan(price) else price for price in prices.round(8).tolist()],
            "shares": count(held),
            "share_change": list(map(self._within_what_is_held, self.companies, count(sized.weights - held))),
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
                **self._local_quote(company),
                **{name: values[column] for name, values in columns.items()},
            )
            for column, company in enumerate(self.companies)
        ]
        if unknown := int((np.isinf(self._stocks.daily_value) & (sized.weights != held)).sum()):
            self.notes.append(
                Phrase.plural(
                    "The limit on a day's volume is not applied to {count:,} trade, for lack of a volume or a value.",
                    "The limit on a day's volume is not applied to {count:,} trades, for lack of a volume or a value.",
                    unknown,
                )
            )
        before, after = (measures(weights, held, self._stocks) for weights in (held, sized.weights))
        uses = [
            LimitUse(name=n, limit=getattr(limits, n), before=round(before[n], 8), after=round(after[n], 8))
            for n in before
            if n != "max_sector" or self._stocks.sector.any()
        ]
        return trades, uses

    def _within_what_is_held(self, company: Company, change: float | None) -> float | None:
        """Cut a long-only book's sale to the shares that the file gives, whatever rounding or weights imply."""
        counts = [lot.shares for lot in self._valuation.lots.get(company.id, [])]
        if change is None or not self._limits.long_only or None in counts:
            return change
        return max(change, -max(math.fsum(filter(None, counts)), 0)) + 0.0

    def _local_quote(self, company: Company) -> dict[str, Any]:
        currency, unit = whole_currency(company.currency)
        close = float(self._valuation.closes[self._valuation.column[company.id]])
        if currency == self.currency or math.isnan(close):
            return {}
        return {"local_price": round(close * unit, 8), "local_currency": currency}

    def _note_what_is_assumed(self) -> None:
        view, limits, holdings = self._view, self._limits, self.holdings
        for ticker in dict.fromkeys(position.ticker for position in holdings.positions):
            if not view.find(ticker):
                self.notes.append(
                    Phrase(
                        "{ticker} has no prices. It counts at the file's value, and is not traded.",
                        ticker=ticker,
                    )
                )
        if unknown_tickers := [ticker for ticker in limits.restricted if not view.find(ticker)]:
            self.notes.append(
                Phrase(
                    "Check the restricted list: there are no prices for {tickers}.",
                    tickers=", ".join(unknown_tickers[:10]),
                )
            )
        if unplaced := [company for company in self.companies if not company.sector]:
            self.notes.append(
                Phrase.plural(
                    "The limit on sectors leaves out {count:,} stock with no sector. Import a companies table with it.",
                    "The limit on sectors leaves out {count:,} stocks with no sector. "
                    "Import a companies table that has them.",
                    len(unplaced),
                )
            )
        estimated = [p.ticker for p in holdings.positions if p.shares is None and not holdings.by_weight]
        if estimated:
            self.notes.append(
                Phrase(
                    "The shares of {tickers} are worked out from their value. Check them before selling.",
                    tickers=", ".join(estimated[:10]),
                )
            )
        if holdings.by_weight and self._capital is None:
            self.notes.append(
                Phrase(
                    "The holdings are weights, so there are no share changes. Give the capital to get them."
                )
            )
        if self.rates:
            closes = ", ".join(f"{close.symbol} {close.rate:.6g} ({close.day})" for close in self.rates)
            self.notes.append(
                Phrase("Converted to {currency} at {closes}.", currency=self.currency, closes=closes)
            )
        if cash_to_convert(holdings, self._valuation.rates) != holdings.cash_balances:
            self.notes.append(
                Phrase("The cash is converted at the file's own rates, since the store lacks one.")
            )
