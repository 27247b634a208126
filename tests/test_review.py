"""Review, replay, verification and the leak test."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.journal.database import digest
from citedesk.market.asof import AsOf
from tests.support.markets import DAY
from tests.support.model_server import Raw, answer


def edit_journal(workspace, sql):
    with closing(sqlite3.connect(workspace.home / "journal.sqlite")) as database, database:
        assert database.execute(sql).rowcount


@pytest.mark.parametrize("command", [["analyze"], ["brief"], ["brief", "--engine", "llamaindex"]])
def test_a_held_run_is_published_from_another_process(workspace, server, cli, spawn, command):
    held = cli(*command, "ACME", "--as-of", DAY, "--review", "--json", *server.flags)
    assert (held.code, held.json["outcome"], held.json["report"]) == (0, "awaiting_review", None)
    assert not (workspace.home / "reports").exists()
    assert cli("runs", "resume", "last", "--json").json["outcome"] == "awaiting_review"
    assert "## Sources" in cli("runs", "show", "last").out
    calls = len(server.calls)
    shutil.rmtree(workspace.home / "store")
    done = json.loads(
        spawn(
            "runs", "approve", held.json["run_id"], "--by", "Ana", "--reason", "Fair", "--json"
        ).communicate()[0]
    )
    assert (done["outcome"], done["report"], len(server.calls)) == ("published", held.json["draft"], calls)
    assert (done["review"]["by"], done["review"]["reason"]) == ("Ana", "Fair")
    assert Path(done["files"]["markdown"]).read_text(encoding="utf-8") == done["report"]
    assert workspace.runs.verify("last").ok


def test_a_rejection_is_final_and_recorded(workspace, cli):
    workspace.brief("ACME", DAY, review=True)
    assert [run.ticker for run in workspace.runs.list(outcome="awaiting_review")] == ["ACME"]
    done = cli("runs", "reject", "last", "--by", "Ana", "--reason", "Too thin", "--json")
    assert (done.code, done.json["outcome"], done.json["report"]) == (0, "rejected", None)
    assert cli("runs", "approve", "last", "--json").json["error"]["code"] == "not_in_review"
    assert "Too thin" in cli("runs", "show", "last").out


def test_of_many_who_approve_at_once_one_does(workspace):
    run_id = workspace.brief("ACME", DAY, review=True).run_id

    def approve(name):
        try:
            return Workspace().runs.approve(run_id, by=name).outcome
        except CitedeskError as error:
            return error.code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(approve, "abcd")) == ["not_in_review"] * 3 + ["published"]


def test_a_draft_edited_in_the_journal_cannot_be_approved(workspace):
    workspace.brief("ACME", DAY, review=True)
    edit_journal(
        workspace, "UPDATE documents SET body = replace(body, 'Sources', 'Rumours') WHERE name = 'result'"
    )
    with pytest.raises(CitedeskError, match="was altered"):
        workspace.runs.approve("last", by="Ana")


@pytest.mark.parametrize("flow", ["analyze", "brief"])
@pytest.mark.parametrize("model", ["rules", "simulated", "compat:mock"])
def test_an_exported_run_replays_and_verifies_anywhere(workspace, server, tmp_path, flow, model):
    def uneven(call):
        if call.role == "news":
            return Raw(status=500)
        return None if "rejected" in call.text else answer(call, "It made $777 billion.")

    server.behave = uneven
    original = getattr(workspace, flow)(
        "ACME", DAY, retries=1, lang="es", **server.options | {"model": model}
    )
    path, calls = workspace.runs.export(original.run_id), len(server.calls)
    elsewhere = Workspace(tmp_path / "elsewhere")
    again = elsewhere.runs.replay(path)
    assert (again.identical, again.report, again.changed_prompts, len(server.calls)) == (
        True,
        original.report,
        [],
        calls,
    )
    assert elsewhere.runs.verify(path).problems == []


def test_a_capped_run_replays_as_far_as_it_got(workspace, server):
    workspace.analyze("ACME", DAY, max_calls=5, **server.options)
    again = workspace.runs.replay("last")
    assert (again.outcome, again.identical) == ("capped", True)


def test_a_changed_reply_shows_in_the_replay(workspace, server, cli):
    workspace.brief("ACME", DAY, **server.options)
    edit_journal(workspace, "UPDATE calls SET reply = replace(reply, 'mixed', 'grand')")
    assert cli("runs", "replay", "last").code == 1


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("UPDATE events SET body = replace(body, 'Ana', 'Eve') WHERE kind = 'approved'", "was changed"),
        ("UPDATE events SET at = '2020' WHERE number = 2", "Audit entry 2"),
        ("DELETE FROM events WHERE number = 3", "removed"),
        ("DELETE FROM events WHERE number = (SELECT max(number) FROM events)", "do not end in"),
        ("DELETE FROM events", "missing"),
        (
            "UPDATE documents SET body = replace(body, 'Sources', 'Rumours') WHERE name = 'result'",
            "The result",
        ),
        (
            "UPDATE documents SET body = replace(body, 'Wire', 'Wired') WHERE name = 'evidence'",
            "The evidence",
        ),
        ("UPDATE documents SET body = '{}' WHERE name = 'evidence'", "The evidence"),
        ("UPDATE calls SET reply = 'x'", "The calls"),
        ("UPDATE calls SET cost_usd = 0", "The calls"),
        ("UPDATE runs SET model = 'rules'", "model"),
    ],
)
def test_verify_detects_an_edit_to_the_journal(workspace, server, cli, sql, problem):
    workspace.brief("ACME", DAY, review=True, **server.options)
    workspace.runs.approve("last", by="Ana")
    edit_journal(workspace, sql)
    done = cli("runs", "verify", "last", "--json")
    assert (done.code, done.json["ok"]) == (1, False)
    assert problem in done.json["problems"][0]


@pytest.mark.parametrize("kind", ["markdown", "html"])
def test_verify_detects_a_changed_report_file(workspace, kind):
    path = Path(workspace.analyze("ACME", DAY).files[kind])
    path.write_bytes(path.read_bytes().replace(b"%", b"0%", 1))
    assert workspace.runs.verify("last").problems == [
        f"The report {path.name} was changed after it was published."
    ]


def test_a_forger_who_redoes_every_hash_is_caught_by_the_figures(workspace):
    record = json.loads(
        workspace.runs.export(workspace.brief("ACME", DAY).run_id).read_text(encoding="utf-8")
    )
    result, (*_, before, last) = record["documents"]["result"], record["events"]
    point = result["notes"][0]["points"][0]
    point["draft"] = point["text"] = "The stock rose 99%."
    last["body"]["digests"]["result"] = digest(result)
    last["hash"] = digest([before["hash"], {name: value for name, value in last.items() if name != "hash"}])
    Path("forged.json").write_text(json.dumps(record))
    assert "'99%'" in workspace.runs.verify("forged.json").problems[0]


@pytest.mark.parametrize("text", ["", "[]", '{"schema_version": 1}', '{"schema_version": 99}'])
def test_a_file_that_is_no_export_is_refused(cli, text):
    Path("run.json").write_text(text)
    assert cli("runs", "verify", "run.json").code == 2


@pytest.mark.parametrize("day", [DAY, "2024-09-13", "2024-06-15"])
def test_the_leak_test_passes_and_fails_on_a_planted_leak(workspace, cli, day):
    done = cli("leaktest", "ACME", "--as-of", day, "--json")
    assert (
        done.code,
        done.json["ok"],
        done.json["prompts"] >= 20,
        min(done.json["altered"].values()) > 0,
    ) == (0, True, True, True)
    planted = cli("leaktest", "ACME", "--as-of", day, "--plant-leak")
    assert (planted.code, "the prompt of" in planted.out) == (1, True)
    assert workspace.runs.list() == []


@pytest.mark.parametrize("table", ["statements", "news", "posts", "actions"])
def test_the_leak_test_finds_a_view_that_lets_one_table_through(workspace, monkeypatch, table):
    honest = AsOf.rows

    def leaky(view, wanted, *arguments, **options):
        seen = AsOf(view._snapshot, view.cutoff.replace(year=2030)) if wanted.name == table else view
        return honest(seen, wanted, *arguments, **options)

    monkeypatch.setattr(AsOf, "rows", leaky)
    assert not workspace.leaktest("ACME", DAY).ok
