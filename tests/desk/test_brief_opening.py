"""A brief opens with the week's events, or says why it has no news."""

from pathlib import Path

import polars as pl
import pytest

from tests.evidence.test_events import RESULTS, market, told
from tests.support.markets import DAY, load, prices

LAWSUIT = "Acme faces a lawsuit over its rocket skates"


def lines_of(brief):
    """Return the list that a brief's reader sees first."""
    return [
        line for line in brief.report.partition("The plain rule")[0].splitlines() if line.startswith("- ")
    ]


@pytest.mark.parametrize("model", ["rules", "compat:mock"])
def test_each_event_of_the_week_is_one_line_and_the_brief_keeps_its_size(empty, server, model):
    old = ("2024-05-20T10:00:00Z", "Acme CEO steps down")
    market(empty, old, *told("2024-06-12", RESULTS), ("2024-06-13T10:00:00Z", LAWSUIT))
    brief = empty.brief("ACME", DAY, benchmark="^GSPC", **server.options | {"model": model})
    assert [event.kind for event in brief.events] == ["results", "legal"]
    assert brief.news_status == "stories"
    results, lawsuit, *points = lines_of(brief)
    assert "told in several stories" in results
    assert "On 12 June 2024, the stock moved −10.0% and the market +1.0%." in results
    assert LAWSUIT in lawsuit
    assert 1 <= len(points) <= 3
    assert not any(headline in point for point in points for headline in RESULTS)
    assert len(brief.evidence.news) == 2
    assert "steps down" not in brief.report
    assert empty.runs.replay(brief.run_id).identical


def test_a_headline_stays_text(empty):
    market(empty, ("2024-06-13T10:00:00Z", f"{LAWSUIT} < $1 & [x](y)"))
    brief = empty.brief("ACME", DAY)
    assert r"\< $1 & \[x\](y)" in lines_of(brief)[0]
    assert "&lt; $1 &amp; [x]" in Path(brief.files["html"]).read_text(encoding="utf-8")


def test_results_that_only_a_filing_tells_are_an_event_in_a_week_without_stories(empty):
    statement = (
        "ticker,period_start,period_end,filed,revenue\nACME,2024-02-01,2024-04-30,2024-06-11,900000000\n"
    )
    load(market(empty), {"statements": statement})
    brief = empty.brief("ACME", DAY)
    assert brief.no_news
    assert "−10.0%" in lines_of(brief)[0]


DAILY = [("ACME", f"2024-05-{day:02}") for day in range(10, 25)]


@pytest.mark.parametrize(
    ("stories", "status", "words"),
    [
        ([], "none_imported", "No news has been imported for any stock"),
        ([("ACME", "2024-06-20")], "none_imported", "No news has been imported for any stock"),
        ([("BOLT", "2024-06-12")], "none_for_stock", "but none for ACME"),
        ([("ACME", "2024-05-30")], "ended", "ends on 30 May 2024"),
        ([*DAILY, ("BOLT", "2024-06-12")], "ended", "--kinds news --start 2024-05-24"),
        ([("ACME", "2024-05-30"), ("BOLT", "2024-06-12")], "quiet", "No news this week."),
    ],
)
def test_a_quiet_week_is_told_from_news_that_was_not_imported(empty, cli, stories, status, words):
    tables = {"prices": pl.concat([prices("ACME", range(10, 70)), prices("BOLT", range(20, 80))])}
    if stories:
        rows = [
            (ticker, f"{day}T15:00:00Z", f"Story {'abcdefghijklmnop'[n] * 5}")
            for n, (ticker, day) in enumerate(stories)
        ]
        tables["news"] = pl.DataFrame(rows, ["ticker", "published_at", "headline"], orient="row")
    load(empty, tables)
    brief = empty.brief("ACME", DAY)
    assert (brief.to_json()["no_news"], brief.to_json()["news_status"]) == (True, status)
    shown = " ".join(cli("brief", "ACME", "--as-of", DAY).out.split())
    for text in (brief.report, Path(brief.files["html"]).read_text(encoding="utf-8"), shown):
        assert words in text
        assert ("citedesk fetch ACME" in text) == (status != "quiet")
        assert ("No news this week" in text) == (status == "quiet")


def test_the_page_says_whether_the_brief_was_reviewed(workspace):
    held = workspace.brief("ACME", DAY, review=True)
    approved = workspace.runs.approve(held.run_id, by="Ana")
    assert "Approved by Ana" in Path(approved.files["html"]).read_text(encoding="utf-8")


def test_the_larger_of_two_crashes_leads_a_real_week(empty, data):
    empty.import_data(data / "dow-2025", data / "busy-news-2025")
    departure, probe = lines_of(empty.brief("UNH", "2025-05-16"))[:2]
    assert "steps down, company suspends annual forecast" in departure
    assert "Criminal Probe" in probe
