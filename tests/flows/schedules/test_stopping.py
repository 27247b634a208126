"""A stop ends a scheduled run at once, and what is said of an ended run can be acted on."""

import pytest

from citedesk import CitedeskError, Workspace
from tests.flows.schedules.helpers import PRICE, add, friday, tick, use_model
from tests.support.deaths import dying_at


def test_a_stop_after_a_kill_ends_the_notes_and_calls_no_model(workspace, clock, hook, server):
    use_model(workspace, server, PRICE)
    add(analyze=1, max_cost=5, max_monthly_cost=9)
    clock.move_to(friday(0))
    with dying_at("UPDATE calls"):
        tick()
    calls = len(server.calls)
    assert [run.outcome for run in workspace.runs.list(kind="analyze")] == [None]
    assert Workspace().jobs.stop("last").state == "stopped"
    assert [run.outcome for run in workspace.runs.list(kind="analyze")] == ["stopped"]
    assert None not in [run.outcome for run in workspace.runs.list()]
    assert [run.status for run in workspace.schedules.show("weekly").runs] == ["stopped"]
    assert (tick(), len(server.calls), hook.received) == ([], calls, [])
    clock.move_to(friday(1))
    Workspace().schedules.add("weekly", "Fridays", ["ACME", "BOLT"], fetch=False, replace=True)
    Workspace().schedules.run("weekly", now=True)
    assert hook.received[0].json["data"]["since"] < "2024-06-08"


def test_a_schedule_that_is_removed_while_it_runs_sends_nothing(workspace, clock, hook, server):
    use_model(workspace, server, PRICE)
    add(analyze=1, max_cost=5, max_monthly_cost=9)

    def remove_it(call):
        if call is server.calls[0]:
            workspace.schedules.remove("weekly")

    server.behave = remove_it
    (run,) = Workspace().schedules.run("weekly", now=True)
    assert (run.status, workspace.jobs.get(run.job_id).state, hook.received) == ("stopped", "stopped", [])


def test_an_ended_run_is_not_resumed_and_says_what_to_do(workspace, clock, hook, cli):
    add()
    hook.script.append(503)
    (run,) = Workspace().schedules.run("weekly", now=True)
    assert "jobs resume" not in cli("jobs", "stop", "last").out
    with pytest.raises(CitedeskError, match=f"citedesk deliver {run.digest}"):
        workspace.jobs.resume("last")
    assert workspace.jobs.get("last").state == "stopped"


def test_deleting_a_schedules_watchlist_is_warned_of_and_the_failure_keeps_its_cause(
    workspace, clock, hook, cli
):
    workspace.watchlists.add("Mine", ["ACME"])
    add(None, watchlist="mine")
    assert "The schedule weekly uses it" in cli("watchlist", "delete", "MINE").err
    Workspace().schedules.run("weekly", now=True)
    assert "citedesk schedule run weekly --now" in hook.received[0].json["message"]
    assert "citedesk schedule run weekly --now" in cli("jobs", "resume", "last").err
    assert "no watchlist named" in workspace.jobs.get("last").error.message
