"""Reading in the app: a citation opens its filing, a filing stays text, and a report says where it stands."""

import re
from html import unescape
from itertools import combinations

import httpx
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from citedesk.present.report import html
from tests.support.browser import assert_accessible
from tests.support.filings import RISKS, annual_report, load_document
from tests.support.markets import DAY, load, prices
from tests.support.pdfs import page_of, pdf_of
from tests.support.web import running

ACTIVE_CONTENT = """<script>document.title = 'ran'</script><style>body { display: none }</style>
<img src="/remote.png" onerror="document.title = 'ran'"><link rel="stylesheet" href="/remote.css">
<p style="color: red" onclick="document.title = 'ran'">
Tariffs on steel &lt;script&gt;document.title = 'ran'&lt;/script&gt;
could raise our costs, as &lt;img src="/remote.png"&gt; shows.</p>
<table><tr><td></td><td>2023</td><td>2022</td></tr><tr><td>Anvils</td><td>3,100</td><td>2,900</td></tr>
<tr><td>Hammers</td><td>1,100</td><td>1,000</td></tr></table>"""


def long_report():
    """Return a 10-K of two parts, which ends in scripts, styles and images."""
    more = [
        f"Plant {number} could be closed by a flood. " + "It stands on low ground. " * 20
        for number in range(80)
    ]
    return annual_report(risks=[*RISKS, *more]).replace("</body>", f"{ACTIVE_CONTENT}</body>")


@pytest.fixture
def client(workspace):
    with running(Workspace()) as url, httpx.Client(base_url=url) as opened:
        yield opened


def test_a_citation_opens_its_passage_and_a_search_opens_a_filing_that_stays_text(workspace, url, page):
    load_document(workspace, "acme-10k.htm", long_report(), "2024-02-15")
    note = workspace.analyze("ACME", DAY, depth="full")
    asked = []
    page.on("request", lambda sent: asked.append(sent.url))

    page.goto(f"{url}/runs/{note.run_id}")
    expect(page.get_by_role("link", name="Ask about this")).to_have_attribute(
        "href", f"/chat?about={note.run_id}"
    )
    rail = page.get_by_role("navigation", name="Contents")
    rail.get_by_role("link", name="The business").click()
    expect(rail.locator("[aria-current]")).to_have_text("The business")
    expect(rail.locator("[aria-current]")).to_be_in_viewport()

    # A citation to its passage.
    citation = page.locator("#section-business blockquote a.citation").first
    citation.click()
    passage = page.get_by_role("region", name="The highlighted passage")
    expect(passage).to_be_in_viewport()
    expect(passage.locator("mark")).to_contain_text("The company designs and makes anvils")
    expect(page.locator(".as-of [name=day]")).to_have_value(DAY)
    page.get_by_role("link", name="Back to the report").click()
    expect(citation).to_be_in_viewport()

    # A filing that holds scripts, styles and remote images shows as text, here on a phone.
    page.set_viewport_size({"width": 390, "height": 700})
    page.locator(".find input[name=q]").fill("acme tariff")
    page.keyboard.press("Enter")
    expect(page.locator("#companies li")).to_contain_text("Acme Industries")
    expect(page.locator("#passages mark")).to_have_text("Tariffs")
    assert_accessible(page)
    page.locator("#passages li a").click()
    expect(passage.locator("mark")).to_be_in_viewport()
    expect(passage).to_contain_text("<script>document.title = 'ran'</script>")
    expect(page.locator(".pager").first).to_contain_text("Part 2 of 2")
    expect(page.get_by_role("row", name="Anvils").get_by_role("cell")).to_have_text(
        ["Anvils", "3,100", "2,900"]
    )
    assert page.locator("main :is(script, style, img, link, [style], [onclick])").count() == 0
    assert page.title().startswith("ACME: 10-K")
    assert not [address for address in asked if "remote" in address]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)
    page.locator(".contents summary").click()
    page.get_by_role("link", name="Item 1A. Risk Factors").click()
    expect(page.get_by_role("heading", name="Item 1A. Risk Factors")).to_be_in_viewport()


def test_reports_on_paper_on_a_phone_and_without_news(workspace, url, page):
    # Print a rejected or unreviewed report: its status is on the paper.
    note = workspace.analyze("ACME", DAY, depth="full", review=True)
    quick = workspace.analyze("ACME", DAY, depth="quick", review=True)
    brief = workspace.brief("ACME", DAY)
    proposal = workspace.propose(["BOLT"], DAY, holdings={"CASH": 9_000}, depth="quick")
    for rejected in (quick, proposal):
        workspace.runs.reject(rejected.run_id, by="Ana")
    page.emulate_media(media="print")
    statuses = [
        (note, "Awaiting review"),
        (quick, "Rejected by Ana"),
        (proposal, "Rejected"),
        (brief, "Not reviewed"),
    ]
    for report, status in statuses:
        page.goto(f"{url}/runs/{report.run_id}")
        assert status in page.locator("main").inner_text()
        expect(page.locator(".bar")).to_be_hidden()

    # At 390 px a chart hides nothing and can be read. Its dots stand apart, have a legend, and all open.
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for shape in page.locator(".plot :is(polyline, text, circle):visible").all():
        box = shape.bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"]
        assert box["height"] >= 9
    dots = page.locator(".plot circle").all()
    assert dots
    assert all(
        abs(one.bounding_box()["x"] - other.bounding_box()["x"]) >= 18 for one, other in combinations(dots, 2)
    )
    expect(page.locator(".legend")).to_contain_text("Stories")
    listed = 0
    for dot in dots:
        dot.click()
        expect(page.get_by_role("dialog")).to_contain_text("Acme Industries")
        listed += page.get_by_role("dialog").get_by_role("listitem").count()
        page.keyboard.press("Escape")
    assert listed == len(brief.evidence.news)

    # A brief in a store with no news at all names the gap.
    workspace.imports.undo(workspace.imports.list()[0].id)
    load(workspace, {"prices": prices("SOLO", range(50, 150))})
    page.goto(f"{url}/runs/{workspace.brief('SOLO', DAY).run_id}")
    expect(page.locator(".answers")).to_contain_text("No news had been imported up to this date")
    expect(page.locator(".answers").get_by_role("link", name="Add data")).to_be_visible()
    assert not re.search("No news this week|citedesk fetch", page.locator("main").inner_text())
    assert "The workspace had no stories" in workspace.analyze("SOLO", DAY, depth="quick").report


def test_a_filing_that_is_too_late_or_gone_says_why(workspace, client):
    load_document(workspace, "acme-10k.htm", annual_report(), "2024-02-15")
    note, [listed] = workspace.analyze("ACME", DAY), workspace.documents("acme")
    assert "/passages/" not in html(note)
    assert workspace.documents("ACME", "2024-02-15") == []  # it came after that day's close
    link = unescape(re.search(r'href="(/passages/d[^"]+)"', client.get(f"/runs/{note.run_id}").text)[1])

    for address in (f"/documents/{listed.id}?as_of=2024-02-14", link.replace(DAY, "2024-02-14")):
        early = client.get(address)
        assert early.status_code == 404
        assert "after the close on 14 February 2024" in early.text
        assert "anvils" not in early.text.partition("<main")[2].partition("</main>")[0]
    assert (
        client.get(f"/api/v1/documents/{listed.id}?as_of=2024-02-14").json()["error"]["code"]
        == "after_cutoff"
    )
    for odd in ("s00000000aaaaaaaaaa", "s00010101aaaaaaaaaa", "s99991231aaaaaaaaaa", "d000000000000", "%00"):
        for address in (f"/documents/{odd}", f"/passages/{odd}x1?run=%00", f"/api/v1/passages/{odd}x1"):
            assert client.get(address).status_code in (400, 404)
    assert "no such passage" in client.get(f"/passages/{listed.id}x999").text
    assert "later than the date in the header" in client.get(f"/runs/{note.run_id}?as_of=2024-06-03").text

    workspace.imports.undo(max(entry.id for entry in workspace.imports.list()))
    assert client.get(f"/documents/{listed.id}").status_code == 404
    gone = client.get(link).text
    assert "Its import was undone" in gone
    assert "<mark>The company designs and makes anvils" in gone


def test_a_citation_from_after_the_close_opens_as_of_its_notes_cutoff(workspace, client):
    load_document(workspace, "acme-10k.htm", annual_report(), f"{DAY}T17:00-04:00")
    note = workspace.analyze("ACME", f"{DAY}T18:00-04:00")
    link = unescape(re.search(r'href="(/passages/d[^"]+)"', client.get(f"/runs/{note.run_id}").text)[1])
    assert "highlighted" in client.get(link).text
    assert "not known yet" in client.get(link.replace(note.run_id, "")).text


def test_a_pdf_has_page_numbers_and_a_story_opens(workspace, client, tmp_path):
    lines = [
        "Anvil orders rose in the spring, and the backlog grew.",
        "Hammer orders fell in the summer, as ever.",
    ]
    (tmp_path / "letter.pdf").write_bytes(pdf_of(*map(page_of, lines)))
    workspace.import_data(tmp_path / "letter.pdf", ticker="BOLT", filed="2024-03-01")
    [listed] = client.get("/api/v1/documents?ticker=BOLT").json()
    assert re.findall(r'page-number">page (\d)', client.get(f"/documents/{listed['id']}").text) == ["1", "2"]

    [found] = client.get("/api/v1/search/passages", params={"q": "crux lawsuits", "limit": 1}).json()[
        "results"
    ]
    assert (found["passage"]["ticker"], found["matched"]) == ("CRUX", ["lawsuit"])
    story = client.get(f"/passages/{found['passage']['id']}", params={"mark": ["lawsuit", "<b>(", ".*"]}).text
    assert re.findall("<mark>(.*?)</mark>", story) == ["lawsuit"]
    assert client.get(f"/api/v1/passages/{found['passage']['id']}").json()["passage"]["form"] == "story"


def test_one_search_finds_companies_and_reports_as_of_a_date(workspace, client):
    focused = workspace.analyze("ACME", "2024-06-07", focus="Steel tariffs", depth="quick").run_id
    brief, other = (workspace.brief(ticker, DAY).run_id for ticker in ("ACME", "BOLT"))

    def found(query, **more):
        reply = client.get("/api/v1/search", params={"q": query, **more}).json()
        return [one["ticker"] for one in reply["companies"]], [
            one["run"]["run_id"] for one in reply["reports"]
        ]

    assert found("acme") == found("Acme Ind") == found("ac") == (["ACME"], [brief, focused])
    assert found("acme tariff") == (["ACME"], [focused, brief])
    assert found("bolt's lawsuit")[0] == ["BOLT"]
    assert found("tariff") == ([], [focused])
    assert found("briefs") == ([], [other, brief])
    assert found("briefs", ticker="bolt") == (["BOLT"], [other])
    assert found("acme", as_of="2024-06-10") == (["ACME"], [focused])
    assert found("acme tariff", as_of="2019-06-10") == ([], [])
    assert len(found("industries")[0]) == 8
    for odd in ("", "\x00", '"', "%_\\", "$", "(?P<", "株" * 300):
        for address in ("/search", "/api/v1/search", "/api/v1/search/passages"):
            assert client.get(address, params={"q": odd, "ticker": "", "passages": 5}).status_code == 200
    assert "nothing on NOPE" in client.get("/search?q=plant&ticker=nope&passages=5").text


def test_a_kept_digest_shows_and_downloads(workspace, client):
    digest = workspace.digest(["ACME"], DAY)
    shown = client.get(f"/runs/{digest.run_id}").text
    assert "Acme Industries" in shown
    assert "Download PDF" not in shown
    assert client.get(f"/runs/{digest.run_id}/report?format=md").text == digest.report
    assert client.get(f"/api/v1/runs/{digest.run_id}/report?format=pdf").status_code == 400


def test_sources_are_spanish_and_a_missing_pdf_extra_is_explained(workspace, client, monkeypatch):
    quick = workspace.analyze("ACME", DAY, depth="quick", lang="es")
    shown = client.get(f"/runs/{quick.run_id}", headers={"accept-language": "es"}).text
    for text in (shown, quick.report):
        assert "media de 12 acciones" in text
        assert not re.search("mean of|ranked among", text)
    assert workspace.runs.replay(quick.run_id).identical

    monkeypatch.setattr("citedesk.present.pdf.typesetting.find_spec", lambda name: None)
    refused = client.get(f"/runs/{quick.run_id}/report?format=pdf")
    assert refused.status_code == 400
    assert "citedesk[pdf]" in refused.text
    assert f"/runs/{quick.run_id}/report?format=html" in refused.text
