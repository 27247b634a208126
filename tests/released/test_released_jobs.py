"""The jobs and schedules that a release stored go on from where they were.

`tests/support/stored_jobs.py` made each archive. Never edit one: add another.
"""

import json
import zipfile
from datetime import timedelta

import pytest
import time_machine

from citedesk import Workspace
from tests.support.stored_archive import MOCK_KEY, archives
from tests.support.stored_jobs import REFUND, SAVED_AT
from tests.support.webhook_server import WebhookServer

ARCHIVES = archives("jobs")


@pytest.fixture(params=ARCHIVES, ids=[path.stem for path in ARCHIVES])
def expected(request, empty):
    """Unpack an archive, and set the clock to just after it was made."""
    zipfile.ZipFile(request.param).extractall(empty.home)
    with time_machine.travel(SAVED_AT + timedelta(minutes=5)):
        yield json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def ids(expected):
    return {name: job["job_id"] for name, job in expected["jobs"].items()}


@pytest.fixture
def stored(expected, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", MOCK_KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    return Workspace()


def test_every_job_is_as_it_was_left(stored, expected):
    for name, then in expected["jobs"].items():
        job = stored.jobs.get(then["job_id"])
        assert (job.state, job.runs, job.spend.calls) == (then["state"], then["runs"], then["calls"]), name
        assert all(stored.runs.verify(run).ok for run in job.runs), name
    states = {job.state for job in stored.jobs.list()}
    assert states == {"queued", "running", "waiting", "done", "failed", "stopped"}


@pytest.mark.parametrize("name", ["queued", "killed", "stopped", "capped"])
def test_an_unfinished_job_ends_and_repeats_no_finished_call(stored, expected, ids, server, name):
    earlier = [call for run in expected["jobs"][name]["runs"] for call in stored.runs.get(run).calls]
    if name in ("stopped", "capped"):
        stored.jobs.resume(ids[name], max_calls=30)
    (job,) = stored.jobs.run(ids[name])
    assert (job.state, len(job.runs)) == ("done", 1)
    record = stored.runs.get(job.runs[0])
    assert record.outcome == "published"
    steps = [call.step for call in record.calls if call.status == "answered"]
    assert (
        len(steps)
        == len(set(steps))
        == len(server.calls) + sum(call.status == "answered" for call in earlier)
    )


def test_a_chat_that_waits_for_a_yes_goes_on(stored, ids, server):
    server.behave = REFUND
    (question,) = stored.jobs.questions()
    assert (question.what, question.details) == ("refund", {"to": "Ana"})
    stored.jobs.answer(question.question_id, allow=True, by="Ben")
    (job,) = stored.jobs.run(ids["asking"])
    assert job.state == "done", job.error
    assert stored.runs.result(job.runs[0]).answer == "All set."
    (call,) = server.calls
    assert "Paid Ana." in call.text


def test_a_schedule_goes_on_the_next_week_and_sends_nothing_twice(expected, monkeypatch):
    with WebhookServer() as hook:
        monkeypatch.setenv("CITEDESK_SEND_TO", hook.address)
        stored = Workspace()
        assert stored.schedules.run() == []
        with time_machine.travel(SAVED_AT + timedelta(weeks=1)):
            (run,) = stored.schedules.run()
    assert (run.schedule, run.delivery, len(hook.received)) == ("weekly", "sent", 1)
    assert stored.runs.result(run.digest).previous_digest == expected["digest"]
    assert [run.delivery for run in stored.schedules.show("weekly").runs] == ["sent", "sent"]
    assert stored.schedules.show("paused").paused
