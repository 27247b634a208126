"""Financial statements, wide (a column for each item) or long (`metric` and `value`)."""

import re

import polars as pl

from citedesk.ingest.headers import BALANCES, FLOWS, field_of
from citedesk.ingest.raw import LINE, ORIGIN
from citedesk.ingest.sheet import Sheet
from citedesk.text.tables import heading_scale

ASSUMED_DELAY_DAYS = 90
_METRICS = (*FLOWS, *BALANCES)
_ROW = [LINE, ORIGIN, "symbol", "period_start", "period_end", "known_at", "day", "assumed", "currency"]


def read_statements(sheet: Sheet) -> dict[str, pl.DataFrame]:
    sheet.days(sheet.first_of("period_end", "date"), into="period_end")
    sheet.refuse(pl.col("period_end").is_null(), "no period end")
    sheet.symbols()
    sheet.currency(*_METRICS, "value")
    _period_start(sheet)
    _filing_time(sheet)
    if sheet.has("metric"):
        _widen(sheet)
    else:
        sheet.numbers(*_METRICS)
    _apply_scale(sheet)
    _drop_impossible(sheet)
    sheet.texts(ORIGIN)
    sheet.frame = (
        sheet.frame.select(*_ROW, *_METRICS)
        .unpivot(list(_METRICS), index=_ROW, variable_name="metric")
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
    """Where it is missing, the `period` column gives the length; failing that, the closest spacing so far."""
    sheet.days("period_start", into="period_start")
    sheet.texts("period")
    start, end, named = pl.col("period_start"), pl.col("period_end"), pl.col("period").str.to_lowercase()
    sheet.refuse(start > end, "a period that ends before it starts")
    sheet.flag(start.is_null(), "no period start", "taken from the spacing of the periods")
    gap = end.diff().dt.total_days().replace(0, None)
    spacing = gap.cum_min().forward_fill().backward_fill().over("symbol", order_by="period_end")
    months = (
        pl.when(named.str.contains(r"9m|nine|nueve|39 weeks")).then(9)
        .when(named.str.contains(r"h[12]|half|semi|6m|six|seis|26 weeks")).then(6)
        .when(named.str.contains(r"[qt][1-4]|[1-4][qt]|10-q|quarter|trimes|3m|three|tres|13 weeks")).then(3)
        .when(named.str.contains(r"fy|annual|anual|year|12m|twelve|doce|[tl]tm|10-k|20-f|5[23] weeks")).then(12)
        .when(spacing > 300).then(12)
        .when(spacing > 150).then(6)
        .otherwise(3)
    )  # fmt: skip
    sheet.set(
        period_start=start.fill_null((end + pl.duration(days=1)).dt.offset_by(pl.format("-{}mo", months)))
    )


def _filing_time(sheet: Sheet) -> None:
    sheet.moments("filed")
    filed = pl.coalesce("day", pl.col("known_at").dt.date())
    sheet.clear(["known_at", "day"], filed <= pl.col("period_end"), "a filing date within its own period")
    sheet.flag(filed.is_null(), "no filing date", f"assumed known {ASSUMED_DELAY_DAYS} days after the period")
    late = pl.col("period_end") + pl.duration(days=ASSUMED_DELAY_DAYS)
    sheet.set(assumed=filed.is_null(), day=pl.when(filed.is_null()).then(late).otherwise("day"))


def _widen(sheet: Sheet) -> None:
    sheet.texts("metric")
    found = {name: field_of(name) or ("", 0) for name in sheet.frame["metric"].drop_nulls().unique()}
    # Of two names for one item, such as total revenue and sales, the surer one is used.
    rank = pl.col("metric").replace_strict(
        {n: f[1] for n, f in found.items()}, default=0, return_dtype=pl.Int64
    )
    field = pl.col("metric").replace_strict(
        {n: f[0] for n, f in found.items()}, default="", return_dtype=pl.String
    )
    sheet.set(label=pl.col("metric"), metric=field, rank=rank)
    surest = pl.col("rank") == pl.col("rank").min().over("symbol", "metric", "period_end")
    sheet.refuse(~(pl.col("metric").is_in(_METRICS) & surest), "an item that citedesk does not use")
    sheet.numbers("value")
    scales = {
        label: heading_scale(label) or 1.0 for label, (name, _) in found.items() if name != "eps_diluted"
    }
    sheet.set(
        value=pl.col("value") * pl.col("label").replace_strict(scales, default=1.0, return_dtype=pl.Float64)
    )
    sheet.set(**{name: pl.when(pl.col("metric") == name).then("value") for name in _METRICS})
    sheet.frame = sheet.frame.drop("metric", "value")


def _apply_scale(sheet: Sheet) -> None:
    """Honour "in millions" in a `unit` column, in a heading, or in the title above the table."""
    sheet.texts("unit")
    units = {
        unit: heading_scale(f"in {unit}") or heading_scale(unit)
        for unit in sheet.frame["unit"].drop_nulls().unique()
    }
    by_row = pl.col("unit").replace_strict(units, default=None, return_dtype=pl.Float64)
    general, *exception = re.split(r"except|excepto|salvo", sheet.raw.title, maxsplit=1, flags=re.I)
    for name in _METRICS:
        column = "value" if "metric" in sheet.places else name
        if column in sheet.places and name != "eps_diluted":
            heading = sheet.heading(column)
            # "In millions, except shares, which are in thousands"
            apart = name == "shares_diluted" and re.search(
                r"(?<!per.)share|(?<!por )acci", "".join(exception), re.I
            )
            scale = heading_scale(heading) or heading_scale(exception[0] if apart else general)
            sheet.set(**{name: pl.col(name) * pl.coalesce(by_row, scale or 1.0)})
            if scale:
                sheet.remark(f"a scale is given for {heading!r}", f"multiplied by {scale:,.0f}")


def _drop_impossible(sheet: Sheet) -> None:
    """Fourth quarters worked out by subtraction leave nonsense in whatever does not add up over time."""
    statement = (
        "symbol",
        "period_start",
        "period_end",
        "known_at",
        "day",
    )  # its items may be on several rows
    income, eps = (pl.col(name).max().over(statement) for name in ("net_income", "eps_diluted"))
    shares, implied = pl.col("shares_diluted"), pl.when(eps.abs() >= 0.05).then(income / eps)
    wrong = (shares <= 0) | ((implied > 0) & ~(shares / implied).is_between(1 / 3, 3))
    sheet.clear(["shares_diluted"], wrong, "a share count that is negative or far from net income ÷ EPS")
    for name in ("assets", "liabilities"):
        sheet.clear([name], pl.col(name) < 0, f"negative {name}")
