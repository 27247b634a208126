"""This module lays rows over a table's, in the order in which they were imported.

Adding one import to a stored table and making the table again from all its imports are the same operation,
so undoing an import gives exactly the table that there would have been without it.
"""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from citedesk.market.schema import COMPANIES, DOCUMENTS, MACRO, Table
from citedesk.records.imports import TableChange

TURN = "turn"
"""This column numbers the imports in their order. Stored rows come before them all."""
_STORED = -1
_BEFORE_THE_NEXT_YEARS_FILING = timedelta(days=330)


class Upserted(NamedTuple):
    """This is a table after an upsert, with how its rows fared and those that are new or different."""

    table: pl.DataFrame
    change: TableChange
    changed: pl.DataFrame


def upsert(table: Table, stored: pl.DataFrame, new: pl.DataFrame, retracted: pl.DataFrame | None) -> Upserted:
    """Add new rows and update stored ones. An empty cell never erases a value.

    `new` and `retracted` have a `TURN`. A retraction takes away the rows with its key from earlier turns.
    """
    key = list(table.key)
    new = _last_in_each_turn(table, new)
    offered = new.select(pl.struct(key).hash().n_unique()).item() if len(new) else 0
    if retracted is not None and len(retracted):
        latest = retracted.group_by(key).agg(retracted_in=pl.max(TURN))
        new = new.join(latest, on=key, how="left", nulls_equal=True, maintain_order="left")
        new = new.remove(pl.col(TURN) < pl.col("retracted_in")).drop("retracted_in")
        stored = stored.join(latest, on=key, how="anti", nulls_equal=True, maintain_order="left")
    held = _with_keys_of(new, stored, key)
    both = (
        pl.concat([held.with_columns(pl.lit(_STORED, new[TURN].dtype).alias(TURN)), new])
        if len(held)
        else new
    )
    changed = _last_changes(table, both).filter(pl.col(TURN) != _STORED).drop(TURN)
    replaced = _with_keys_of(changed, held, key)
    if len(replaced):
        stored = stored.join(replaced, on=key, how="anti", nulls_equal=True, maintain_order="left")
    change = TableChange(
        added=len(changed) - len(replaced), updated=len(replaced), unchanged=offered - len(changed)
    )
    return Upserted(pl.concat([stored, changed]) if len(stored) else changed, change, changed)


def without_superseded(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Drop the rows that other rows make pointless, whichever was imported first."""
    if "assumed" in table.columns and rows["assumed"].any():
        rows = _without_assumed_dates(table, rows)
    if table is DOCUMENTS:  # one that was both imported and fetched has two times
        rows = rows.filter(pl.col("known_at") == pl.min("known_at").over("company", "text_id"))
    if table is MACRO:  # FRED repeats each value at the start of every window that is asked for
        previous = pl.col("value").shift().over("company", "period", order_by="known_at")
        rows = rows.filter(pl.col("value").ne_missing(previous))
    return rows


def _without_assumed_dates(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """A row whose date was only assumed gives way to the same row with its real date."""
    same = [name for name in table.key if name != "known_at"]
    figure = pl.col("value") if "value" in table.columns else pl.lit(0)
    dated = rows.filter(~pl.col("assumed").fill_null(False)).select(
        *same, real="known_at", real_figure=figure
    )
    numbered = rows.with_row_index()
    delay = pl.col("real") - pl.col("known_at")
    # A filing a year on repeats the figure for comparison, which says nothing of when it was first known.
    soon = delay < _BEFORE_THE_NEXT_YEARS_FILING - timedelta(days=90)
    superseded = (
        numbered.filter("assumed")
        .join(dated, on=same, nulls_equal=True)
        .filter((delay <= timedelta(0)) | (soon & (figure == pl.col("real_figure"))))
    )
    return numbered.filter(~pl.col("index").is_in(superseded["index"].implode())).drop("index")


def _last_in_each_turn(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    key = [*table.key, TURN]
    if table is COMPANIES:  # one file may give a name, and another a currency
        rows = rows.with_columns(pl.exclude(key).forward_fill().over(key))
    if rows.select(pl.struct(key).hash().n_unique()).item() == len(rows):
        return rows
    return rows.unique(key, keep="last", maintain_order=True)


def _with_keys_of(wanted: pl.DataFrame, rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    if wanted.is_empty() or rows.is_empty():
        return rows.clear()
    if "known_at" in key:  # a day's news is held against that day, and not against every year
        rows = rows.filter(pl.col("known_at").is_between(wanted["known_at"].min(), wanted["known_at"].max()))
    return rows.join(wanted.select(key), on=key, how="semi", nulls_equal=True, maintain_order="left")


def _last_changes(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Keep, for each key, the last row that said something new, with its empty cells filled from earlier ones."""
    key = list(table.key)
    repeated = rows.select(pl.struct(key).hash().is_duplicated()).to_series()
    if not repeated.any():
        return rows
    filled = rows.filter(repeated).with_columns(pl.col(table.values).forward_fill().over(key))
    differs = (pl.col(name).ne_missing(pl.col(name).shift().over(key)) for name in table.values)
    news = filled.filter(pl.any_horizontal(pl.struct(key).is_first_distinct(), *differs))
    return pl.concat([rows.filter(~repeated), news.unique(key, keep="last", maintain_order=True)])
