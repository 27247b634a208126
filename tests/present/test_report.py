"""A report is ordered, linked, translated and escaped."""

import re
from pathlib import Path

from tests.support.markets import DAY, load
from tests.support.model_server import answer


def test_the_quick_report_leads_with_the_decision_and_every_link_has_its_source(workspace):
    result = workspace.analyze("ACME", DAY, depth="quick")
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
    assert "<polyline" in page
    assert "<script" not in page
    assert "src=" not in page


def test_spanish_labels_and_numbers(workspace, server):
    server.behave = lambda call: (
        answer(call, "Los ingresos fueron de {revenue}.") if call.role == "fundamental" else None
    )
    report = workspace.analyze("ACME", DAY, lang="es", **server.options).report
    assert re.search(r"Los ingresos fueron de \[\d+,\d\d (mil )?millones de USD\]", report)
    assert "## Fuentes" in report
    assert "Write each text in Spanish." in server.calls[0].text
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
