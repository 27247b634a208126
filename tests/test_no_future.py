"""Nothing known after the cutoff reaches a prompt."""

from dataclasses import asdict
from datetime import date, timedelta
from itertools import count

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace
from citedesk.flows.check.by_code import check_by_code
from citedesk.market.schema import DATED
from tests.support.filings import RISKS, annual_report, load_document
from tests.support.markets import CUTOFF, DAY, full_market, load, prices

TODAY = CUTOFF.date()
NEW_RISK = "New tariffs on imported steel could raise our costs by more than we can pass on to our customers."
ABOUT_LATER_THINGS = (
    "Its RSI was 41 on June 13, and 55 on June 17, 2024. It lost 9% in June. Revenue was $9,900 million in 2023. "
    "Tools revenue was $5, and BOLT's was $1 billion. NEWCO closed at $12. A mill will stop 70% of its steel."
)
LATER = {
    "prices": pl.col("date") > TODAY,
    "statements": pl.col("filed") >= TODAY,
    "news": pl.col("published_at") > CUTOFF,
    "posts": pl.col("published_at") > CUTOFF,
    "actions": pl.col("ex_date") > TODAY,
}


def additions(seconds, days):
    """Things that happen after the cutoff, several of which bear on earlier data."""
    moment, day = CUTOFF + timedelta(seconds=seconds), TODAY + timedelta(days)
    repeated = full_market()["news"].filter(~LATER["news"], ticker="ACME").sort("published_at").tail(1)
    restated = f"ACME,2024-01-01,2024-03-31,{day - timedelta(1)},1,2,3"
    return {
        "copy": repeated.with_columns(id=pl.lit("copy"), published_at=moment),
        "dateless_story": f"ticker,date,headline\nACME,{day - timedelta(1)},Acme soars on record profit\n",
        "post": f"published_at,text\n{moment.isoformat()},$ACME strong buy\n",
        "restatement": f"ticker,period_start,period_end,filed,revenue,net_income,equity\n{restated}\n",
        "split": f"ticker,ex_date,split\nACME,{day},4\nBOLT,{day},0.1\n",
        "rename": f"old_ticker,new_ticker,date\nACME,ZZZZ,{day}\nLYNX,AAAA,{day}\n",
        "listing": prices("NEWCO", [10, 11, 12], "2024-08-30"),
        "features": f"date,ticker,momentum,sue\n{day},ACME,9,9\n",
        "event": f"ticker,published_at,headline\nACME,{moment.isoformat()},Acme CEO resigns amid steel probe\n",
        "segments": f"ticker,segment,period_start,period_end,filed,revenue\nACME,Tools,2024-01-01,2024-03-31,{day},5\n",
        "peer": f"ticker,period_start,period_end,filed,revenue\nBOLT,2024-01-01,2024-03-31,{day},1000000000\n",
        "filing": (annual_report(2023, 9_900, risks=[*RISKS, NEW_RISK]), moment),
        "note": ("Steel, steel and more steel: a mill will stop its deliveries.", moment),
    }


def sources_of_a_check(workspace):
    """The verdicts on a text that speaks of later things, with every source that it was held to."""
    runtime = workspace._runtime
    result, grounds = check_by_code(runtime, runtime.settings, ABOUT_LATER_THINGS, None, "ACME", DAY)
    return result, [asdict(item) for item in grounds.items], grounds.about, grounds.others


def screens(workspace):
    """A screen of the universe, and every fact of one stock."""
    workspace.watchlists.save("mine", ["ACME", "NEWCO"])
    every_fact = [fact.id for fact in workspace.screen_facts(DAY)]
    return (
        workspace.screen("return_20d > 0", DAY, sort="score_news"),
        workspace.screen(None, DAY, watchlist="mine", columns=every_fact),
    )


@pytest.mark.parametrize(("universe", "depth"), [(None, "full"), ("ACME,BOLT,NEWCO", "quick")])
def test_whatever_happens_after_the_cutoff_prompts_evidence_search_peers_checks_and_digests_are_the_same(
    tmp_path, server, universe, depth
):
    homes = (tmp_path / str(number) for number in count())

    def prompts(tables):
        workspace = Workspace(next(homes), universe=universe, depth=depth, focus="steel", **server.options)
        documents = {name: pair for name, pair in tables.items() if isinstance(pair, tuple)}
        load(workspace, {name: table for name, table in tables.items() if name not in documents})
        for name, (text, filed) in documents.items():
            load_document(workspace, f"{name}.htm", text, filed)
        server.calls.clear()
        result = workspace.analyze("ACME", DAY)
        found = workspace.search("steel deliveries to builders", "ACME", DAY, limit=20)
        compared, checked = workspace.compare(["ACME"], DAY), sources_of_a_check(workspace)
        digest = workspace.digest(None, DAY, holdings={"ACME": 10, "BOLT": 1} if universe else None)
        attention = digest.stocks, digest.quiet, digest.problems
        screened = screens(workspace)
        return (
            server.prompts(),
            result.report,
            result.evidence,
            found,
            compared,
            checked,
            result.note,
            attention,
            screened,
        )

    past = {name: table.remove(LATER.get(name, pl.lit(False))) for name, table in full_market().items()}
    past |= {f"{year}": (annual_report(year), f"{year + 1}-02-20") for year in (2022, 2023)}
    expected = prompts(past)
    assert len(expected[0]) == 12
    assert (expected[6] is not None) == (depth == "full")
    assert expected[2].passages
    assert expected[2].events
    assert expected[3].results
    assert expected[7][0]
    assert (expected[8][1].unpriced, expected[8][1].stocks[0].values["close"].period) == (["NEWCO"], DAY)
    assert {"revenue_q20240331_of_bolt", "close_d20240613"} < {item["id"] for item in expected[5][1]}

    @settings(max_examples=5)
    @example(seed=1, seconds=1, days=1, added=set(additions(1, 1)))
    @given(
        st.integers(0, 99),
        st.integers(1, 10**6),
        st.integers(1, 60),
        st.sets(st.sampled_from(list(additions(1, 1)))),
    )
    def check(seed, seconds, days, added):
        other = full_market(seed)
        tables = past | {
            name: pl.concat([past[name], other[name].filter(later)]) for name, later in LATER.items()
        }
        assert prompts(tables | {name: additions(seconds, days)[name] for name in sorted(added)}) == expected

    check()
    assert prompts(past | {"post": additions(0, 1)["post"]}) != expected  # at the cutoff is not after it


def test_a_note_on_a_later_date_does_not_reach_an_earlier_one(workspace):
    alone = workspace.analyze("ACME", DAY)
    later = workspace.analyze("ACME", "2024-07-12")
    assert later.earlier is not None
    assert workspace.analyze("ACME", DAY).note == alone.note


def test_a_view_moves_earlier_and_never_later(workspace):
    view = workspace._runtime.present().at(CUTOFF)
    assert all((view.rows(table)["known_at"] <= CUTOFF).all() for table in DATED)
    assert view.at(CUTOFF - timedelta(1)).cutoff < CUTOFF
    with pytest.raises(CitedeskError, match="after the cutoff"):
        view.at(CUTOFF + timedelta(seconds=1))


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
def test_only_the_story_at_the_close_is_visible_in_any_host_zone(empty, spawn, zone):
    stories = (
        "id,ticker,published_at,headline\n"
        "at,ACME,2024-06-14T16:00:00-04:00,At the close\n"
        "after,ACME,2024-06-14T16:00:01-04:00,A second later\n"
        "midnight,ACME,2024-06-15T00:00:00Z,Next midnight\n"
        "day,ACME,2024-06-14,Some time that day\n"
        "undated,ACME,,No date\n"
    )
    result = load(empty, {"prices": prices("ACME", [1, 2]), "news": stories})
    assert [(flaw.cause, flaw.lines) for flaw in result.files[1].flaws if flaw.effect == "not imported"] == [
        ("no date", [6])
    ]
    shown = spawn("evidence", "ACME", "--as-of", DAY, TZ=zone).communicate()[0].decode()
    assert [
        word for word in ("At the close", "later", "midnight", "Some time", "No date") if word in shown
    ] == ["At the close"]
    assert [story.id for story in empty.evidence("ACME", "2024-06-15").news] == [
        "day",
        "midnight",
        "after",
        "at",
    ]


@pytest.mark.parametrize(
    ("as_of", "cutoff"),
    [
        ("2024-06-14", "2024-06-14T20:00"),
        ("2024-01-12", "2024-01-12T21:00"),
        ("2023-11-24", "2023-11-24T18:00"),  # a half day
        ("2024-06-16", "2024-06-16T20:00"),  # a Sunday
        ("2024-06-14T12:30", "2024-06-14T16:30"),
        ("2024-06-14T12:30Z", "2024-06-14T12:30"),
        (date(2024, 6, 14), "2024-06-14T20:00"),
    ],
)
def test_what_a_date_means(workspace, as_of, cutoff):
    assert workspace.evidence("ACME", as_of).cutoff.isoformat() == f"{cutoff}:00+00:00"


def test_a_days_bar_is_known_only_at_its_close(workspace):
    assert workspace.evidence("ACME", "2024-06-14T15:59").facts["close"].period == "2024-06-13"


def test_a_future_cutoff_moves_to_now(empty):
    now = empty._runtime.present().cutoff
    result = load(empty, {"prices": prices("ACME", range(1, 40), str(now.date() + timedelta(9)))})
    assert "not over yet" in result.notes[0]
    evidence = empty.evidence("ACME", "2999-01-01")
    assert evidence.cutoff_moved
    assert timedelta(0) <= evidence.cutoff - now < timedelta(minutes=5)


def test_statements_count_from_their_filing_and_restatements_from_theirs(empty):
    statements = (
        "ticker,period_start,period_end,filed,revenue\n"
        "ACME,2023-10-01,2023-12-31,,90\n"
        "ACME,2024-01-01,2024-03-31,2024-05-01,100\n"
        "ACME,2024-01-01,2024-03-31,2024-06-03,80\n"
    )
    load(empty, {"prices": prices("ACME", range(1, 99)), "statements": statements})
    seen = {
        day: empty.evidence("ACME", f"2024-{day}").facts.get("revenue")
        for day in ("03-28", "04-01", "05-01", "05-02", "06-04")
    }
    assert {day: fact and (fact.value, fact.assumed) for day, fact in seen.items()} == {
        "03-28": None,
        "04-01": (90, True),
        "05-01": (90, True),
        "05-02": (100, False),
        "06-04": (80, False),
    }
