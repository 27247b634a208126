"""This module reads insiders' trades, which are known from when they were filed."""

import polars as pl

from citedesk.ingest.headers import WHEN
from citedesk.ingest.moments import read_moments
from citedesk.ingest.placing import read_tickers
from citedesk.ingest.table_parser import TableParser
from citedesk.records.imports import DUPLICATE

_DUE_IN = 2
"""A Form 4 is due this many business days after the trade."""
_WORDS = {"P": "purchase|buy|bought|compra", "S": "sale|sell|sold|venta", "A": "grant|award", "M": "exercise",
          "F": "tax", "G": "gift"}  # fmt: skip


def read_insiders(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the trades, each with its SEC transaction code and the time when it became known."""
    traded = parser.first_of("traded", "period_start", *WHEN, "filed")
    read_moments(parser, "filed")
    parser.days(traded, into="traded")
    parser.refuse(pl.col("traded").is_null(), "no date")
    read_tickers(parser)
    if parser.has("headline") and not parser.has("role"):  # a column called "title"
        parser.set(role=pl.col("headline"))
    parser.set(shares_diluted=pl.col(parser.first_of("quantity", "shares_diluted")))
    parser.texts("insider", "role", "type", "text")
    parser.flags("planned")
    parser.numbers("shares_diluted", "close", "owned_after")
    parser.refuse(pl.col("shares_diluted").is_null(), "no number of shares")

    said = pl.coalesce("type", "text").str.to_lowercase()
    code = pl.coalesce(
        pl.col("type").str.extract(r"^([A-Za-z])(?:$|\s*-)").str.to_uppercase(),
        *(pl.when(said.str.contains(words)).then(pl.lit(letter)) for letter, words in _WORDS.items()),
    )
    parser.refuse(code.is_null(), "no kind of trade, such as P or sale")
    unfiled = pl.col("known_at").is_null() & pl.col("day").is_null()
    parser.flag(unfiled, "no filing date", f"assumed known {_DUE_IN} business days after the trade")
    parser.set(
        code=code,
        shares=pl.col("shares_diluted").abs(),
        price=pl.col("close"),
        assumed=unfiled | pl.lit("assumed" in parser.raw.implied),
        day=pl.when(unfiled)
        .then(pl.col("traded").dt.add_business_days(_DUE_IN, roll="forward"))
        .otherwise("day"),
    )
    # With no balance to tell them apart, like trades on one day would pass for one.
    alike = ("symbol", "known_at", "day", "insider", "traded", "code", "shares", "price")
    parser.set(
        shares=pl.when(pl.col("owned_after").is_null())
        .then(pl.col("shares").sum().over(alike))
        .otherwise("shares")
    )
    balanced = parser.frame.select(
        pl.col("owned_after").is_not_null() & ~pl.struct(*alike, "owned_after").is_last_distinct()
    )
    parser.flag(balanced.to_series(), DUPLICATE, "dropped")
    return {"insiders": parser.frame}
