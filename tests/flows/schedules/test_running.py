"""A schedule runs once for each time, stays within its caps, and never fails in silence."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from citedesk import Workspace
from tests.flows.schedules.helpers import PRICE, add, friday, tick, use_model
from tests.support.deaths import dying_at


def codes(failures):
    return [failure.code for failure in failures]


def test_a_tick_is_silent_until_the_time_comes_and_then_runs_once(workspace, clock, hook, cli):
    add(None)
    clock.move_to(friday(0) - timedelta(minutes=6))
    assert vars(cli("schedule", "run")) == {"code": 0, "out": "", "err": ""}
    clock.move_to(friday(0))
    ran = cli("schedule", "run")
    assert (ran.code, ran.out.endswith(", sent\n")) == (0, True)
    assert cli("schedule", "run", "--json").json["runs"] == []
    (posted,) = hook.received
    assert posted.json["data"]["subject"] == "universe"


@pytest.mark.parametrize("journal", ["sqlite", "postgres"])
def test_ticks_side_by_side_run_it_once(workspace, clock, hook, journal, request, monkeypatch):
    if journal == "postgres":
        monkeypatch.setenv("CITEDESK_DATABASE", request.getfixturevalue("postgres"))
    add(analyze=1, max_cost=1, max_monthly_cost=2)
    clock.move_to(friday(0))
    together = threading.Barrier(4)

    def tick_with_the_others(one):
        together.wait()
        return one.schedules.run()

    with ThreadPoolExecutor(4) as pool:
        worked = list(pool.map(tick_with_the_others, [Workspace() for _ in range(4)]))
    assert sum(map(len, worked)) == len(hook.received) == len(Workspace().schedules.show("weekly").runs) == 1


def test_serve_runs_what_is_due_and_cron_leaves_it_alone(workspace, hook, spawn):
    with time_machine.travel(datetime.now(UTC) - timedelta(days=15)):
        add()
    arrived, released = threading.Event(), threading.Event()
    hook.on_request = lambda posted: (arrived.set(), released.wait(120))
    serving = spawn("serve", "--port", 0)
    while not arrived.wait(0.05):
        assert serving.poll() is None, serving.stderr.read()
    try:
        assert tick() == []
    finally:
        released.set()
    assert len(hook.received) == len(workspace.schedules.show("weekly").runs) == 1


def test_missed_weeks_give_one_digest_that_one_made_by_hand_does_not_shorten(workspace, clock):
    add()
    clock.move_to(friday(0))
    (first,) = tick()
    clock.move_to(friday(2) + timedelta(days=4))
    workspace.digest(["ACME", "BOLT"])
    clock.move_to(friday(3) + timedelta(days=3))
    (late,) = tick()
    digest = workspace.runs.result(late.digest)
    assert (late.missed, digest.since, digest.previous_digest) == (2, first.cutoff, first.digest)
    assert workspace.schedules.show("weekly").next_at == friday(4) - timedelta(minutes=5)


def test_a_run_killed_before_its_cutoff_stands_for_the_weeks_slept_through(workspace, clock):
    add()
    clock.move_to(friday(0))
    with dying_at("UPDATE occurrences") as died:
        tick()
    clock.move_to(friday(2))
    (run,) = tick()
    assert died
    assert run.cutoff >= friday(2)


def test_a_run_killed_after_its_cutoff_keeps_it_and_is_finished_first(workspace, clock):
    add()
    clock.move_to(friday(0))
    with dying_at("INSERT INTO runs"):
        tick()
    clock.move_to(friday(2))
    old, new = (workspace.runs.result(run.digest) for run in tick())
    assert (old.as_of, new.as_of, new.since) == (friday(0).date(), friday(2).date(), old.cutoff)


def test_a_digest_that_cannot_be_resumed_is_made_afresh(workspace, clock, hook):
    add(None, analyze=1)
    clock.move_to(friday(0))
    with dying_at("UPDATE runs SET outcome"):
        tick()
    (begun,) = workspace.runs.list(kind="digest")
    with workspace._runtime.journal.claim(begun.run_id):
        (run,) = tick()
    assert (run.status, codes(run.problems), run.delivery) == ("done", ["run_busy"], "sent")


def test_a_run_that_keeps_dying_ends_in_a_message(workspace, clock, hook):
    add()
    clock.move_to(friday(0))
    for _ in range(4):
        with dying_at("UPDATE occurrences"):
            tick()
    (run,) = tick()
    assert (run.status, codes(run.problems), run.delivery) == ("failed", ["keeps_dying"], "sent")
    assert "died 4 times" in hook.received[0].json["message"]


def test_a_paused_schedule_makes_nothing_up_and_now_leaves_the_calendar_alone(workspace, clock, cli):
    add()
    cli("schedule", "pause", "weekly")
    clock.move_to(friday(1))
    assert tick() == []
    assert "Next: Fri 2024-06-28 16:30 EDT" in cli("schedule", "resume", "weekly").out
    assert tick() == []
    assert cli("schedule", "run", "--now").code == 2
    assert cli("schedule", "run", "weekly", "--now", "--json").json["runs"][0]["ok"]
    clock.move_to(friday(2))
    assert len(tick()) == 1


def test_a_stopped_or_removed_run_does_nothing_and_blocks_nothing(workspace, clock, hook):
    add()
    (queued,) = workspace.schedules.queue("weekly", now=True)
    workspace.jobs.stop(queued.job_id)
    clock.move_to(friday(0))
    tick()
    assert [run.status for run in workspace.schedules.show("weekly").runs] == ["done", "stopped"]
    (queued,) = workspace.schedules.queue("weekly", now=True)
    workspace.schedules.remove("weekly")
    assert (workspace.jobs.stop(queued.job_id).state, tick(), len(hook.received)) == (
        "stopped",
        [],
        1,
    )


def test_a_digest_that_cannot_be_made_sends_a_message_and_is_mentioned_later(workspace, clock, hook, cli):
    workspace.watchlists.save("core", ["ACME"])
    add(None, watchlist="core")
    workspace.watchlists.delete("core")
    clock.move_to(friday(0))
    assert cli("schedule", "run").code == 1
    assert "no watchlist named 'core'" in cli("schedule", "list").out
    workspace.watchlists.save("core", ["ACME"])
    clock.move_to(friday(1))
    assert cli("schedule", "run").code == 0
    notice, digest = (posted.json for posted in hook.received)
    assert (notice["kind"], "no watchlist named 'core'" in notice["message"]) == ("notice", True)
    assert [problem["code"] for problem in digest["data"]["problems"]] == ["earlier_run_failed"]


def test_a_damaged_store_sends_a_message(workspace, clock, hook):
    add()
    (workspace.home / "store/manifest.json").write_text("{")
    clock.move_to(friday(0))
    (run,) = tick()
    assert (run.status, [posted.json["kind"] for posted in hook.received]) == ("failed", ["notice"])


def test_a_failed_delivery_is_shown_tried_five_times_and_mentioned_in_the_next_digest(
    workspace, clock, hook, cli
):
    add()
    hook.script += [500] * 100
    clock.move_to(friday(0))
    assert cli("schedule", "run").code == 1
    assert "Sending is tried again at" in cli("schedule", "list").out
    assert tick() == []
    for day in range(1, 7):
        clock.move_to(friday(0) + timedelta(days=day))
        assert [run.ok for run in tick()] == ([False] if day <= 4 else [])
    (lost,) = workspace.schedules.show("weekly").runs
    assert (lost.delivery, lost.delivery_tries, len(hook.refused)) == ("failed", 5, 5)
    hook.script.clear()
    clock.move_to(friday(1))
    assert f"citedesk deliver {lost.digest}" in workspace.runs.result(tick()[0].digest).problems[0].message
    clock.move_to(friday(2))
    assert workspace.runs.result(tick()[0].digest).problems == []


def test_a_model_that_becomes_a_paid_one_is_not_called(workspace, clock, hook, server, cli):
    add(analyze=1)
    use_model(workspace, server, PRICE)
    clock.move_to(friday(0))
    assert cli("schedule", "run").code == 1
    digest = hook.received[0].json["data"]
    assert (digest["notes"], digest["problems"][0]["code"], server.calls) == ([], "caps_needed", [])


def test_a_note_that_awaits_review_is_not_sent(workspace, clock, hook):
    add(None, analyze=1, review=True)
    clock.move_to(friday(0))
    assert tick()[0].ok
    (note,) = hook.received[0].json["data"]["notes"]
    assert (note["outcome"], note["action"], note["headline"]) == ("awaiting_review", None, None)


def test_a_months_spend_outlives_its_schedule_and_counts_a_call_in_flight(workspace, clock, server):
    use_model(workspace, server, PRICE)
    add(None, analyze=1, max_cost=0.05, max_monthly_cost=0.05)
    clock.move_to(friday(0))
    with dying_at("UPDATE calls"):
        tick()
    reserved = workspace.schedules.show("weekly").month_cost_usd
    assert reserved > 0.02
    workspace.schedules.remove("weekly")
    assert add(None, analyze=1, max_cost=0.05, max_monthly_cost=0.05).schedule.month_cost_usd == reserved
    clock.move_to(friday(1))
    (cut_short,) = tick()
    clock.move_to(friday(2))
    (without,) = tick()
    digest = workspace.runs.result(without.digest)
    assert (without.ok, digest.notes, codes(digest.problems)) == (True, [], ["month_cap_spent"])
    assert workspace.schedules.show("weekly").month_cost_usd <= 0.05

    calls = len(server.calls)
    clock.move_to(datetime(2024, 7, 1, 4, 1, tzinfo=UTC))
    assert workspace.schedules.show("weekly").month_cost_usd == 0
    (capped,) = workspace.runs.result(cut_short.digest).notes
    assert (Workspace().runs.resume(capped.run_id).outcome, len(server.calls)) == ("capped", calls)
    clock.move_to(friday(3))
    assert [note.outcome for note in workspace.runs.result(tick()[0].digest).notes] == ["published"]
