"""This module ranks the decisions of a week, as one list or date by date."""

from datetime import date, timedelta

from citedesk.flows.overviews import company_names
from citedesk.records.history import DayOfDecisions, WeekByDay, WeekOfDecisions
from citedesk.records.journal import DecisionSummary
from citedesk.runtime.context import Runtime

_KIND = "analyze"
_MOST_RANKED = 500


class Week:
    """This is the week of a day, or the latest that has a decision. Decisions after `until` are left out."""

    def __init__(self, runtime: Runtime, day: date | None, until: date | None) -> None:
        self._runtime, self._journal, self._until = runtime, runtime.journal, until or date.max
        day = day or until or self._journal.decision_day(_KIND) or runtime.present().cutoff.date()
        self._monday = day - timedelta(day.weekday())
        self._sunday = self._monday + timedelta(6)

    def newest(self) -> WeekOfDecisions:
        """Rank each stock's newest decision."""
        ranked = self._ranked(self._monday, min(self._sunday, self._until))
        runs = self._journal.summaries(ranked[:_MOST_RANKED])
        return WeekOfDecisions(monday=self._monday, runs=runs, earlier=self._earlier(), later=self._later())

    def by_day(self, skip: int, limit: int) -> WeekByDay:
        """Rank each date's decisions apart, the latest date first."""
        days = []
        for day in (self._sunday - timedelta(back) for back in range(7)):
            if day <= self._until and (ranked := self._ranked(day, day)):
                runs = self._journal.summaries(ranked[skip : skip + limit])
                names = company_names(self._runtime, runs)
                days.append(DayOfDecisions(day=day, total=len(ranked), runs=runs, names=names))
        is_cut = self._until < date.max and self._journal.decision_day(_KIND, after=self._until) is not None
        return WeekByDay(
            monday=self._monday, days=days, earlier=self._earlier(), later=self._later(), hides_later=is_cut
        )

    def _ranked(self, first: date, last: date) -> list[str]:
        found = self._journal.latest_decisions(_KIND, first, last)
        found.sort(key=lambda one: (*_rank(one.summary), one.ticker))
        return [one.run_id for one in found]

    def _earlier(self) -> date | None:
        before = self._monday if self._monday <= self._until else self._until + timedelta(1)
        return self._journal.decision_day(_KIND, before=before)

    def _later(self) -> date | None:
        day = self._journal.decision_day(_KIND, after=self._sunday)
        return day if day and day <= self._until else None


def _rank(decision: DecisionSummary) -> tuple[bool, float, float]:
    """The desk's rating comes first, and then the rule's verdict. A run with no decision comes last."""
    return decision.rating is None, -(decision.rating or 0), -(decision.rule_verdict or 0)
