"""A signal function's frames end at its decision."""

from datetime import timedelta
from functools import cache

import polars as pl
from hypothesis import example, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from citedesk import Workspace
from citedesk.frames.view import Frames
from citedesk.lab.custom import lay_out
from citedesk.lab.panel import build_panel
from citedesk.settings.backtest import BacktestOptions
from tests.support.markets import CUTOFF, DAY, full_market, load, prices

TODAY = CUTOFF.date()
LATER = {
    "prices": pl.col("date") > TODAY,
    "statements": pl.col("filed") >= TODAY,
    "news": pl.col("published_at") > CUTOFF,
    "posts": pl.col("published_at") > CUTOFF,
    "actions": pl.col("ex_date") > TODAY,
}
market = cache(full_market)


def everything(frames):
    return [
        pl.DataFrame({"ticker": frames.tickers, "date": frames.date, "cutoff": frames.cutoff}),
        frames.companies(),
        frames.prices(end="2030-01-01"),
        frames.returns(every="monthly", wide=True),
        frames.statements(),
        frames.statements(revisions=True),
        frames.stories(copies=True),
        frames.posts(uncounted=True),
        frames.scores(every="monthly"),
        frames.factors("ACME,BOLT", every="monthly", last=2),
    ]


def seen_in_a_backtest(workspace):
    seen = []

    def watch(frames):
        if frames.date == TODAY:
            seen.extend(everything(frames))
        return {"ACME": 1}

    options = BacktestOptions(start="2024-06-01")
    lay_out(watch, build_panel(workspace._runtime.present(), options), carry=False, options=options)
    return seen


def another_future(seed, seconds, days):
    """The same past, other later rows, and later events that bear on earlier data."""
    moment, day = CUTOFF + timedelta(seconds=seconds), TODAY + timedelta(days)
    tables = market() | {
        name: pl.concat([market()[name].remove(later), market(seed)[name].filter(later)])
        for name, later in LATER.items()
    }
    story = market()["news"].remove(LATER["news"]).filter(ticker="ACME").sort("published_at").tail(1)
    return tables | {
        "copy": story.with_columns(id=pl.lit("copy"), published_at=moment),
        "restated": "ticker,period_start,period_end,filed,revenue,net_income,equity\n"
        f"ACME,2024-01-01,2024-03-31,{day - timedelta(1)},1,2,3\n",
        "split": f"ticker,ex_date,split\nACME,{day},1.1\nBOLT,{day},0.1\n",
        "rename": f"old_ticker,new_ticker,date\nACME,ZZZZ,{day}\nLYNX,AAAA,{day}\n",
        "listing": prices("NEWCO", [10, 11, 12], "2024-08-30"),
    }


def test_nothing_after_a_date_changes_what_the_frames_gave_up_to_it(empty, tmp_path_factory):
    load(empty, market() | {name: market()[name].remove(later) for name, later in LATER.items()})
    wanted = everything(empty.frames(DAY))
    assert all(len(frame) for frame in wanted)

    @settings(max_examples=1, deadline=None, database=None)
    @given(seed=st.integers(1, 1000), seconds=st.integers(1, 10**5), days=st.integers(1, 60))
    @example(seed=1, seconds=1, days=3)
    def check(seed, seconds, days):
        workspace = Workspace(tmp_path_factory.mktemp("future"))
        load(workspace, another_future(seed, seconds, days))
        for found in (seen_in_a_backtest(workspace), everything(workspace.frames().at(DAY))):
            for frame, without_a_future in zip(found, wanted, strict=True):
                assert_frame_equal(frame, without_a_future, rel_tol=1e-9, abs_tol=1e-9)

    check()


def test_the_frames_show_nothing_but_their_date_and_their_tables(troubled):
    frames = troubled.frames(DAY)
    attributes = {name for name in dir(Frames) if name[0] != "_" and not callable(getattr(frames, name))}
    assert attributes == {"cutoff", "date", "tickers"}
    assert all(getattr(Frames, name).fset is None for name in attributes)


def test_changing_a_frame_changes_no_later_answer(troubled):
    frames = troubled.frames(DAY)
    frames.prices("ACME")[0, "close"] = -1
    assert frames.prices("ACME")["close"].min() > 0
