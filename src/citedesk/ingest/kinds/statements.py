"""This module reads financial statements, either wide (a column for each item) or long (`metric` and
`value`).
"""

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import field_of
from citedesk.ingest.kinds.segments import set_part, with_subtotals
from citedesk.ingest.kinds.statement_periods import set_filing_time, set_period_start, start_of_each_item
from citedesk.ingest.kinds.statement_signs import make_costs_positive
from citedesk.ingest.kinds.statement_units import (
    apply_scale,
    count_against_earnings,
    of_statement,
    set_currency,
)
from citedesk.ingest.layouts import Layout, heading_key, layout_of
from citedesk.ingest.placing import read_tickers
from citedesk.ingest.raw import LINE, ORIGIN
from citedesk.ingest.table_parser import TableParser
from citedesk.market.statement_items import ITEMS

_CHECKED = ("revenue", "net_income", "eps_diluted", "shares_diluted", "assets", "liabilities")
"""The checks need a column for each of these, even if it is empty. Other items have one only if they are given."""
_ROW = [LINE, ORIGIN, "symbol", "period_start", "period_end", "fiscal_quarter", "known_at", "day", "assumed",
        "currency", "axis", "member", "part"]  # fmt: skip
_LEAST_INTEREST_OF_A_BANK = 0.1
"""A bank's net interest income is at least this share of its revenue."""


def read_statements(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return a row for each item of each statement, with its period and when it became known.

    Rows about a segment, a product or a region are returned apart from the whole company's.
    """
    from_filing = parser.has(ORIGIN)
    if parser.has("metric") and not parser.raw.layout:  # a vendor's names can head rows as well as columns
        parser.texts("metric")
        parser.raw.layout = layout_of(parser.frame["metric"].drop_nulls().unique().to_list())
    parser.days(parser.first_of("period_end", "date"), into="period_end")
    parser.refuse(pl.col("period_end").is_null(), "no period end")
    _refuse_unnamed_companies(parser)
    read_tickers(parser)
    set_currency(parser, ITEMS)
    set_period_start(parser)
    set_filing_time(parser)
    set_part(parser)
    if parser.has("metric"):
        _widen(parser)
    else:
        parser.numbers(*(name for name in ITEMS if parser.has(name) or name in _CHECKED))
    items = tuple(filter(parser.has, ITEMS))
    if not from_filing:
        _count_shares_outstanding(parser)
    apply_scale(parser, items)
    if not from_filing:
        make_costs_positive(parser)
        _drop_interest_on_cash(parser)
    _drop_impossible(parser)
    if parser.conventions.counts_follow_splits and parser.frame["shares_diluted"].is_not_null().any():
        cause = "this vendor restates share counts and EPS for later splits"
        parser.remark(cause, "market values before a split are too high with prices as traded")
    parser.texts(ORIGIN)
    start = start_of_each_item(parser, items)
    parser.frame = (
        parser.frame.select(*_ROW, *items)
        .unpivot(list(items), index=_ROW, variable_name="metric")
        .drop_nulls("value")
        .with_columns(period_start=start, from_filing=from_filing)
        .sort(LINE, maintain_order=True)
    )
    key = ["symbol", "metric", "axis", "member", "period_start", "period_end", "known_at", "day"]
    parser.keep_last(key, ["value"])
    return _by_table(parser.frame)


def _by_table(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = rows.filter(pl.col("member").is_not_null())
    if parts.is_empty():
        return {"statements": rows}
    tables = {"segments": with_subtotals(parts).rename({"part": "label"})}
    if len(parts) < len(rows):
        tables["statements"] = rows.filter(pl.col("member").is_null())
    return tables


def _count_shares_outstanding(parser: TableParser) -> None:
    """Let the shares outstanding stand in for the diluted count, which a market value needs, if there is none.

    A vendor gives both, but in separate files.
    """
    layout = parser.raw.layout
    from_vendor = "kind" in parser.raw.implied or (layout and "shares_outstanding" in layout.columns)
    if from_vendor or not parser.has("shares_outstanding"):
        return
    if parser.frame["shares_diluted"].is_null().all():
        parser.set(shares_diluted=pl.col("shares_outstanding"))
        if "shares_outstanding" in parser.places:
            parser.places["shares_diluted"] = parser.places["shares_outstanding"]


def _drop_interest_on_cash(parser: TableParser) -> None:
    """Keep net interest income for banks alone. Vendors give that name to any company's interest on its cash."""
    if parser.has("net_interest_income"):
        small = pl.col("net_interest_income") < _LEAST_INTEREST_OF_A_BANK * of_statement("revenue").abs()
        parser.clear(["net_interest_income"], small, "a net interest income that is too small for a bank's")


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
    surest = pl.col("rank") == pl.col("rank").min().over("symbol", "metric", "member", "period_end")
    parser.refuse(~(pl.col("metric").is_in(ITEMS) & surest), "an item that citedesk does not use")
    parser.numbers("value")
    names = dict.fromkeys([*_CHECKED, *parser.frame["metric"].unique().sort()])
    parser.set(**{name: pl.when(pl.col("metric") == name).then("value") for name in names})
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
    count, fits_earnings = pl.col("shares_diluted"), count_against_earnings().is_between(1 / 3, 3)
    parser.set(fitting_count=pl.when(fits_earnings).then(count))
    earlier = pl.col("fitting_count").forward_fill().over("symbol", "member", order_by="period_end")
    # Near break-even, preferred dividends or minorities can outweigh net income, so EPS says little of the count.
    follows_earlier = (count / earlier).is_between(2 / 3, 3 / 2).fill_null(False)
    wrong = (count <= 0) | (~fits_earnings & ~follows_earlier)
    parser.clear(["shares_diluted"], wrong, "a share count that is negative or far from net income ÷ EPS")
    for name in ("assets", "liabilities"):
        parser.clear([name], pl.col(name) < 0, f"negative {name}")
