"""This module gives a stock's prices, returns and dividends for the times that a text names."""

import calendar as gregorian
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl

from citedesk.evidence.audit.named_times import NamedTimes
from citedesk.evidence.section import Section
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.identity import Company
from citedesk.market.prices import price_grid
from citedesk.records.evidence import Fact

_LEVELS = {"close": "Closing price", "open": "Opening price", "high": "Intraday high", "low": "Intraday low"}
_USUAL_SPANS = {(1, "week"), (1, "month"), (3, "month"), (6, "month"), (1, "year")}
_RECENT_DIVIDENDS = 5
_MOST_DAYS_WITH_INDICATORS = 20


class PriceHistory:
    """This holds one listed company's bars up to a view's cutoff."""

    def __init__(self, view: AsOf, company: Company) -> None:
        self._view, self._company = view, company
        self._calendar = view.calendar(company.exchange)
        self._grid = grid = price_grid(view, [company.id], self._calendar, 1, ["open", *FIELDS])
        self._bars = grid.bars
        self._days: list[date] = grid.bars["day"].to_list()
        self._rows = grid.cells[0]
        self._restarts = grid.doubts().filter(pl.col("doubt").is_in(HISTORY_RESTARTS))["row"].to_list()

    def facts(self, times: NamedTimes) -> Iterator[Fact]:
        """Yield the latest bar and those of the named days, the returns over usual and named spans, and dividends."""
        if not self._days:
            return
        today = self._view.day_of(self._company)
        latest = self._days[-1]
        for day in sorted({latest, *times.days}.intersection(self._days)):
            yield from self._bar(day)
            if day != latest:
                yield from self._return(f"return_since_d{day:%Y%m%d}", "Price return since", day, latest)
        for count, length in sorted(_USUAL_SPANS | times.spans):
            if start := self._start_of(count, length, latest):
                yield from self._return(
                    f"return_{count}_{length}", f"{count}-{length} price return", start, latest
                )
        yield from self._return(
            "return_ytd", "Year-to-date price return", date(today.year - 1, 12, 31), latest
        )
        for first in sorted(times.months):
            last = min(_end_of_month(first), latest)
            yield from self._return(
                f"return_m{first:%Y%m}", "Monthly price return", first - timedelta(1), last
            )
        for year in sorted(year for year in times.years if year < today.year):
            yield from self._return(
                f"return_y{year}", "Yearly price return", date(year - 1, 12, 31), date(year, 12, 31)
            )
        yield from self._dividends(times)

    def extremes(self, times: NamedTimes) -> Iterator[Fact]:
        """Yield the highest and lowest close of the last year, this year and each named month or year.

        Each comes with the change from it to the latest close.
        """
        if not self._days:
            return
        latest = self._days[-1]
        spans = [(latest - timedelta(365), latest), (date(latest.year, 1, 1), latest)]
        spans += [(date(year, 1, 1), date(year, 12, 31)) for year in sorted(times.years)]
        spans += [(first, _end_of_month(first)) for first in sorted(times.months)]
        closes = self._grid.value[self._rows, 0] / self._grid.split_factor[-1, 0]
        first_usable = int(np.searchsorted(self._rows, max(self._restarts, default=0)))
        for start, end in spans:
            places = range(max(bisect_left(self._days, start), first_usable), bisect_right(self._days, end))
            for name, label, choose in (("high", "Peak or high", max), ("low", "Trough or low", min)):
                if places:
                    place = choose(places, key=lambda at: closes[at])
                    key, day = f"closing_{name}_d{self._days[place]:%Y%m%d}", self._days[place]
                    yield self._fact(
                        key, f"{label} closing price", closes[place], self._company.currency, place
                    )
                    yield from self._return(
                        f"return_since_{key}", f"Price change from the {name}", day, latest
                    )

    def indicators(self, days: Iterable[date]) -> Iterator[Fact]:
        """Yield the indicators as they stood at the close of each of these days, if it is before the latest bar."""
        for day in sorted(set(days).intersection(self._days[:-1]))[-_MOST_DAYS_WITH_INDICATORS:]:
            then = self._view.at(self._calendar.close_on(day))
            first = self._calendar.session_at(then.cutoff) - HISTORY
            grid = price_grid(then, [self._company.id], self._calendar, first, FIELDS)
            if grid.live[-1, 0]:
                section = Section("technical", self._company.currency)
                PriceFacts(section, grid).add_indicators()
                for fact in section.facts.values():
                    if fact.unit != "%":
                        yield fact.model_copy(update={"id": f"{fact.id}_d{day:%Y%m%d}", "period": str(day)})

    def _bar(self, day: date) -> Iterator[Fact]:
        place = self._days.index(day)
        bar, tag = self._bars.row(place, named=True), f"d{day:%Y%m%d}"
        factors = self._grid.split_factor[:, 0]
        to_today = factors[bar["row"]] / factors[-1]
        for name, label in _LEVELS.items():
            if bar[name] is not None:
                yield self._fact(f"{name}_{tag}", label, bar[name], self._company.currency, place)
                if not math.isclose(to_today, 1):
                    restated = bar[name] * to_today
                    yield self._fact(f"{name}_{tag}_restated", label, restated, self._company.currency, place)
        if bar["volume"]:
            yield self._fact(f"volume_{tag}", "Trading volume", bar["volume"], "shares", place)
        # After a missing bar, the move of several sessions would pass for that of one.
        if place and self._rows[place - 1] == bar["row"] - 1:
            for move in self._return(f"return_{tag}", "Daily price return", self._days[place - 1], day):
                yield move.model_copy(update={"period": str(day)})

    def _return(self, key: str, label: str, start: date, end: date) -> Iterator[Fact]:
        """Yield the change from the close of one day to that of another, if both days' sessions have a bar."""
        first, last = self._row_of(start), self._row_of(end)
        if not 0 <= first < last or any(first < restart <= last for restart in self._restarts):
            return
        if self._grid.age[[first, last], 0].any():
            return
        before, after = self._grid.value[[first, last], 0]
        fact = self._fact(key, label, 100 * (after / before - 1), "%", int(np.searchsorted(self._rows, last)))
        yield fact.model_copy(update={"period": f"{start}/{end}"})

    def _dividends(self, times: NamedTimes) -> Iterator[Fact]:
        newest_first = self._grid.actions.filter(kind="dividend").reverse()
        for place, row in enumerate(newest_first.iter_rows(named=True)):
            if place < _RECENT_DIVIDENDS or row["day"].year in times.years:
                yield Fact(
                    id=f"dividend_d{row['day']:%Y%m%d}",
                    label="Dividend per share",
                    value=row["paid"] or row["value"],
                    unit=self._company.currency,
                    period=str(row["day"]),
                    source=row["source"],
                    known_at=row["known_at"],
                    topic="fundamental",
                )

    def _row_of(self, day: date) -> int:
        """Return the grid's row for the last session on or before a day."""
        session = int(np.searchsorted(self._calendar.days, np.datetime64(day), side="right")) - 1
        return min(session, self._grid.last) - self._grid.first

    def _start_of(self, count: int, length: str, end: date) -> date | None:
        if length == "session":
            row = self._row_of(end) - count
            return self._calendar.day(self._grid.first + row) if row >= 0 else None
        if length == "week":
            return end - timedelta(weeks=count)
        year, month = divmod(end.year * 12 + end.month - 1 - count * (12 if length == "year" else 1), 12)
        return date(year, month + 1, min(end.day, gregorian.monthrange(year, month + 1)[1]))

    def _fact(self, key: str, label: str, value: float, unit: str, place: int) -> Fact:
        return Fact(
            id=key,
            label=label,
            value=float(f"{value:.13g}"),
            unit=unit,
            period=str(self._days[place]),
            source=self._bars["source"][place],
            known_at=moment_of(self._calendar.closes[self._grid.first + self._rows[place]]),
            topic="technical",
        )


def _end_of_month(day: date) -> date:
    return day.replace(day=gregorian.monthrange(day.year, day.month)[1])
