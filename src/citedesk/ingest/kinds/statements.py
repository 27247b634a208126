"""This module reads financial statements, either wide (a column for each item) or long (`metric` and
`value`).
"""

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import BALANCES, FLOWS, field_of
from citedesk.ingest.kinds.statement_periods import (
    quarters_from_year_to_date,
    set_filing_time,
    set_period_start,
)
from citedesk.ingest.kinds.statement_units import apply_scale, count_against_earnings, set_currency
from citedesk.ingest.layouts import Layout, heading_key, layout_of
from citedesk.ingest.placing import read_tickers
from citedesk.ingest.raw import LINE, ORIGIN
from citedesk.ingest.table_parser import TableParser

_INSTANTS = (*BALANCES, "public_float")
_METRICS = (*FLOWS, *_INSTANTS)
_ROW = [LINE, ORIGIN, "symbol", "period_start", "period_end", "known_at", "day", "assumed", "currency"]


def read_statements(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return a row for each item of each statement, with its period and when it became known."""
    if parser.has("metric") and not parser.raw.layout:  # a vendor's names can head rows as well as columns
        parser.texts("metric")
        parser.raw.layout = layout_of(parser.frame["metric"].drop_nulls().unique().to_list())
    parser.days(parser.first_of("period_end", "date"), into="period_end")
    parser.refuse(pl.col("period_end").is_null(), "no period end")
    _refuse_unnamed_companies(parser)
    read_tickers(parser)
    set_currency(parser, _METRICS)
    set_period_start(parser)
    set_filing_time(parser)
    if parser.has("metric"):
        _widen(parser)
    else:
        parser.numbers(*_METRICS)
    apply_scale(parser, _METRICS)
    quarters_from_year_to_date(parser)
    _drop_impossible(parser)
    if parser.conventions.counts_follow_splits and parser.frame["shares_diluted"].is_not_null().any():
        cause = "this vendor restates share counts and EPS for later splits"
        parser.remark(cause, "market values before a split are too high with prices as traded")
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


def _refuse_unnamed_companies(parser: TableParser) -> None:
    """Stop if the rows are of several companies and have no tickers, since they would all get the same one."""
    if parser.has("ref") and not parser.has("symbol") and parser.frame["ref"].drop_nulls().n_unique() > 1:
        cause = f"it holds several companies, by {parser.heading('ref')!r}, and no tickers"
        raise CitedeskError("no_ticker", f"{cause}. Export it with a ticker column.")


def _widen(parser: TableParser) -> None:
    parser.texts("metric")
    found = {name: _item(name, parser.raw.layout) for name in parser.frame["metric"].drop_nulls().unique()}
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
    parser.set(**{name: pl.when(pl.col("metric") == name).then("value") for name in _METRICS})
    parser.frame = parser.frame.drop("metric", "value")


def _item(name: str, layout: Layout | None) -> tuple[str, int]:
    """Return the item that a row's name means, and the name's rank. A vendor's own names rank first."""
    for field, names in layout.columns.items() if layout else ():
        keys = list(map(heading_key, names))
        if heading_key(name) in keys:
            return field, keys.index(heading_key(name)) - len(keys)
    return field_of(name) or (name, 0)


def _drop_impossible(parser: TableParser) -> None:
    """Clear impossible values, such as a fourth quarter's share count that was worked out by subtraction."""
    wrong = (pl.col("shares_diluted") <= 0) | ~count_against_earnings().is_between(1 / 3, 3)
    parser.clear(["shares_diluted"], wrong, "a share count that is negative or far from net income ÷ EPS")
    for name in ("assets", "liabilities"):
        parser.clear([name], pl.col(name) < 0, f"negative {name}")
