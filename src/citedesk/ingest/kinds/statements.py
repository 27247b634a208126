"""Financial statements, wide (a column for each item) or long (`metric` and `value`)."""

import polars as pl

from citedesk.ingest.headers import BALANCES, FLOWS, field_of
from citedesk.ingest.raw import LINE
from citedesk.ingest.sheet import Sheet
from citedesk.text.tables import scale_note

ASSUMED_DELAY_DAYS = 90
_METRICS = (*FLOWS, *BALANCES)
_ROW = [LINE, "symbol", "period_start", "period_end", "known_at", "day", "assumed", "currency"]


def read_statements(sheet: Sheet) -> dict[str, pl.DataFrame]:
    sheet.days(sheet.first_of("period_end", "date"), into="period_end")
    sheet.refuse(pl.col("period_end").is_null(), "no period end")
    sheet.symbols()
    sheet.texts("currency")
    _period_start(sheet)
    _filing_time(sheet)
    if sheet.has("metric"):
        _widen(sheet)
    else:
        sheet.numbers(*_METRICS)
        _apply_scale(sheet)
    _drop_impossible(sheet)
    sheet.frame = (
        sheet.frame.unpivot(list(_METRICS), index=_ROW, variable_name="metric")
        .drop_nulls("value")
        .with_columns(
            period_start=pl.when(pl.col("metric").is_in(BALANCES))
            .then("period_end")
            .otherwise("period_start")
        )
        .sort(LINE, maintain_order=True)
    )
    sheet.keep_last(["symbol", "metric", "period_start", "period_end", "known_at", "day"], ["value"])
    return {"statements": sheet.frame}


def _period_start(sheet: Sheet) -> None:
    """Where it is missing, periods are years if a company's are a year apart, and otherwise quarters."""
    sheet.days("period_start", into="period_start")
    start, end = pl.col("period_start"), pl.col("period_end")
    sheet.refuse(start > end, "a period that ends before it starts")
    sheet.flag(start.is_null(), "no period start", "taken from the spacing of the periods")
    yearly = (end.unique().sort().diff().min().over("symbol") > pl.duration(days=300)).fill_null(False)
    length = pl.when(yearly).then(pl.lit("-1y")).otherwise(pl.lit("-3mo"))
    sheet.set(period_start=start.fill_null((end + pl.duration(days=1)).dt.offset_by(length)))


def _filing_time(sheet: Sheet) -> None:
    if sheet.has("filed"):
        sheet.moments("filed")
    else:
        sheet.set(known_at=pl.lit(None, pl.Datetime("us", "UTC")), day=pl.lit(None, pl.Date))
    filed = pl.coalesce("day", pl.col("known_at").dt.date())
    sheet.clear(["known_at", "day"], filed <= pl.col("period_end"), "a filing date within its own period")
    sheet.flag(filed.is_null(), "no filing date", f"assumed known {ASSUMED_DELAY_DAYS} days after the period")
    late = pl.col("period_end") + pl.duration(days=ASSUMED_DELAY_DAYS)
    sheet.set(assumed=filed.is_null(), day=pl.when(filed.is_null()).then(late).otherwise("day"))


def _widen(sheet: Sheet) -> None:
    sheet.texts("metric")
    names = {name: (field_of(name) or ("",))[0] for name in sheet.frame["metric"].drop_nulls().unique()}
    sheet.set(metric=pl.col("metric").replace_strict(names, default="", return_dtype=pl.String))
    sheet.refuse(~pl.col("metric").is_in(_METRICS), "an item that citedesk does not use")
    sheet.numbers("value")
    sheet.set(**{name: pl.when(pl.col("metric") == name).then("value") for name in _METRICS})
    sheet.frame = sheet.frame.drop("metric", "value")


def _apply_scale(sheet: Sheet) -> None:
    """Honour "in millions" in a heading or in the title above the table."""
    for name in _METRICS:
        if name in sheet.raw.places and name != "eps_diluted":
            heading = sheet.raw.heading(name)
            if scale := scale_note(heading.replace("(", "(in ")) or scale_note(sheet.raw.title):
                sheet.set(**{name: pl.col(name) * scale})
                sheet.remark(f"a scale is given for {heading!r}", f"multiplied by {scale:,.0f}")


def _drop_impossible(sheet: Sheet) -> None:
    """Fourth quarters worked out by subtraction leave nonsense in whatever does not add up over time."""
    shares, eps = pl.col("shares_diluted"), pl.col("eps_diluted")
    implied = pl.when(eps.abs() >= 0.05).then(pl.col("net_income") / eps)
    wrong = (shares <= 0) | ((implied > 0) & ~(shares / implied).is_between(1 / 3, 3))
    sheet.clear(["shares_diluted"], wrong, "a share count that is negative or far from net income ÷ EPS")
    for name in ("assets", "liabilities"):
        sheet.clear([name], pl.col(name) < 0, f"negative {name}")
