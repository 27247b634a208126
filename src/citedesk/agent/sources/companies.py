"""This module tells a conversation's sources what the store knows of their companies."""

from collections.abc import Collection
from datetime import date, datetime

from citedesk.evidence.audit.companies import companies_spoken_of, every_name
from citedesk.evidence.audit.fiscal_names import FiscalNames
from citedesk.market.asof import AsOf
from citedesk.market.symbols import MARKET
from citedesk.signals.financial_history import history_of


class Companies:
    """This knows the listed companies, and those that tools have named."""

    def __init__(self, view: AsOf) -> None:
        self._view = view
        listed = {view.symbol(company): company.name or "" for company in view.listed.values()}
        self._described = {symbol: f"{symbol} {name}".strip() for symbol, name in listed.items()}
        self._symbols: dict[str, str] = {"": "", MARKET: ""}
        self._fiscal_names: dict[str, FiscalNames] = {}

    def symbol(self, ticker: str, name: str | None = None) -> str:
        """Return the symbol that a ticker stands for however it is spelt, and remember the company."""
        if ticker not in self._symbols:
            company = self._view.owner(ticker)
            symbol = self._symbols[ticker] = self._view.symbol(company)
            if name and not company.name:  # another server knows it better than the store does
                self._described[symbol] = f"{symbol} {name}"
            elif symbol:
                self._described[symbol] = every_name(self._view, company)
        return self._symbols[ticker]

    def is_known(self, symbol: str) -> bool:
        """Say whether a word is exactly the symbol of a known company."""
        return symbol in self._described

    def described(self, symbol: str) -> str:
        """Return a company as the checker takes it, such as `AAPL Apple Inc.`."""
        return self._described.get(symbol, symbol)

    def other_than(self, symbol: str) -> list[str]:
        """Return every other known company, as the checker takes it."""
        return [described for other, described in self._described.items() if other != symbol]

    def named_in(self, sentence: str, symbols: Collection[str]) -> list[str]:
        """Return those of the companies that a sentence names."""
        candidates = [self._view.owner(symbol) for symbol in sorted(symbols)]
        return [
            self._view.symbol(company) for company in companies_spoken_of(sentence, self._view, candidates)
        ]

    def currency(self, symbol: str) -> str:
        """Return the currency in which the company's shares are quoted."""
        return self._view.owner(symbol).currency

    def day_of(self, moment: datetime, symbol: str) -> date:
        """Return a moment's date on the company's exchange, which in the evening is not the date in UTC."""
        return self._view.calendar(self._view.owner(symbol).exchange).local_day(moment)

    def period_name(self, symbol: str, period: str) -> str:
        """Return a name such as `Q2 FY2025` for a period of the company's statements, or "" if none is known."""
        if symbol not in self._fiscal_names:
            history = history_of(self._view, self._view.owner(symbol))
            years = [*history.lines("revenue", "year"), *history.lines("net_income", "year")]
            self._fiscal_names[symbol] = FiscalNames(sorted({year.period_end for year in years}))
        return self._fiscal_names[symbol].of(period)
