"""This module converts between currencies. A rate is a price like any other, known only from its close."""

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.prices import MAX_AGE
from citedesk.market.schema import PRICES
from citedesk.records.portfolio import ExchangeRate
from citedesk.text.formatting import whole_currency

DOLLAR = "USD"


def rate_symbols(source: str, target: str) -> list[str]:
    """Return the symbols to fetch for converting between two currencies. Each is a rate against the dollar."""
    currencies = {whole_currency(source)[0], whole_currency(target)[0]}
    if len(currencies) == 1:
        return []
    return [f"{currency}{DOLLAR}=X" for currency in sorted(currencies - {DOLLAR})]


class ExchangeRates:
    """These are the rates that were known at a view's cutoff."""

    def __init__(self, view: AsOf) -> None:
        self._view = view
        self._closes: dict[str, ExchangeRate | None] = {}
        self._used: dict[str, ExchangeRate] = {}

    @property
    def used(self) -> list[ExchangeRate]:
        """Return the closes that `rate` has used so far."""
        return sorted(self._used.values(), key=lambda close: close.symbol)

    def find(self, source: str, target: str) -> float | None:
        """Return what one of `source` is worth in `target`, or None if no fresh rate says. Either can be pence."""
        found = self._route(source, target)
        return found[0] if found else None

    def rate(self, source: str, target: str) -> float:
        """Return the rate as `find` does, but raise an error that says what to fetch if there is none."""
        found = self._route(source, target)
        if found is None:
            in_app = Phrase(
                "There is no recent rate from {source} to {target} on that date. Fetch {symbols} under Add data.",
                source=source,
                target=target,
                symbols=self._symbols_to_fetch(source, target),
            )
            raise CitedeskError("no_rate", self.why_missing(source, target), in_app=in_app)
        self._used |= {close.symbol: close for close in found[1]}
        return found[0]

    def why_missing(self, source: str, target: str) -> str:
        """Say that there is no fresh rate between two currencies, and how to get one."""
        source, target = whole_currency(source)[0], whole_currency(target)[0]
        pairs = [(source, target), *((code, DOLLAR) for code in self._without_dollar_rate(source, target))]
        closes = [self._close(symbol) for pair in pairs for symbol in quotations(*pair)]
        cause = f"There is no rate from {source} to {target} that had closed by {self._view.cutoff:%Y-%m-%d %H:%M} UTC."
        if stale := next(filter(None, closes), None):
            cause = f"The rate from {source} to {target} is stale: {stale.symbol} ends on {stale.day}."
        symbols = self._symbols_to_fetch(source, target)
        return f"{cause} Get it with `citedesk fetch {symbols}` (or --fetch), or import its closes under that ticker."

    def _without_dollar_rate(self, *currencies: str) -> list[str]:
        codes = [whole_currency(currency)[0] for currency in currencies]
        return [code for code in codes if code != DOLLAR and not self._pair(code, DOLLAR)]

    def _symbols_to_fetch(self, source: str, target: str) -> str:
        lacking = self._without_dollar_rate(source, target)
        return " ".join(symbol for code in lacking for symbol in rate_symbols(code, DOLLAR))

    def _route(self, source: str, target: str) -> tuple[float, list[ExchangeRate]] | None:
        (source, source_unit), (target, target_unit) = whole_currency(source), whole_currency(target)
        for pairs in ([(source, target)], [(source, DOLLAR), (DOLLAR, target)]):
            legs = [self._pair(*pair) for pair in pairs if pair[0] != pair[1]]
            if None not in legs:
                rate, closes = source_unit / target_unit, []
                for leg_rate, close in filter(None, legs):
                    rate *= leg_rate
                    closes.append(close)
                return rate, closes
        return None

    def _pair(self, source: str, target: str) -> tuple[float, ExchangeRate] | None:
        """Return the freshest rate between two currencies, whichever way round it is quoted."""
        fresh = [
            (1 / close.rate if inverted else close.rate, close)
            for symbol, inverted in quotations(source, target).items()
            if (close := self._close(symbol)) and not self._is_stale(close)
        ]
        return max(fresh, key=lambda found: found[1].day, default=None)

    def _close(self, symbol: str) -> ExchangeRate | None:
        if symbol not in self._closes:
            self._closes[symbol] = None
            if company := self._view.find(symbol):
                bars = self._view.rows(PRICES, [company.id], columns=["day", "close"]).drop_nulls("close")
                if len(bars) and bars["close"][-1] > 0:
                    self._closes[symbol] = ExchangeRate(
                        symbol=symbol, day=bars["day"][-1], rate=bars["close"][-1]
                    )
        return self._closes[symbol]

    def _is_stale(self, close: ExchangeRate) -> bool:
        calendar = self._view.calendar(self._view.owner(close.symbol).exchange)
        return close.day < calendar.day(calendar.session_at(self._view.cutoff) - MAX_AGE)


def quotations(source: str, target: str) -> dict[str, bool]:
    """Return the symbols that can quote a pair, each with whether it is the inverse. `EUR=X` is `USDEUR=X`."""
    symbols = {f"{source}{target}=X": False, f"{target}{source}=X": True}
    if source == DOLLAR:
        symbols[f"{target}=X"] = False
    if target == DOLLAR:
        symbols[f"{source}=X"] = True
    return symbols
