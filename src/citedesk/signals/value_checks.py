"""This module holds each market value against the figures that are independent of it.

The evidence and the book-to-price signal both use it, so they withhold a value on the same dates. Each date
uses only rows known by its own cutoff.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of, stamp
from citedesk.market.prices import Floats, Mask, PriceGrid, price_grid
from citedesk.market.rate_history import RateHistory
from citedesk.market.statement_items import PUBLIC_FLOAT
from citedesk.signals.filed_figures import FiledFigures, RestatedSplit, split_ratio
from citedesk.signals.timeline import Timeline

_DAY = 86_400e6
_CURRENT_FOR = timedelta(days=500)
"""A filed figure is used for this long, which is until the next annual report is well overdue."""
_FLOAT_MARGIN = 1.4
"""A float cannot exceed the market value. This allows for counts that are averages and floats that are rounded."""
_MISTYPED_FLOAT = 300
"""A float this many times the market value was tagged at the wrong scale."""
_SPLIT_SIZED, _MOVE_ON_THE_DAY = np.log(1.8), 0.06


@dataclass(frozen=True, eq=False)
class ValueChecks:
    """This holds what the checks found, as arrays of dates × companies."""

    float_multiple: Floats
    """This is the public float over the market value on the float's date, or NaN if either is unknown."""
    float_day: Floats
    """This is the float's date, in days since 1970."""
    jump_day: Floats
    """The close jumped as if by an unrecorded split on this day, since the count was filed. NaN means none."""
    unseen_split: Floats
    """This is the ratio of a split that the filings show and the closes do not, or NaN."""
    unrecorded_split: Floats
    """This is the ratio of a split that the filings and the closes show and the store lacks, or NaN."""
    too_high: Mask
    too_low: Mask
    far_above_float: Mask

    @property
    def below_float(self) -> Mask:
        """Return where the whole company comes out as worth less than its public float."""
        return self.float_multiple > _FLOAT_MARGIN

    @property
    def adjusted(self) -> Mask:
        """Return where the filings show that the closes are not as traded, and no float bears them out."""
        borne_out = np.abs(np.log(self.float_multiple)) <= np.log(_FLOAT_MARGIN)
        unseen: Mask = ~np.isnan(self.unseen_split) & ~borne_out
        return unseen

    @property
    def withheld(self) -> Mask:
        """Return where the market value, and whatever is derived from it, is not to be used."""
        against_filings = self.below_float | self.far_above_float | self.adjusted
        return against_filings | ~np.isnan(self.jump_day) | self.too_high | self.too_low

    @property
    def sound(self) -> Mask:
        """Return where there is nothing to withhold or to warn of."""
        return ~self.withheld & np.isnan(self.unrecorded_split)


def check_values(
    view: AsOf, grid: PriceGrid, timeline: Timeline, rates: RateHistory | None = None
) -> ValueChecks:
    """Check the market value of the grid's companies at each cutoff. The grid starts a year before the first."""
    filed = FiledFigures(view, grid.companies, timeline, rates)
    now = timeline.cutoffs.astype(np.int64)[:, None]
    oldest: Floats = now.astype(np.float64) - _CURRENT_FOR.days * _DAY
    counts = filed.newest("shares_diluted")
    count = filed.at_cutoffs(counts, shares=pl.col("value"), known=pl.col("known_at").dt.epoch())
    shares = count["shares"] * grid.splits_between(count["known"], now)
    rows = np.maximum(grid.calendar.last_closed(timeline.cutoffs) - grid.first, 0)
    value = grid.close[rows] * shares

    since = moment_of(timeline.cutoffs[0]) - _CURRENT_FOR
    floats = filed.newest(PUBLIC_FLOAT).filter(pl.col("known_at") >= since, pl.col("value") > 0)
    splits = list(filed.restated_splits(since))
    closes = _PastCloses(view, grid, floats, splits)
    stated = filed.at_cutoffs(
        _with_price_and_count(floats, counts, closes),
        in_shares=pl.col("value") / pl.col("close"),
        shares_then=pl.col("shares_then"),
        day=pl.col("period_end").to_physical(),
        known=pl.col("known_at").dt.epoch(),
    )
    # The largest count that could apply is taken, so that a buyback or a reverse split raises no alarm.
    rolled_back = shares / grid.splits_between((stated["day"] + 1) * _DAY, now)
    multiple = stated["in_shares"] / np.fmax(np.fmax(shares, rolled_back), stated["shares_then"])
    mistyped = stated["in_shares"] > _MISTYPED_FLOAT * rolled_back
    multiple[(stated["known"] < oldest) | mistyped] = np.nan

    revenue, income, equity = (filed.yearly(name, oldest) for name in ("revenue", "net_income", "equity"))
    # A small float alone is what a controlling holder leaves. It counts only beside multiples as unlikely.
    dear = (income > 0) & (value > 50 * revenue) & (value > 50 * np.abs(equity))
    unseen, unrecorded = _compare_splits(grid, closes, splits, now)
    return ValueChecks(
        float_multiple=multiple,
        float_day=stated["day"],
        jump_day=_jump_days(grid, rows, count["known"]),
        unseen_split=unseen,
        unrecorded_split=unrecorded,
        too_high=_too_high(value, np.abs([revenue, income, equity])),
        too_low=np.count_nonzero([50 * value < revenue, 50 * value < equity, 5 * value < income], axis=0)
        >= 2,
        far_above_float=(multiple < 1 / 5) & dear,
    )


def _too_high(value: Floats, sizes: Floats) -> Mask:
    """Return where the value dwarfs every measure of size. One measure alone can be near zero by chance."""
    measures = np.count_nonzero(sizes > 0, axis=0)
    limit = np.select([measures > 1, measures == 1], [200, 50_000], np.nan)
    above: Mask = value > limit * np.fmax.reduce(sizes)
    return above


def _jump_days(grid: PriceGrid, rows: np.ndarray, counted_at: Floats) -> Floats:
    """Return the day of a split-like jump in the last year that the share count is too old to reflect."""
    steps = np.diff(np.log(grid.value), axis=0)
    total, days = np.zeros(counted_at.shape), np.full(counted_at.shape, np.nan)
    for before, column in zip(*np.nonzero((np.abs(steps) > _SPLIT_SIZED) & grid.live[:-1]), strict=True):
        if split_ratio(np.exp(steps[before, column]), _MOVE_ON_THE_DAY):
            session = grid.first + before + 1
            uncounted = counted_at[:, column] < grid.calendar.closes[session].astype(np.int64)
            affected = uncounted & (before < rows) & (rows - before <= grid.calendar.year)
            total[affected, column] += steps[before, column]
            days[affected, column] = grid.calendar.days[session].astype(np.int64)
    return np.where(np.abs(total) > _SPLIT_SIZED, days, np.nan)  # a stray close jumps back, and cancels


class _PastCloses:
    """This gives closes from the dates of floats and splits, which can be before the grid's first session."""

    def __init__(
        self, view: AsOf, grid: PriceGrid, floats: pl.DataFrame, splits: list[RestatedSplit]
    ) -> None:
        wanted = {*floats["company"], *(split.company for split in splits)}
        self._calendar, self._companies = grid.calendar, [key for key in grid.companies if key in wanted]
        self._columns = {key: column for column, key in enumerate(self._companies)}
        if wanted:
            days = [*floats["period_end"], *(split.after.date() for split in splits)]
            first = self._session(min(days) - timedelta(days=366))
            self._grid = price_grid(view, self._companies, grid.calendar, first)

    def between(self, company: str, start: date, end: date) -> Floats:
        """Return the closes from the last session by `start` to the last by `end`, with NaN where stale."""
        first, last = (max(self._session(day) - self._grid.first, 0) for day in (start, end))
        cells = slice(first, last + 1), self._columns[company]
        return np.where(self._grid.live[cells], self._grid.close[cells], np.nan)

    def last_day_closed(self, moment: datetime) -> date:
        """Return the day of the last session that had closed by this moment."""
        return self._calendar.day(int(self._calendar.last_closed(np.array([stamp(moment)]))[0]))

    def _session(self, day: date) -> int:
        return int(np.searchsorted(self._calendar.days, np.datetime64(day), side="right")) - 1


def _with_price_and_count(floats: pl.DataFrame, counts: pl.DataFrame, closes: _PastCloses) -> pl.DataFrame:
    """Add the close on each float's date, and the share count that had last been filed by then."""
    prices = []
    for company, day, known_at in floats.select("company", "period_end", "known_at").iter_rows():
        # A float is measured in mid-year. One that is dated near its filing often carries the cover's date
        # by mistake, so it is held against the highest close that it could have been measured at.
        misdated = known_at.date() - day < timedelta(days=150)
        start = day - timedelta(days=280) if misdated else day
        prices.append(np.fmax.reduce(closes.between(company, start, day), initial=np.nan))
    then = counts.select("company", filed=pl.col("known_at").dt.date(), shares_then="value")
    return floats.with_columns(close=pl.Series(prices, dtype=pl.Float64)).join_asof(
        then, left_on="period_end", right_on="filed", by="company", check_sortedness=False
    )


def _compare_splits(
    grid: PriceGrid, closes: _PastCloses, splits: list[RestatedSplit], now: np.ndarray
) -> tuple[Floats, Floats]:
    """Return the ratios of the restated splits that the closes do not show, and of those the store lacks."""
    unseen, unrecorded = np.full((2, len(now), len(grid.companies)), np.nan)
    for split in splits:
        start, end = closes.last_day_closed(split.after), closes.last_day_closed(split.known_at)
        falls = -np.diff(np.log(closes.between(split.company, start, end)))
        size, column = np.log(split.ratio), grid.companies.index(split.company)
        candidates = np.append(falls, falls[np.abs(falls) > np.log(1.3)].sum())  # there may have been two
        age = now[:, 0] - stamp(split.known_at).astype(np.int64)
        current = (age >= 0) & (age <= _CURRENT_FOR.days * _DAY)
        if (np.abs(candidates - size) < abs(size) / 2).any():
            during = pl.col("known_at").is_between(split.after, split.known_at)
            if grid.actions.filter(during, kind="split", column=column).is_empty():
                unrecorded[current, column] = split.ratio
        elif len(falls) and not np.isnan(falls).any():
            unseen[current, column] = split.ratio
    return unseen, unrecorded
