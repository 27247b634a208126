"""This module keeps apart the securities that share a ticker in a table of bars, and joins one's tickers."""

import polars as pl

from citedesk.ingest.placing import normalized
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import SYMBOLS

_BAR = ("symbol", "day")


def separate_share_classes(parser: TableParser) -> None:
    """Add the class to a ticker that several classes share, as CRSP's `BRK` is both `BRK-A` and `BRK-B`."""
    if not parser.has("share_class"):
        return
    parser.texts("share_class")
    shared = (pl.col("share_class").drop_nulls().n_unique().over(_BAR) > 1).any().over("symbol")
    spelt = pl.concat_str("symbol", "share_class", separator="-", ignore_nulls=True)
    classed = parser.frame.select(
        old="symbol", new=pl.when(shared).then(spelt).otherwise(pl.col("symbol").cast(pl.String))
    )
    classed = classed.with_columns(new=normalized(classed["new"])).with_columns(pl.coalesce("new", "old"))
    parser.set(symbol=classed["new"])
    parser.placements |= {new: parser.placements[old] for old, new in classed.unique().iter_rows()}


def refuse_shared_symbols(parser: TableParser) -> None:
    """Drop the bars of a day on which one ticker stands for several securities, since any could be the wrong one."""
    if parser.distinct(list(_BAR)) == len(parser.frame):
        return
    priced = pl.coalesce("close", "adj_close").is_not_null()
    for name in ("ref", "exchange", "currency"):
        if parser.has(name):
            several = pl.col(name).filter(priced).drop_nulls().n_unique().over(_BAR) > 1
            parser.refuse(several, f"one ticker and day with more than one {parser.heading(name)!r}")


def symbol_changes(parser: TableParser) -> pl.DataFrame:
    """Return rows of the symbols table for the tickers that a vendor's permanent id shows changing hands."""
    if not (parser.has("ref") and parser.raw.layout and "ref" in parser.raw.layout.columns):
        return SYMBOLS.empty()
    parser.texts("ref")
    first, last = pl.col("first"), pl.col("last")
    held = (
        parser.frame.drop_nulls("ref")
        .group_by("ref", "symbol")
        .agg(first=pl.col("day").min(), last=pl.col("day").max())
    )
    follows = (first > first.min().over("ref")) | (first > first.min().over("symbol"))
    is_followed = (last < last.max().over("ref")) | (last < last.max().over("symbol"))
    return (
        held.with_columns(
            ref=pl.format("{} {}", pl.lit(parser.heading("ref").upper()), "ref"),
            since=pl.when(follows).then(first),
            until=pl.when(is_followed).then(last + pl.duration(days=1)),
        )
        .filter(pl.col("since").is_not_null() | pl.col("until").is_not_null())
        .sort("ref", "first")
    )
