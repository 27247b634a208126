"""The command works with any locale, pipe or signal."""

import signal
import sys

import pytest

from citedesk import Workspace
from tests.support.markets import DAY
from tests.support.model_server import answer


def test_odd_characters_survive_a_cp1252_locale(workspace, server, spawn):
    server.behave = lambda call: answer(call, "It is ≈ flat 🚀.")
    legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags, **legacy)
    assert b" flat " in process.communicate()[0]
    assert process.returncode == 0
    reports = list((workspace.home / "reports").iterdir())
    assert len(reports) == 2
    for path in reports:
        assert "≈ flat 🚀" in path.read_text(encoding="utf-8")


def test_completion_plain_output_and_a_closed_pipe(workspace, spawn):
    shell = {"_CITEDESK_COMPLETE": "complete_bash", "COMP_WORDS": "citedesk runs ap", "COMP_CWORD": "2"}
    assert spawn(**shell).communicate()[0].split() == [b"approve"]
    coloured, plain = (
        spawn("analyze", "ACME", "--as-of", DAY, FORCE_COLOR="1", NO_COLOR=value) for value in ("", "1")
    )
    assert b"\x1b[" in coloured.communicate()[0]
    assert b"\x1b[3" not in plain.communicate()[0]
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
    assert b"?" not in shown
    assert b" -" in shown


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_stdio_server_while_its_input_is_open(workspace, spawn):
    process = spawn("mcp")
    process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    process.stdin.flush()
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_at_once_and_says_how_to_go_on(workspace, server, spawn):
    with server.holding(after=0) as wait_until_held:
        process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
        wait_until_held(process)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=30)[1].decode()
    assert process.returncode == 130
    assert "runs resume" in errors
    assert "Traceback" not in errors
