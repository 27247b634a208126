"""The count from a feed that gives only its latest is a floor, wherever it is shown or scored."""

import pytest

from citedesk import Workspace
from citedesk.present.prose import fill_in
from citedesk.records.claims import Claim
from tests.support.vendor_server import chart, hours_ago, yahoo_news


def stories(hours):
    return yahoo_news((hours_ago(n), f"Acme wins order {n} as profit surges") for n in hours)


@pytest.fixture
def acme(vendors):
    closes = [20.0 + n % 7 for n in range(60)]
    vendors.routes |= {"/chart/ACME": chart("ACME", closes), "/": stories(range(1, 200))}
    return vendors


def fetched(kinds="prices,news"):
    Workspace().fetch("ACME", kinds=kinds)
    return Workspace().evidence("ACME")


def test_thirty_stories_of_one_day_are_at_least_thirty(acme, cli):
    evidence = fetched()
    count = evidence.facts["news_count"]
    assert (count.value, count.unit, count.source) == (30, "count+", "yahoo news (29 h)")
    claim = Claim(
        kind="placeholder",
        text="{news_count}",
        start=0,
        end=12,
        source="news_count",
        verdict="supported",
        reason="",
    )
    assert "at least 30" in cli("evidence", "ACME").out
    assert fill_in("{news_count}", [claim], evidence.facts, "es") == "al menos 30"
    for depth in ("quick", "full"):
        result = Workspace().analyze("ACME", depth=depth)
        assert "29 of the week's 168 hours" in result.report
        assert cli("runs", "verify", result.run_id).code == 0
    assert "29 of the week's 168 hours" in Workspace().brief("ACME").report


@pytest.mark.parametrize("hours", [range(1, 20), range(1, 600, 10)])
def test_a_feed_that_reaches_the_weeks_start_gives_an_exact_count(acme, hours):
    acme.routes["/"] = stories(hours)
    assert fetched().facts["news_count"].unit == "count"


@pytest.mark.parametrize(("earlier", "unit"), [(range(20, 320, 10), "count"), (range(50, 350, 10), "count+")])
def test_an_earlier_fetch_mends_the_week_only_if_it_leaves_no_hole(acme, earlier, unit):
    acme.routes["/"] = stories(earlier)
    fetched()
    acme.routes["/"] = stories(range(1, 200))
    assert fetched("news").facts["news_count"].unit == unit


def test_a_source_with_history_fills_the_week_and_an_undo_takes_that_back(acme, monkeypatch, cli):
    fetched()
    monkeypatch.setenv("ALPHAVANTAGE_API_KEY", "key")
    feed = [{"title": f"Older {n}", "time_published": f"{hours_ago(n):%Y%m%dT%H%M%S}"} for n in (9, 90)]
    acme.routes["/query"] = {"feed": feed}
    count = fetched("news").facts["news_count"]
    assert (count.value, count.unit) == (32, "count")
    assert cli("imports", "undo", "last").code == 0
    assert Workspace().evidence("ACME").facts["news_count"].unit == "count+"


def test_a_part_of_a_week_is_not_ranked_among_whole_weeks(acme):
    """Its sum of tones is far below the others' only because most of its stories are lacking."""
    others = [f"B{letter}" for letter in "ABCDEFGHIJK"]
    acme.routes |= {f"/chart/{name}": chart(name, [20.0] * 60) for name in others}
    workspace = Workspace()
    workspace.fetch(others, kinds="prices")
    lines = [
        f"{name},{hours_ago(n).isoformat()},Acme wins order {n} as profit surges"
        for name in others
        for n in range(1, 160, 2)
    ]
    (file := workspace.home / "news.csv").write_text("\n".join(["ticker,published_at,headline", *lines]))
    workspace.import_data(file)
    facts = fetched().facts
    assert facts["news_tone"].value > 0
    assert facts["score_news"].value == pytest.approx(2 * facts["news_tone"].value, abs=0.01)


def test_stocktwits_150_posts_are_a_floor_too(acme):
    acme.rules.lifted.add("stocktwits_wants_a_browser")
    posts = [
        {"id": 999 - n, "body": f"buying {n}", "created_at": hours_ago(1 + n / 50).isoformat()}
        for n in range(400)
    ]
    acme.routes["/ACME.json"] = {"messages": posts, "cursor": {}}
    evidence = fetched("prices,posts")
    assert {
        (evidence.facts[key].value, evidence.facts[key].unit) for key in ("post_count", "bullish_posts")
    } == {(150, "count+")}
    assert [gap.details for gap in evidence.gaps if gap.code == "capped_posts"] == [{"hours": "3"}]
