"""This module reads daily bars, splits and dividends, and ready-made signal inputs."""

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import no_table
from citedesk.ingest.table_parser import TableParser
from citedesk.market.calendar import exchange_code
from citedesk.market.schema import ACTIONS, BASIS, FEATURE_INPUTS
from citedesk.market.symbols import ALWAYS_OPEN, DEFAULT_EXCHANGE, listing_of
from citedesk.text.tables import heading_scale

_RANGE = ("open", "high", "low")
_BAR = (*_RANGE, "close", "adj_close", "volume")
_SMALLEST_SPLIT = 0.35
"""This is the logarithm of the smallest jump taken for a split. A smaller one could be a spin-off."""
_RATIO = r"^(\d+(?:\.\d+)?)\s*(?::|/|-?\s?for\s?-?|x)\s*(\d+(?:\.\d+)?)$"


def read_prices(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the daily bars, with any splits, dividends and listing details found beside them."""
    has_close, has_adjusted = parser.has("close"), parser.has("adj_close")
    _key(parser, "date", "published_at", "time")
    parser.currency("close")
    parser.numbers(*_BAR, "dividend")
    actions = _actions(parser)
    if not has_close:
        parser.set(close=pl.col("adj_close"), **dict.fromkeys(_RANGE, pl.lit(None, pl.Float64)))
    parser.refuse(pl.col("close").is_null(), "no close")
    if (parser.frame["close"] < 0).sum() > max(len(parser.frame) / 5, 1):
        raise no_table(
            "many of its closes are negative, as returns or changes would be. Import the prices themselves."
        )
    parser.refuse(pl.col("close") <= 0, "a close of zero or less")
    impossible = (pl.col("high") < pl.col("low")) | (pl.min_horizontal(_RANGE) <= 0)
    parser.clear(_RANGE, impossible, "an open, high or low that cannot be")
    parser.clear(["adj_close"], pl.col("adj_close") <= 0, "an adjusted close of zero or less")
    parser.clear(["volume"], pl.col("volume") < 0, "a negative volume")
    if scale := heading_scale(parser.heading("volume")):
        parser.set(volume=pl.col("volume") * scale)
    _check_daily(parser)
    parser.keep_last(["symbol", "day"], list(_BAR))
    basis = parser.options.basis or parser.raw.implied.get("basis") or _basis(parser, has_close, has_adjusted)
    through = pl.col("day").max().over("symbol")
    if taken := parser.raw.implied.get("adjusted_through"):
        through = pl.lit(taken).str.to_date()
    parser.set(basis=pl.lit(basis, BASIS), adjusted_through=through)
    listings = _listings(parser)
    return {"prices": parser.frame} | {
        name: rows for name, rows in (("actions", actions), ("companies", listings)) if len(rows)
    }


def read_actions(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the splits and dividends in a table of corporate actions."""
    _key(parser, "ex_date", "date", "published_at", "time")
    if parser.has("type") and parser.has("value"):
        parser.texts("type")
        kind = pl.col("type").str.to_lowercase()
        parser.refuse(~kind.str.contains("split|div").fill_null(False), "neither a split nor a dividend")
        for name, mark in (("split", "split"), ("dividend", "div")):
            parser.set(**{name: pl.when(kind.str.contains(mark)).then("value")})
            parser.places[name] = parser.places["value"]
    parser.numbers("dividend")
    return {"actions": _actions(parser)}


def read_features(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return signal inputs that the user has computed, by ticker and day."""
    _key(parser, "date", "published_at", "time")
    parser.numbers(*FEATURE_INPUTS)
    parser.keep_last(["symbol", "day"], list(FEATURE_INPUTS))
    return {"features": parser.frame}


def _key(parser: TableParser, *date_fields: str) -> None:
    parser.symbols()
    parser.sessions(parser.first_of(*date_fields))
    parser.refuse(pl.col("day").is_null(), "no date")


def _check_daily(parser: TableParser) -> None:
    bars = parser.frame
    if len(bars) > 20 and parser.distinct(["symbol", "day"]) < len(bars) / 2.5:
        cause = "it has several bars for one ticker and day"
        raise CitedeskError("not_daily", f"{cause}. Use daily bars, and a ticker column for several stocks.")
    # Vendors date a week's or a month's bar by its first day, and its close would be known too early.
    days = bars["day"].unique().sort()
    gaps = days.diff().dt.total_days().drop_nulls()
    weekly = ((gaps.is_between(6, 8) & days.tail(-1).dt.weekday().is_in([7, 1, 2])).to_numpy(), "weekly")
    monthly = ((gaps.is_between(27, 34) & (days.tail(-1).dt.day() <= 4)).to_numpy(), "monthly")
    for fits, name in (weekly, monthly) if len(gaps) > 1 and not parser.options.kind else ():
        if fits.mean() > 0.8:
            fix = "Use daily bars; or if each close is that very day's, pass --kind prices."
            raise CitedeskError("not_daily", f"its bars look {name}, each dated by its first day. {fix}")


def _shows_its_splits(parser: TableParser) -> bool:
    """Return whether the close jumps where the adjusted close does not."""
    moves = (
        pl.col(name).log().diff().over("symbol", order_by="day").abs() for name in ("close", "adj_close")
    )
    return bool(parser.frame.select((next(moves) - next(moves) > _SMALLEST_SPLIT).any()).item())


def _basis(parser: TableParser, has_close: bool, has_adjusted: bool) -> str:
    """Return how the prices are adjusted, from the marks that vendors leave.

    A plain table is taken as traded.
    """
    layout = parser.raw.layout
    if not has_close:
        basis, sign = "adjusted", "only an adjusted close"
    elif (
        has_adjusted
        and "stock_splits" not in parser.places
        and ("split" in parser.places or _shows_its_splits(parser))
    ):
        return "traded"
    elif layout and layout.conventions.basis:
        basis, sign = layout.conventions.basis, layout.name
    elif (parser.frame["volume"] % 1 != 0).any():
        basis, sign = "adjusted", "the fractional volumes of Stooq"
    else:
        return "traded"
    meaning = "adjusted for later splits" + (" and dividends" if basis == "adjusted" else "")
    parser.remark(sign, f"levels taken as {meaning} (--basis overrides)")
    return basis


def _listings(parser: TableParser) -> pl.DataFrame:
    """Return what the bars tell of their symbols: a currency, an exchange, or trading seven days a week."""
    found = (
        parser.frame.group_by("symbol")
        .agg(
            pl.col("currency").drop_nulls().last(),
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
    coin, named = pl.col("symbol").is_in(moving), {}
    if parser.has("exchange"):
        pairs = (
            parser.frame.select("symbol", pl.col("exchange").cast(pl.String))
            .drop_nulls()
            .unique()
            .sort(pl.all())
            .rows()
        )
        named = {symbol: code for symbol, name in pairs if (code := exchange_code(name))}
    stated = pl.col("symbol").replace_strict(named, default=None, return_dtype=pl.String)
    return found.filter(coin | stated.is_not_null() | pl.col("currency").is_not_null()).with_columns(
        exchange=pl.when(coin).then(pl.lit(ALWAYS_OPEN)).otherwise(stated),
        kind=pl.when(coin).then(pl.lit("crypto")),
    )


def _moves_at_weekends(bars: pl.DataFrame) -> bool:
    moved = (pl.col("close").diff() != 0).filter(pl.col("day").dt.weekday() > 5)
    return bool(bars.sort("day").select(moved.mean() > 0.5).item())


def _actions(parser: TableParser) -> pl.DataFrame:
    """Return the splits and dividends in the columns. A split is new shares for each old one: 4, or 4:1."""
    name = "stock_splits" if parser.has("stock_splits") else "split"
    if not parser.has(name) and not parser.frame["dividend"].count():
        return ACTIONS.empty()
    ratio = pl.repeat(None, len(parser.frame), dtype=pl.Float64, eager=True)
    if parser.has(name) and parser.frame[name].dtype == pl.String:
        text = parser.frame[name].str.to_lowercase()
        ratio = text.str.extract(_RATIO, 1).cast(pl.Float64) / text.str.extract(_RATIO, 2).cast(pl.Float64)
        parser.set(**{name: text.set(ratio.is_finite().fill_null(False), None)})
    parser.numbers(name)
    parser.set(split=pl.coalesce(name, pl.when(ratio.is_finite()).then(ratio)))
    for kind in ("split", "dividend"):
        parser.clear([kind], pl.col(kind) < 0, f"a negative {kind}")
    events = (
        parser.frame.filter((pl.col("split") > 0) | (pl.col("dividend") > 0))
        .select("symbol", "day", "split", "dividend")
        .unpivot(["split", "dividend"], index=["symbol", "day"], variable_name="kind")
        .filter((pl.col("value") > 0) & ((pl.col("kind") == "dividend") | (pl.col("value") != 1)))
        .unique()
    )
    value = pl.col("value").sort()  # a regular and a special dividend can share a day
    total = pl.when(pl.col("kind").first() == "split").then(value.product()).otherwise(value.sum())
    return events.group_by("symbol", "day", "kind").agg(total.alias("value"))
