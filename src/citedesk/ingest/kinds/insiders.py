"""Insiders' trades, which count from when they were filed."""

import polars as pl

from citedesk.ingest.headers import WHEN
from citedesk.ingest.sheet import Sheet

_DUE_IN = 2
"""Business days, for a Form 4."""
_WORDS = {"P": "purchase|buy|bought|compra", "S": "sale|sell|sold|venta", "A": "grant|award", "M": "exercise",
          "F": "tax", "G": "gift"}  # fmt: skip


def read_insiders(sheet: Sheet) -> dict[str, pl.DataFrame]:
    traded = sheet.first_of("traded", "period_start", *WHEN, "filed")
    sheet.moments("filed")
    sheet.days(traded, into="traded")
    sheet.refuse(pl.col("traded").is_null(), "no date")
    sheet.symbols()
    if sheet.has("headline") and not sheet.has("role"):  # a column called "title"
        sheet.set(role=pl.col("headline"))
    sheet.set(shares_diluted=pl.col(sheet.first_of("quantity", "shares_diluted")))
    sheet.texts("insider", "role", "type", "text")
    sheet.flags("planned")
    sheet.numbers("shares_diluted", "close", "owned_after")
    sheet.refuse(pl.col("shares_diluted").is_null(), "no number of shares")

    said = pl.coalesce("type", "text").str.to_lowercase()
    code = pl.coalesce(
        pl.col("type").str.extract(r"^([A-Za-z])(?:$|\s*-)").str.to_uppercase(),
        *(pl.when(said.str.contains(words)).then(pl.lit(letter)) for letter, words in _WORDS.items()),
    )
    sheet.refuse(code.is_null(), "no kind of trade, such as P or sale")
    unfiled = pl.col("known_at").is_null() & pl.col("day").is_null()
    sheet.flag(unfiled, "no filing date", f"assumed known {_DUE_IN} business days after the trade")
    sheet.set(
        code=code,
        shares=pl.col("shares_diluted").abs(),
        price=pl.col("close"),
        assumed=unfiled | pl.lit("assumed" in sheet.raw.implied),
        day=pl.when(unfiled)
        .then(pl.col("traded").dt.add_business_days(_DUE_IN, roll="forward"))
        .otherwise("day"),
    )
    # With no balance to tell them apart, like trades on one day would pass for one.
    alike = ("symbol", "known_at", "day", "insider", "traded", "code", "shares", "price")
    sheet.set(
        shares=pl.when(pl.col("owned_after").is_null())
        .then(pl.col("shares").sum().over(alike))
        .otherwise("shares")
    )
    return {"insiders": sheet.frame}
