"""This module reads daily bars and ready-made signal inputs."""

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.currencies import read_currency
from citedesk.ingest.kinds.actions import actions_in
from citedesk.ingest.kinds.basis import price_basis
from citedesk.ingest.kinds.reference import security_kind
from citedesk.ingest.kinds.securities import refuse_shared_symbols, separate_share_classes, symbol_changes
from citedesk.ingest.kinds.sessions import check_daily, key_by_session
from citedesk.ingest.placing import placed_exchange
from citedesk.ingest.raw import no_table
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import BASIS, FEATURE_INPUTS
from citedesk.market.symbols import ALWAYS_OPEN, DEFAULT_EXCHANGE, listing_of
from citedesk.text.formatting import HUNDREDTHS
from citedesk.text.tabular.notes import heading_scale

_RANGE = ("open", "high", "low")
_BAR = (*_RANGE, "close", "adj_close", "volume")


def read_prices(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the daily bars, with any splits, dividends and listing details found beside them."""
    has_close = parser.has("close")
    key_by_session(parser, "date", "published_at", "time")
    _set_currency(parser)
    parser.numbers(*_BAR, "dividend")
    if parser.conventions.whole_currency:
        _in_whole_currency(parser)
    if parser.conventions.negative_is_quote:
        _take_quotes(parser)
    separate_share_classes(parser)
    refuse_shared_symbols(parser)
    actions = actions_in(parser).with_columns(beside_prices=True)
    if not has_close:
        parser.set(close=pl.col("adj_close"), **dict.fromkeys(_RANGE, pl.lit(None, pl.Float64)))
    parser.refuse(pl.col("close").is_null(), "no close")
    if (parser.frame["close"] < 0).sum() > max(len(parser.frame) / 5, 1):
        raise no_table(
            "many of its closes are negative, as returns would be, or prices with dividends subtracted (qfq). "
            "Import prices that are unadjusted, or adjusted by ratio (hfq)."
        )
    parser.refuse(pl.col("close") <= 0, "a close of zero or less")
    impossible = (pl.col("high") < pl.col("low")) | (pl.min_horizontal(_RANGE) <= 0)
    parser.clear(_RANGE, impossible, "an open, high or low that cannot be")
    parser.clear(["adj_close"], pl.col("adj_close") <= 0, "an adjusted close of zero or less")
    parser.clear(["volume"], pl.col("volume") < 0, "a negative volume")
    _count_shares(parser)
    check_daily(parser)
    parser.keep_last(["symbol", "day"], list(_BAR))
    basis = price_basis(parser)
    through = pl.col("day").max().over("symbol")
    if taken := parser.raw.implied.get("adjusted_through"):
        through = pl.lit(taken).str.to_date()
    parser.set(basis=pl.lit(basis, BASIS), adjusted_through=through)
    beside = {"actions": actions, "companies": _listings(parser), "symbols": symbol_changes(parser)}
    return {"prices": parser.frame} | {name: rows for name, rows in beside.items() if len(rows)}


def read_features(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return signal inputs that the user has computed, by ticker and day."""
    key_by_session(parser, "date", "published_at", "time")
    parser.numbers(*FEATURE_INPUTS)
    parser.keep_last(["symbol", "day"], list(FEATURE_INPUTS))
    return {"features": parser.frame}


def _set_currency(parser: TableParser) -> None:
    """Set the currency from the file, unless the user has given one."""
    read_currency(parser, "close")
    if not parser.options.currency:
        return
    if parser.frame["currency"].drop_nulls().n_unique() > 1:
        fix = "Leave the flag out, or ignore the column with --map currency=."
        raise CitedeskError("bad_option", f"it has several currencies, and --currency names one. {fix}")
    parser.set(currency=pl.lit(parser.options.currency))
    parser.currency_source = "you gave it"


def _take_quotes(parser: TableParser) -> None:
    """Read a negative price as the midpoint that it stands for. The bid and the ask are no high and low."""
    quoted = pl.col("close") < 0
    parser.flag(quoted, "a negative price, which marks a day with no trade", "read as the bid-ask midpoint")
    parser.set(
        close=pl.col("close").abs(),
        **{name: pl.when(~quoted & (pl.col(name) > 0)).then(name) for name in _RANGE},
    )


def _count_shares(parser: TableParser) -> None:
    """Convert a volume that is in lots or in thousands to shares."""
    if "volume" not in parser.places:
        return
    if scale := heading_scale(parser.heading("volume")):
        parser.set(volume=pl.col("volume") * scale)
        parser.assume("volume unit", f"{scale:,.0f} shares", "its heading says so", "--map volume=")
        return
    for exchange, lot in parser.conventions.volume_unit.items():
        there = [symbol for symbol in parser.placements if listing_of(symbol).exchange == exchange]
        if there:
            in_lots = pl.col("symbol").is_in(there)
            parser.set(volume=pl.when(in_lots).then((pl.col("volume") * lot).round()).otherwise("volume"))
            parser.assume("volume unit", f"{lot:,.0f} shares", parser.by_convention, "--map volume=")


def _in_whole_currency(parser: TableParser) -> None:
    """Take the prices of a market that quotes in pence or cents to be in pounds or rand."""
    quoted = {symbol: listing_of(symbol).currency for symbol in parser.placements}
    whole = {symbol: HUNDREDTHS[unit] for symbol, unit in quoted.items() if unit in HUNDREDTHS}
    if whole and not parser.frame["currency"].count():
        parser.set(currency=pl.col("symbol").replace_strict(whole, default=None, return_dtype=pl.String))
        parser.currency_source = parser.by_convention
        symbol, currency = next(iter(whole.items()))
        parser.remark(
            "the unit is in doubt, since this vendor may have converted the prices",
            f"taken as {currency} (if they are as the exchange quotes them, pass --currency {quoted[symbol]})",
        )


def _listings(parser: TableParser) -> pl.DataFrame:
    """Return what the bars tell of their symbols: a currency, an exchange, or the kind of security."""
    found = (
        parser.frame.with_columns(kind=security_kind(parser))
        .group_by("symbol")
        .agg(
            pl.col("currency", "kind").drop_nulls().last(),
            weekends=(pl.col("day").dt.weekday() > 5).sum(),
            bars=pl.len(),
        )
        .cast({"symbol": pl.String})
    )
    # Prices padded over weekends have them too, and do not move.
    moving = [
        symbol
        for symbol in found.filter(pl.col("weekends") > (pl.col("bars") / 4).clip(8))["symbol"]
        if listing_of(symbol).exchange == DEFAULT_EXCHANGE
        and _moves_at_weekends(parser.frame.filter(symbol=symbol))
    ]
    if moving:
        parser.remark(
            f"{', '.join(sorted(moving)[:5])} moves at weekends", "taken as a coin, on a seven-day calendar"
        )
    coin = pl.col("symbol").is_in(moving)
    return found.with_columns(
        exchange=pl.when(coin).then(pl.lit(ALWAYS_OPEN)).otherwise(placed_exchange(parser)),
        kind=pl.when(coin).then(pl.lit("crypto")).otherwise("kind"),
    ).filter(pl.any_horizontal(pl.col("exchange", "kind", "currency").is_not_null()))


def _moves_at_weekends(bars: pl.DataFrame) -> bool:
    moved = (pl.col("close").diff() != 0).filter(pl.col("day").dt.weekday() > 5)
    return bool(bars.sort("day").select(moved.mean() > 0.5).item())
