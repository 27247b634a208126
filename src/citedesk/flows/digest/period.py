"""This module settles what a digest is compared with, and which earlier runs it may use."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from citedesk.errors import CitedeskError
from citedesk.flows.digest.subject import Covered
from citedesk.journal import Journal
from citedesk.market.calendar import Calendar
from citedesk.market.cutoff import When, resolve_cutoff
from citedesk.records.base import Record

_WEEK = timedelta(days=7)


class Period(Record):
    """A digest stores its period, for the next digest to follow and for a repeat to use again."""

    subject_key: str
    cutoff: datetime
    since: datetime
    since_was_given: bool = False
    notes_published_by: str
    """Only the notes that had been published by this time of the journal's are used."""
    previous: str | None = None
    """This is the subject's last digest with an earlier cutoff or, if there is one, its digest at `since`."""
    follows_previous: bool = False
    """The period starts at the cutoff of `previous`."""


def period_of(journal: Journal, subject_key: str, covered: Covered, since: When, *, afresh: bool) -> Period:
    """Return the period. Unless `afresh`, a digest that has been made before gets that of its first run."""
    cutoff, calendar = covered.view.cutoff, covered.calendar
    given = None if since is None else _given_start(since, cutoff, calendar)
    made = _periods_in(journal, subject_key, cutoff)
    for period in made.values():
        same_start = (period.since if period.since_was_given else None) == given
        if period.cutoff == cutoff and same_start and not afresh:
            return period

    start = given
    earlier = {run: period for run, period in made.items() if period.cutoff < cutoff}
    if covered.is_live:
        too_recent = [
            period for period in earlier.values() if _is_too_recent(period.cutoff, cutoff, calendar)
        ]
        earlier = {run: period for run, period in earlier.items() if period not in too_recent}
        if start is None and not earlier:  # a first digest that is run again keeps its week
            start = min((period.since for period in too_recent if not period.since_was_given), default=None)
    at_start = {run: period for run, period in earlier.items() if period.cutoff == given}
    # Of several runs with one cutoff, the last is the one that the user has read most lately.
    previous = max(reversed(at_start or earlier), key=lambda run: earlier[run].cutoff, default=None)
    if start is None:
        start = earlier[previous].cutoff if previous else _a_week_before(cutoff, calendar)
    return Period(
        subject_key=subject_key,
        cutoff=cutoff,
        since=start,
        since_was_given=given is not None,
        notes_published_by=journal.recall.last_published_at(),
        previous=previous,
        follows_previous=previous is not None and earlier[previous].cutoff == start,
    )


def _periods_in(journal: Journal, subject_key: str, cutoff: datetime) -> dict[str, Period]:
    """Return the periods of the subject's digests by run, in the order they ran. A damaged one is passed over."""
    periods = {}
    for run_id, body in journal.recall.digests(subject_key, cutoff.date() + timedelta(days=1)):
        with suppress(ValueError):
            periods[run_id] = Period.model_validate_json(body)
    return periods


def _given_start(since: When, cutoff: datetime, calendar: Calendar) -> datetime:
    start, _ = resolve_cutoff(since, calendar, cutoff)
    if start >= cutoff:
        raise CitedeskError(
            "bad_date", f"--since must be before the cutoff, {cutoff:%Y-%m-%dT%H:%MZ}. Give an earlier date."
        )
    return start


def _is_too_recent(earlier: datetime, cutoff: datetime, calendar: Calendar) -> bool:
    """Say whether a digest was made the same day or with no close since, so that following it would show nothing."""
    same_day = calendar.local_day(earlier) == calendar.local_day(cutoff)
    return same_day or calendar.session_at(earlier) == calendar.session_at(cutoff)


def _a_week_before(cutoff: datetime, calendar: Calendar) -> datetime:
    """Go back a week on the exchange's clock, and from a close to a close, since some sessions end early."""
    day = calendar.local_day(cutoff)
    if cutoff == calendar.close_on(day):
        return calendar.close_on(day - _WEEK)
    return (cutoff.astimezone(ZoneInfo(calendar.zone)) - _WEEK).astimezone(UTC)
