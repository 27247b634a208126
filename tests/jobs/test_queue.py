"""Jobs are recorded once, run once, and outlive their processes."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from citedesk import CitedeskError, Workspace
from citedesk.flows.jobs.trying import MOST_TRIES
from citedesk.journal.migrations import MIGRATIONS
from tests.support.job_processes import in_processes

KILLED = -9


def test_a_key_names_one_job(database):
    jobs = Workspace(database=database).jobs
    first = jobs.submit("nap", {}, key="k")
    assert jobs.submit("nap", {}, key="k", reuse_key=True).job_id == first.job_id
    assert jobs.stop(first.job_id[:6]).state == "stopped"
    assert jobs.submit("nap", {}, key="k").job_id == first.job_id
    assert jobs.submit("nap", {}, key="k", reuse_key=True).job_id != first.job_id
    assert [job.state for job in jobs.list()] == ["queued", "stopped"]


def test_two_processes_never_run_one_job(database, tmp_path):
    jobs, log = Workspace(tmp_path / "one", database=database).jobs, tmp_path / "log"
    queued = [jobs.submit("sign", {"log": str(log), "meet": True}).job_id for _ in range(30)]
    # With PostgreSQL they share no folder, and so no lock file.
    homes = [tmp_path / "one", tmp_path / ("other" if database else "one")]
    assert in_processes([homes], database) == [0, 0]
    signed = log.read_text().split()
    assert sorted(signed[::2]) == sorted(queued)
    assert len(set(signed[1::2])) == 2
    assert {job.state for job in jobs.list(limit=50)} == {"done"}


def test_a_job_that_keeps_dying_is_failed_unless_it_gets_further(empty):
    steps = MOST_TRIES + 2
    deadly, limping = empty.jobs.submit("die", {}), empty.jobs.submit("limp", {"steps": steps})
    deaths = MOST_TRIES + steps
    assert in_processes([[empty.home]] * (deaths + 1)) == [KILLED] * deaths + [0]
    failed = empty.jobs.get(deadly.job_id)
    assert (failed.state, failed.error.code) == ("failed", "keeps_dying")
    assert empty.jobs.get(limping.job_id).state == "done"


def test_a_kill_during_the_migration_loses_nothing(database, workspace, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("citedesk.journal.database.MIGRATIONS", MIGRATIONS[:1])
        run = Workspace(database=database).brief("ACME", "2024-06-14").run_id
    assert in_processes([[workspace.home]], database, die_at=MIGRATIONS[1][-1]) == [KILLED]
    migrated = Workspace(database=database)
    assert migrated.runs.verify(run).problems == []
    assert migrated.jobs.submit("nap", {}).state == "queued"


def test_a_waiting_job_goes_on_at_its_time(empty):
    empty.jobs.submit("nap", {})
    assert [job.state for job in empty.jobs.run()] == ["waiting"]
    assert empty.jobs.run() == []
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=2)):
        assert [job.state for job in empty.jobs.run()] == ["done"]


def test_no_secret_is_kept_in_a_job(monkeypatch, cli):
    monkeypatch.setenv("SOME_API_KEY", "sk-very-secret")
    Workspace().jobs.submit("fail", {"text": "my key is sk-very-secret"}, title="sk-very-secret")
    ran = cli("jobs", "run", "--json")
    assert (ran.code, ran.json["jobs"][0]["error"]["code"]) == (1, "internal")
    assert "sk-very-secret" not in ran.out


def test_bad_input_is_explained(empty, cli):
    assert "There is no job 'nope'" in cli("jobs", "stop", "nope").err
    with pytest.raises(CitedeskError, match="no kind of job"):
        empty.jobs.submit("nope", {})
    with pytest.raises(CitedeskError, match="have to be JSON"):
        empty.jobs.submit("nap", {"when": object()})
    with pytest.raises(CitedeskError, match="max_cost"):
        empty.jobs.submit("nap", {}, max_cost=-1)
    assert cli("jobs", "list", "--json").json["jobs"] == []


def test_a_worker_runs_what_a_tick_queues_though_another_tick_fails(empty, monkeypatch):
    ran = threading.Event()
    monkeypatch.setattr("tests.support.job_processes.nap", lambda job: ran.set())
    with empty.jobs.worker(ticks=[lambda: 1 / 0, lambda: empty.jobs.submit("nap", {}, key="k")]):
        assert ran.wait(60)


def test_a_try_that_has_lost_its_lock_writes_no_more(postgres, tmp_path, monkeypatch):
    import psycopg

    here, there = (Workspace(tmp_path / name, database=postgres).jobs for name in ("here", "there"))
    this_database = "SELECT oid FROM pg_database WHERE datname = current_database()"
    holders = f"FROM pg_locks WHERE locktype = 'advisory' AND database = ({this_database})"

    def cut_off(job):
        monkeypatch.setattr("tests.support.job_processes.nap", lambda job: job.save(by="there"))
        with psycopg.connect(postgres, autocommit=True) as connection:
            connection.execute(f"SELECT pg_terminate_backend(pid, 60000) {holders}")
        there.run()
        with pytest.raises(CitedeskError):  # this is how it learns that its connection has gone
            here.list()
        job.save(by="here")

    monkeypatch.setattr("tests.support.job_processes.nap", cut_off)
    here.submit("nap", {})
    here.run()
    assert (there.get("last").state, there.get("last").saved) == ("done", {"by": "there"})
