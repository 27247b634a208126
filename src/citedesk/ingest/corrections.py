"""This module finds the stored rows that an import gives again at another time, and so corrects.

A row's time is part of its key. Without this, a story that was first read in the wrong zone would stay
visible at its early time.
"""

from datetime import timedelta

import polars as pl

from citedesk.market.schema import ACTIONS, DOCUMENTS, INSIDERS, MACRO, NEWS, POSTS, SEGMENTS, STATEMENTS, Table
from citedesk.market.statement_items import COVER_ITEMS

_ANOTHER_ZONE = timedelta(hours=20)
"""This is short of a day, since some headlines come back every morning."""
_FEWEST_REPEATS = 3
_UNTIL_NEXT_YEAR = timedelta(days=330)
_SAME_ROW = {
    NEWS.name: ["company", "headline"],
    POSTS.name: ["company", "text"],
    STATEMENTS.name: ["company", "metric", "period_start", "period_end", "value"],
    SEGMENTS.name: [*(name for name in SEGMENTS.key if name != "known_at"), "value"],
    INSIDERS.name: [name for name in INSIDERS.key if name != "known_at"],
    MACRO.name: ["company", "period", "value", "source"],
    ACTIONS.name: ["company", "kind", "value", "source"],
}
"""Rows that agree in these columns may be one row at two times."""


def corrected_rows(table: Table, stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Return the stored rows that `new` repeats at another time, and not at their own."""
    if table.name not in _SAME_ROW or stored.is_empty():
        return stored.clear()
    same = _SAME_ROW[table.name]
    candidates = stored.join(new.select(same), on=same, how="semi", nulls_equal=True, maintain_order="left")
    absent = candidates.join(new, on=table.key, how="anti", nulls_equal=True, maintain_order="left")
    if absent.is_empty():
        return absent
    if table in (STATEMENTS, SEGMENTS):
        reports = stored.join(absent.select("company").unique(), on="company", how="semi")
        absent = absent.join(_with_report_end(reports).select(*table.key, "report_end"), on=table.key)
    unseen = _with_context(table, stored, candidates, new).join(
        candidates, on=table.key, how="anti", nulls_equal=True
    )
    pairs = absent.with_row_index().join(unseen, on=same, nulls_equal=True, suffix="_new")
    return absent[pairs.filter(_is_a_correction(table))["index"].unique().sort()].select(stored.columns)


def _with_report_end(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the end of the period that each row's report is about. Its earlier periods are for comparison."""
    ends = pl.col("period_end").filter(~pl.col("metric").is_in(COVER_ITEMS))
    return rows.with_columns(report_end=ends.max().over("company", "known_at"))


def replaced_documents(stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Return the stored documents that come again: the same text at another time, or the same file edited."""
    others = stored.join(new, on=DOCUMENTS.key, how="anti")
    redated = others.join(new, on=["company", "text_id"], how="semi")
    edited = others.join(new, on=["company", "source", "known_at"], how="semi")
    return pl.concat([redated, edited]).unique(DOCUMENTS.key, maintain_order=True)


def figures_of(documents: pl.DataFrame, figures: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of statements or segments that were read from these documents."""
    files = documents.select("company", "known_at", file=pl.col("source").cast(pl.String))
    pairs = figures.join(files, on=["company", "known_at"], maintain_order="left")
    return pairs.filter(pl.col("source").cast(pl.String).str.starts_with(pl.col("file"))).drop("file")


def _with_context(
    table: Table, stored: pl.DataFrame, candidates: pl.DataFrame, new: pl.DataFrame
) -> pl.DataFrame:
    """Add to the new rows what their neighbours say about them."""
    if table in (STATEMENTS, SEGMENTS):
        figure = [name for name in table.key if name != "known_at"]
        has_figure = pl.struct(figure).is_in(stored.select(pl.struct(figure)).to_series().implode())
        same = _SAME_ROW[table.name]
        has_value = pl.struct(same).is_in(candidates.select(pl.struct(same)).to_series().implode())
        return _with_report_end(new).with_columns(
            restates=(has_figure & ~has_value).any().over("company", "known_at", "period_end"),
        )
    if table is MACRO:  # FRED dates every value by the day that it was asked, unless told otherwise
        one_release = (pl.col("known_at").n_unique() == 1) & (pl.col("period").n_unique() > 1)
        return new.with_columns(one_release=one_release.over("company"))
    if table in (NEWS, POSTS):
        same = [*_SAME_ROW[table.name], "source"]
        seen = new.join(
            candidates.select(same).unique().with_columns(seen=True), on=same, how="left", nulls_equal=True
        )
        repeats = pl.col("seen").is_not_null()
        mostly_repeats = (repeats.mean() > 0.5) & (repeats.sum() >= _FEWEST_REPEATS)
        return seen.with_columns(same_file=mostly_repeats.over("source"))
    return new


def _is_the_same_report(same_source: pl.Expr) -> pl.Expr:
    """Return whether a figure came again from its own report, and not from a later one that repeats it.

    A later report repeats figures for comparison, or beside those that it restates. Two filings are two reports,
    whatever they hold.
    """
    same_file = same_source & (pl.col("report_end") == pl.col("report_end_new"))
    two_filings = pl.col("from_filing") & pl.col("from_filing_new")
    earlier = pl.col("known_at_new") < pl.col("known_at")
    comparative = (pl.col("period_end") < pl.col("report_end_new")) | (
        earlier & pl.col("from_filing") & (pl.col("period_end") < pl.col("report_end"))
    )
    restated = pl.col("restates") & ~same_source & ~pl.col("assumed").fill_null(False)
    repeated = two_filings.fill_null(False) | comparative.fill_null(False) | restated
    return (same_file & pl.col("from_filing_new")).fill_null(False) | ~repeated


def _is_a_correction(table: Table) -> pl.Expr:
    shift = (pl.col("known_at_new") - pl.col("known_at")).abs()
    same_source = pl.col("source") == pl.col("source_new")
    if table in (STATEMENTS, SEGMENTS):
        dated = ~pl.col("assumed_new").fill_null(False) & (shift < _UNTIL_NEXT_YEAR)
        return dated & _is_the_same_report(same_source)
    if table is INSIDERS:
        return ~pl.col("assumed_new").fill_null(False)
    if table is MACRO:
        return ~pl.col("assumed_new").fill_null(False) & (shift < timedelta(days=45)) & ~pl.col("one_release")
    if table is ACTIONS:
        return shift < timedelta(days=6)  # some funds pay the same amount every week
    same_id = pl.col("id") == pl.col("id_new")
    if table is NEWS:
        same_id |= (pl.col("url") == pl.col("url_new")).fill_null(False) & (shift <= _ANOTHER_ZONE)
    # Without ids of their own, only the same file can say that two equal headlines are one story.
    return same_id | (same_source & (pl.col("same_file") | (shift <= _ANOTHER_ZONE)))
