"""This module keeps apart price series whose levels disagree, and undoes split adjustments where it can."""

import math
from collections import defaultdict
from typing import Any

import polars as pl

from citedesk.market.schema import BASIS

# How far two files' closes can differ and still be one series: up to a split for prices as traded, where a
# difference is a correction, and next to nothing for adjusted ones, where it is another vintage.
_TOLERANCE = {"traded": math.log(1.4), "splits": 0.02, "adjusted": 0.002}


def assign_series(
    stored: pl.DataFrame, bars: pl.DataFrame, *, basis_given: bool
) -> tuple[pl.DataFrame, list[str]]:
    """Put one file's bars in a stored series that they agree with, or in a new one.

    Return the bars with their `series`, and notes for the user.
    """
    if bars.is_empty():
        return bars, []
    basis = bars["basis"][0]
    gap = (pl.col("close_right") / pl.col("close")).log()
    comparison = (
        stored.select("company", "series", "basis", "known_at", "close")
        .join(bars.select("company").unique(), on="company", how="semi")
        .join(bars.select("company", "known_at", "close"), on=["company", "known_at"], how="left")
        .group_by("company", "series")
        .agg(pl.col("basis").last(), shared=gap.count(), gap=gap.median(), widest=gap.abs().max())
        .sort("company", "series")
    )
    others: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in comparison.iter_rows(named=True):
        others[row["company"]].append(row)
    sizes = dict(bars["company"].value_counts().iter_rows())

    series, bases, notes = {}, {}, []
    for company, known in others.items():
        twin = next((s for s in known if s["shared"] == sizes[company] and s["widest"] == 0), None)
        alike = [s for s in known if s["basis"] == basis]
        fits = [s for s in alike if abs(s["gap"] or 0) < _TOLERANCE[basis]]
        if twin:
            series[company], bases[company] = twin["series"], basis if basis_given else twin["basis"]
        elif fits:
            series[company] = max(fits, key=lambda s: s["shared"])["series"]
        else:
            series[company] = known[-1]["series"] + 1
            note = f"{company}: these prices are on another basis than the stored ones, and are kept apart."
            if alike and basis == "traded":
                note += " If one set was adjusted, import it again with --basis adjusted."
            notes.append(note)
    if not series:
        return bars.with_columns(series=pl.lit(0, pl.Int16)), notes
    company_id = pl.col("company")
    bars = bars.with_columns(
        series=company_id.replace_strict(series, default=0, return_dtype=pl.Int16),
        basis=company_id.replace_strict(bases, default=basis, return_dtype=BASIS),
    )
    return bars, notes


def restore_levels(prices: pl.DataFrame, actions: pl.DataFrame) -> pl.DataFrame:
    """Set `restore`: the product of the splits between a split-adjusted bar and the end of its file.

    This is the one place that looks at later splits, and it does so to take them out of the past.
    """
    splits = actions.filter(pl.col("kind") == "split").select("company", ex_date="day", ratio="value")
    undone = (
        prices.select("company", "day", "basis", "adjusted_through")
        .with_row_index()
        .filter(pl.col("basis") == "splits")
        .with_columns(last_bar=pl.col("day").max().over("company"))
        .join(splits, on="company")
        .filter(pl.col("ex_date") <= pl.col("adjusted_through"))
        .group_by("index")
        .agg(
            pl.col("ratio").filter(pl.col("ex_date") > pl.col("day")).sort().product(),
            # A file that was adjusted long after its last bar may hide splits that it does not list.
            sure=(
                (pl.col("adjusted_through") <= pl.col("last_bar")) | (pl.col("ex_date") > pl.col("last_bar"))
            ).any(),
        )
        .filter("sure")
        .sort("index")
    )
    restore = prices.select(restore=pl.when(pl.col("basis") == "traded").then(1.0)).to_series()
    return prices.with_columns(restore.scatter(undone["index"], undone["ratio"]))
