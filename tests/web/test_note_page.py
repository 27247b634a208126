"""A research note's page works in a real browser, both as a file and inside the app."""

from playwright.sync_api import expect

from citedesk import Workspace
from citedesk.present.report import html
from citedesk.records.note import plain
from tests.present.notes import HOSTILE, sample_note
from tests.support.markets import DAY
from tests.support.web import running


def opened(page):
    return page.locator(":popover-open")


def test_figures_and_citations_open_on_a_phone_and_hostile_words_stay_words(workspace, page, tmp_path):
    result = workspace.analyze("ACME", DAY).model_copy(update={"note": sample_note(HOSTILE + "W" * 80)})
    (tmp_path / "note.html").write_text(html(result), encoding="utf-8")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "note.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("script, img, a[href^=javascript], a[href*=evil]").count() == 0
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)

    expect(page.locator("#section-thesis p")).to_contain_text(plain(result.note.sections[0].blocks[0].text))

    page.get_by_role("table").get_by_role("button", name="10.0%").last.click()
    place = page.evaluate("scrollY")
    expect(opened(page)).to_contain_text("= $110 billion / $100 billion − 1")
    expect(opened(page)).to_contain_text("A / B − 1")
    opened(page).get_by_role("button", name="Revenue a year before").click()
    fact = opened(page).filter(has_text="statements.csv")
    expect(fact).to_contain_text("2025-01-01 – 2025-03-31")
    expect(fact).to_contain_text("2025-05-01 20:30")
    fact.get_by_role("button", name="Close").click()
    page.keyboard.press("Escape")
    expect(opened(page)).to_have_count(0)
    assert page.evaluate("scrollY") == place

    for name, words in (("5.0%†", "Assumed bythe manager"), ("Revenue, 2024: $100 billion", "a year before")):
        page.get_by_role("button", name=name, exact=True).click()
        expect(opened(page)).to_contain_text(words)
        page.keyboard.press("Escape")

    page.get_by_role("button", name="[2]").first.click()
    expect(opened(page).locator(".context > *")).to_contain_text(["comes before", HOSTILE, "comes after"])
    expect(opened(page).locator(".passage").get_by_role("row").last.get_by_role("cell")).to_have_text(
        ["Anvils", "70"]
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_app_starts_a_note_opens_its_figures_approves_it_and_hands_it_over(workspace, page):
    with running(Workspace()) as url:
        page.goto(f"{url}/new")
        page.get_by_label("Tickers").fill("acme")
        page.get_by_label("As of the close on").fill(DAY)
        page.get_by_label("Depth").select_option("full")
        page.get_by_label("Focus").fill("anvil prices")
        page.get_by_label("Hold it for review").check()
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Start").click()
        expect(page.locator(".note .status")).to_have_text("Awaiting review")
        expect(page.locator(".note")).to_contain_text("anvil prices")
        expect(page.locator(".gap").get_by_role("link", name="Add data").first).to_be_visible()
        assert "citedesk fetch" not in page.content()
        targets = page.eval_on_selector_all(
            "[popovertarget]", "all => all.map(one => one.popoverTargetElement?.id)"
        )
        assert len(targets) > 50
        assert all(targets)
        page.locator("#section-call button.fact").first.click()
        expect(opened(page)).to_contain_text("prices.csv")
        page.keyboard.press("Escape")

        page.get_by_label("Your name").fill("Ana")
        page.get_by_role("button", name="Approve").click()
        expect(page.locator(".note .status")).to_contain_text("Approved by Ana")
        page.get_by_label("Other formats").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Markdown").click()
        assert download.value.suggested_filename.startswith(f"ACME-{DAY}-")
        assert download.value.path().read_text(encoding="utf-8").startswith("> **Approved by Ana")

        page.get_by_role("button", name="Español").click()
        expect(page.locator(".note .status")).to_contain_text("Aprobado por Ana")
        expect(page.locator("#section-call h2")).to_have_text("The call")
