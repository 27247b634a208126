"""This module finds the stocks that a frame is asked for, on each exchange, and gathers their rows."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.frames import columns
from citedesk.frames.asking import Names, listed
from citedesk.frames.exchange_view import ExchangeView
from citedesk.market.identity import Company
from citedesk.market.schema import Columns
from citedesk.market.universe import candidates

ReadRows = Callable[[ExchangeView, list[str]], pl.DataFrame]


class Stock(NamedTuple):
    """This is a company, under the ticker that it has at the cutoff."""

    ticker: str
    company: Company


class Stocks:
    """These are the companies that have a price by their exchange's cutoff."""

    def __init__(self, exchanges: Mapping[str, ExchangeView], tested: Collection[str] | None) -> None:
        """`tested` has the ids of a backtest's stocks, which are then the universe."""
        self.exchanges, self.tested = exchanges, tested

    @cached_property
    def everyone(self) -> dict[str, Stock]:
        """Return them all by id, in order of ticker. The order of their ids would betray later symbols."""
        found = [
            Stock(exchange.view.unique_symbol(company), company)
            for name, exchange in self.exchanges.items()
            for company in exchange.view.listed.values()
            if company.exchange == name
        ]
        return {stock.company.id: stock for stock in sorted(found, key=lambda stock: stock.ticker)}

    @cached_property
    def universe(self) -> list[Stock]:
        """Return the stocks that a frame has unless others are named. Those that stopped trading stay."""
        members = self.tested
        if members is None:
            members = set()
            for name, exchange in self.exchanges.items():
                options = exchange.loader.options
                members.update(candidates(exchange.view, name, options.universe, options.benchmark))
            members = members or self.everyone
        return [stock for key, stock in self.everyone.items() if key in members]

    @property
    def main_exchange(self) -> ExchangeView:
        """Return the exchange that has most of the universe."""
        counts = Counter(stock.company.exchange for stock in self.universe)
        return self.exchanges[max(sorted(counts or self.exchanges), key=lambda name: counts[name])]

    def named(self, tickers: Names) -> list[Stock]:
        """Return the stocks that these old or new symbols mean, or the universe if there are none."""
        asked = listed(tickers)
        if asked is None:
            return self.universe
        by_ticker = {stock.ticker: stock for stock in self.everyone.values()}
        found = (by_ticker.get(ticker) or self._find(ticker) for ticker in asked)
        return list({stock.ticker: stock for stock in found}.values())

    def _find(self, ticker: str) -> Stock:
        main = self.main_exchange
        exchange = self.exchanges.get(main.view.owner(ticker).exchange, main)
        return self.everyone[exchange.view.company(ticker).id]

    def gather(self, tickers: Names, read: ReadRows, schema: Columns) -> pl.DataFrame:
        """Return the stocks' rows with exactly these columns, in order of the first and then of ticker."""
        stocks = sorted(self.named(tickers), key=lambda stock: stock.ticker)
        symbols = pl.Series([stock.ticker for stock in stocks], dtype=pl.String)
        ids = pl.Enum([stock.company.id for stock in stocks])
        place = pl.col("company").cast(ids, strict=False).to_physical()
        others = [name for name in schema if name != "ticker"]
        parts = []
        for name, exchange in self.exchanges.items():
            companies = [stock.company.id for stock in stocks if stock.company.exchange == name]
            if companies and len(rows := read(exchange, companies)):
                parts.append(rows.select(*others, place=place).drop_nulls("place"))
        if not parts:
            return pl.DataFrame(schema=schema)
        rows = pl.concat(parts)
        order = np.lexsort((rows["place"].to_numpy(), rows[others[0]].to_physical().to_numpy()))
        rows = rows[order]
        return rows.with_columns(ticker=symbols.gather(rows["place"])).select(list(schema))

    def table(self, tickers: Names) -> pl.DataFrame:
        """Return a row for each of the named companies, or for every one."""
        stocks = list(self.everyone.values()) if tickers is None else self.named(tickers)
        members = {stock.ticker for stock in self.universe}
        spans: dict[str, tuple[date, date, bool]] = {}
        for name, exchange in self.exchanges.items():
            if companies := [stock.company.id for stock in stocks if stock.company.exchange == name]:
                spans |= exchange.price_spans(companies)
        rows = []
        for ticker, company in stocks:
            called = company.name_on(self.exchanges[company.exchange].view.day_of(company))
            kind = "fund" if company.seems_fund else company.kind
            details = (called, company.sector, company.industry, company.exchange, company.currency, kind)
            rows.append((ticker, *details, *spans[company.id], ticker in members))
        return pl.DataFrame(rows, columns.COMPANIES, orient="row")
