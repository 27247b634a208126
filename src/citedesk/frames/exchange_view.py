"""This module slices one exchange's tables at one cutoff."""

from collections.abc import Callable, Hashable, Sequence
from datetime import date, datetime
from functools import partial

import numpy as np
import polars as pl

from citedesk.frames import bars, texts
from citedesk.frames.asking import Span
from citedesk.frames.factors import factor_table
from citedesk.frames.filed import statement_table
from citedesk.frames.loading import Build, Loader
from citedesk.frames.scores import score_table
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Indices, moment_of, stamp
from citedesk.market.prices import MAX_AGE
from citedesk.market.schema import PRICES

_BuildHistory = Callable[[Loader, Sequence[str], Indices], pl.DataFrame]


class ExchangeView:
    """This gives one exchange's rows by company id. Rows of companies that were not asked for may come too."""

    def __init__(self, loader: Loader, view: AsOf) -> None:
        self.loader, self.view, self.calendar = loader, view, loader.calendar

    def prices(self, companies: Sequence[str], span: Span) -> pl.DataFrame:
        """Return the bars, adjusted as they could be at the cutoff."""
        loader, sessions = self.loader, self._sessions(span)
        since = self._close(sessions[0]) if len(sessions) else self.view.cutoff
        rows = self._whole("bars", partial(bars.bar_table, loader.view, self.calendar), companies, since)
        rows = bars.adjusted(rows)
        return rows.filter(pl.col("known_at") <= self._close(sessions[-1])) if len(sessions) else rows.clear()

    def returns(self, companies: Sequence[str], span: Span) -> pl.DataFrame:
        """Return the total return of each period."""
        loader, ends = self.loader, self.loader.dates(span.every, self.view.cutoff)
        asked = span.among(ends, self.calendar, self.view.cutoff)
        before = ends[ends < asked[0]] if len(asked) else ends
        since = self._close(before[-1] + 1) if len(before) else None
        rows = self._whole("growth", partial(bars.growth_table, loader.view, self.calendar), companies, since)
        return bars.compounded(rows, self.calendar, asked)

    def statements(self, companies: Sequence[str], span: Span, *, revisions: bool) -> pl.DataFrame:
        """Return the figures that were filed within the span, or only their versions that stand at the cutoff."""
        since, until = span.bounds(self.calendar, self.view.cutoff)
        rows = self._whole("statements", partial(statement_table, self.loader.view), companies, since)
        rows = rows.filter(pl.col("known_at") <= until)
        return rows if revisions else rows.remove((pl.col("replaced") <= self.view.cutoff).fill_null(False))

    def stories(self, companies: Sequence[str], span: Span) -> pl.DataFrame:
        """Return the stories, copies included."""
        build = partial(texts.story_table, self.loader.view, self.loader.options)
        return self._within("stories", build, companies, span)

    def posts(self, companies: Sequence[str], span: Span) -> pl.DataFrame:
        """Return the posts, whether they count or not."""
        build = partial(texts.post_table, self.loader.view, self.loader.options)
        return self._within("posts", build, companies, span)

    def scores(self, companies: Sequence[str], span: Span) -> pl.DataFrame:
        """Return the history of the scores."""
        return self._history("scores", score_table, [*companies, *self.loader.members], span)

    def factors(self, companies: Sequence[str], span: Span, names: Sequence[str]) -> pl.DataFrame:
        """Return the history of the named factors."""
        return self._history(frozenset(names), partial(factor_table, names=names), companies, span)

    def price_spans(self, companies: Sequence[str]) -> dict[str, tuple[date, date, bool]]:
        """Return the days of each company's first and last bar, and whether the last is recent enough to use."""
        latest = self.loader.dates("monthly", self.view.cutoff)[-1:]
        recent = self.calendar.day(latest[0] - MAX_AGE) if len(latest) else date.max
        days = self.view.rows(PRICES, companies, columns=["day"]).group_by("company")
        spans = days.agg(first=pl.min("day"), last=pl.max("day")).iter_rows()
        return {key: (first, last, last >= recent) for key, first, last in spans}

    def _sessions(self, span: Span) -> Indices:
        return span.among(self.loader.dates(span.every, self.view.cutoff), self.calendar, self.view.cutoff)

    def _close(self, session: int) -> datetime:
        return moment_of(self.calendar.closes[session])

    def _within(self, key: str, build: Build, companies: Sequence[str], span: Span) -> pl.DataFrame:
        return self.loader.rows(key, build, companies, *span.bounds(self.calendar, self.view.cutoff))

    def _whole(
        self,
        key: str,
        build: Callable[[Sequence[str]], pl.DataFrame],
        companies: Sequence[str],
        since: datetime | None,
    ) -> pl.DataFrame:
        """Slice a table whose rows depend on earlier ones, and which is therefore made from its beginning."""
        rows = self.loader.rows(key, lambda some, _: build(some), companies, None, self.view.cutoff)
        return rows.slice(rows["known_at"].search_sorted(since, side="left")) if since else rows

    def _history(
        self, key: Hashable, build: _BuildHistory, companies: Sequence[str], span: Span
    ) -> pl.DataFrame:
        loader, asked = self.loader, self._sessions(span)
        if not len(asked):
            return pl.DataFrame()
        expected = loader.all_dates(span.every)
        if asked[-1] not in expected:  # the cutoff falls within a period, and was not foreseen
            earlier = ExchangeView(Loader(self.view, self.calendar.name, loader.options), self.view)
            return earlier._history(key, build, companies, span)

        def from_moment(some: list[str], since: datetime | None) -> pl.DataFrame:
            first = np.searchsorted(self.calendar.closes[expected], stamp(since)) if since else 0
            return build(loader, some, expected[first:])

        rows = loader.rows((key, span.every), from_moment, companies, *map(self._close, asked[[0, -1]]))
        return rows.filter(np.isin(rows["session"].to_numpy(), asked))
