"""This module reads a table's tickers, and places each on the market that the file or the user names."""

import re

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.arranging import rewritten
from citedesk.ingest.naming import ticker_in
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import written
from citedesk.ingest.table_parser import Placement, TableParser
from citedesk.market.calendar import Market, exchange_code, market_named
from citedesk.market.schema import NAME
from citedesk.market.symbols import is_bare, listing_of, normalize, suffix_of, unknown_venue, with_suffix

_WITH_BLOOMBERG_CODE = re.compile(r"(\S+) +([A-Z][A-Z\d]) +(?i:equity)")


_UNSAID = Placement()


def read_tickers(
    parser: TableParser,
    name: str = "symbol",
    *,
    capitals_only: bool = False,
    otherwise: str | None = None,
    placed: bool = True,
) -> None:
    """Set the column to stored symbols, or make it from --ticker or the file's name, and set `placements`.

    `NA` is a symbol like any other. `otherwise` is for rows that have none. A macro series is not `placed`.
    """
    given, had_column = parser.options.ticker, parser.has(name)
    if had_column:
        cells = written(parser.frame[name])
        if otherwise and not given:
            parser.flag(cells.is_null(), "no ticker", f"filed under {otherwise}")
        cells = cells.fill_null(given or otherwise or "")
    else:
        cells = pl.repeat(given or _implied_symbol(parser, capitals_only), len(parser.frame), eager=True)
    venues = (
        written(parser.frame["exchange"]) if parser.has("exchange") else pl.Series([None], dtype=pl.String)
    )
    rows = cells.to_frame("text").with_columns(
        venue=venues if len(venues) == len(cells) else pl.lit(None, pl.String)
    )
    pairs = rows.unique(maintain_order=True)
    placer = _Placer(parser, placed)
    found = [
        placer.place(text, venue)
        for text, venue in zip(_respelt(parser, pairs["text"]), pairs["venue"], strict=True)
    ]
    parser.placements |= {symbol: placement for symbol, placement in found if symbol}
    symbols = pairs.with_columns(
        symbol=pl.Series([symbol for symbol, _ in found], dtype=pl.String).cast(NAME)
    )
    parser.set(
        **{
            name: rows.join(
                symbols, on=["text", "venue"], nulls_equal=True, how="left", maintain_order="left"
            )["symbol"]
        }
    )
    parser.refuse(pl.col(name).is_null(), "no readable ticker")
    if placer.suffixed:
        parser.remark(
            "its tickers name no market", f"stored with the market's suffix, as {placer.suffixed[0]} is"
        )
    if given and had_column and name == "symbol":
        wanted, _ = placer.place(_respelt(parser, pl.Series([given]))[0], None)
        parser.refuse(pl.col(name) != wanted, f"a ticker other than --ticker {normalize(given)}")


def normalized(symbols: pl.Series) -> pl.Series:
    """Return the symbols in their stored spelling, with null for a cell that is not a symbol."""
    names = symbols.cast(pl.String).cast(NAME)
    spellings = {text: normalize(text) for text in names.drop_nulls().unique()}
    if all(text == spelling for text, spelling in spellings.items()):
        return names
    return symbols.replace_strict(spellings, default=None, return_dtype=pl.String).cast(NAME)


def on_market(symbols: pl.Series, market: str | None) -> pl.Series:
    """Return stored symbols with the named market's suffix added to the bare ones."""
    if not (found := market_named(market) if market else None):
        return symbols
    placed = {symbol: with_suffix(symbol, found.suffix) for symbol in symbols.drop_nulls().unique()}
    return symbols.cast(pl.String).replace(placed).cast(NAME)


def placed_exchange(parser: TableParser) -> pl.Expr:
    """Return each row's exchange where that belongs in the companies table."""
    named = {
        symbol: placement.exchange
        for symbol, placement in parser.placements.items()
        if placement.stated or (placement.exchange and _needs_record(symbol, placement.exchange))
    }
    return pl.col("symbol").cast(pl.String).replace_strict(named, default=None, return_dtype=pl.String)


def _doubt_about(symbol: str) -> str:
    """Return why a bare symbol does not look like a US one, or "" if it does."""
    if venue := unknown_venue(symbol):
        return f"the suffix of {symbol}, {venue!r}, is not a market that citedesk knows"
    return f"{symbol} is a number, as no US ticker is" if symbol[0].isdigit() else ""


def _needs_record(symbol: str, exchange: str) -> bool:
    """Return whether the symbol alone would leave its exchange wrong or in doubt."""
    return exchange != listing_of(symbol).exchange or (is_bare(symbol) and bool(_doubt_about(symbol)))


class _Placer:
    """A placer applies one table's markets: the symbol's own, its row's, the user's, and then the vendor's."""

    def __init__(self, parser: TableParser, placed: bool) -> None:
        self._placed, self._heading = placed, parser.heading("exchange")
        self._market: Market | None = None
        self._why = ""
        self.suffixed: list[str] = []  # the bare symbols that were given their market's suffix
        given = normalize(parser.options.ticker or "") or ""
        self._asked = bool(parser.options.market) or ("." in given and not is_bare(given))
        if parser.options.market:
            self._market, self._why = market_named(parser.options.market), "you gave it"
        elif self._asked:
            self._market, self._why = market_named("." + given.rpartition(".")[2]), "the suffix of --ticker"
        elif parser.conventions.market:
            self._market, self._why = market_named(parser.conventions.market), parser.by_convention

    def place(self, text: str | None, venue: str | None) -> tuple[str | None, Placement]:
        """Return the stored symbol for a ticker as it is written, and where that trades."""
        text = text or ""
        if not normalize(text) and (coded := _WITH_BLOOMBERG_CODE.fullmatch(text)):
            text = f"{coded[2]}:{coded[1].rstrip('/')}"  # an unknown market, written as a prefix
        symbol = normalize(text)
        if symbol is None or not self._placed:
            return symbol, Placement()
        if symbol == text and text.isalpha() and not (venue or self._market):
            return symbol, _UNSAID  # the usual case, of which one file can have thousands
        stated = exchange_code(venue) if venue else None
        if stated and not (self._asked and self._market and self._market.exchange == stated):
            return symbol, Placement(stated, f"the column {self._heading!r}", stated=True)
        if not is_bare(symbol):
            return symbol, Placement(listing_of(symbol).exchange, "the symbol says so")
        prefix = text.rpartition(":")[0]
        if prefix and (named := market_named(prefix)) and suffix_of(prefix) is not None:
            return with_suffix(symbol, named.suffix), Placement(named.exchange, "the symbol says so")
        if not unknown_venue(text) and re.search(r"(?i)[ .:]U[SNW](?: +equity)?$", text):
            return symbol, Placement(listing_of(symbol).exchange, "the symbol says so")
        if self._market:
            suffixed = with_suffix(symbol, self._market.suffix)
            if suffixed != symbol:
                self.suffixed.append(suffixed)
            return suffixed, Placement(self._market.exchange, self._why, self._asked and suffixed == symbol)
        if unknown := venue or (unknown_venue(text) if prefix else None):
            return symbol, Placement(
                None, f"{symbol} is on {unknown[:40]!r}, which is not a market that citedesk knows"
            )
        return symbol, Placement(None, _doubt_about(symbol))


def _respelt(parser: TableParser, texts: pl.Series) -> pl.Series:
    rules = parser.raw.layout.rewrite.get("symbol", []) if parser.raw.layout else []
    return rewritten(texts, rules)


def _implied_symbol(parser: TableParser, capitals_only: bool) -> str:
    """Return the ticker of a table that has no column of them, as it is written."""
    raw = parser.raw
    if normalize(stated := raw.implied.get("ticker") or ""):
        return stated
    if titled := raw.implied.get("title_ticker"):
        parser.remark("no ticker column", f"{titled} taken from the title")
        return titled
    pattern = raw.layout.ticker_in_name if raw.layout else None
    if pattern and (found := re.search(pattern, parser.name)):
        parser.remark("no ticker column", f"{found[1]} taken from the file's name")
        return found[1]
    fallback = raw.implied.get("otherwise") or parser.conventions.ticker
    for place, name in (("sheet", raw.sheet), ("file", parser.name)):
        strict = (
            capitals_only or place == "sheet" or "kind" in raw.implied or bool(fallback) or parser.has("ref")
        )
        if symbol := ticker_in(name, capitals_only=strict):
            parser.remark("no ticker column", f"{symbol} taken from the {place}'s name")
            return symbol
    if fallback:
        parser.remark("no ticker (--ticker gives one)", f"filed under {fallback}")
        return fallback
    fix = raw.implied.get("hint") or "Pass --ticker."
    raise unclear("no_ticker", Phrase("it has no ticker column, and its name gives none"), fix, "ticker")
