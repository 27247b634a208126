"""Control and bidirectional characters in other people's text reach no report, page or spreadsheet."""

import csv
import io
import unicodedata
from pathlib import Path

import httpx
import pytest

from citedesk import Workspace
from citedesk.present.pages import markdown_text
from citedesk.present.sheets.trades_csv import trades_csv
from tests.support.browser import PAGES
from tests.support.markets import DAY
from tests.support.model_server import answer
from tests.support.web import running

CONTROLS = "\x1b\x07\x08\x7f\x9b\u061c\u200f\u202e\u2067"
BIDI_CONTROLS = {
    "\u061c",
    "\u200e",
    "\u200f",
    *map(chr, range(0x202A, 0x202F)),
    *map(chr, range(0x2066, 0x206A)),
}


def controls_in(text):
    found = {char for char in text if unicodedata.category(char) == "Cc" or char in BIDI_CONTROLS}
    return found - {"\n", "\t"}


@pytest.mark.parametrize("lang", ["en", "es"])
def test_reports_and_pages_have_none(workspace, server, tmp_path, lang):
    companies = tmp_path / "companies.csv"
    companies.write_text(f"ticker,name\nACME,Ac{CONTROLS}me Works\n", encoding="utf-8")
    workspace.import_data(companies)
    server.behave = lambda call: answer(call, f"It looks ca{CONTROLS}lm.")
    decision = workspace.analyze("ACME", DAY, lang=lang, **server.options)
    brief = workspace.brief("ACME", DAY, lang=lang, **server.options)
    for result in (decision, brief):
        assert controls_in(result.evidence.name), "the test's characters must get this far"
        for path in (result.files["markdown"], result.files["html"]):
            text = Path(path).read_text(encoding="utf-8")
            assert "Acme Works" in text
            assert controls_in(text) == set(), path
        assert workspace.runs.verify(result.run_id).problems == []
    with running(Workspace()) as url:
        for path in (*PAGES, f"/runs/{decision.run_id}", f"/runs/{decision.run_id}/trace"):
            page = httpx.get(url + path, headers={"Accept-Language": lang})
            assert page.status_code == 200, path
            assert controls_in(page.text) == set(), path


def test_one_cannot_hide_a_formula_in_a_spreadsheet(workspace):
    proposal = workspace.propose(["ACME"], DAY, holdings={"ACME": 500, "CASH": 100})
    trade = proposal.trades[0].model_copy(update={"name": f"{CONTROLS}=1+1", "sector": f"Te{CONTROLS}ch"})
    (row,) = csv.DictReader(io.StringIO(trades_csv(proposal.model_copy(update={"trades": [trade]}))))
    assert row["name"] == "'=1+1"
    assert row["sector"] == "Tech"


@pytest.mark.parametrize(
    "text", ["http\x1bs://a.example", "ww\u202ew.a.example", "\x07# Heading", "&\x1blt;"]
)
def test_one_cannot_hide_markdown_syntax(text):
    plain = "".join(char for char in text if not controls_in(char))
    assert markdown_text(text) == markdown_text(plain)
    assert "\\" in markdown_text(text)
