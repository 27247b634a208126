"""Economic series. Each release of a value is known from its own day."""

from datetime import date

import polars as pl

from citedesk.ingest.sheet import Sheet

_DELAYS = ((300, 485), (80, 120), (25, 60), (5, 14), (0, 4))
"""For a spacing of at least so many days, how long after a period's date its value is assumed out."""


def read_macro(sheet: Sheet) -> dict[str, pl.DataFrame]:
    when = sheet.first_of("date", "period_end")
    if sheet.frame[when].dtype == pl.String:  # a month or a quarter is dated by its first day
        quarters = {f"Q{number}": f"-{3 * number - 2:02}" for number in range(1, 5)}
        month = pl.col(when).str.replace(r"^(\d{4})[- ]?(Q\d)$", "${1}${2}").str.replace_many(quarters)
        month = month.str.replace(r"^(\d{4})[-/M](\d\d)$", "${1}-${2}-01")
        sheet.set(**{when: month.str.replace(r"^(\pL{3,10})\.?[- ](\d\d|\d{4})$", "1-${1}-${2}")})
    sheet.days(when, into="period", earliest=date(1700, 1, 1))
    sheet.refuse(pl.col("period").is_null(), "no date")
    sheet.symbols(capitals_only=True)
    sheet.texts("name", "unit")
    percent = sheet.frame["value"].cast(pl.String).str.ends_with("%").fill_null(False)
    sheet.numbers("value")
    sheet.set(
        value=pl.when(percent).then((pl.col("value") * 100).round_sig_figs(12)).otherwise("value"),
        unit=pl.coalesce("unit", pl.when(percent).then(pl.lit("Percent"))),
    )
    sheet.refuse(pl.col("value").is_null(), "no value")
    sheet.moments("filed")
    undated = pl.col("known_at").is_null() & pl.col("day").is_null()
    sheet.flag(
        undated, "no release date", "assumed known after the usual delay, though perhaps revised since"
    )
    spacing = pl.col("period").unique().sort().diff().dt.total_days().median().over("symbol").fill_null(90)
    delay = pl.coalesce(pl.when(spacing >= least).then(days) for least, days in _DELAYS)
    sheet.set(
        assumed=undated,
        day=pl.when(undated).then(pl.col("period") + pl.duration(days=delay)).otherwise("day"),
    )
    sheet.keep_last(["symbol", "period", "known_at", "day"], ["value"])
    return {"macro": sheet.frame}
