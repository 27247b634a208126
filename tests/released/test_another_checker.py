"""What another version stored stands, whatever today's checker thinks of its text."""

import json
import zipfile
from pathlib import Path

import pytest

from citedesk import Workspace
from citedesk.checker import Checker
from citedesk.journal.database import digest
from citedesk.records.claims import CheckResult, Claim
from tests.journal.edits import edit_journal
from tests.released.test_released_runs import WITH_A_REPORT
from tests.support.model_server import answer, filled_pack, varied
from tests.support.stored_runs import BACKTEST, PRICES

NEW_WORDS = "A point that was written later."


def refuse_everything(checker, text, cites=None):
    """It spares only what is written after the run is taken up, so that the run can end."""
    fault = Claim(text=text, start=0, end=len(text), verdict="contradicted", reason="it is refused")
    return CheckResult(claims=[] if text == NEW_WORDS else [fault])


def pass_everything(checker, text, cites=None):
    return CheckResult(claims=[])


@pytest.fixture(params=[refuse_everything, pass_everything])
def other_checker(request, monkeypatch):
    monkeypatch.setattr(Checker, "check", request.param)


@pytest.fixture
def ids(empty):
    zipfile.ZipFile(Path(__file__).parent / "runs-0.1.0.zip").extractall(empty.home)
    expected = json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))
    return {name: run["run_id"] for name, run in expected.items()}


def in_new_words(call):
    reply = varied(call)
    for one in reply.values() if "$defs" in call.schema else [reply]:
        for point in (*one["points"], *one.get("against", ())):
            point["text"] = NEW_WORDS
    return reply


def test_old_runs_verify_and_replay_to_the_byte(ids, other_checker):
    runs = Workspace().runs
    for name in WITH_A_REPORT:
        assert runs.verify(ids[name]).problems == [], name
        assert runs.replay(ids[name]).identical, name
    abandoned = runs.replay(ids["abandoned"])
    assert abandoned.outcome == "abandoned"
    assert abandoned.identical


def test_an_old_run_resumes_without_its_checkpoints(ids, other_checker, empty, server):
    (empty.home / "checkpoints.sqlite").unlink()
    server.behave = in_new_words
    runs = Workspace().runs
    before = [event for event in runs.get(ids["capped"]).events if event.kind in ("check", "note")]
    result = runs.resume(ids["capped"], max_calls=30, base_url=server.options["base_url"])
    assert result.outcome == "published"
    assert len(server.calls) == 7
    after = [event for event in runs.get(result.run_id).events if event.kind in ("check", "note")]
    assert len(after) == len(before) + 2 * 7
    assert runs.verify(result.run_id).problems == []
    assert runs.replay(result.run_id).identical


def test_an_old_packed_backtest_resumes(ids, other_checker, server):
    server.behave = in_new_words
    result = Workspace().runs.resume(
        ids["capped_backtest"], max_calls=500, base_url=server.options["base_url"]
    )
    assert result.outcome == "published"
    # The last call before the cap has no recorded verdict, so its drafts alone face today's checker.
    redrafts = [call for call in server.calls if "was rejected" in call.text]
    assert {call.role for call in redrafts} <= {"facilitator"}
    assert len(server.calls) - len(redrafts) == 39 - 20


def test_a_backtests_redrafts_are_followed_by_a_later_version(workspace, server, monkeypatch):
    def one_stock_invents(call):
        if call.role != "technical":
            return varied(call)
        if "$defs" not in call.schema:
            return answer(call, "It closed at {close}.", ["close"])
        answers = filled_pack(call)
        answers["s2"]["points"] = [{"text": "It rose 987%.", "cites": ["close"]}]
        return answers

    server.behave = one_stock_invents
    options = BACKTEST | server.options | {"prices": PRICES}
    capped = workspace.backtest(**options, max_calls=7)
    server.calls.clear()
    server.behave = varied
    monkeypatch.setattr("citedesk.flows.backtest.real_model.DESK_VERSION", "9.0")
    monkeypatch.setattr(Checker, "check", pass_everything)
    assert workspace.runs.resume(capped.run_id, max_calls=500).outcome == "published"
    assert server.calls[0].role == "facilitator"
    assert not any("987" in call.text for call in server.calls)


def test_a_changed_reply_shows_in_the_replay_of_an_old_run(ids, empty):
    edit_journal(empty, "UPDATE calls SET reply = replace(reply, 'mixed', 'grand')")
    assert not Workspace().runs.replay(ids["brief"]).identical


def forged(home, role, change):
    """Change a role's first point in the exported run, and redo the hashes."""
    record = json.loads((home / "exported.json").read_text(encoding="utf-8"))
    result, (*_, before, last) = record["documents"]["result"], record["events"]
    points = next(note for note in result["notes"] if note["role"] == role)["points"]
    points[0] = json.loads(json.dumps(points[0]).replace(*change))
    last["body"]["digests"]["result"] = digest(result)
    last["hash"] = digest([before["hash"], {name: value for name, value in last.items() if name != "hash"}])
    Path("forged.json").write_text(json.dumps(record))
    return "forged.json"


@pytest.mark.parametrize(
    ("role", "change", "problem"),
    [
        ("technical", ("38.20", "38.21"), "close does not have these digits"),
        ("news", ("945.7", "954.7"), "n1 does not have these digits"),
        ("technical", ("2.74% in", "9.74% in"), "is not what its draft and its facts give"),
        ("technical", ("The stock closed", "It closed"), "does not have it at that place"),
        ("technical", ('"supported"', '"contradicted"'), "it was contradicted"),
        ("news", ('"n1"', '"n404"'), "There is no source 'n404'"),
        ("fundamental", ('"source": "revenue"', '"source": "net_margin"'), "which is another fact"),
    ],
)
def test_a_forged_old_run_is_caught_with_no_checker(ids, empty, monkeypatch, role, change, problem):
    monkeypatch.setattr(Checker, "check", pass_everything)
    assert problem in Workspace().runs.verify(forged(empty.home, role, change)).problems[0]
