"""Sentences that code builds and stores are shown in the reader's language."""

import html
import json
import re
import zipfile
from pathlib import Path

import httpx
from markupsafe import escape

from citedesk import Workspace
from citedesk.web.wording.problems import in_app_terms
from tests.support.markets import DAY, load
from tests.support.web import running


def in_spanish(path):
    with running(Workspace()) as url:
        return httpx.get(url + path, headers={"Accept-Language": "es"}, timeout=60).text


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


def problem_after(web, path, **form):
    """Return the error that a page shows when it is opened or, with fields, when its form is posted."""
    if form:
        csrf = re.search(r'name="csrf" value="(.+?)"', web.get("/api").text)[1]
        page = web.post(path, data=form | {"csrf": csrf})
    else:
        page = web.get(path)
    return html.unescape(re.search(r'role="alert"[^>]*>(.*?)</', page.text, re.S)[1])


def test_everyday_errors_are_spanish_and_name_no_flag_or_path(workspace):
    published = workspace.analyze("ACME", DAY).run_id
    providers = {
        "keyless": {"model": "openai:gpt-4o"},
        "unpriced": {"model": "compat:any", "base_url": "http://127.0.0.1:9/v1"},
    }
    work = {"tickers": "ACME", "as_of": DAY}
    cases = [
        ("/nowhere", {}, "No hay ninguna página en esta dirección."),
        ("/runs/none", {}, "Ninguna ejecución tiene el identificador «none»."),
        ("/runs?before=soon", {}, "indique una fecha"),
        (f"/runs/{published}/review", {"approve": "true", "by": "Ana"}, "ya no espera"),
        ("/quote", work | {"tickers": "ACMR"}, f"No hay precios de ACMR hasta el {DAY}. ¿Quería decir ACME"),
        ("/quote", work | {"as_of": "soon"}, "«soon» no es una fecha."),
        ("/quote", work | {"as_of": "2026-01-05"}, "El último precio de ACME es del"),
        ("/quote", work | {"max_cost": "-1"}, "0 o más"),
        ("/quote", work | {"model": "keyless"}, "necesita una clave en OPENAI_API_KEY"),
        ("/quote", work | {"model": "unpriced", "max_cost": "1"}, "Se desconoce el precio de compat:any"),
        ("/quote", {"kind": "backtest", "start": "2024-06-11", "end": DAY}, "El periodo es demasiado corto"),
        ("/quote", work | {"kind": "proposal", "holdings": "garbage"}, "No se pueden leer las posiciones."),
    ]
    with (
        running(Workspace(providers=providers)) as url,
        httpx.Client(
            base_url=url, headers={"Accept-Language": "es"}, follow_redirects=True, timeout=60
        ) as web,
    ):
        shown = [(problem_after(web, path, **form), expected) for path, form, expected in cases]
    assert [(problem, expected) for problem, expected in shown if expected not in problem] == []
    assert not re.search(r"--[a-z]|`citedesk|/\w+/", " ".join(problem for problem, _ in shown))


def test_why_a_run_stopped(workspace, server):
    options = server.options | {"prices": {"compat:mock": {"input": 2, "output": 8}}}
    for cap, expected in (
        ({"max_calls": 1}, "el tope de 1 llamada"),
        ({"max_cost": 0.001}, "el tope de $0,001"),
    ):
        run_id = workspace.analyze("ACME", DAY, **options, **cap).run_id
        assert expected in in_app_terms(workspace.runs.summary(run_id).reason, "es", workspace.home)
