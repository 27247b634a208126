"""This module reads financial statements, either wide (a column for each item) or long (`metric` and
`value`).
"""

import re

import polars as pl

from citedesk.ingest.headers import BALANCES, FLOWS, field_of
from citedesk.ingest.raw import LINE, ORIGIN
from citedesk.ingest.table_parser import TableParser
from citedesk.text.tables import heading_scale

ASSUMED_DELAY_DAYS = 90
_INSTANTS = (*BALANCES, "public_float")
_METRICS = (*FLOWS, *_INSTANTS)
_ROW = [LINE, ORIGIN, "symbol", "period_start", "period_end", "known_at", "day", "assumed", "currency"]


def read_statements(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return a row for each item of each statement, with its period and when it became known."""
    parser.days(parser.first_of("period_end", "date"), into="period_end")
    parser.refuse(pl.col("period_end").is_null(), "no period end")
    parser.symbols()
    parser.currency(*_METRICS, "value")
    _period_start(parser)
    _filing_time(parser)
    if parser.has("metric"):
        _widen(parser)
    else:
        parser.numbers(*_METRICS)
    _apply_scale(parser)
    _drop_impossible(parser)
    parser.texts(ORIGIN)
    parser.frame = (
        parser.frame.select(*_ROW, *_METRICS)
        .unpivot(list(_METRICS), index=_ROW, variable_name="metric")
        .drop_nulls("value")
        .with_columns(
            period_start=pl.when(pl.col("metric").is_in(_INSTANTS))
            .then("period_end")
            .otherwise("period_start")
        )
        .sort(LINE, maintain_order=True)
    )
    parser.keep_last(["symbol", "metric", "period_start", "period_end", "known_at", "day"], ["value"])
    return {"statements": parser.frame}


def _period_start(parser: TableParser) -> None:
    """Fill in a missing start from the `period` column, or else from the closest spacing of periods so far."""
    parser.days("period_start", into="period_start")
    parser.texts("period")
    start, end, named = pl.col("period_start"), pl.col("period_end"), pl.col("period").str.to_lowercase()
    parser.refuse(start > end, "a period that ends before it starts")
    parser.flag(start.is_null(), "no period start", "taken from the spacing of the periods")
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
    parser.set(
        period_start=start.fill_null((end + pl.duration(days=1)).dt.offset_by(pl.format("-{}mo", months)))
    )


def _filing_time(parser: TableParser) -> None:
    parser.moments("filed")
    filed = pl.coalesce("day", pl.col("known_at").dt.date())
    parser.clear(["known_at", "day"], filed <= pl.col("period_end"), "a filing date within its own period")
    parser.flag(
        filed.is_null(), "no filing date", f"assumed known {ASSUMED_DELAY_DAYS} days after the period"
    )
    late = pl.col("period_end") + pl.duration(days=ASSUMED_DELAY_DAYS)
    parser.set(assumed=filed.is_null(), day=pl.when(filed.is_null()).then(late).otherwise("day"))


def _widen(parser: TableParser) -> None:
    parser.texts("metric")
    found = {name: field_of(name) or (name, 0) for name in parser.frame["metric"].drop_nulls().unique()}
    # Of two names for one item, such as total revenue and sales, the surer one is used.
    rank = pl.col("metric").replace_strict(
        {n: f[1] for n, f in found.items()}, default=0, return_dtype=pl.Int64
    )
    field = pl.col("metric").replace_strict(
        {n: f[0] for n, f in found.items()}, default="", return_dtype=pl.String
    )
    parser.set(label=pl.col("metric"), metric=field, rank=rank)
    surest = pl.col("rank") == pl.col("rank").min().over("symbol", "metric", "period_end")
    parser.refuse(~(pl.col("metric").is_in(_METRICS) & surest), "an item that citedesk does not use")
    parser.numbers("value")
    scales = {
        label: heading_scale(label) or 1.0 for label, (name, _) in found.items() if name != "eps_diluted"
    }
    parser.set(
        value=pl.col("value") * pl.col("label").replace_strict(scales, default=1.0, return_dtype=pl.Float64)
    )
    parser.set(**{name: pl.when(pl.col("metric") == name).then("value") for name in _METRICS})
    parser.frame = parser.frame.drop("metric", "value")


def _apply_scale(parser: TableParser) -> None:
    """Honour "in millions" in a `unit` column, in a heading, or in the title above the table."""
    parser.texts("unit")
    units = {
        unit: heading_scale(f"in {unit}") or heading_scale(unit)
        for unit in parser.frame["unit"].drop_nulls().unique()
    }
    by_row = pl.col("unit").replace_strict(units, default=None, return_dtype=pl.Float64)
    general, *exception = re.split(r"except|excepto|salvo", parser.raw.title, maxsplit=1, flags=re.I)
    for name in _METRICS:
        column = "value" if "metric" in parser.places else name
        if column in parser.places and name != "eps_diluted":
            heading = parser.heading(column)
            # "In millions, except shares, which are in thousands"
            apart = name == "shares_diluted" and re.search(
                r"(?<!per.)share|(?<!por )acci", "".join(exception), re.I
            )
            scale = heading_scale(heading) or heading_scale(exception[0] if apart else general)
            parser.set(**{name: pl.col(name) * pl.coalesce(by_row, scale or 1.0)})
            if scale:
                parser.remark(f"a scale is given for {heading!r}", f"multiplied by {scale:,.0f}")


def _drop_impossible(parser: TableParser) -> None:
    """Clear impossible values, such as a fourth quarter's share count that was worked out by subtraction."""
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
    parser.clear(["shares_diluted"], wrong, "a share count that is negative or far from net income ÷ EPS")
    for name in ("assets", "liabilities"):
        parser.clear([name], pl.col(name) < 0, f"negative {name}")
