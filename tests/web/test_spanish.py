"""Sentences that code builds and stores are shown in the reader's language."""

import json
import zipfile
from pathlib import Path

import httpx
from markupsafe import escape

from citedesk import Workspace
from tests.support.markets import DAY, load
from tests.support.web import running


def in_spanish(path):
    with running(Workspace()) as url:
        return httpx.get(url + path, headers={"Accept-Language": "es"}).text


def test_a_backtests_verdict_and_warnings(workspace, server):
    result = workspace.backtest(
        universe=["ACME", "BOLT"], start="2024-05-20", end=DAY, max_calls=500, **server.options
    )
    page = in_spanish(f"/runs/{result.run_id}")
    for english in (result.verdict.text, result.verdict.desk, result.verdict.model, *result.verdict.warnings):
        assert escape(english) not in page
    assert "La mesa simulada no se distingue de la regla" in page
    assert f"La mesa con {result.model.name} no se distingue de la regla" in page
    assert "Supervivencia: todos los valores llegan al final." in page


def test_a_proposals_notes(workspace):
    proposal = workspace.propose(["ACME", "NOPE"], DAY, holdings={"ACME": 500}, restricted=["ZZZZ"])
    assert "No decision on: NOPE." in proposal.notes
    workspace.runs.approve(proposal.run_id, by="Ana")
    page = in_spanish(f"/runs/{proposal.run_id}")
    assert "Las posiciones no incluyen efectivo" in page
    assert "no hay precios de ZZZZ." in page
    assert "Sin decisión sobre: NOPE." in page


def test_the_datas_flaws(empty):
    load(empty, {"prices": "ticker,date,close\nACME,2024-06-03,10\nACME,2024-06-06,11\n"})
    assert "Faltan 2 sesiones, del 2024-06-04 al 2024-06-05." in in_spanish("/data")


def test_a_verdict_that_0_1_0_stored_shows_in_its_english(empty):
    zipfile.ZipFile(Path(__file__).parents[1] / "released/runs-0.1.0.zip").extractall(empty.home)
    run_id = json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))["backtest"]["run_id"]
    page = in_spanish(f"/runs/{run_id}")
    assert escape(Workspace().runs.get(run_id).documents["result"]["verdict"]["text"]) in page
    assert "Estrategias" in page
