"""This module chains a stock's returns from each day to the next, within one download wherever it can."""

import math
from dataclasses import dataclass

import numpy as np

from citedesk.market.doubts import BREAK, CONFLICT, DOUBTS, JUMP, SPLICE, UNIT
from citedesk.market.history.dividends import amounts_paid, restore_listed
from citedesk.market.history.inputs import ADJUSTED, TRADED, Events, Floats, ImportedBars, Integers, Mask
from citedesk.market.history.scales import settle_scales
from citedesk.market.history.series import Series, disagree, group_downloads
from citedesk.market.splits import likely_splits, shown_splits, too_big_to_join

NO_DOUBT = -1
_CODE = {name: number for number, name in enumerate(DOUBTS)}
_HIDDEN_SPLIT = math.log(1.4)
_HUNDREDFOLD, _HUNDREDFOLD_WITHIN = math.log(100), 0.25
_SAME_RETURN, _SAME_BUT_FOR_A_DIVIDEND = 0.01, 0.04
_SMALLEST_YIELD, _LARGEST_YIELD = 1e-4, 0.1
_CLEAR_YIELD = 1e-3
_SHORTEST_DIVIDEND_GAP = 50


@dataclass(frozen=True)
class History:
    """A history has one bar for each day. Every array but the last has an entry for each of those days."""

    rows: Integers
    """Each day's bar is this row of the imported bars."""
    fields: dict[str, Floats]
    as_traded: Mask
    split_factor: Floats
    dividend_factor: Floats
    doubt: Integers
    """This is a place in `DOUBTS`, or `NO_DOUBT`."""
    paid: Floats
    """This is what each of the stock's dividends paid on a share of its own day."""


def join_downloads(bars: ImportedBars, splits: Events, dividends: Events, *, in_hundredths: bool) -> History:
    """Join a stock's downloads. `in_hundredths` says that it is quoted in a unit such as pence."""
    series = group_downloads(bars)
    settle_scales(bars, series, splits)
    chain = _Chain(bars, series, splits)
    chain.link_within_series()
    chain.link_between_series()
    if in_hundredths:
        chain.mend_units()
    chain.doubt_joins()
    return chain.history(dividends)


class _Chain:
    """The chain picks each day's bar, and works out the price's growth into each day from the one before."""

    def __init__(self, bars: ImportedBars, series: list[Series], splits: Events) -> None:
        self._bars, self._splits = bars, splits
        self._days = (
            series[0].days if len(series) == 1 else np.unique(np.concatenate([one.days for one in series]))
        )
        self._shares = splits.product_by(self._days)
        self._ratios = self._shares / np.concatenate([self._shares[:1], self._shares[:-1]])
        count = len(self._days)
        self._growth, self._doubt = np.full(count, np.nan), np.full(count, NO_DOUBT, dtype=np.int8)
        self._has_dividends = np.zeros(count, dtype=bool)
        self._total_growth = np.full(count, np.nan)
        self._joins = np.zeros(0, dtype=int)
        self._unit = np.ones(count)
        # The preferred series comes last, so that what it writes stands.
        self._series = [
            (one, np.searchsorted(self._days, one.days)) for one in sorted(series, key=_rank)[::-1]
        ]
        self._rows, self._basis = np.zeros(count, dtype=int), np.zeros(count, dtype=int)
        self._to_traded, self._as_traded = np.ones(count), np.zeros(count, dtype=bool)
        for one, places in self._series:
            self._offer(one, places)

    def _offer(self, series: Series, places: Integers) -> None:
        """A bar whose level is known to have traded is never replaced by one whose level is not."""
        if series.basis == TRADED:
            to_traded, known = np.ones(len(places)), series.days < series.doubted_from
        else:
            to_traded, known = series.scale / self._shares[places], np.full(len(places), series.restored)
        taken = known | ~self._as_traded[places]
        at = places[taken]
        self._rows[at], self._basis[at] = series.rows[taken], series.basis
        self._to_traded[at], self._as_traded[at] = to_traded[taken], known[taken]
        for days in series.conflicts:
            self._doubt[np.searchsorted(self._days, days)] = _CODE[CONFLICT]

    def link_within_series(self) -> None:
        """Take each day's growth from the preferred series that has both that day and the one before."""
        for series, places in self._series:
            closes, consecutive = self._bars.close[series.rows], np.diff(places) == 1
            at, growth = places[1:][consecutive], (closes[1:] / closes[:-1])[consecutive]
            if series.basis == TRADED:
                growth = growth * shown_splits(growth, self._ratios[at])
            other = self._growth[at]
            if (shared := ~np.isnan(other)).any():
                difference = np.abs(np.log(growth[shared] / other[shared]))
                either_adjusted = self._has_dividends[at[shared]] | (series.basis == ADJUSTED)
                if disagree(difference > np.where(either_adjusted, _SAME_BUT_FOR_A_DIVIDEND, _SAME_RETURN)):
                    self._doubt[at[shared]] = _CODE[CONFLICT]
                else:  # a jump that an adjusted series lacks is a split that the store does not know
                    smallest = np.where(self._has_dividends[at], _HIDDEN_SPLIT, _SAME_BUT_FOR_A_DIVIDEND)
                    hidden = (np.abs(np.log(growth)) - np.abs(np.log(other))) > smallest
                    at, growth = at[~hidden], growth[~hidden]
            self._growth[at], self._has_dividends[at] = growth, series.basis == ADJUSTED
            if series.basis == ADJUSTED:
                self._total_growth[at] = growth

    def link_between_series(self) -> None:
        """Where no series has both days, go by their levels, allowing for the splits that are known."""
        self._growth[0] = 1
        at = np.flatnonzero(np.isnan(self._growth))
        prices = self._bars.close[self._rows] * self._to_traded
        growth = prices[at] / prices[at - 1]
        both_traded = (self._basis[at] == TRADED) & (self._basis[at - 1] == TRADED)
        self._growth[at] = growth * np.where(
            both_traded, shown_splits(growth, self._ratios[at]), self._ratios[at]
        )
        self._has_dividends[at] = (self._basis[at] == ADJUSTED) & (self._basis[at - 1] == ADJUSTED)
        self._joins = at[~both_traded]

    def mend_units(self) -> None:
        """A hundredfold step is a change of unit. After a step down, the closes are put back into hundredths."""
        worth = np.log(self._bars.close[self._rows] * self._to_traded * self._shares)
        steps = _hundredfold_steps(np.diff(worth, prepend=worth[0]))
        self._growth /= 100.0 ** _hundredfold_steps(np.log(self._growth))
        self._doubt[steps != 0] = _CODE[UNIT]
        height = np.cumsum(steps)
        self._unit = 100.0 ** (np.maximum.accumulate(height) - height)

    def doubt_joins(self) -> None:
        """A return that rests on the levels of two adjusted files is doubted, or dropped if it is like a split."""
        for at in self._joins.tolist():
            if too_big_to_join(math.log(self._growth[at])):
                self._growth[at], self._doubt[at] = 1, _CODE[BREAK]
            elif ADJUSTED in (self._basis[at], self._basis[at - 1]):
                self._doubt[at] = _CODE[SPLICE]

    def history(self, dividends: Events) -> History:
        """Finish the chain, with its dividends."""
        income, paid = (
            self._income_shown(),
            amounts_paid(self._bars, [one for one, _ in self._series], self._splits, dividends),
        )
        self._add_dividends_of_adjusted_series(income)
        restore_listed(paid, self._amounts_shown(income, dividends), self._splits, dividends)
        self._add_listed_dividends(income, dividends, paid)
        self._add_dividends_at_joins(income)
        for at, _ in likely_splits(np.log(self._growth)):
            self._doubt[at] = _CODE[JUMP]
        restore = np.where(self._as_traded, self._to_traded, 1.0)
        fields = {
            name: values / restore if name == "volume" else values * restore * self._unit
            for name, values in self._chosen_fields().items()
        }
        closes = fields["close"]
        steps = np.concatenate([[1.0], self._growth[1:] * closes[:-1] / closes[1:]])
        steps = np.where(np.abs(steps - self._ratios) < 1e-9 * steps, self._ratios, steps)  # free of rounding
        steps[np.abs(steps - 1) < 1e-9] = 1
        income[self._has_dividends] = 1
        return History(
            self._rows,
            fields,
            self._as_traded,
            np.cumprod(steps, dtype=np.float64),
            np.cumprod(income, dtype=np.float64),
            self._doubt,
            paid,
        )

    def _chosen_fields(self) -> dict[str, Floats]:
        """An empty cell takes the value of another download that has about the same close on that day."""
        bars = self._bars
        chosen = {name: values[self._rows] for name, values in bars.fields.items()}
        if len(bars.day) > len(self._days):
            places, listed = self._places_of_rows()
            alike = listed & (np.abs(np.log(bars.close / chosen["close"][places])) < _SAME_BUT_FOR_A_DIVIDEND)
            for name, values in bars.fields.items():
                fills = alike & ~np.isnan(values) & np.isnan(chosen[name][places])
                chosen[name][places[fills]] = values[fills]
        return chosen

    def _places_of_rows(self) -> tuple[Integers, Mask]:
        """Return each imported bar's day of the history, and whether it has one: a redated bar may not."""
        places = np.minimum(np.searchsorted(self._days, self._bars.day), len(self._days) - 1)
        return places, self._days[places] == self._bars.day

    def _income_shown(self) -> Floats:
        """Return each day's dividend as a factor, from how one download's adjusted close moves against its close."""
        bars, income = self._bars, np.ones(len(self._days))
        if np.isnan(bars.adj_close).all():
            return income
        places, listed = self._places_of_rows()
        consecutive = (np.diff(bars.download) == 0) & (np.diff(places) == 1) & listed[1:] & listed[:-1]
        total = bars.adj_close[1:] / bars.adj_close[:-1]
        rows = np.flatnonzero(consecutive & ~np.isnan(total) & (bars.basis[1:] != ADJUSTED))[
            ::-1
        ]  # earliest last
        at, growth = places[rows + 1], bars.close[rows + 1] / bars.close[rows]
        growth *= np.where(bars.basis[rows] == TRADED, shown_splits(growth, self._ratios[at]), 1)
        implied = total[rows] / growth
        hidden_split = np.abs(np.log(implied)) > _HIDDEN_SPLIT
        unmended = hidden_split & (
            np.abs(np.log(self._growth[at])) - np.abs(np.log(total[rows])) > _HIDDEN_SPLIT
        )
        self._growth[at[unmended]] = total[rows][unmended]
        income[at[~hidden_split]] = implied[~hidden_split]
        return income

    def _add_dividends_of_adjusted_series(self, income: Floats) -> None:
        """Where a series with dividends gave way to one without, their difference is the dividend."""
        implied = self._total_growth / self._growth
        shown = (income == 1) & (self._doubt == NO_DOUBT) & (np.abs(np.log(implied)) < _HIDDEN_SPLIT)
        income[shown] = implied[shown]

    def _amounts_shown(self, income: Floats, dividends: Events) -> Floats:
        """Return what each dividend paid by the adjusted closes, or zero where the traded price is not known."""
        at = np.minimum(np.searchsorted(self._days, dividends.day), len(self._days) - 1)
        prices = self._bars.close[self._rows[at]] * self._to_traded[at] * self._unit[at]
        known = self._as_traded[at] & (self._days[at] == dividends.day) & (income[at] - 1 > _CLEAR_YIELD)
        return np.where(known, (income[at] - 1) * prices, 0.0)

    def _add_listed_dividends(self, income: Floats, dividends: Events, paid: Floats) -> None:
        """Count each dividend that no adjusted close shows on or near its day."""
        shown = income.copy()
        prices = self._bars.close[self._rows] * self._to_traded * self._unit
        for at, amount in zip(
            np.searchsorted(self._days, dividends.day).tolist(), paid.tolist(), strict=True
        ):
            if not 0 < at < len(income):
                continue
            if shown[max(at - 2, 0) : at + 3].max() - 1 > min(0.3 * amount / prices[at], _CLEAR_YIELD):
                continue
            if np.isnan(self._bars.adj_close[self._rows[at]]) or amount >= prices[at - 1] / self._ratios[at]:
                income[at] *= 1 + amount / prices[at]
            else:  # as vendors adjust, so that it is the same whether or not a download began that day
                income[at] *= 1 / (1 - amount * self._ratios[at] / prices[at - 1])

    def _add_dividends_at_joins(self, income: Floats) -> None:
        """A file that was cut in two on an ex-date shows the dividend only in the step between its parts."""
        bars, rows = self._bars, self._rows
        discount = bars.adj_close[rows] / bars.close[rows]
        for at in self._joins[income[self._joins] == 1].tolist():
            step = discount[at] / discount[at - 1]
            if _SMALLEST_YIELD < step - 1 < _LARGEST_YIELD and self._ratios[at] == 1:
                recent = np.searchsorted(self._days, self._days[at] - _SHORTEST_DIVIDEND_GAP)
                if income[recent:at].max(initial=1) - 1 < 0.3 * (
                    step - 1
                ):  # or it is two downloads' difference
                    income[at] = step


def _hundredfold_steps(moves: Floats) -> Floats:
    """Return 1 for each move of about a hundred times, −1 for a hundredth, and 0 for any other."""
    return np.where(np.abs(np.abs(moves) - _HUNDREDFOLD) < _HUNDREDFOLD_WITHIN, np.sign(moves), 0)


def _rank(series: Series) -> tuple[int, int, int]:
    """Prefer levels that traded. Among adjusted ones prefer the oldest, which later rows cannot displace."""
    return series.basis, int(series.days[0]), series.first_end
