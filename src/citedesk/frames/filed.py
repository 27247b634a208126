"""This module makes the table of statements, with every version of each figure."""

from collections.abc import Sequence

import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.schema import STATEMENTS
from citedesk.signals.periods import span_of
from citedesk.text.formatting import whole_currency

_FIGURE = ("company", "metric", "period_start", "period_end")


def statement_table(view: AsOf, companies: Sequence[str]) -> pl.DataFrame:
    """Return each version of each figure as filed, with the moment at which the next one `replaced` it.

    As in the ledger, a figure that is only repeated stays known from its first report, and one whose filing
    date is assumed does not replace one whose date is known.
    """
    rows = view.rows(STATEMENTS, companies, columns=[*_FIGURE[1:], "value", "currency", "assumed"])
    rows = rows.with_columns(pl.col("assumed").fill_null(False))
    rows = rows.remove(pl.col("assumed") & (~pl.col("assumed")).cum_max().over(_FIGURE))
    repeated = (pl.col("value") == pl.col("value").shift()) & (pl.col("assumed") == pl.col("assumed").shift())
    rows = rows.remove(repeated.over(_FIGURE).fill_null(False))
    days = (pl.col("period_end") - pl.col("period_start")).dt.total_days()
    periods = rows.select("period_start", "period_end").unique().iter_rows()
    spans = {(end - start).days: span_of(start, end) for start, end in periods}
    currencies = {key: whole_currency(view.listed[key].currency)[0] for key in companies}
    of_prices = pl.col("company").cast(pl.String).replace_strict(currencies, return_dtype=pl.String)
    return rows.with_columns(
        item="metric",
        span=days.replace_strict(spans, default=None, return_dtype=pl.String),
        currency=pl.coalesce("currency", of_prices),
        replaced=pl.col("known_at").shift(-1).over(_FIGURE),
    )
