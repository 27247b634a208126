"""`check` as a user meets it: the files that it reads, what it prints, and its runs."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest

from citedesk import CitedeskError, Claim, TextCheck, Workspace
from citedesk.present.check_text import failures_of, summary_of
from tests.support.markets import DAY, load, prices
from tests.support.pdfs import SCAN, page_of, pdf_of
from tests.support.verifying import verifying

TRUE, FALSE = "Freight revenue was $1.45 billion in 2024.", "Freight revenue was $1.45 million in 2024."
TABLE = (
    "<table><tr><td></td><td colspan=2>2024</td><td colspan=2>2023</td></tr>"
    "<tr><td>Freight revenue</td><td>$</td><td>1,452</td><td>$</td><td>1,310</td></tr></table>"
)
PAGE = f"<html><body><h2>Results</h2><p>(In millions)</p>{TABLE}</body></html>"
PDF = pdf_of(
    page_of("The company hauls gravel by rail."),
    page_of(
        "(In millions)",
        {300: "2024", 400: "2023"},
        {72: "Freight revenue", 300: "1,452", 400: "1,310"},
        {72: "Fuel costs", 300: "212", 400: "240"},
    ),
)
NOTE = "The Reno mill was closed. Revenue was $64 million."
STORY = "The Reno mill reopened. Revenue was $64 million."


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "1,452")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.html", PAGE.encode(), "a.html, Results"),
        ("a.txt", PAGE.encode("utf-16"), "a.txt, Results"),
        ("a.html.gz", gzip.compress(PAGE.encode()), "a.html.gz, Results"),
        ("a.pdf", PDF, "a.pdf, page 2"),
        ("a.md", f"# Results\n\n(In millions)\n\n{TABLE}\n".encode(), "a.md"),
    ],
    ids=["html", "misnamed", "gzip", "pdf", "markdown"],
)
def test_a_source_keeps_its_tables_scale_and_says_where_a_figure_is(empty, name, content, place):
    Path(name).write_bytes(content)
    true, false = empty.check(f"{TRUE}\n\n{FALSE}", Path(name)).claims
    assert (true.verdict, true.source) == ("supported", place)
    assert false.verdict != "supported"
    assert not empty.home.exists()


def test_a_str_is_never_a_path_and_can_be_html(empty):
    Path("a.html").write_text(PAGE)
    assert not empty.check(TRUE, "a.html").ok
    assert empty.check(TRUE, PAGE).ok
    assert empty.check(TRUE, ["It hauls gravel.", Path("a.html")]).ok
    result = empty.check(
        f"<p style='width: 80%'>{TRUE.replace(' billion', '&nbsp;<b>billion</b>')}</p>", PAGE
    )
    (claim,) = result.claims
    assert result.ok
    assert result.to_json()["extracted_text"][claim.start : claim.end] == "$1.45 billion"
    assert "extracted_text" not in empty.check(TRUE, PAGE).to_json()


def test_a_pdf_is_checked_by_page_and_pages_with_no_text_are_named(cli):
    Path("note.pdf").write_bytes(pdf_of(SCAN, page_of(FALSE)))
    Path("a.html").write_text(PAGE)
    done = cli("check", "note.pdf", "--source", "a.html")
    assert done.code == 1
    assert [line.split()[0] for line in done.out.splitlines()[:2]] == ["page", "2"]
    assert "note.pdf: Page 1 has no text" in done.err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf_of(SCAN), "a scan"),
        ("a.docx", zipped("word/document.xml"), "a Word file"),
        ("a", zipped("word/document.xml"), "a Word file"),
        ("a.txt", zipped("xl/workbook.xml"), "a spreadsheet"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "a spreadsheet"),
        ("a.md", b"\x89PNG\r\n", "a picture"),
        ("a.html.gz", gzip.compress(PAGE.encode())[:40], "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(empty, name, content, cause):
    Path(name).write_bytes(content)
    for arguments in ((TRUE, Path(name)), (Path(name), PAGE)):
        with pytest.raises(CitedeskError, match=f"^{name}: it .*{cause}"):
            empty.check(*arguments)


def test_a_source_and_a_ticker_go_together(empty):
    load(empty, {"prices": prices("ACME", [30, 31.37])})
    text = f"{TRUE} ACME closed at $31.37."
    assert [claim.source for claim in empty.check(text, PAGE, ticker="ACME", as_of=DAY).claims] == [
        "the source, Results",
        "close",
    ]


def test_the_summary_says_what_was_not_checked():
    text = "RSI is 41.3.\nThe chief resigned.\n\nThe chief resigned."
    near = Claim(text="41.3", start=7, end=11, verdict="contradicted", reason="it is 41.2", near_miss=True)
    result = TextCheck(claims=[near], unchecked=["The chief resigned."] * 2, text=text)
    assert failures_of(result) == [
        "line 1: 41.3: NEAR MISS, it is 41.2",
        "line 2: not checked: The chief resigned.",
        "line 4: not checked: The chief resigned.",
    ]
    assert summary_of(result) == [
        "0 of 1 claims are supported.",
        "1 is a near miss.",
        "2 sentences assert things that nothing checked.",
        "No verifier ran.",
    ]


@pytest.fixture
def verified(server):
    server.behave = verifying({"closed": "contradicted"})
    options = dict(server.options)
    return Workspace(verifier=options.pop("model"), **options)


def test_with_a_verifier_it_is_a_run_that_verifies_and_replays(verified, server, cli):
    load(verified, {"prices": prices("ACME", [30, 31.37])})
    result = verified.check(
        "The Reno mill was closed, with revenue of $64 million.", STORY, ticker="ACME", as_of=DAY
    )
    assert not result.ok
    assert [claim.verdict for claim in result.claims if claim.kind == "statement"] == ["contradicted"]
    assert (result.verifier, result.usage.calls) == (verified.settings.verifier, 1)
    assert verified.runs.result("last") == result
    assert [(run.kind, run.ticker) for run in verified.runs.list()] == [("check", "ACME")]
    assert "gave a second opinion" in " ".join(cli("runs", "show", "last").out.split())
    path = verified.runs.export("last")
    assert verified.runs.verify(path).ok
    assert verified.runs.replay(path).identical
    assert len(server.calls) == 1

    record = json.loads(path.read_text())
    record["documents"]["checked"]["text"] = result.text.replace("$64", "$46")
    path.write_text(json.dumps(record))
    assert any("not the recorded verdict" in problem for problem in verified.runs.verify(path).problems)
    assert not verified.runs.replay(path).identical


def test_a_capped_verifier_never_passes_for_one_that_ran(verified, server, cli):
    Path("note.md").write_text(NOTE)
    Path("story.md").write_text(STORY)
    flags = ("--verifier", verified.settings.verifier, "--base-url", verified.settings.base_url)
    done = cli("check", "note.md", "--source", "story.md", *flags, "--max-calls", 0)
    assert done.code == 1
    assert "1 of 1 claims" in done.out
    assert "The verifier did not finish" in done.out
    assert server.calls == []
    assert verified.runs.summary("last").outcome == "capped"
    assert verified.runs.replay("last").identical
