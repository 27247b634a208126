"""This module finds the currency of a table's amounts."""

import re

import polars as pl

from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import NAME
from citedesk.text.figures import CURRENCIES
from citedesk.text.formatting import HUNDREDTHS

_CURRENCY = re.compile(r"[€£₹]|\b(?:USD|EUR|GBP|JPY|CAD|CHF|AUD|CNY|HKD|INR|GBp|GBX|pence)\b|(?<=\d)p\b")


def read_currency(parser: TableParser, *amounts: str) -> None:
    """Set `currency` from its own column, a code or a sign in these columns, or the layout."""
    present = [name for name in amounts if name in parser.places]
    samples = [
        parser.raw.title,
        *map(parser.heading, present),
        *(str(parser.frame[n].head(20).to_list()) for n in present),
    ]
    named = parser.raw.implied.get("currency")
    parser.currency_source = "the file's title"
    if not named and (found := _CURRENCY.search(" ".join(samples))):
        named = "GBp" if found[0] in ("GBp", "GBX", "pence", "p") else CURRENCIES[found[0].lower()]
        parser.currency_source = f"the file writes {found[0]!r}"
    elif not named:
        named, parser.currency_source = parser.conventions.currency, parser.by_convention
    if parser.has("currency"):
        parser.texts("currency")
        given = pl.col("currency").replace({"GBX": "GBp", "GBx": "GBp", "ZAC": "ZAc"})
        code = pl.when(given.is_in(list(HUNDREDTHS))).then(given).otherwise(given.str.to_uppercase())
        parser.set(currency=code.fill_null(pl.lit(named, pl.String)))
        parser.clear(["currency"], ~pl.col("currency").str.contains("^[A-Za-z]{3}$"), "not a currency code")
        parser.currency_source = f"the column {parser.heading('currency')!r}"
    else:
        parser.set(currency=pl.lit(named, pl.String if named else NAME))
