"""`runs verify` reports edits to the journal, to report files and to exports."""

import json
from pathlib import Path

import pytest

from citedesk.journal.database import digest
from tests.journal.edits import edit_journal
from tests.support.markets import DAY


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
    assert done.code == 1
    assert not done.json["ok"]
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
