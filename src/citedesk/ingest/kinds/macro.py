"""This module reads economic series. Each release of a value is known from its own day."""

from datetime import date

import polars as pl

from citedesk.ingest.moments import read_moments
from citedesk.ingest.placing import read_tickers
from citedesk.ingest.table_parser import TableParser

_DELAYS = ((300, 485), (80, 120), (25, 60), (5, 14), (0, 4))
"""Each pair is the least spacing of a series and the delay assumed before its release, both in days."""


def read_macro(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the observations. One with no release date is assumed known after the usual delay."""
    when = parser.first_of("date", "period_end")
    if parser.frame[when].dtype == pl.String:  # a month or a quarter is dated by its first day
        quarters = {f"Q{number}": f"-{3 * number - 2:02}" for number in range(1, 5)}
        month = pl.col(when).str.replace(r"^(\d{4})[- ]?(Q\d)$", "${1}${2}").str.replace_many(quarters)
        month = month.str.replace(r"^(\d{4})[-/M](\d\d)$", "${1}-${2}-01")
        parser.set(**{when: month.str.replace(r"^(\pL{3,10})\.?[- ](\d\d|\d{4})$", "1-${1}-${2}")})
    parser.days(when, into="period", earliest=date(1700, 1, 1))
    parser.refuse(pl.col("period").is_null(), "no date")
    read_tickers(parser, capitals_only=True, placed=False)
    parser.texts("name", "unit")
    percent = parser.frame["value"].cast(pl.String).str.ends_with("%").fill_null(False)
    parser.numbers("value")
    parser.set(
        value=pl.when(percent).then((pl.col("value") * 100).round_sig_figs(12)).otherwise("value"),
        unit=pl.coalesce("unit", pl.when(percent).then(pl.lit("Percent"))),
    )
    parser.refuse(pl.col("value").is_null(), "no value")
    read_moments(parser, "filed")
    undated = pl.col("known_at").is_null() & pl.col("day").is_null()
    parser.flag(
        undated, "no release date", "assumed known after the usual delay, though perhaps revised since"
    )
    spacing = pl.col("period").unique().sort().diff().dt.total_days().median().over("symbol").fill_null(90)
    delay = pl.coalesce(pl.when(spacing >= least).then(days) for least, days in _DELAYS)
    parser.set(
        assumed=undated,
        day=pl.when(undated).then(pl.col("period") + pl.duration(days=delay)).otherwise("day"),
    )
    parser.keep_last(["symbol", "period", "known_at", "day"], ["value"])
    return {"macro": parser.frame}
