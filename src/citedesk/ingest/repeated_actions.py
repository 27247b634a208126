"""This module finds a split or dividend that two sources date differently, so that it counts once."""

from datetime import timedelta

import polars as pl

_SAME_SPLIT_WITHIN = timedelta(days=30)
_SAME_DIVIDEND_WITHIN = timedelta(days=4)
"""Some funds pay the same amount every week."""
_SAME = ("company", "kind", "value")
_MOST_NAMED = 5


def without_repeats(actions: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Return the actions with one of each repeated pair, and notes that name those left out.

    The one that came in a price file stays. Otherwise it is the likelier ex-date, which comes after a split's
    record date and before a dividend's.
    """
    is_split = pl.col("kind") == "split"
    numbered = actions.select(*_SAME, "day", "source", "beside_prices").with_row_index()
    following = pl.col("index", "day", "source", "beside_prices").shift(-1).over(_SAME).name.suffix("_next")
    pairs = numbered.with_columns(following).filter(
        pl.col("source") != pl.col("source_next"),
        pl.col("day_next") - pl.col("day")
        <= pl.when(is_split).then(_SAME_SPLIT_WITHIN).otherwise(_SAME_DIVIDEND_WITHIN),
    )
    only_one_beside_prices = pl.col("beside_prices").ne_missing(pl.col("beside_prices_next"))
    first_stays = pl.when(only_one_beside_prices).then(pl.col("beside_prices")).otherwise(~is_split)
    dropped = pairs.select(
        "company",
        "kind",
        index=pl.when(first_stays).then("index_next").otherwise("index"),
        day=pl.when(first_stays).then("day_next").otherwise("day"),
        kept=pl.when(first_stays).then("day").otherwise("day_next"),
    )
    notes = [
        f"{company}'s {kind} of {day} is taken for the same one as that of {kept}, and left out."
        for company, kind, _, day, kept in dropped.head(_MOST_NAMED).iter_rows()
    ]
    if len(dropped) > _MOST_NAMED:
        notes.append(f"So are {len(dropped) - _MOST_NAMED:,} more that two sources date differently.")
    return actions.remove(pl.int_range(pl.len()).is_in(dropped["index"].to_list())), notes
