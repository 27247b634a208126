"""A backtest through the providers' batch APIs decides the same, at half the price, and never pays twice."""

import json
import shutil
import signal
import sys
import threading
from datetime import timedelta

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.errors import BatchWaiting
from citedesk.models import batch_caller, batch_collection, batch_model
from tests.lab.helpers import FLAGS, SPAN
from tests.support.batch_server import IN_A_BATCH, BatchServer, Job
from tests.support.model_server import Raw, varied

CLAUDE, GPT, GEMINI = "anthropic:claude-haiku-4-5", "openai:gpt-5.4", "google:gemini-3.5-flash"
each_provider = pytest.mark.parametrize("model", [CLAUDE, GPT, GEMINI])
SMALL = {
    "universe": "ACME,BOLT",
    "pack": 2,
    "analysts": "technical",
    "rounds": 1,
    "risk_rounds": 0,
    "max_cost": 50,
}
SMALL_FLAGS = [word for name, value in SMALL.items() for word in (f"--{name.replace('_', '-')}", value)]
CALLS = 3 * 7
"""On each of three dates, the pack has six turns of the desk and the one call."""


@pytest.fixture(autouse=True)
def _keys_and_short_waits(monkeypatch):
    for name in ("ANTHROPIC", "OPENAI", "GOOGLE"):
        monkeypatch.setenv(f"{name}_API_KEY", "key-for-the-mock")
    monkeypatch.setattr(batch_caller, "FIRST_POLL", 0.001)
    monkeypatch.setattr(batch_collection, "TIME_TO_APPEAR", timedelta(0))


@pytest.fixture
def server():
    with BatchServer() as running:
        running.behave = varied
        yield running


@pytest.fixture
def run(workspace, server):
    def backtest(model=CLAUDE, **settings):
        return workspace.backtest(**SPAN | SMALL | server.options_for(model) | {"batch": True} | settings)

    return backtest


def command(server, *more):
    return ["backtest", *FLAGS, *SMALL_FLAGS, "--model", CLAUDE, "--base-url", server.url, "--batch", *more]


def decisions(workspace, result):
    return workspace.runs.get(result.run_id).documents["decided"]["ratings"]


def unbatched(workspace, server, model):
    """Run the same backtest call by call, in a workspace with a cache of its own."""
    shutil.copytree(workspace.home / "store", workspace.home / "other" / "store")
    other = Workspace(workspace.home / "other")
    result = other.backtest(**SPAN | SMALL | server.options_for(model))
    return result, decisions(other, result)


def assert_paid_once(workspace, server, result):
    assert result.outcome == "published"
    record = workspace.runs.get(result.run_id)
    answered = [call for call in record.calls if call.status == "answered"]
    assert sorted(call.id for call in answered) == sorted(server.billed())
    assert len({call.key for call in answered}) == len(answered) == result.usage.calls
    assert result.usage.cost_usd == pytest.approx(sum(call.usage.cost_usd for call in answered))
    assert record.calls_in_batches == 0
    assert workspace.runs.verify(result.run_id).ok


@each_provider
def test_the_same_decisions_cost_half_and_a_stage_is_a_batch(workspace, server, run, model):
    plain, expected = unbatched(workspace, server, model)
    server.calls.clear()
    result = run(model)
    assert_paid_once(workspace, server, result)
    assert decisions(workspace, result) == expected
    assert result.model.rows[0].buys + result.model.rows[0].sells > 0
    # Gemini gives no discount on what it reads from its cache.
    assert result.usage.cost_usd == pytest.approx(
        plain.usage.cost_usd / 2, rel=0.02 if model == GEMINI else 1e-5
    )
    assert [len(job.lines) for job in server.jobs] == [6, 6, 3, 3, 3]
    assert all(IN_A_BATCH in call.headers for call in server.calls)


@pytest.mark.parametrize("moment", ["ready", "creating"])
def test_a_kill_between_submitting_and_collecting_costs_nothing(workspace, server, spawn, cli, moment):
    """At `creating`, the provider takes the batch and the process dies before it hears so."""
    plain, expected = unbatched(workspace, server, CLAUDE)
    reached, killed, usual = threading.Event(), threading.Event(), getattr(server, moment)

    def hold(job):
        if sum(one.state == "done" for one in server.jobs) == 2:
            reached.set()
            killed.wait()
        return usual(job)

    setattr(server, moment, hold)
    process = spawn(*command(server))
    try:
        while not reached.wait(0.05):
            assert process.poll() is None, process.stderr.read()
        process.kill()
        process.wait()
    finally:
        killed.set()
    assert "waiting" in cli("runs", "list").out
    assert "waiting for 3 calls in batches" in cli("runs", "show", "last").out
    result = workspace.runs.resume("last")
    assert_paid_once(workspace, server, result)
    assert len(server.billed()) == CALLS
    assert decisions(workspace, result) == expected
    assert result.usage.cost_usd == pytest.approx(plain.usage.cost_usd / 2)


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C alone")
def test_ctrl_c_leaves_the_batch_out_and_says_how_to_collect_it(workspace, server, cli):
    def interrupt(job):
        signal.raise_signal(signal.SIGINT)

    server.ready = interrupt
    stopped = cli(*command(server))
    assert "waiting for 6 calls in batches. To go on: citedesk runs resume" in stopped.err
    server.ready = lambda job: True
    assert_paid_once(workspace, server, workspace.runs.resume("last"))


def test_detach_leaves_at_each_batch_and_a_failed_pack_is_not_asked_again(workspace, server, cli):
    def behave(call):
        return Raw("No.", status=400) if call.role == "trader" and "<s1>" in call.text else varied(call)

    server.behave = behave
    left = cli(*command(server, "--detach", "--json"))
    assert (left.code, json.loads(left.out)["calls_in_batches"]) == (1, 6)
    codes = [cli("runs", "resume", "last", "--detach").code for _ in range(6)]
    assert [len(job.lines) for job in server.jobs] == [6, 6, 3, 3, 6, 3]
    assert codes == [1] * 5 + [0]
    assert_paid_once(workspace, server, workspace.runs.result("last"))


def test_the_same_command_is_stopped_while_its_batch_is_out(server, run):
    with pytest.raises(BatchWaiting) as waiting:
        run(detach=True)
    again = run()
    assert (again.outcome, len(server.jobs)) == ("error", 1)
    assert waiting.value.run_id in again.reason


@each_provider
def test_only_what_failed_or_expired_is_sent_again(workspace, server, run, model):
    server.behave = lambda call: Raw("Overloaded.", status=503) if len(server.calls) == 1 else varied(call)
    endings = iter([("expired", 4), ("expired", 0)])
    server.ending = lambda job: next(endings, ("done", len(job.lines)))
    assert_paid_once(workspace, server, run(model))
    assert len(server.billed()) == CALLS


@each_provider
def test_a_create_that_reports_failure_is_looked_for_before_it_is_repeated(workspace, server, run, model):
    faults = iter(["refuse", "fail", "fail_but_create", "drop_but_create"])

    def creating(job):
        lines = [(f"theirs-{number}", {}) for number in range(len(job.lines))]
        theirs = Job(job.provider, lines, job.route, {}, job.model, state="done")
        theirs.results = [(name, 500, {"error": {"message": "Not ours."}}) for name, _ in lines]
        server.jobs.append(theirs)
        return next(faults, None)

    server.creating = creating
    assert_paid_once(workspace, server, run(model))
    assert sum(len(job.lines) for job in server.jobs if job.headers) == CALLS


@each_provider
def test_a_cancelled_batch_stops_the_run_until_it_is_resumed(workspace, server, run, model):
    endings = iter([("cancelled", 2)])
    server.ending = lambda job: next(endings, ("done", len(job.lines)))
    stopped = run(model)
    assert (stopped.error.code, stopped.usage.calls, len(server.jobs)) == ("batch_cancelled", 2, 1)
    assert_paid_once(workspace, server, workspace.runs.resume("last"))


def test_batches_that_keep_expiring_end_as_an_error_at_no_cost(workspace, server, run):
    server.ending = lambda job: ("expired", 0)
    result = run(pack=1, retries=1)
    assert (result.error.code, result.usage.cost_usd, len(server.jobs)) == ("decisions_lost", 0, 2)
    server.ending = lambda job: ("done", len(job.lines))
    assert_paid_once(workspace, server, workspace.runs.resume("last"))


def test_a_mistyped_model_costs_one_batch_and_is_named(server, run):
    result = run("anthropic:claude-sonet-5-5", max_cost=None, max_calls=100)
    assert (result.outcome, len(server.jobs)) == ("error", 1)
    assert "claude-sonet-5-5" in result.reason


def test_a_batch_that_cannot_be_reached_stays_out(workspace, server, run):
    with pytest.raises(BatchWaiting):
        run(detach=True)
    job = server.jobs.pop()
    assert "still out" in workspace.runs.resume("last").reason
    assert workspace.runs.verify("last").ok
    server.jobs.append(job)
    assert_paid_once(workspace, server, workspace.runs.resume("last"))


def test_results_that_cannot_be_read_leave_the_batch_out_and_charged(workspace, server, run):
    server.behave = lambda call: Raw("\ud83d")
    result = run(GPT, retries=0)
    assert result.outcome == "error"
    assert "could not be collected" in result.reason
    charged = {call.id for call in workspace.runs.get(result.run_id).calls if call.usage.cost_usd}
    assert charged == set(server.billed()) != set()


def test_a_batch_is_collected_from_a_postgresql_journal(workspace, server, run, postgres):
    server.creating = lambda job: None if server.jobs else "fail_but_create"
    with pytest.raises(BatchWaiting):
        run(detach=True, database=postgres)
    shared = Workspace(workspace.home, database=postgres)
    assert shared.runs.summary("last").calls_in_batches == 6
    assert_paid_once(shared, server, shared.runs.resume("last"))


def test_a_resumed_model_still_has_room_to_think(workspace, server, run):
    with pytest.raises(BatchWaiting):
        run("anthropic:claude-sonnet-5-5", detach=True)
    assert workspace.runs.resume("last").usage.calls == CALLS
    assert min(call.limit for call in server.calls) > 2 * server.rules.thinking_tokens


def test_redrafts_go_in_the_next_batch(workspace, server, run):
    def behave(call):
        answer = varied(call)
        if call.role == "manager" and "stocks" in answer:
            answer["stocks"][0]["answer"]["points"][0]["text"] = "It will gain 99.9%."
        return answer

    server.behave = behave
    assert_paid_once(workspace, server, run())
    assert [str(body).count("99.9%") > 0 for _, body in server.jobs[-1].lines] == [True] * 3


@pytest.mark.parametrize("limit", ["most_requests", "most_bytes"])
def test_the_providers_limits_split_a_stage(workspace, server, run, monkeypatch, limit):
    most, opened = {"most_requests": 2, "most_bytes": 14_000}[limit], batch_model.BatchModel.__init__

    def with_a_low_limit(model, *arguments):
        opened(model, *arguments)
        assert (model.most_requests, model.most_bytes) == (50_000, 200_000_000)
        setattr(model, limit, most)

    monkeypatch.setattr(batch_model.BatchModel, "__init__", with_a_low_limit)
    server.limits["openai"] = (most, 10**9) if limit == "most_requests" else (50_000, most)
    assert_paid_once(workspace, server, run(GPT))
    assert len(server.jobs) > 6
    assert {job.state for job in server.jobs} == {"done"}


def test_two_models_never_share_a_file_and_a_full_queue_halves_the_batch(workspace, server, run):
    server.queue_limit = 2
    assert_paid_once(workspace, server, run(GPT, quick_model="openai:gpt-5.4-mini"))
    assert {job.error["code"] for job in server.jobs if job.error} == {"token_limit_exceeded"}


def test_a_batch_is_reserved_before_it_is_sent_and_the_caps_hold(workspace, server, run):
    reserved = []
    server.creating = lambda job: reserved.append(workspace.runs.summary("last").usage.cost_usd)
    capped = run(max_cost=0.02)
    assert capped.outcome == "capped"
    assert len(server.jobs[0].lines) < 6
    assert 0 < min(reserved) <= max(reserved) <= 0.02
    assert_paid_once(workspace, server, workspace.runs.resume("last", max_cost=5))


def test_a_cap_on_calls_finishes_the_earliest_dates(run):
    capped = run(max_calls=15)
    assert (capped.outcome, capped.usage.calls, capped.model.periods) == ("capped", 15, 2)


def test_replies_are_shared_with_unbatched_backtests(workspace, server, run):
    assert run(batch=False, max_calls=10).usage.calls == 10
    assert run(max_calls=5).usage.calls == 5
    assert run(batch=False).usage.calls == CALLS - 15


def test_the_quote_has_half_the_price_and_the_wait(workspace, cli):
    plain, batched = (workspace.quote(**SPAN | SMALL, model=CLAUDE, batch=batch) for batch in (False, True))
    assert batched.expected.cost_usd == pytest.approx(plain.expected.cost_usd / 2, abs=1e-4)
    assert batched.ceiling.cost_usd == pytest.approx(plain.ceiling.cost_usd / 2, abs=1e-4)
    assert (batched.batch_stages, batched.expected.seconds) == (5, 5 * 3_600)
    assert (
        "Prices are those of batches"
        in cli("backtest", *FLAGS, *SMALL_FLAGS, "--model", GPT, "--batch", "--quote").out
    )


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        *(
            ({"model": name}, name)
            for name in ("openrouter:a/b", "deepseek:deepseek-chat", "compat:m", "local:m")
        ),
        ({"quick_model": "ollama:m"}, "ollama:m"),
        ({"memory": True}, "--memory"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "--scheduler"),
        ({"model": "rules", "pack": None}, "--batch"),
        ({"batch": False, "detach": True}, "--detach"),
    ],
)
def test_what_cannot_be_batched_is_refused_by_name(workspace, server, run, settings, named):
    with pytest.raises(CitedeskError, match=named):
        run(**settings)
    assert workspace.runs.list() == server.jobs == []
