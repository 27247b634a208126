"""This module says which market and currency an import took for each table, and asks where it cannot know."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.questions import unclear
from citedesk.ingest.table_parser import Placement, TableParser
from citedesk.market.symbols import ALWAYS_OPEN, DEFAULT_EXCHANGE, currency_of, listing_of
from citedesk.records.imports import Assumption
from citedesk.text.formatting import HUNDREDTHS

_MARKET_NAMES = {
    DEFAULT_EXCHANGE: "New York", ALWAYS_OPEN: "coins", "24/5": "currencies", "XLON": "London", "XBOM": "India",
    "XSHG": "mainland China", "XHKG": "Hong Kong", "XTKS": "Tokyo", "XASX": "Sydney", "XTSE": "Toronto",
    "XETR": "Xetra", "XPAR": "Paris", "XMAD": "Madrid",
}  # fmt: skip
_ASK = "Pass --market with the exchange, such as --market LSE, --market NSE or --market NYSE."


class Quoted(NamedTuple):
    """This is what a table says of some symbols that it treats alike."""

    symbols: list[str]
    placement: Placement
    currency: str | None
    currency_source: str


def quoted_in(parser: TableParser) -> list[Quoted]:
    """Return what a table of prices or companies says of its symbols' markets and currencies."""
    last = parser.frame.group_by("symbol", maintain_order=True).agg(pl.col("currency").drop_nulls().last())
    groups: dict[tuple[Placement, str | None], list[str]] = {}
    for symbol, currency in last.iter_rows():
        groups.setdefault((parser.placements[symbol], currency), []).append(symbol)
    return [Quoted(symbols, *key, parser.currency_source) for key, symbols in groups.items()]


class Directory:
    """A directory holds the exchange and the currency that the companies tables give each symbol."""

    def __init__(self, companies: Sequence[pl.DataFrame]) -> None:
        """Read the tables in order, so that a later one corrects an earlier one."""
        rows = pl.concat(frame.select("symbol", "exchange", "currency") for frame in companies)
        self._exchanges: dict[str, str] = dict(rows.select("symbol", "exchange").drop_nulls().iter_rows())
        self._currencies: dict[str, str] = dict(rows.select("symbol", "currency").drop_nulls().iter_rows())

    def assumptions(self, groups: Sequence[Quoted]) -> list[Assumption]:
        """Return the market, currency and unit of a table's symbols, or raise if a market is not known."""
        markets: dict[tuple[str, str], None] = {}
        currencies: dict[tuple[str, str], None] = {}
        for group in groups:
            for symbol in group.symbols:
                exchange, why = self._market(symbol, group)
                markets[exchange, why] = None
                currencies[self._currency(symbol, exchange, group)] = None
        units = {_unit(currency): None for currency, _ in currencies}
        return [
            *(
                Assumption(what="market", value=_named(code), why=why, flag="--market")
                for code, why in markets
            ),
            *(
                Assumption(what="currency", value=code, why=why, flag="--currency")
                for code, why in currencies
            ),
            *(
                Assumption(what="unit", value=unit, why="it goes with the currency", flag="--currency")
                for unit in units
            ),
        ]

    def _market(self, symbol: str, group: Quoted) -> tuple[str, str]:
        placed, listed = group.placement, self._exchanges.get(symbol)
        if listed and listed != placed.exchange:
            return listed, "its bars move at weekends" if listed == ALWAYS_OPEN else "the companies table"
        if placed.exchange:
            return placed.exchange, placed.why
        if placed.why:
            raise unclear("unknown_market", placed.why, _ASK, "market")
        currency = group.currency or self._currencies.get(symbol, "USD")
        if currency != "USD":
            cause = Phrase(
                "{ticker} is priced in {currency}, and nothing says where it trades",
                ticker=symbol,
                currency=currency,
            )
            raise unclear("unknown_market", cause, _ASK, "market")
        return DEFAULT_EXCHANGE, "the ticker names no other"

    def _currency(self, symbol: str, exchange: str, group: Quoted) -> tuple[str, str]:
        if group.currency:
            return group.currency, group.currency_source
        if symbol in self._currencies:
            return self._currencies[symbol], "the companies table"
        implied = listing_of(symbol)
        usual = implied.currency if implied.exchange == exchange else currency_of(exchange)
        if usual is None and exchange not in (DEFAULT_EXCHANGE, ALWAYS_OPEN, "24/5"):
            cause = f"{symbol} is on {exchange}, whose currency citedesk does not know"
            raise unclear("unknown_market", cause, "Pass --currency with its code.", "currency")
        return usual or implied.currency, "the market's usual one"


def stray_tickers(
    batches: Mapping[str, Sequence[pl.DataFrame]], stored: Callable[[], Collection[str]]
) -> list[str]:
    """Return a note for each table whose bare tickers have prices only under a market's suffix.

    `stored` returns the symbols that already have prices, and is called only if they are needed.
    """

    def symbols(table: str) -> set[str]:
        return {symbol for frame in batches.get(table, ()) for symbol in frame["symbol"].unique()}

    tables = [
        table
        for table in ("news", "posts", "statements", "actions", "insiders", "documents")
        if batches.get(table)
    ]
    priced = {*stored(), *symbols("prices")} if tables else set()
    suffixed = {symbol.rpartition(".")[0]: symbol for symbol in sorted(priced) if "." in symbol}
    notes = []
    for table in tables:
        if strays := sorted((symbols(table) - priced) & suffixed.keys()):
            twin = suffixed[strays[0]]
            notes.append(
                f"{strays[0]} has {table} but no prices, and {twin} has prices. If they are one stock, "
                f"import its {table} with --market .{twin.rpartition('.')[2]}."
            )
    return notes


def _named(exchange: str) -> str:
    return f"{exchange} ({_MARKET_NAMES[exchange]})" if exchange in _MARKET_NAMES else exchange


def _unit(currency: str) -> str:
    return f"hundredths of {HUNDREDTHS[currency]}" if currency in HUNDREDTHS else f"whole {currency}"
