"""This module lays the figures that companies had filed, and the splits that their filings show, on a timeline."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.prices import Floats
from citedesk.market.rate_history import RateHistory
from citedesk.market.schema import STATEMENTS
from citedesk.market.statement_items import PUBLIC_FLOAT
from citedesk.signals.statement_lines import conversion
from citedesk.signals.timeline import Timeline, values_at

_USED = ("revenue", "net_income", "equity", "shares_diluted", PUBLIC_FLOAT)
_LARGEST_SPLIT = 200
"""A count that is restated a thousandfold was first filed in thousands by mistake."""
_ROUNDING = 0.01


class RestatedSplit(NamedTuple):
    """This is a split that shows in a later filing's figure for an earlier period's share count."""

    company: str
    after: datetime
    """The last count from before the split was filed at this time."""
    known_at: datetime
    ratio: float


class FiledFigures:
    """This holds the statement lines that a market value can be checked against, in the prices' currency."""

    def __init__(
        self, view: AsOf, companies: Sequence[str], timeline: Timeline, rates: RateHistory | None = None
    ) -> None:
        """Lines in another currency have no value, unless `rates` converts them as of their filing."""
        self._companies, self._timeline = companies, timeline
        columns = ["metric", "period_start", "period_end", "value", "currency", "assumed"]
        rows = view.rows(STATEMENTS, companies, columns=columns).filter(pl.col("metric").is_in(_USED))
        rows = rows.with_columns(pl.col("company").cast(pl.String), pl.col("currency").fill_null(""))
        factors = pl.DataFrame(
            list(_factors(view, rows)),
            {"company": pl.String, "currency": pl.String, "rate": pl.Float64, "each": pl.Float64},
            orient="row",
        )
        divisor = pl.when(pl.col("metric") == "shares_diluted").then("each").otherwise("rate")
        rows = rows.join(factors, on=["company", "currency"], maintain_order="left")
        if rates and rows["rate"].has_nulls():
            rows = rows.with_columns(rate=_rates_when_filed(view, rows, rates))
        self._rows = rows.with_columns(value=pl.col("value") / divisor)

    def newest(self, metric: str) -> pl.DataFrame:
        """Return the metric's lines that were for the newest period when they became known.

        A line whose filing date is assumed does not follow one for the same period whose date is known.
        """
        rows = self._rows.filter(metric=metric)
        end, dated = pl.col("period_end"), pl.when(~pl.col("assumed")).then("period_end")
        superseded = pl.col("assumed") & (dated.forward_fill().over("company") == end)
        return rows.filter(end == end.cum_max().over("company"), ~superseded.fill_null(False))

    def at_cutoffs(self, rows: pl.DataFrame, **columns: pl.Expr) -> dict[str, Floats]:
        """Return columns of each company's latest row, as dates × companies, with NaN where it has none."""
        latest = self._timeline.latest(rows, self._companies)
        return {series.name: values_at(series, latest) for series in rows.select(**columns)}

    def yearly(self, metric: str, oldest: Floats) -> Floats:
        """Return the latest balance, or the latest flow at a yearly rate, if it was filed since `oldest`."""
        days = (pl.col("period_end") - pl.col("period_start")).dt.total_days()
        value = pl.when(days > 0).then(pl.col("value") * 365 / days).otherwise("value")
        found = self.at_cutoffs(self.newest(metric), value=value, known=pl.col("known_at").dt.epoch())
        return np.where(found["known"] >= oldest, found["value"], np.nan)

    def restated_splits(self, since: datetime) -> Iterator[RestatedSplit]:
        """Yield the splits that counts restated since a moment show, oldest first within a company.

        A depositary receipt is left out, because its ratio can change with the split and hide it.
        """
        counts = self._rows.filter(metric="shares_diluted", assumed=False, each=1.0)
        period = ("company", "period_start", "period_end")
        repeated = counts.filter(pl.struct(period).is_duplicated())
        changed = repeated.with_columns(
            before=pl.col("value").shift().over(period), after=pl.col("known_at").shift().over(period)
        ).filter((pl.col("value") / pl.col("before")).log().abs() > 0.3, pl.col("known_at") >= since)
        if changed.is_empty():
            return
        filed = counts.join(changed, on="company", how="semi", maintain_order="left").select(
            "company", "known_at", "value"
        )
        counts_of = filed.rows_by_key("company")
        for row in changed.iter_rows(named=True):
            if ratio := split_ratio(row["value"] / row["before"], _ROUNDING):
                # Counts filed in between that are nearer the old figure narrow down when the split was.
                near = min(abs(np.log(ratio)) / 2, 0.2)
                unsplit = [
                    known_at
                    for known_at, count in counts_of[row["company"]]
                    if row["after"] <= known_at < row["known_at"]
                    and abs(np.log(count / row["before"])) < near
                ]
                yield RestatedSplit(row["company"], unsplit[-1], row["known_at"], ratio)


def split_ratio(multiple: float, tolerance: float) -> float | None:
    """Return the split, such as 10 or 1/8, that a multiple is within a relative tolerance of, or None."""
    size = max(multiple, 1 / multiple)
    for ratio in (float(round(size)), 1.5):
        if 1 < ratio <= _LARGEST_SPLIT and abs(size / ratio - 1) <= tolerance:
            return ratio if multiple > 1 else 1 / ratio
    return None


def _rates_when_filed(view: AsOf, rows: pl.DataFrame, rates: RateHistory) -> pl.Series:
    """Return the rows' `rate`, with each missing one taken from the exchange rates known at its filing."""
    filled, known = rows["rate"].to_numpy().copy(), rows["known_at"].to_numpy()
    foreign = rows.with_row_index().filter(pl.col("rate").is_null())
    for key, currency, places in foreign.group_by("company", "currency").agg("index").iter_rows():
        filled[places] = rates.fresh(view.listed[key].currency, currency, known[places])
    return pl.Series(filled, nan_to_null=True)


def _factors(view: AsOf, rows: pl.DataFrame) -> Iterator[tuple[str, str, float | None, float | None]]:
    """Yield what each company's amounts and counts are divided by to be in its price's currency and shares."""
    for key, currency in rows.select("company", "currency").unique().iter_rows():
        company = view.listed[key]
        yield key, currency, conversion(currency or None, company.currency), company.shares_each
