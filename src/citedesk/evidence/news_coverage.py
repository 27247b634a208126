"""This module says why a week has no stories: it was quiet, or its news was never imported.

Only rows known by the cutoff count, so a later import of later news does not change the answer.
"""

from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

import polars as pl

from citedesk.evidence.reports import EDGAR_PUBLISHER
from citedesk.evidence.texts import WEEK
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, FILINGS, NEWS, STATEMENTS
from citedesk.records.evidence import Gap

_LONGEST_QUIET = timedelta(days=90)
_RECENT_STORIES, _FEWEST_STORIES, _TIMES_THE_LONGEST_PAUSE = 500, 10, 3


class NewsCoverage:
    """This knows how far the imported news reaches at one cutoff."""

    def __init__(self, view: AsOf) -> None:
        self._view = view

    def explained(self, gap: Gap, company: Company) -> Gap:
        """Return a `no_news` gap with its `status`, and with the day of the `last` story if the news has ended."""
        if gap.code != "no_news":
            return gap
        times = self._story_times([company.id]).tail(_RECENT_STORIES).to_list()
        if not times:
            details = {"status": "none_for_stock" if self._store_has_any else "none_imported"}
        elif self._store_has_this_week and not self._has_fallen_silent(times):
            details = {"status": "quiet"}
        else:
            last = self._view.calendar(company.exchange).local_day(times[-1])
            details = {"status": "ended", "last": last.isoformat()}
        return gap.model_copy(update={"details": details})

    def week_is_empty(self, company: Company) -> bool:
        """Say whether the week brought the company no story and no filing, and so no event."""
        return company.id not in self._companies_of_the_week

    @cached_property
    def _companies_of_the_week(self) -> set[str]:
        after = self._view.cutoff - WEEK
        tables = (NEWS, STATEMENTS, DOCUMENTS, FILINGS)
        frames = (self._view.rows(table, after=after, columns=["day"]) for table in tables)
        return {company for frame in frames for company in frame["company"].unique()}

    @cached_property
    def _store_has_this_week(self) -> bool:
        return not self._story_times(None, after=self._view.cutoff - WEEK).is_empty()

    @cached_property
    def _store_has_any(self) -> bool:
        return self._store_has_this_week or not self._story_times(None).is_empty()

    def _story_times(self, companies: list[str] | None, after: datetime | None = None) -> pl.Series:
        """The notices that come with EDGAR's index of filings are no sign that anyone imported news."""
        rows = self._view.rows(NEWS, companies, after=after, columns=["publisher"])
        return rows.filter(pl.col("publisher").ne_missing(EDGAR_PUBLISHER))["known_at"]

    def _has_fallen_silent(self, times: list[datetime]) -> bool:
        """Say whether a stock has been without stories for far longer than is usual for it."""
        silence = self._view.cutoff - times[-1]
        if len(times) < _FEWEST_STORIES:
            return silence > _LONGEST_QUIET
        longest_pause = max(later - earlier for earlier, later in pairwise(times))
        return silence > min(_TIMES_THE_LONGEST_PAUSE * longest_pause, _LONGEST_QUIET)
