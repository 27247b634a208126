"""This module estimates when a company will next report, from when it has reported before."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from citedesk.evidence.reports import filed_reports
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Fact, ReportDay

_LOOKED_BACK = timedelta(days=460)
_QUARTER, _HALF, _YEAR = timedelta(weeks=13), timedelta(weeks=26), timedelta(weeks=52)
"""These are whole weeks, since companies keep to a day of the week."""
_ONE_SEASON = timedelta(days=50)
"""Filings that are closer than this give the same period's results."""


class NextReport(NamedTuple):
    """This is an estimate of the day of the next report."""

    day: date
    basis: ReportDay
    """The estimate counts on from this report."""
    a_year_on: bool
    """The basis is the same report of a year before. Otherwise it is the latest one."""


def report_days(view: AsOf, company: Company) -> list[ReportDay]:
    """Return the first day on which each recent period's results were filed, the oldest first."""
    if not company.is_business:
        return []
    day_of = view.calendar(company.exchange).local_day
    reports = filed_reports(view, company, view.cutoff - _LOOKED_BACK)
    days: list[ReportDay] = []
    for report in sorted(reports, key=lambda report: (report.known_at, report.is_periodic)):
        day = day_of(report.known_at)
        if not days or day - days[-1].day > _ONE_SEASON:
            days.append(ReportDay(day=day, is_release=not report.is_periodic))
    return days


def next_report(evidence: Evidence) -> NextReport | None:
    """Return the estimate, which may have passed if the store is behind. With no filing dates there is none."""
    latest = latest_period(evidence)
    return estimate_report(evidence.report_days, evidence.events, length_of(latest) if latest else None)


def estimate_report(
    days: Sequence[ReportDay], events: Sequence[CompanyEvent], period: timedelta | None
) -> NextReport | None:
    """Return the same estimate from its parts. `period` is the length of the latest statement's period."""
    interval = _interval(days, period)
    if not days or interval is None:
        return None
    latest = days[-1]
    due = latest.day + interval
    told = [event.known_at.date() for event in events if event.kind == "results"]
    if any(day - latest.day > _ONE_SEASON and abs(day - due) <= _ONE_SEASON for day in told):
        due += interval  # stories have told those results, ahead of their filing
    year_before = next((one for one in days if abs(one.day + _YEAR - due) < _QUARTER / 2), None)
    announced = _last_announced(events)
    if (
        announced
        and not (year_before or latest).is_release
        and abs(announced + interval - due) <= _ONE_SEASON
    ):
        return NextReport(announced + interval, ReportDay(day=announced, is_release=True), a_year_on=False)
    if year_before:
        return NextReport(year_before.day + _YEAR, year_before, a_year_on=True)
    return NextReport(due, latest, a_year_on=False)


def _last_announced(events: Sequence[CompanyEvent]) -> date | None:
    """Return the day on which stories told the latest results, which can be weeks before they were filed."""
    told = [event for event in events if event.kind == "results" and event.stories]
    return max((min(event.known_at.date(), event.session or date.max) for event in told), default=None)


def latest_period(evidence: Evidence) -> Fact | None:
    """Return a fact whose period is that of the latest statement of income."""
    keys = ("revenue", "net_income", "revenue_ttm", "net_income_ttm")
    return next((evidence.facts[key] for key in keys if key in evidence.facts), None)


def length_of(fact: Fact) -> timedelta:
    """Return the length of a fact's period."""
    return fact.period_end - date.fromisoformat(fact.period.partition("/")[0])


def _interval(days: Sequence[ReportDay], period: timedelta | None) -> timedelta | None:
    """Return how often the company reports. The shortest sign counts, since the store may lack some reports."""
    lengths = [later.day - earlier.day for earlier, later in pairwise(days)]
    if period is not None:
        lengths.append(period)
    if not lengths:
        return None
    return min((_QUARTER, _HALF, _YEAR), key=lambda usual: abs(usual - min(lengths)))
