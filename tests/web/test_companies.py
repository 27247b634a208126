"""A company's page, the list of companies, the screen and the comparison."""

import csv
import io
import threading
from datetime import date, datetime, timedelta
from itertools import pairwise

import httpx
import polars as pl
import pytest
from lxml import html
from playwright.sync_api import expect

from citedesk import CitedeskError, Workspace
from tests.support.browser import HOSTILE, assert_accessible, click
from tests.support.markets import CUTOFF, DAY, full_market, load, prices
from tests.support.past_notes import publish_note
from tests.support.web import running

EARLIER, LATER = "2024-05-03", "2024-08-16"
ODD_LISTINGS = """ticker,name,sector,type
BRK.B,Berkshire,Finance,stock
SPY,Index Trust,,
GONE,Gone Corp,Énergie,stock
LATE,Late Corp,Énergie,stock
"""


@pytest.fixture
def client(workspace):
    with running(workspace) as address, httpx.Client(base_url=address, timeout=60) as opened:
        yield opened


def text_of(reply, part="//main"):
    return " ".join(html.fromstring(reply.text).xpath(part)[0].text_content().split())


def close_on(workspace, day, ticker="ACME"):
    return workspace.company(ticker, day).price.close


def test_the_overview_has_the_figures_of_a_note(workspace):
    company, evidence = workspace.company("acme", DAY), workspace.evidence("ACME", DAY)
    assert (company.ticker, company.price.close) == ("ACME", evidence.facts["close"].value)
    figures = {figure.id: figure.value for figure in company.figures if figure.id in evidence.facts}
    assert len(figures) >= 3
    assert figures == pytest.approx({key: evidence.facts[key].value for key in figures}, rel=1e-5)
    told = set(type(evidence.events[0]).model_fields)
    assert [event.model_dump(include=told) for event in company.events] == [
        event.model_dump() for event in evidence.events
    ]
    assert company.exhibits[0].rows == evidence.exhibits[0].rows
    for told in [event for event in company.events if event.stories] + company.stories:
        assert workspace.passage(told.passage_id, DAY).passage.text.startswith(told.headline)


def test_a_return_since_a_call_is_the_track_records_when_both_end_on_one_day(workspace):
    workspace.analyze("ACME", EARLIER, horizon=10, depth="quick")
    workspace.runs.score()
    (call,) = workspace.company("ACME", "2024-05-17").calls  # a dividend falls between the two days
    assert call.since == call.at_horizon
    assert call.since.market_name == "mean of 12 stocks"
    (unscored,) = workspace.company("ACME", "2024-05-16").calls
    assert (unscored.at_horizon, unscored.since.end) == (None, date(2024, 5, 16))
    assert workspace.company("ACME", EARLIER).calls[0].since is None


def test_later_rows_names_calls_and_scores_change_nothing(empty):
    tables, day = full_market(), date.fromisoformat(DAY)
    is_known = {
        "prices": pl.col("date") <= day,
        "news": pl.col("published_at") <= CUTOFF,
        "posts": pl.col("published_at") <= CUTOFF,
        "actions": pl.col("ex_date") <= day,
    }
    load(empty, {name: table.filter(is_known.get(name, True)) for name, table in tables.items()})
    empty.analyze("ACME", "2024-06-07", depth="full", horizon=20)
    before = empty.company("ACME", DAY), empty.companies(as_of=DAY)
    assert before[0].calls[0].since
    assert before[0].conditions

    later = {name: tables[name].remove(known) for name, known in is_known.items()}
    load(empty, later | {"prices_new": prices("NEWCO", [5, 6], LATER)})
    renaming = {
        "companies": "ticker,name\nZENI,Zenith Holdings\n",
        "symbols": "old_ticker,new_ticker,date\nACME,ZENI,2024-08-01\n",
    }
    load(empty, renaming)
    empty.runs.score()
    publish_note(empty, LATER, "sell", "close > 9999", ticker="ZENI")
    publish_note(empty, CUTOFF + timedelta(hours=2), "sell", "close > 9999")  # that evening
    assert (empty.company("ACME", DAY), empty.companies(as_of=DAY)) == before
    assert empty.company("ZENI", DAY) == before[0]
    now = empty.company("ACME", LATER)
    assert (now.ticker, now.name, len(now.calls)) == ("ZENI", "Zenith Holdings", 3)
    assert any(call.at_horizon for call in now.calls)


def test_conditions_have_their_latest_values_and_follow_a_split(empty):
    closes = [100.0] * 30 + [88.0, 99.0, 50.0]
    split = "ticker,ex_date,split\nACME,2024-06-14,2\n"
    news = "ticker,published_at,headline\n" + "".join(
        f"ACME,2024-06-{day}T12:00Z,Acme {words}\n"
        for day, words in (("10", "wins"), ("13", "opens a new plant"))
    )
    load(empty, {"prices": prices("ACME", closes), "actions": split, "news": news})
    publish_note(empty, "2024-06-11", "buy", "close < 90", "close > 120", "news_count > 1")
    assert empty.company("ACME", "2024-06-10").conditions == []
    assert [one.state for one in empty.company("ACME", "2024-06-11").conditions] == ["not_met"] * 3
    assert empty.company("ACME", "2024-06-12").conditions[0].state == "met"
    fell, rose, stories = empty.company("ACME", DAY).conditions
    assert (fell.condition.threshold, fell.value, fell.state) == (45, 50, "not_met")
    assert (fell.first_met, rose.first_met) == (date(2024, 6, 12), None)
    assert (stories.value, stories.state) == (2, "met")
    assert [one.state for one in empty.company("ACME", LATER).conditions] == ["untestable"] * 3


def test_every_kind_of_listing_has_a_page_that_makes_sense(workspace, client):
    symbols = ("BRK.B", "^GSPC", "7203.T", "EURUSD=X", "BTC-USD", "SPY")
    bars = [prices(symbol, [1.08, 1.0812, 1.0925]) for symbol in symbols]
    bars += [prices("GONE", [9, 8, 7], "2023-03-01"), prices("LATE", [9, 8], LATER)]
    load(workspace, {"prices": pl.concat(bars), "companies": ODD_LISTINGS})

    def shown(ticker, day=DAY):
        reply = client.get(f"/companies/{ticker}", params={"as_of": day})
        assert reply.status_code == 200, ticker
        assert "citedesk " not in text_of(reply)
        return text_of(reply)

    assert "Berkshire BRK-B" in shown("BRK.B")
    assert shown("brk/b") == shown("BRK.B")
    assert "No usable statements" in shown("7203.T")
    assert "¥1.09" in shown("7203.T")
    assert "1.0925 +1.0%" in shown("EURUSD=X", "2024-06-17")
    for ticker in ("^GSPC", "EURUSD=X", "BTC-USD", "SPY"):
        assert "has no statements" in shown(ticker, "2024-06-17")
    assert "Its prices end on 1 March 2023" in shown("GONE")
    assert "Write a note" not in shown("GONE")
    assert "There are no prices up to 14 June 2024" in shown("LATE")
    assert "There are no prices" in shown("ACME", "1960-01-04")
    assert "Its prices end on 13 September 2024" in shown("ACME", "2025-09-01")
    assert "Quarters" in shown("ACME", "2025-09-01")
    assert "Market value" not in shown("ACME", "2025-09-01")

    unknown = client.get("/companies/ACMEE", params={"as_of": DAY})
    assert unknown.status_code == 404
    assert f'href="/companies/ACME?as_of={DAY}"' in unknown.text
    assert 'href="/imports?tickers=ACMEE"' in unknown.text
    for odd in ("%00", "x" * 300, "<b>", "MARKET", "7203.T?as_of=1960-01-04"):
        assert client.get(f"/companies/{odd}").status_code == 404

    assert [one.ticker for one in workspace.companies("energie", LATER).companies] == ["GONE", "LATE"]
    assert [one.ticker for one in workspace.companies(sector="énergie", as_of=DAY).companies] == ["GONE"]
    assert workspace.companies("gone", DAY).companies[0].price is None
    assert workspace.companies("brk.b", DAY).companies[0].price.change == pytest.approx(1.045, abs=0.001)
    assert "EURUSD%3DX" in client.get("/companies").text


def test_a_key_figure_shows_its_arithmetic_and_a_later_count_of_shares(workspace, client):
    statements = """ticker,period_start,period_end,filed_at,revenue,eps_diluted,shares_diluted,shares_outstanding
NEWCO,2024-01-01,2024-03-31,2024-04-25,400000000,-0.03,100000000,
NEWCO,,2024-04-30,2024-06-05,,,,40000000
NEWCO,,2024-05-31,2024-06-07,,,,125000000
"""
    load(workspace, {"prices": prices("NEWCO", [10] * 20), "statements": statements})
    before, after = (client.get("/companies/NEWCO", params={"as_of": day}) for day in ("2024-06-04", DAY))
    worth = text_of(before, "//*[@id='figure-market_cap']")
    assert "$1 billion = $10.00 × 100 million" in worth
    assert "Diluted shares: 100 million 1 January 2024 – 31 March 2024 · statements.csv" in worth
    assert "The statements behind these figures run to 31 March 2024." in text_of(before)
    assert "$1.25 billion = $10.00 × 125 million" in text_of(after, "//*[@id='figure-market_cap']")
    assert "would make" not in text_of(after)
    doubted = text_of(client.get("/companies/NEWCO", params={"as_of": "2024-06-06"}))
    assert "40.00 million shares on 30 April 2024, which would make the market value $400" in doubted
    assert "125" not in text_of(before)
    assert "Diluted EPS −$0.03 " in text_of(after, "//*[@id='financials']")


def test_a_name_leads_to_a_company_that_has_no_prices(workspace, client):
    story = pl.DataFrame({"ticker": "ZNTH", "published_at": [CUTOFF - timedelta(days=1)], "headline": "Up"})
    load(workspace, {"companies": "ticker,name\nZNTH,Zenith Labs\n", "news": story})
    for address in ("/companies/zenith?", "/companies?q=zenith&", "/search?q=zenith&"):
        assert 'href="/companies/ZNTH' in client.get(f"{address}as_of={DAY}").text
        assert 'href="/companies/ZNTH' not in client.get(f"{address}as_of={EARLIER}").text


def test_lists_comparisons_and_downloads(workspace, client):
    found = client.get("/api/v1/companies", params={"as_of": DAY, "skip": 10, "limit": 5}).json()
    assert (found["matched"], [one["ticker"] for one in found["companies"]]) == (12, ["KITE", "LYNX"])
    assert "Did you mean one of these?ACME" in text_of(client.get("/companies?q=ACMEE")).replace("? ", "?")
    with pytest.raises(CitedeskError, match="limit"):
        workspace.companies(limit=0)
    overview = client.get("/api/v1/companies/ACME", params={"as_of": DAY}).json()
    assert overview == workspace.company("ACME", DAY).model_dump(mode="json")

    compared = client.get("/companies/compare", params={"tickers": "bolt, ACME nope", "as_of": DAY})
    assert text_of(compared, "//thead") == "BOLT ACME Median"
    worth = workspace.compare(["BOLT", "ACME"], DAY).companies[0].figures["market_cap"].value
    assert f"Market value billions of USD {worth / 1e9:,.1f} " in text_of(compared, "//tbody")
    assert "Left out, for lack of a recent price on 14 June 2024: nope." in text_of(compared)
    too_many = client.get("/companies/compare", params={"tickers": " ".join("ABCDEFGHIJKLM")})
    assert (too_many.status_code, 'value="A B C' in too_many.text) == (400, True)
    as_json = client.get("/api/v1/comparison", params={"tickers": ["ACME", "BOLT"], "as_of": DAY}).json()
    assert as_json == workspace.compare(["ACME", "BOLT"], DAY).model_dump(mode="json")

    download = client.get("/companies/ACME/financials.csv", params={"as_of": "2023-12-01"})
    rows = list(csv.DictReader(io.StringIO(download.content.decode("utf-8-sig"))))
    assert [float(row["value"]) for row in rows] == [
        row.value for row in workspace.financials("ACME", "2023-12-01").rows
    ]
    assert max(datetime.fromisoformat(row["known_at"]) for row in rows).date() <= date(2023, 12, 1)


def test_a_slow_screen_holds_up_nothing_and_reads_no_file(workspace, client, monkeypatch, tmp_path):
    may_finish, screen = threading.Event(), Workspace.screen

    def slow(*arguments, **options):
        may_finish.wait(60)
        return screen(*arguments, **options)

    monkeypatch.setattr(Workspace, "screen", slow)
    monkeypatch.setattr("citedesk.web.pages.companies._SECONDS_WAITED", 0)
    asked = {"condition": "close > 50", "sort": "close", "as_of": DAY}
    waiting = client.get("/companies/screen", params=asked)
    assert "The screen is running" in waiting.text
    assert "refresh" in waiting.headers
    assert client.get("/companies").status_code == 200
    others = [client.get("/companies/screen", params={"condition": f"close > {n}"}) for n in range(3)]
    assert ["still running" in reply.text for reply in others] == [False, False, True]
    may_finish.set()
    monkeypatch.setattr("citedesk.web.pages.companies._SECONDS_WAITED", 60)
    expected = [stock.ticker for stock in screen(workspace, "close > 50", DAY, sort="close").stocks]
    assert (
        html.fromstring(client.get("/companies/screen", params=asked).text).xpath("//th/a/b/text()")
        == expected
    )
    assert [one["ticker"] for one in client.get("/api/v1/screen", params=asked).json()["stocks"]] == expected
    assert (
        len(client.get("/companies/screen", params=asked | {"csv": True}).text.splitlines())
        == len(expected) + 1
    )

    refused = client.get("/companies/screen", params={"condition": "clse > 50"})
    assert refused.status_code == 400
    assert 'value="clse &gt; 50"' in refused.text
    assert "close" in text_of(refused, "//*[@role='alert']")
    assert "citedesk" not in text_of(refused, "//*[@role='alert']")

    workspace.watchlists.add("mine", ["ACME"])
    (tmp_path / "mine").write_text("BOLT\n")  # in the server's own folder
    mine = client.get("/api/v1/screen", params={"watchlist": "mine", "as_of": DAY}).json()
    assert (mine["watchlist"], [one["ticker"] for one in mine["stocks"]]) == ("mine", ["ACME"])
    assert client.get("/api/v1/screen", params={"watchlist": str(tmp_path / "mine")}).is_client_error


def test_an_analyst_reads_a_company_on_a_phone(workspace, page):
    story = pl.DataFrame(
        {"ticker": "BOLT", "published_at": [CUTOFF - timedelta(hours=1)], "headline": HOSTILE}
    )
    load(workspace, {"news": story})
    run_id = publish_note(workspace, EARLIER, "buy", f"close > {close_on(workspace, EARLIER) * 5:.2f}")
    publish_note(workspace, "2024-05-24", "sell", outcome="rejected")
    publish_note(workspace, LATER, "sell")
    page.set_viewport_size({"width": 390, "height": 800})
    with running(workspace) as url:
        page.goto(f"{url}/companies?as_of={DAY}")
        page.get_by_label("Ticker, name or industry").fill("acme")
        click(page, "Filter")
        page.get_by_role("link", name="ACME Acme Industries").click()
        expect(page.locator("#peers table")).to_contain_text("Median")
        expect(page.locator("#conditions")).to_contain_text("Not met")
        expect(page.locator("#calls tbody tr")).to_have_count(2)
        assert_accessible(page)

        # At 390 px the chart is whole, its labels can be read, and its marks neither pile up nor do nothing.
        page.get_by_role("link", name="3 months").click()
        expect(page.get_by_role("link", name="3 months")).to_have_attribute("aria-current", "true")
        line = page.locator("#price polyline").bounding_box()
        assert line["x"] + line["width"] <= 390 == page.evaluate("document.documentElement.scrollWidth")
        assert page.locator("#price svg text").first.bounding_box()["height"] >= 11
        expect(page.locator("#price .legend")).to_contain_text("Call to buy")
        expect(page.locator("#price .legend")).not_to_contain_text("Call to sell")
        marks = page.locator("#price svg").first.locator(".mark:visible").all()
        places = [mark.bounding_box()["x"] for mark in marks]
        assert all(after - before >= 20 for before, after in pairwise(places))
        opened = [key for mark in marks for key in mark.get_attribute("data-opens").split()]
        assert len(opened) == page.locator("#events li").count() > 0

        dialog = page.get_by_role("dialog")
        page.locator("#price .mark.is-buy:visible").click()
        expect(dialog.get_by_role("link")).to_have_attribute("href", f"/runs/{run_id}")
        page.keyboard.press("Escape")
        page.locator("#financials td a").first.click()
        expect(dialog).to_contain_text("statements.csv")
        page.keyboard.press("Escape")
        page.locator("#price .mark.is-event:visible").last.click()
        story = dialog.locator("a[href^='/passages/']").first
        headline = story.inner_text()
        story.click()
        expect(page.locator("main")).to_contain_text(headline)

        page.goto(f"{url}/companies/BOLT?as_of={DAY}")
        expect(page.locator("#stories")).to_contain_text("<script>document.title='hacked'</script>")
        page.get_by_text("Add to a watchlist").click()
        click(page, "Start my first watchlist")
        expect(page.locator(".company-actions")).to_contain_text("On watchlist")
        expect(page.locator("#peers table")).to_be_visible()
