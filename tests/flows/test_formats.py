"""`--pdf` saves a PDF with a report, and `runs export` writes a stored run in any format."""

import csv
import json
import sqlite3
import sys
import zipfile
from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from tests.present.test_pdf import pages_of
from tests.present.test_sheets import sheets_of
from tests.support.markets import DAY

FORMATS = ("md", "html", "pdf", "xlsx", "csv")


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(pages_of(path.read_bytes()))
    return str(sheets_of(path.read_bytes())) if path.suffix == ".xlsx" else path.read_text(encoding="utf-8")


def test_a_pdf_is_saved_sealed_and_exported_alike(workspace, cli):
    made = cli("analyze", "ACME", "--as-of", DAY, "--pdf", "--json").json
    saved = Path(made["files"]["pdf"])
    assert cli("runs", "export", "last", "--output", "Note.PDF").out.strip() == "Note.PDF"
    assert Path("Note.PDF").read_bytes() == saved.read_bytes()
    assert "RESEARCH NOTE" in text_of(saved)
    assert workspace.runs.verify("last").ok
    saved.write_bytes(saved.read_bytes() + b"\n")
    assert "was changed" in workspace.runs.verify("last").problems[0]


def test_every_format_shows_the_review_and_approval_saves_the_pdf(workspace):
    held = workspace.analyze("ACME", DAY, review=True, pdf=True)
    assert held.files == {}
    for suffix in FORMATS:
        assert "Awaiting review" in text_of(workspace.runs.export("last", f"held.{suffix}")), suffix
    files = Workspace().runs.approve("last", by="Ana").files
    assert list(files) == ["markdown", "html", "pdf"]
    assert all("Approved by Ana" in text_of(Path(path)) for path in files.values())
    workspace.analyze("ACME", DAY, review=True, depth="quick")
    workspace.runs.reject("last", by="Ana", reason="Too thin")
    for suffix in FORMATS:
        assert "Rejected by Ana" in text_of(workspace.runs.export("last", f"rejected.{suffix}")), suffix


def test_without_the_extra_nothing_is_paid_for(workspace, server, cli, monkeypatch):
    capped = workspace.analyze("ACME", DAY, max_calls=1, **server.options)
    calls = len(server.calls)
    monkeypatch.setitem(sys.modules, "typst", None)
    refused = cli("analyze", "ACME", "BOLT", "--as-of", DAY, "--pdf", *server.flags)
    assert refused.code == 2
    assert "[pdf]" in refused.err
    with pytest.raises(CitedeskError, match="needs the `pdf` extra"):
        workspace.runs.resume(capped.run_id, pdf=True, max_calls=30)
    assert len(server.calls) == calls
    assert len(workspace.runs.list()) == 1
    assert "Extras not installed: pdf" in cli("doctor").out


def test_asking_for_a_pdf_does_not_restart_a_resumed_run(workspace, server):
    capped = workspace.analyze("ACME", DAY, max_calls=1, **server.options)
    resumed = workspace.runs.resume(capped.run_id, pdf=True, max_calls=30)
    assert resumed.run_id == capped.run_id
    assert Path(resumed.files["pdf"]).is_file()


def test_a_crash_in_typst_loses_no_report(workspace, monkeypatch, caplog):
    class Panic(BaseException):
        pass

    def crash(*arguments, **keywords):
        raise Panic("out of bounds")

    monkeypatch.setattr("typst.compile", crash)
    result = workspace.analyze("ACME", DAY, pdf=True)
    assert (result.outcome, list(result.files)) == ("published", ["markdown", "html"])
    assert f"citedesk runs export {result.run_id}" in caplog.text


def test_a_quick_runs_tables_are_its_exhibits_and_other_suffixes_stay_json(workspace):
    result = workspace.analyze("ACME", DAY, depth="quick")
    lines = csv.DictReader(workspace.runs.export("last", "t.csv").read_text("utf-8-sig").splitlines())
    cells = {cell.id: cell.value for exhibit in result.evidence.exhibits for cell in exhibit.cells()}
    assert cells
    assert {line["id"]: float(line["value"]) for line in lines if line["table"]} == cells
    for name in (None, "run.txt", "run"):
        assert json.loads(workspace.runs.export("last", name).read_bytes())["run_id"] == result.run_id


def test_what_has_no_report_or_was_altered_is_refused_and_leaves_no_file(workspace, server):
    workspace.analyze("ACME", DAY, max_calls=1, **server.options)
    with pytest.raises(CitedeskError, match="ended as capped, with no report"):
        workspace.runs.export("last", "note.pdf")
    held = workspace.analyze("ACME", DAY, review=True, depth="quick")
    with sqlite3.connect(workspace.home / "journal.sqlite") as database:
        database.execute("UPDATE runs SET outcome = 'published' WHERE id = ?", [held.run_id])
    with pytest.raises(CitedeskError, match="was altered"):
        workspace.runs.export("last", "note.pdf")
    assert not Path("note.pdf").exists()


def test_runs_of_the_first_release_export_as_reports(empty):
    zipfile.ZipFile(Path(__file__).parents[1] / "released/runs-0.1.0.zip").extractall(empty.home)
    ids = {
        name: run["run_id"] for name, run in json.loads((empty.home / "expected.json").read_bytes()).items()
    }
    runs = Workspace().runs
    for name in ("published", "held", "spanish", "brief", "rejected"):
        for suffix in ("md", "html", "pdf"):
            assert " Industries" in text_of(runs.export(ids[name], f"old.{suffix}")), (name, suffix)
    assert runs.exported(ids["published"], "md").decode() == runs.result(ids["published"]).report
    assert runs.exported(ids["rejected"], "md").startswith(b"> **Rejected by")
    with pytest.raises(CitedeskError, match="has no tables"):
        runs.export(ids["published"], "old.xlsx")
    with pytest.raises(CitedeskError, match="only a decision or a brief"):
        runs.export(ids["backtest"], "old.pdf")
