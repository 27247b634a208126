"""A year of Fridays, with holidays, clock changes, a sleeping machine, kills and failing servers."""

import os

import yfinance

from benchmarks.measure import Row
from tests.support import simulated_year as year


def run(folder):
    yfinance.set_tz_cache_location(str(folder / "cache"))
    before = os.times()
    found = year.live_through(folder / "year")
    seconds = sum(os.times()[:4]) - sum(before[:4])
    expected = year.expected_times(year.FRIDAYS)
    count = len(expected)
    wrong_times = {run.due_at for run in found.runs} ^ set(expected)
    sources_down = set(found.days_with("fetch_failed"))
    yield Row(
        "digests, for 52 Fridays of which 3 were slept through", len(found.digests), least=count, most=count
    )
    for failed in (run for run in found.runs if not run.digest):
        yield Row(f"no digest on {failed.due_at:%Y-%m-%d}: {failed.problems[-1].message}", 1, most=0)
    yield Row("runs that were missing or at a wrong time", len(wrong_times), most=0)
    yield Row("gaps between the digests' periods", found.gaps(), most=0)
    yield Row(f"kills, {len(year.SIGKILLS)} of them by SIGKILL", found.kills, least=len(year.SIGKILLS))
    yield Row("digests that arrived by email", len(found.emails), least=count, most=count)
    yield Row(
        "digests that arrived at the webhook, which was down for one",
        len(found.posts),
        least=count - 1,
        most=count - 1,
    )
    copies = found.emails.total() + found.posts.total() - len(found.emails) - len(found.posts)
    yield Row("second copies, after the 2 kills during a delivery", copies, most=2)
    yield Row(
        "failed fetches that their digest does not report", len(set(year.SOURCE_DOWN) - sources_down), most=0
    )
    yield Row("other digests that lack the latest close", len(set(found.days_behind) - sources_down), most=0)
    yield Row(
        "digests that mention the lost delivery", len(found.days_with("earlier_delivery_failed")), least=1
    )
    all_calls = Row("all calls", found.calls_served)
    yield Row("finished calls that were repeated", found.finished_calls_repeated, most=0, baseline=all_calls)
    yield Row(
        "requests sent again, having been in flight at a kill",
        found.requests_repeated,
        most=found.calls_in_flight,
    )
    yield Row("the dearest run, in cents", 100 * max(found.cost_by_run.values()), most=100 * year.RUN_CAP)
    yield Row(
        "the dearest month, in cents", 100 * max(found.cost_by_month.values()), most=100 * year.MONTH_CAP
    )
    yield Row(
        "digests with no notes because the month was spent", len(found.days_with("month_cap_spent")), least=1
    )
    yield Row("seconds of CPU", seconds)
