import asyncio
from datetime import date

import polars as pl
import pytest
from mcp import Client

from citedesk import Workspace
from citedesk.desk.assignment import Assignment, most_relevant
from citedesk.desk.prompts import user_prompt
from citedesk.desk.roles import ROLES
from citedesk.evidence.events import MOST_EVENTS
from tests.support.markets import DAY, load, prices, sessions

DAYS = sessions("2024-01-02", DAY)
RESULTS = [
    "Acme misses first-quarter estimates",
    "Acme Q1 profit falls on weak anvil demand",
    "Acme posts a surprise loss",
    "Rocket skates drag on Acme's quarterly earnings",
    "Acme reports lower revenue as orders dry up",
    "Acme cuts its outlook",
]
NOISE = [f"{count} stocks to buy with Acme in {place}" for count, place in enumerate("ABCDEFGHIJKL", 2)]
RELEASE = """<html><body><p>Exhibit 99.1</p><p>Acme Inc.<br>12 Mill Road, Dayton, OH 45402</p>
<p><b>Acme Reports First Quarter Results</b></p>
<p>DAYTON, Ohio, June 11, 2024 -- Acme said today that net sales fell by a tenth in the quarter.</p></body></html>"""


def market(workspace, *stories, missing=None):
    """ACME falls 10% on 12 June, when the benchmark gains 1%. Each story is a time and a headline."""
    fell = [day >= date(2024, 6, 12) for day in DAYS]
    bars = pl.concat(
        [
            prices("ACME", [90 if after else 100 for after in fell]).filter(
                pl.col("date").ne_missing(missing)
            ),
            prices("^GSPC", [101 if after else 100 for after in fell]),
        ]
    )
    tables = {"companies": pl.DataFrame({"ticker": ["ACME"], "name": ["Acme Inc."]}), "prices": bars}
    if stories:
        news = pl.DataFrame(stories, ["published_at", "headline"], orient="row")
        tables["news"] = news.with_columns(ticker=pl.lit("ACME"))
    load(workspace, tables)
    return workspace


def told(day, headlines, hour=10):
    return [(f"{day}T{hour}:{minute:02}:00Z", headline) for minute, headline in enumerate(headlines)]


def busy_week(workspace):
    recall = ("2024-06-10T12:00:00Z", "Acme recalls its heaters")
    return market(workspace, recall, *told("2024-06-12", RESULTS), *told("2024-06-14", NOISE))


def import_release(workspace, folder, text=RELEASE, filed="2024-06-11"):
    (folder / "release.html").write_text(text, encoding="utf-8")
    (folder / "index.csv").write_text(f"file,ticker,form,filed\nrelease.html,ACME,EX-99.1,{filed}\n")
    workspace.import_data(folder / "release.html")


def test_retellings_do_not_crowd_out_the_second_event(empty):
    evidence = busy_week(empty).evidence("ACME", DAY)
    assert [story.ref for story in evidence.news] == [f"n{number}" for number in range(1, 20)]
    best, second, third = sorted(evidence.news, key=lambda story: -story.importance)[:3]
    assert best.headline in RESULTS
    assert second.headline == "Acme recalls its heaters"
    assert third.retells == best.ref
    assert most_relevant(evidence)[:2] == [best, second]


def test_stories_without_importance_keep_their_old_order(empty):
    evidence = market(empty, *told(DAY, ["Acme CEO resigns", "Acme tidies up", "Rain is due"])).evidence(
        "ACME", DAY
    )
    unranked = [story.model_copy(update={"importance": None}) for story in evidence.news]
    order = most_relevant(evidence.model_copy(update={"news": unranked}))
    assert [story.ref for story in order] == ["n2", "n3", "n1"]


def test_a_brief_keeps_and_leads_with_the_stories_that_matter(empty):
    brief = busy_week(empty).brief("ACME", DAY)
    assert "Acme recalls its heaters" in [story.headline for story in brief.evidence.news]
    main = max(brief.evidence.news, key=lambda story: story.importance)
    assert main.headline in RESULTS
    assert brief.events[0].headline == main.headline


def test_an_event_has_its_stories_and_its_day_s_move(empty):
    results, recall = busy_week(empty).evidence("ACME", DAY).events
    assert results.ref == "e1"
    assert results.kind == "results"
    assert results.stories == len(RESULTS)
    assert results.session == date(2024, 6, 12)
    assert results.stock_return == pytest.approx(-10)
    assert results.market_return == pytest.approx(1)
    assert results.excess_return == pytest.approx(-11)
    assert recall.kind == "incident"
    assert recall.stock_return == 0


@pytest.mark.parametrize(
    ("known_at", "session"),
    [
        ("2024-06-11T19:59:00Z", date(2024, 6, 11)),
        ("2024-06-11T20:00:00Z", date(2024, 6, 12)),
        ("2024-06-08T12:00:00Z", date(2024, 6, 10)),
    ],
)
def test_news_after_the_close_belongs_to_the_next_session(empty, known_at, session):
    (event,) = market(empty, (known_at, "Acme CEO resigns")).evidence("ACME", DAY).events
    assert event.session == session


def test_an_event_keeps_its_id_and_has_no_move_until_its_session_closes(empty):
    early = busy_week(empty).evidence("ACME", "2024-06-12T10:01:30Z").events[0]
    assert early.stories == 2
    assert early.session is None
    assert early.stock_return is None
    assert early.market_return is None
    assert early.id == empty.evidence("ACME", DAY).events[0].id


@pytest.mark.parametrize("missing", [date(2024, 6, 11), date(2024, 6, 12)])
def test_a_missing_bar_leaves_the_move_unknown(empty, missing):
    (event,) = market(empty, *told("2024-06-12", RESULTS), missing=missing).evidence("ACME", DAY).events
    assert event.stock_return is None
    assert event.excess_return is None
    assert event.market_return == pytest.approx(1)


def test_the_market_is_the_one_behind_the_20_session_return(workspace):
    evidence = workspace.evidence("ACME", DAY)
    event = next(event for event in evidence.events if event.session)
    before = sessions("2024-01-02", str(event.session))[-2]
    closes = [workspace.evidence(ticker, DAY).closes for ticker in evidence.universe]
    mean = sum(100 * (close[event.session] / close[before] - 1) for close in closes) / len(closes)
    assert event.market_return == pytest.approx(mean, abs=1e-3)
    assert len(evidence.events) == MOST_EVENTS


def test_previews_late_retellings_and_old_news_are_not_events(empty):
    stories = [
        ("2024-03-01T12:00:00Z", "Acme CEO resigns"),
        ("2024-05-01T12:00:00Z", "Acme Q1 earnings preview"),
        *told("2024-05-02", RESULTS[:3]),
        ("2024-05-20T12:00:00Z", "Acme's quarterly sales were a let-down"),
        ("2024-06-03T12:00:00Z", "Why Acme stock fell today"),
        ("2024-06-12T18:00:00Z", "Acme shares tumble"),
    ]
    move, results = market(empty, *stories).evidence("ACME", DAY).events
    assert move.headline == "Acme shares tumble"
    assert results.session == date(2024, 5, 2)
    assert results.stories == 4


def test_a_filed_release_is_an_event(empty, tmp_path):
    import_release(market(empty), tmp_path)
    (event,) = empty.evidence("ACME", DAY).events
    assert event.headline == "Acme Reports First Quarter Results"
    assert event.lead == "Acme said today that net sales fell by a tenth in the quarter."
    assert event.stock_return == pytest.approx(-10)
    assert empty.evidence("ACME", "2024-06-10").events == []


def test_a_filed_release_joins_the_stories_about_it(empty, tmp_path):
    import_release(market(empty, *told("2024-06-13", RESULTS)), tmp_path)
    (event,) = empty.evidence("ACME", DAY).events
    assert event.documents == ("release.html",)
    assert event.stories == len(RESULTS)
    assert event.session == date(2024, 6, 12)


def test_another_kind_of_release_is_not_taken_for_results(empty, tmp_path):
    text = "<html><body><p><b>Acme Opens a Depot</b></p><p>Acme opened a depot in Dayton.</p></body></html>"
    import_release(market(empty), tmp_path, text)
    assert empty.evidence("ACME", DAY).events == []


def test_the_command_shows_the_events(empty, cli):
    busy_week(empty)
    rows = cli("evidence", "ACME", "--as-of", DAY).out.splitlines()
    assert next(row for row in rows if row.strip().startswith("e1")).split()[:5] == [
        "e1",
        "2024-06-12",
        "-10.0%",
        "+1.0%",
        "results",
    ]


def test_the_tools_agree_with_the_evidence(empty):
    evidence = busy_week(empty).evidence("ACME", DAY)

    async def items(server, tool, **arguments):
        async with Client(server) as client:
            result = await client.call_tool(tool, {"ticker": "ACME", **arguments})
        return result.structured_content["items"]

    with empty.mcp_server(DAY) as server:
        events = asyncio.run(items(server, "events"))
        page = asyncio.run(items(server, "news", offset=15))
        ranked = asyncio.run(items(server, "news", order="importance", limit=2))
    assert events == evidence.to_json()["events"]
    assert page == evidence.to_json()["news"][15:]
    assert [story["ref"] for story in ranked] == [story.ref for story in most_relevant(evidence)[:2]]


def test_unitedhealth_s_worst_week_reaches_the_news_analyst(data, tmp_path):
    workspace = Workspace(tmp_path / "busy")
    workspace.import_data(data / "busy-news-2025")
    evidence = workspace.evidence("UNH", "2025-05-16")
    prompt = user_prompt(Assignment.of(ROLES["news"], evidence, [], "en"))
    assert "Witty steps down" in prompt
    assert "suspends annual forecast" in prompt
    departure = next(event for event in evidence.events if event.kind == "management")
    assert departure.session == date(2025, 5, 13)
    assert departure.stock_return == pytest.approx(-17.8, abs=0.05)


def filed_statements(workspace, filed):
    quarter = {"ticker": "ACME", "period_start": "2024-02-01", "period_end": "2024-04-30"}
    load(
        workspace,
        {"statements": pl.DataFrame([quarter | {"filed": filed, "revenue": 5e8, "net_income": 4e7}])},
    )


@pytest.mark.parametrize("filed", ["2024-06-11", "2024-06-12"])
def test_statements_with_a_date_and_no_time_are_an_event_of_the_busier_session(empty, filed):
    heavy = pl.when(pl.col("date") == date(2024, 6, 12)).then(9e6).otherwise(1e6)
    load(empty, {"prices": prices("ACME", [100] * len(DAYS)).with_columns(volume=heavy)})
    filed_statements(empty, filed)
    (event,) = empty.evidence("ACME", DAY).events
    assert event.kind == "results"
    assert event.session == date(2024, 6, 12)
    assert empty.evidence("ACME", filed).events == []


def test_a_release_in_edgars_index_dates_the_results_and_not_an_early_story(empty):
    market(
        empty,
        ("2024-06-07T12:00:00Z", "Acme Q1 earnings are on everyone's mind"),
        *told("2024-06-06", RESULTS[:1]),
    )
    releases = {
        "published_at": ["2024-05-10T12:00:00Z", "2024-06-11T20:30:00Z"],
        "headline": "Acme Inc. files its earnings release (Form 8-K)",
    }
    load(empty, {"news": pl.DataFrame(releases | {"ticker": "ACME", "source": "SEC EDGAR"})})
    filed_statements(empty, "2024-06-13")
    results, preliminary = empty.evidence("ACME", DAY).events
    assert results.stock_return == pytest.approx(-10)
    assert preliminary.session == date(2024, 5, 10)


def test_results_are_kept_among_many_weightier_events(empty):
    days = sessions("2024-04-02", DAY)[::4]
    market(
        empty, *[(f"{day}T12:00:00Z", f"Acme CEO resigns over a ${day.day} billion probe") for day in days]
    )
    filed_statements(empty, "2024-05-20")
    events = empty.evidence("ACME", DAY).events
    assert len(events) == MOST_EVENTS
    assert "results" in [event.kind for event in events]
