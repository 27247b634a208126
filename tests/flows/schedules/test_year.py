"""These are the hardest weeks of the simulated year. `python -m benchmarks schedule` lives through all of it."""

from datetime import date

from tests.ingest.conftest import _yahoo_cache  # noqa: F401
from tests.support.simulated_year import MONTH_CAP, RUN_CAP, expected_times, live_through

WEEKS = [
    (3, 7),
    (3, 14),
    (3, 21),
    (3, 28),
    (4, 4),
    (4, 18),
    (7, 4),
    (8, 8),
    (8, 15),
    (8, 22),
    (8, 29),
    (10, 31),
    (11, 7),
]
FRIDAYS = [date(2025, month, day) for month, day in WEEKS]


def test_one_digest_a_week_no_finished_call_repeated_and_no_cap_passed(tmp_path, _yahoo_cache):  # noqa: F811, PT019
    found = live_through(tmp_path / "year", FRIDAYS)

    assert [run.due_at for run in found.runs] == expected_times(FRIDAYS)
    assert (found.kills, found.gaps(), len(found.digests)) == (5, 0, 11)
    assert list(found.emails.values()) == [1] * 11
    # The last run was killed after the webhook had its message, which is the one way to get a second copy.
    assert [run for run, _ in found.posts] == [run.digest for run in found.runs]
    assert list(found.posts.values()) == [1] * 10 + [2]

    assert found.days_with("fetch_failed") == [date(2025, 3, 14)]
    assert found.failed_ticks == 1
    assert found.days_behind == [date(2025, 3, 14)]

    assert found.finished_calls_repeated == 0
    assert 0 < found.requests_repeated <= found.calls_in_flight
    assert 40 < found.calls_served <= found.calls_journalled
    assert max(found.cost_by_run.values()) <= RUN_CAP
    assert max(found.cost_by_month.values()) <= MONTH_CAP
    assert date(2025, 3, 28) in found.days_with("month_cap_spent") + found.days_with("month_cap_near")
