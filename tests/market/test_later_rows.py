"""Later rows in any table, in the same import or a later one, change no earlier evidence or backtest."""

from datetime import date, timedelta
from itertools import count

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from citedesk import Workspace
from tests.support.markets import CUTOFF, DAY, full_market, load, prices
from tests.test_no_future import LATER, TODAY

INSIDERS = "ticker,insider,transaction_date,filed,type,shares,price\n"
MACRO = "series,date,value,release_date\n"


def past_tables():
    tables = {name: table.remove(LATER.get(name, pl.lit(False))) for name, table in full_market().items()}
    return tables | {
        "companies": tables["companies"].with_columns(sector=pl.lit("Industrials"), adr_ratio=2),
        "insiders": INSIDERS + "ACME,Ann Lee,2024-05-20,2024-05-22,P,100,50\n",
        "macro": MACRO + "UNRATE,2024-04-01,3.9,2024-05-03\nUNRATE,2024-05-01,4.0,2024-06-07\n",
    }


def later_tables(days):
    """Return tables that are first known `days` after the cutoff. Several speak of the time before it."""
    day, market = TODAY + timedelta(days), full_market(days)
    story = full_market()["news"].remove(LATER["news"]).filter(ticker="ACME").sort("published_at").tail(1)
    return {
        "prices": market["prices"].filter(pl.col("date") >= day),
        "actions": f"ticker,ex_date,split,dividend\nACME,{day},4,\nBOLT,{day},,3\n",
        "statements": "ticker,period_start,period_end,filed,revenue,net_income,equity\n"
        f"ACME,2024-01-01,2024-03-31,{day},3,2,1\nBOLT,2024-04-01,2024-05-31,{day},9,8,7\n",
        "news": story.with_columns(id=pl.lit("copy"), published_at=CUTOFF + timedelta(days)),
        "posts": market["posts"].filter(LATER["posts"]),
        "insiders": INSIDERS + f"ACME,Ann Lee,2024-06-03,{day},S,900,50\n",
        "macro": MACRO + f"UNRATE,2024-05-01,9.9,{day}\nDGS10,2024-06-03,4.4,{day}\n",
        "features": f"date,ticker,momentum,sue\n{day},ACME,9,9\n{day + timedelta(40)},ACME,9,9\n",
        "companies": "ticker,name,sector\nZZZZ,Zeta Index Fund,Finance\nNEWCO,Newco,Energy\n",
        "symbols": f"old_ticker,new_ticker,date\nACME,ZZZZ,{day}\nLYNX,AAAA,{day}\n",
        "listing": prices("NEWCO", [10, 11, 12], "2024-08-30"),
    }


def seen_from_the_past(workspace, **span):
    evidence = [workspace.evidence(ticker, day) for ticker, day in (("ACME", DAY), ("BOLT", "2024-05-10"))]
    returns = workspace.backtest(start=date(2024, 3, 1), runs=1, **span).returns()
    # The last of these weeks is filled at the next open, which a longer test has and a shorter one lacks.
    return [found.model_dump() for found in evidence], returns.filter(pl.col("until") < TODAY)


def assert_same(found, expected):
    assert found[0] == expected[0]
    assert_frame_equal(found[1], expected[1], abs_tol=1e-6)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("past"))
    load(workspace, past_tables())
    return seen_from_the_past(workspace)


def test_later_rows_in_any_table(tmp_path, expected):
    homes = (tmp_path / str(number) for number in count())
    names = list(later_tables(1))

    @settings(max_examples=5)
    @example(days=1, added=set(names), together=True)
    @example(days=3, added=set(names), together=False)
    @given(st.integers(1, 40), st.sets(st.sampled_from(names), min_size=1), st.booleans())
    def check(days, added, together):
        workspace = Workspace(next(homes))
        later = {f"later {name}": table for name, table in later_tables(days).items() if name in added}
        for tables in [past_tables() | later] if together else [past_tables(), later]:
            load(workspace, tables)
        assert_same(seen_from_the_past(workspace, end=DAY), expected)

    check()


@pytest.mark.parametrize("name", ["actions", "statements", "symbols"])
def test_a_backtest_that_runs_on_keeps_its_earlier_weeks(empty, expected, name):
    later = later_tables(3)
    load(empty, past_tables() | {"later prices": later["prices"], "later rows": later[name]})
    assert_same(seen_from_the_past(empty), expected)


def test_a_later_listing_changes_only_the_simulated_desks_random_draws(empty, expected):
    later = later_tables(3)
    load(empty, past_tables() | {"later prices": later["prices"], "listing": later["listing"]})
    drawn = pl.col("strategy").is_in(["desk", "desk_unfiltered"])
    assert_frame_equal(seen_from_the_past(empty)[1].remove(drawn), expected[1].remove(drawn))


@pytest.mark.parametrize("basis", ["traded", "splits", "adjusted"])
@pytest.mark.parametrize("first", [date(2024, 6, 17), date(2024, 6, 3)], ids=["after", "overlapping"])
def test_a_later_download_on_any_basis(empty, expected, basis, first):
    load(empty, past_tables())
    bars = full_market()["prices"].filter(pl.col("date") >= first, ticker="ACME")
    split_day = date(2024, 7, 15)
    halved = pl.col("date") >= split_day if basis == "traded" else pl.lit(True)
    factor = pl.when(halved).then(2.0).otherwise(1.0)
    bars = bars.with_columns(pl.col("open", "high", "low", "close") / factor, pl.col("volume") * factor)
    name = "prices" if first < TODAY else "later"  # a download of the same days is cited under the same name
    load(empty, {name: bars, "split": f"ticker,ex_date,split\nACME,{split_day},2\n"}, basis=basis)
    assert_same(seen_from_the_past(empty), expected)


def test_a_row_at_the_cutoff_does_change_the_evidence(empty, expected):
    load(empty, past_tables() | {"split": later_tables(0)["actions"]})
    assert seen_from_the_past(empty)[0] != expected[0]
