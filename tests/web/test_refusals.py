"""A refusal or a failure is readable, offers a way on, and gives nothing away."""

import asyncio
import sqlite3
from types import SimpleNamespace

import httpx
import pytest
from fastapi import FastAPI, Request

from citedesk import CitedeskError, Workspace
from citedesk.i18n import Phrase
from citedesk.records.runs import Failure
from citedesk.text.paths import without_folders
from citedesk.web.credentials import Keys
from citedesk.web.security import SecurityMiddleware
from citedesk.web.services.tasks import Tasks
from citedesk.web.wording.problems import in_app_terms
from tests.support.web import running

MEGABYTE = 1 << 20


def test_only_an_upload_may_be_large_and_it_has_its_own_limit(empty):
    with running(Workspace(max_upload_mb=1)) as url, httpx.Client(base_url=url) as web:
        fits, too_large = ({"files": ("prices.csv", b" " * size)} for size in (MEGABYTE // 2, 2 * MEGABYTE))
        assert web.post("/api/v1/imports", files=fits).status_code != 413
        assert web.post("/api/v1/imports/other", files=fits).status_code == 413
        assert web.post("/api/v1/imports", files=too_large).json()["error"]["code"] == "too_large"
        sent = web.build_request("POST", "/imports", files=too_large)
        of_unknown_length = web.post(
            "/imports", content=iter([sent.read()]), headers={"Content-Type": sent.headers["content-type"]}
        )
    assert of_unknown_length.status_code == 413
    assert '<p role="alert">An upload can hold at most 1 MB' in of_unknown_length.text


def test_an_upload_reaches_its_route_while_it_is_still_being_sent(empty):
    app, events = FastAPI(), []
    app.state.service = SimpleNamespace(workspace=empty)

    @app.post("/imports")
    async def read(request: Request):
        async for part in request.stream():
            events.extend(["read"] if part else [])

    async def parts():
        for _ in range(2):
            events.append("sent")
            yield b" " * MEGABYTE

    transport = httpx.ASGITransport(SecurityMiddleware(app, Keys(None), ["localhost"]))
    asyncio.run(httpx.AsyncClient(transport=transport).post("http://localhost/imports", content=parts()))
    assert events == ["sent", "read", "sent", "read"]


def test_an_unexpected_failure_says_nothing_of_itself_even_if_the_header_fails(empty, monkeypatch):
    def fail(_):
        raise sqlite3.InternalError("hunter2")

    monkeypatch.setattr(Tasks, "questions", fail)
    with running(empty) as url:
        page, answer = httpx.get(f"{url}/settings"), httpx.get(f"{url}/api/v1/review")
    assert (page.status_code, answer.status_code) == (500, 500)
    assert "Something went wrong in citedesk itself." in page.text
    assert 'href="/"' in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert answer.json()["error"]["code"] == "internal"
    assert "hunter2" not in page.text + answer.text


@pytest.mark.parametrize(
    ("lang", "shown"),
    [
        ("en", "prices.csv is stale. Choose another date, or add prices under Add data."),
        (
            "es",
            "El último precio es demasiado antiguo para esa fecha. Elija otra fecha o añada precios en "
            "Añadir datos. Detalle en inglés: prices.csv is stale.",
        ),
    ],
)
def test_an_error_that_is_worded_only_for_a_terminal_still_reads_well(empty, lang, shown):
    message = f"{empty.home}/in/prices.csv is stale. Pass --as-of 2024-01-02, or run `citedesk fetch`."
    assert in_app_terms(CitedeskError("stale_data", message), lang, empty.home) == shown


def test_a_path_goes_wherever_it_is(tmp_path):
    home = tmp_path / "Ruiz, Ana"
    text = f"{home}/lines/a.toml names /srv/shared desk/crm.sqlite, outside {home}."
    assert without_folders(text, home) == "a.toml names crm.sqlite, outside …."


def test_paths_go_and_addresses_stay(empty):
    text = f"Cannot read '{empty.home}/store/a.parquet'. See /api/v1/models or http://host/tmp/x."
    assert (
        without_folders(text, empty.home)
        == "Cannot read 'a.parquet'. See /api/v1/models or http://host/tmp/x."
    )


def test_a_stored_failure_keeps_its_phrase_unless_that_holds_a_secret(empty):
    error = CitedeskError("bad", "Use --flag.", in_app=Phrase("{model} is set up.", model="hunter2"))
    stored = Failure.model_validate_json(Failure.of(error).model_dump_json())
    assert stored.message == "Use --flag."
    assert in_app_terms(stored, "es", empty.home) == "hunter2 está configurado."
    assert "hunter2" not in Failure.of(error, lambda text: text.replace("hunter2", "")).model_dump_json()


@pytest.mark.parametrize(
    ("reason", "in_spanish"),
    [
        ("The cap of 12 calls was reached.", "12 llamadas"),
        ("The cap of $0.5 would be passed: $0.4100 is spent and the next call could cost $0.1250.", "0,1250"),
        (
            "The cap of $1e-05 would be passed: $0.0000 is spent and the next call could cost $0.0100.",
            "1e-05",
        ),
        ("The model asked for a person: a {refund}\nof 1.5", "a {refund} of 1.5"),
        ("The model asked for the same call to news three times in a row.", "news"),
        ("The model was going back and forth between the same two calls.", "dos llamadas"),
        ("No answer passed the check in 3 tries.", "borrador"),
        ("The turn asked for more than maxToolCallsPerTurn, which is 8.", "herramientas"),
        ("The conversation has had its maxTurnsPerSession, which is 20.", "conversación"),
        ("A person stopped the job.", "persona"),
    ],
)
def test_a_reason_that_runs_have_stored_in_english_is_translated(tmp_path, reason, in_spanish):
    shown = in_app_terms(reason, "es", tmp_path)
    assert in_spanish in shown
    assert "en inglés" not in shown
