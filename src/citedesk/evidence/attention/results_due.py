"""This module finds the companies that, by their past dates, will report within a week."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from citedesk.evidence.attention.announcements import RESULTS_WORDS
from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.urgency import BACKGROUND, make_reason
from citedesk.evidence.events import events_after
from citedesk.evidence.next_report import estimate_report, report_days
from citedesk.evidence.reports import EDGAR_PUBLISHER
from citedesk.i18n import Phrase
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, FILINGS, NEWS, STATEMENTS
from citedesk.records.digest import Reason, ReasonSource

_SOON = timedelta(days=7)
_INTERVALS = (timedelta(weeks=13), timedelta(weeks=26), timedelta(weeks=52))
_DAY = timedelta(days=1)
_ANNOUNCED_BEFORE_FILING = timedelta(days=50)
_LAST_RESULTS_WITHIN = timedelta(days=100)


def may_report_soon(period: Period, companies: Sequence[str]) -> set[str]:
    """Return the companies that filed something, or had a headline on results, a whole interval before next week."""
    view = period.view
    starts = [view.cutoff - interval - _DAY for interval in _INTERVALS]
    windows = [pl.col("known_at").is_between(start, start + _SOON + 2 * _DAY) for start in starts]
    found, filers = set[str](), set[str]()
    for table in (STATEMENTS, FILINGS, DOCUMENTS):
        rows = view.rows(table, companies, after=starts[-1], columns=["day"])
        filers.update(rows["company"].unique())
        found.update(rows.filter(pl.any_horizontal(windows))["company"].unique())
    stories = view.rows(NEWS, companies, after=starts[-1], columns=["headline", "publisher"])
    stories = stories.filter(pl.any_horizontal(windows)).filter(
        pl.col("headline").str.contains(RESULTS_WORDS)
    )
    from_edgar = pl.col("publisher") == EDGAR_PUBLISHER
    found.update(stories.filter(from_edgar)["company"].unique())
    return found | filers.intersection(stories.filter(windows[0])["company"].unique())


def due_reason(period: Period, company: Company) -> Reason | None:
    """Return the estimate of the next report, if it falls within a week of the cutoff."""
    view, today = period.view, period.today
    days = report_days(view, company)
    length = _INTERVALS[0] if len(days) == 1 else None
    estimate = estimate_report(days, [], length)
    if estimate is None or not today <= estimate.day <= today + _SOON + _ANNOUNCED_BEFORE_FILING:
        return None
    # Stories may have told these results already, or show that the company announces well before it files.
    events = events_after(
        view, company, {}, view.cutoff - _LAST_RESULTS_WITHIN, if_any_within=_LAST_RESULTS_WITHIN
    )
    estimate = estimate_report(days, events, length)
    if estimate is None or not today <= estimate.day <= today + _SOON:
        return None
    values = {"day": period.say(estimate.day), "basis": period.say(estimate.basis.day)}
    if estimate.basis.is_release:
        line = Phrase("Results are due about {day}, an estimate from its release of {basis}.", **values)
    else:
        line = Phrase("Its next report is due about {day}, an estimate from its filing of {basis}.", **values)
    source = ReasonSource(kind="statement", title=str(Phrase("Dates of past reports")))
    # Last quarter's filing says little: the results may be out already, and an annual report takes longer.
    is_rough = not estimate.basis.is_release and estimate.day - estimate.basis.day < _INTERVALS[1]
    urgency = BACKGROUND if is_rough else None
    return make_reason("results_due", line, day=estimate.day, sources=[source], urgency=urgency)
