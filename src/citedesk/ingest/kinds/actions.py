"""This module reads splits and dividends, from a table of their own or from beside a table's bars."""

import polars as pl

from citedesk.ingest.kinds.sessions import key_by_session
from citedesk.ingest.raw import LINE
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import ACTIONS

_RATIO = r"^(\d+(?:\.\d+)?)\s*(?::|/|-?\s?for\s?-?|x)\s*(\d+(?:\.\d+)?)$"


def read_actions(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the splits and dividends in a table of corporate actions."""
    key_by_session(parser, "ex_date", "date", "published_at", "time")
    if parser.has("type") and parser.has("value"):
        parser.texts("type")
        kind = pl.col("type").str.to_lowercase()
        parser.refuse(~kind.str.contains("split|div").fill_null(False), "neither a split nor a dividend")
        for name, mark in (("split", "split"), ("dividend", "div")):
            parser.set(**{name: pl.when(kind.str.contains(mark)).then("value")})
            parser.places[name] = parser.places["value"]
    parser.numbers("dividend")
    parser.drop_repeats([name for name in parser.frame.columns if name not in (LINE, "stamp")])
    return {"actions": actions_in(parser)}


def actions_in(parser: TableParser) -> pl.DataFrame:
    """Return the splits and dividends in the columns. A split is new shares for each old one: 4, or 4:1."""
    _split_from_factors(parser)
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


def _split_from_factors(parser: TableParser) -> None:
    """Set `split` where a vendor gives it as two counts, as the shares gained, or as a cumulative factor."""
    if parser.has("split") or parser.has("stock_splits"):
        return
    if parser.has("split_to"):
        parser.numbers("split_from", "split_to")
        parser.clear(
            ["split_to"],
            pl.col("split_to").is_not_null() & ~(pl.col("split_from") > 0).fill_null(False),
            "a split with no count of old shares",
        )
        parser.set(split=pl.col("split_to") / pl.col("split_from"))
    elif parser.has("shares_gained"):
        parser.numbers("shares_gained")
        parser.set(split=pl.col("shares_gained") + 1)
    elif parser.has("cumulative_split"):
        parser.numbers("cumulative_split")
        factor = pl.when(pl.col("cumulative_split") > 0).then("cumulative_split")
        security = "ref" if parser.has("ref") else "symbol"
        parser.set(
            split=(factor.forward_fill().shift() / factor).over(security, order_by="day").round_sig_figs(6)
        )
