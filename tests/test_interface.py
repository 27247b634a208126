"""The command line, the Python API, settings and reports."""

import asyncio
import json
import re
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from tests.support.markets import DAY, load, prices
from tests.support.model_server import Raw, answer


def test_analyze_prints_one_json_object(workspace, cli):
    done = cli("analyze", "ACME", "--as-of", DAY, "--json")
    assert done.code == 0
    assert done.json.keys() >= {
        "schema_version",
        "ticker",
        "as_of",
        "run_id",
        "outcome",
        "reason",
        "report",
        "usage",
    }
    assert done.json["decision"]["action"] == done.json["rule"]["action"]
    assert (done.json["usage"]["calls"], done.json["usage"]["cost_usd"]) == (0, 0)


def test_several_tickers_give_a_line_each_and_one_failure_spares_the_rest(workspace, cli):
    done = cli("analyze", "ACME", "NOPE", "BOLT", "--as-of", DAY, "--json")
    lines = [json.loads(line) for line in done.out.splitlines()]
    assert [(line["ticker"], line["outcome"]) for line in lines] == [
        ("ACME", "published"),
        ("NOPE", "error"),
        ("BOLT", "published"),
    ]
    assert (done.code, lines[1]["error"]["code"]) == (1, "unknown_ticker")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["analyze", "ACME", "--as-of", "14/06/2024"], "bad_date"),
        (["analyze", "ACME", "--as-of", "0001-01-01"], "bad_date"),
        (["analyze", "ACME", "--rounds", "-1"], "bad_option"),
        (["analyze", "ACME", "--analysts", "astrology"], "bad_option"),
        (["analyze", "ACME", "--max-cost", "nan"], "bad_option"),
        (["analyze", "ACME", "--rouns", "1"], "usage"),
        (["evidence", "ACME"], "stale_data"),
        (["import", "nowhere.csv"], "not_found"),
        (["import", ".", "--tz", "Mars/Base"], "bad_option"),
        (["runs", "show", "nothing"], "unknown_run"),
    ],
)
def test_bad_input_exits_2_with_a_code(workspace, cli, arguments, code):
    done = cli(*arguments, "--json")
    assert (done.code, done.json["error"]["code"]) == (2, code)


def test_a_capped_run_exits_1_and_is_finished_from_the_journal(workspace, server, cli):
    done = cli("analyze", "ACME", "--as-of", DAY, "--max-calls", 4, *server.flags)
    assert (done.code, "runs resume" in done.out, "Technical analyst" in done.err) == (1, True, True)
    assert "capped" in cli("runs", "list").out
    assert cli("runs", "resume", "last", "--max-calls", 12).code == 0
    record = cli("runs", "show", "last", "--json").json
    assert (len(record["calls"]), record["documents"]["evidence"]["ticker"]) == (12, "ACME")
    assert "You are the fund manager" in cli("runs", "show", "last", "--prompts").out


def test_flags_beat_the_environment_which_beats_the_file(workspace, cli, monkeypatch):
    def rounds(*flags):
        notes = cli("analyze", "ACME", "--as-of", DAY, "--json", *flags).json["notes"]
        return sum(note["role"] == "bull" for note in notes)

    (workspace.home / "citedesk.toml").write_text("rounds = 2\n", encoding="utf-8-sig")
    assert rounds() == 2
    monkeypatch.setenv("CITEDESK_ROUNDS", "3")
    assert (rounds(), rounds("--rounds", 0)) == (3, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runds = 2", "Did you mean rounds"),
        ("rounds = ", "not valid TOML"),
        ('api_key = "s3cret"', "Keys go in"),
    ],
)
def test_a_bad_configuration_says_what_is_wrong(workspace, text, message):
    (workspace.home / "citedesk.toml").write_text(text)
    with pytest.raises(CitedeskError, match=message):
        Workspace()


def test_a_key_with_no_model_gets_a_hint(workspace, cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    assert "--model anthropic:" in cli("analyze", "ACME", "--as-of", DAY).err
    assert "--model" not in cli("analyze", "ACME", "--as-of", DAY, "--model", "rules").err


def test_the_api_works_inside_a_running_loop_as_in_a_notebook(workspace, server):
    async def cell():
        return workspace.analyze("ACME", DAY, **server.options), await workspace.analyze_async(
            "ACME", DAY, **server.options
        )

    blocking, awaited = asyncio.run(cell())
    assert blocking._repr_markdown_() == awaited.report


def test_workspaces_and_parallel_calls_share_nothing(workspace, tmp_path, server):
    other = Workspace(tmp_path / "other", lang="es")
    load(other, {"prices": prices("ACME", range(700, 760))})
    jobs = [(place, options) for place in (workspace, other) for options in ({}, server.options)] * 3
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: job[0].analyze("ACME", DAY, **job[1]), jobs))
    assert len({result.report for result in results}) == 4
    assert [("759,00" in result.report) for result in results] == [place is other for place, _ in jobs]
    assert len(workspace.runs.list()) == len(other.runs.list()) == 6


def test_a_journal_from_a_newer_version_is_refused(workspace):
    with closing(sqlite3.connect(workspace.home / "journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CitedeskError, match="newer citedesk"):
        workspace.runs.list()


def test_odd_characters_survive_a_cp1252_locale(workspace, server, spawn):
    server.behave = lambda call: answer(call, "It is ≈ flat 🚀.")
    legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags, **legacy)
    assert (b" flat " in process.communicate()[0], process.returncode) == (True, 0)
    assert [
        "≈ flat 🚀" in path.read_text(encoding="utf-8") for path in (workspace.home / "reports").iterdir()
    ] == [True, True]


def test_the_report_leads_with_the_decision_and_every_link_has_its_source(workspace):
    result = workspace.analyze("ACME", DAY)
    page = Path(result.files["html"]).read_text(encoding="utf-8")
    order = [
        "Decision",
        "The plain rule",
        "not investment advice",
        "No model was used",
        "## Reasons",
        "## The case against",
        "## Gaps",
        "## Sources",
    ]
    assert [result.report.index(part) for part in order] == sorted(
        result.report.index(part) for part in order
    )
    for text, link in ((result.report, r"\]\(#(\w+)\)"), (page, r'href="#(\w+)"')):
        assert {"close"} < set(re.findall(link, text)) <= set(re.findall(r'id="(\w+)"', text))
    assert ("<polyline" in page, "<script" in page, "src=" in page) == (True, False, False)


def test_spanish_labels_and_numbers(workspace, server):
    server.behave = lambda call: (
        answer(call, "Los ingresos fueron de {revenue}.") if call.role == "fundamental" else None
    )
    report = workspace.analyze("ACME", DAY, lang="es", **server.options).report
    assert re.search(r"Los ingresos fueron de \[\d+,\d\d (mil )?millones de USD\]", report)
    assert ("## Fuentes" in report, "Write each text in Spanish." in server.calls[0].text) == (True, True)
    assert "## Sources" in workspace.analyze("ACME", DAY, lang="ja", **server.options).report
    assert "Japanese" in server.calls[-1].text


def test_other_peoples_words_stay_words(workspace, server):
    headline = "Acme <script>alert()</script> ![x](x) | *bold*"
    load(
        workspace,
        {"news": f"ticker,published_at,headline,url\nACME,2024-06-14T19:59Z,{headline},javascript:alert()\n"},
    )
    server.behave = lambda call: (
        answer(call, "<img src=x> [see](javascript:go)", ["n1"]) if call.role == "news" else None
    )
    result = workspace.analyze("ACME", DAY, **server.options)
    page = Path(result.files["html"]).read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|<img|href="javascript', page)
    assert not re.search(r"(?<!\\)(<script|<img|\]\(javascript|\]\(x)", result.report)


def test_doctor_names_each_problem_and_its_fix(workspace, server, cli, tmp_path):
    def problems(*arguments):
        done = cli(*arguments, "--json")
        found = [item["message"] for item in done.json["findings"] if item["status"] == "problem"]
        assert done.code == bool(found)
        return " ".join(found)

    server.behave = lambda call: {"ok": True}
    assert (problems("doctor", *server.flags), len(server.calls)) == ("", 1)
    assert "citedesk fetch" in problems("--home", tmp_path / "new", "doctor")
    assert "ANTHROPIC_API_KEY" in problems("doctor", "--model", "anthropic:claude-haiku-4-5")
    server.behave = lambda call: Raw(status=401)
    assert "did not answer" in problems("doctor", *server.flags)


def test_a_role_in_one_file_speaks_beside_the_analysts_and_is_heard(workspace, server):
    (workspace.home / "roles").mkdir()
    (workspace.home / "roles/skeptic.toml").write_text(
        'instructions = "You doubt the books."\nstudies = ["fundamental"]'
    )
    result = Workspace().analyze("ACME", DAY, **server.options)
    (call,) = [call for call in server.calls if "You doubt the books." in call.text]
    assert ("{revenue}" in call.text, "\nskeptic: " in server.of("manager")[0].text) == (True, True)
    assert "### skeptic" in result.report
    assert Workspace().analyze("ACME", DAY).outcome == "published"
    (workspace.home / "roles/skeptic.toml").unlink()
    assert Workspace().runs.replay(result.run_id).identical


def test_completion_plain_output_and_a_closed_pipe(workspace, spawn):
    shell = {"_CITEDESK_COMPLETE": "complete_bash", "COMP_WORDS": "citedesk runs ap", "COMP_CWORD": "2"}
    assert spawn(**shell).communicate()[0].split() == [b"approve"]
    coloured, plain = (
        spawn("analyze", "ACME", "--as-of", DAY, FORCE_COLOR="1", NO_COLOR=value) for value in ("", "1")
    )
    assert (b"\x1b[" in coloured.communicate()[0], b"\x1b[3" in plain.communicate()[0]) == (True, False)
    process = spawn("evidence", "ACME", "--as-of", DAY)
    process.stdout.close()
    assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="sets a POSIX locale")
def test_accents_and_signs_survive_an_ascii_locale(workspace, spawn, tmp_path):
    (tmp_path / "preçios.csv").write_text(f"date,ticker,close\n{DAY},NEW,5\n")
    ascii_only = {"LC_ALL": "C"}
    assert spawn("--home", "ñ", "import", "preçios.csv", **ascii_only).wait() == 0
    assert Workspace("ñ").coverage().tickers.keys() == {"NEW"}
    shown = spawn("evidence", "ACME", "--as-of", DAY, PYTHONIOENCODING="ascii").communicate()[0]
    assert (b"?" in shown, b" -" in shown) == (False, True)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_stdio_server_while_its_input_is_open(workspace, spawn):
    process = spawn("mcp")
    process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    process.stdin.flush()
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130


def test_a_misspelt_variable_cannot_remove_a_cap(empty, monkeypatch):
    monkeypatch.setenv("CITEDESK_MAXCOST", "1")
    with pytest.raises(CitedeskError, match="CITEDESK_MAX_COST"):
        Workspace()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_at_once_and_says_how_to_go_on(workspace, server, spawn):
    server.behave = lambda call: time.sleep(60)
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
    while not server.calls:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=30)[1].decode()
    assert (process.returncode, "runs resume" in errors, "Traceback" in errors) == (130, True, False)
