"""Commands print what they promise, and exit with the right code."""

import json

import pytest

from citedesk.errors import install_command
from tests.support.markets import DAY
from tests.support.model_server import Raw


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
    assert done.json["usage"]["calls"] == 0
    assert done.json["usage"]["cost_usd"] == 0


def test_a_ranking_keeps_the_columns_of_the_first_release(workspace, cli):
    lines = cli("analyze", "ACME", "BOLT", "--as-of", DAY, "--depth", "quick").out.splitlines()
    headings = next(line for line in lines if line.startswith("ticker")).split()
    assert headings == ["ticker", "desk", "rating", "rule", "verdict", "run"]


def test_several_tickers_give_a_line_each_and_one_failure_spares_the_rest(workspace, cli):
    done = cli("analyze", "ACME", "NOPE", "BOLT", "--as-of", DAY, "--json")
    lines = [json.loads(line) for line in done.out.splitlines()]
    assert [(line["ticker"], line["outcome"]) for line in lines] == [
        ("ACME", "published"),
        ("NOPE", "error"),
        ("BOLT", "published"),
    ]
    assert done.code == 1
    assert lines[1]["error"]["code"] == "unknown_ticker"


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
    assert done.code == 2
    assert done.json["error"]["code"] == code


def test_a_capped_run_exits_1_and_is_finished_from_the_journal(workspace, server, cli):
    done = cli("analyze", "ACME", "--as-of", DAY, "--max-calls", 4, *server.flags)
    assert done.code == 1
    assert "runs resume" in done.out
    assert "Technical analyst" in done.err
    assert "capped" in cli("runs", "list").out
    assert cli("runs", "resume", "last", "--max-calls", 12).code == 0
    record = cli("runs", "show", "last", "--json").json
    assert len(record["calls"]) == 12
    assert record["documents"]["evidence"]["ticker"] == "ACME"
    assert "You are the fund manager" in cli("runs", "show", "last", "--prompts").out


def test_a_key_with_no_model_gets_a_hint(workspace, cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    assert "--model anthropic:" in cli("analyze", "ACME", "--as-of", DAY).err
    assert "--model" not in cli("analyze", "ACME", "--as-of", DAY, "--model", "rules").err


def test_doctor_prints_the_install_command_on_one_line(workspace, cli, monkeypatch):
    monkeypatch.setattr("citedesk.flows.doctor.installed_extras", lambda: {"pdf": False})
    assert f"  {install_command('pdf')}" in cli("doctor").out.splitlines()


def test_doctor_names_each_problem_and_its_fix(workspace, server, cli, tmp_path):
    def problems(*arguments):
        done = cli(*arguments, "--json")
        found = [item["message"] for item in done.json["findings"] if item["status"] == "problem"]
        assert done.code == (1 if found else 0)
        return " ".join(found)

    server.behave = lambda call: {"ok": True}
    assert problems("doctor", *server.flags) == ""
    assert len(server.calls) == 1
    assert "citedesk fetch" in problems("--home", tmp_path / "new", "doctor")
    assert "ANTHROPIC_API_KEY" in problems("doctor", "--model", "anthropic:claude-haiku-4-5")
    server.behave = lambda call: Raw(status=401)
    assert "did not answer" in problems("doctor", *server.flags)
