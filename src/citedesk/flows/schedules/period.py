"""This module says where the period of a scheduled digest starts."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from citedesk.records.schedules import ScheduledRun


def period_start(run: ScheduledRun, others: Sequence[ScheduledRun]) -> datetime | None:
    """Return the cutoff of the schedule's last digest that had its prices, or None for its first run.

    So neither a digest made by hand nor a source that was down hides anything from the reader. If no earlier run
    made such a digest, the period starts a week before the first of them.
    """
    earlier = [(one.cutoff, one) for one in others if one.cutoff and run.cutoff and one.cutoff < run.cutoff]
    if not earlier:
        return None
    covered = [cutoff for cutoff, one in earlier if one.status == "done" and not one.missed_prices]
    return max(covered, default=min(cutoff for cutoff, _ in earlier) - timedelta(weeks=1))
