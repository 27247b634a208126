"""A signal is read alike from every usual kind of function and of table."""

import traceback
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from citedesk import CitedeskError
from citedesk.frames import exchange_view
from citedesk.frames.view import Frames
from citedesk.lab.custom import lay_out
from citedesk.lab.panel import build_panel
from citedesk.settings.backtest import BacktestOptions
from tests.support.markets import DAY, load, prices


@pytest.fixture(scope="module")
def panel(troubled):
    return build_panel(troubled._runtime.present(), BacktestOptions(start="2024-05-20", end=DAY))


@pytest.fixture(scope="module")
def long(troubled):
    return troubled.frames(DAY).scores(start="2024-05-20").select("date", "ticker", "z_momentum")


def momentum(frames, column="z_momentum"):
    return frames.scores(last=1).select("ticker", column)


def annotated(data: Frames):
    return momentum(data)


def in_quotes(closes, window=5, *, data: "Frames | None" = None):
    assert closes["date"][-1] == data.date
    return momentum(data)


FUNCTIONS = {
    "named": momentum,
    "annotated": annotated,
    "annotated in quotes": in_quotes,
    "partial": partial(momentum, column="z_momentum"),
    "second": lambda closes, data: dict(momentum(data).rows()),
    "series": lambda frames: momentum(frames).to_pandas().set_index("ticker")["z_momentum"],
    "indexed": lambda frames: momentum(frames).to_pandas().set_index("ticker"),
    "one row": lambda frames: pl.DataFrame([dict(momentum(frames).rows())]),
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_function_asks_for_the_frames_and_answers_in_any_usual_way(panel, function):
    np.testing.assert_allclose(lay_out(function, panel, carry=False), panel.scores.parts["momentum"])


@pytest.mark.parametrize(
    "function", [lambda data: data, lambda closes, frames=20: closes, lambda *all: all[0]]
)
def test_any_other_function_gets_the_closes_alone(panel, function):
    def last_row(*arguments):
        return function(*arguments).drop("date").row(-1, named=True)

    last_row.__wrapped__ = function
    np.testing.assert_allclose(lay_out(last_row, panel, carry=False)[0], panel.grid.value[panel.rows[0]])


def test_a_history_is_made_once_for_a_whole_backtest(panel, monkeypatch):
    made, make = [], exchange_view.score_table
    monkeypatch.setattr(exchange_view, "score_table", lambda *given: made.append(1) or make(*given))
    lay_out(lambda frames: frames.scores(last=1, every="monthly")["ticker", "verdict"], panel, carry=False)
    assert made == [1]


def test_a_failing_function_names_the_date_and_keeps_its_traceback(panel):
    def fragile(closes):
        return {"ACME": 1 / (closes["date"][-1].day - 31)}

    with pytest.raises(ZeroDivisionError, match="2024-05-31") as caught:
        lay_out(fragile, panel, carry=False)
    assert traceback.extract_tb(caught.tb)[-1].name == "fragile"
    with pytest.raises(CitedeskError, match=r"2024-05-24.*after the cutoff"):
        lay_out(lambda frames: frames.at(DAY), panel, carry=False)


def wide(table):
    return table.pivot(index="date", columns="ticker", values="z_momentum")


TABLES = {
    "long": lambda table: table,
    "index of dates": lambda table: table.set_index("date"),
    "date and ticker": lambda table: table.set_index(["date", "ticker"]),
    "ticker and date": lambda table: table.set_index(["ticker", "date"]).rename_axis([None, None])[
        "z_momentum"
    ],
    "categories": lambda table: table.astype({"ticker": "category", "z_momentum": "Float64"}),
    "other names": lambda table: table.rename(columns={"date": "Timestamp", "ticker": "Symbol"})[::-1],
    "text dates": lambda table: table.astype({"date": str}),
    "plain dates": lambda table: table.assign(date=table["date"].dt.date),
    "wide": wide,
    "two levels": lambda table: table.pivot(index="date", columns="ticker"),
    "midnight in Tokyo": lambda table: wide(table).tz_localize("Asia/Tokyo"),
    "midnight in UTC": lambda table: wide(table).tz_localize("UTC"),
    "closes in Tokyo": lambda table: (
        wide(table).shift(20, freq="h").tz_localize("UTC").tz_convert("Asia/Tokyo")
    ),
    "periods": lambda table: wide(table).to_period("W-FRI"),
    "lazy": lambda table: pl.from_pandas(table).lazy().cast({"ticker": pl.Categorical}),
}


@pytest.mark.parametrize("shape", TABLES.values(), ids=TABLES)
def test_a_table_is_read_in_any_usual_shape(panel, long, shape):
    found = lay_out(shape(long.to_pandas()), panel, carry=False)
    np.testing.assert_allclose(found, panel.scores.parts["momentum"])


def test_a_value_from_after_the_close_waits_for_the_next_decision(panel):
    late = pd.Series([1.0], pd.to_datetime(["2024-05-24T16:30-04:00"]), name="ACME")
    rows, _ = np.nonzero(lay_out(late, panel, carry=False) == 1)
    assert [panel.days[row] for row in rows] == [date(2024, 5, 31)]


@pytest.mark.parametrize(
    ("signal", "said"),
    [
        (pd.Series({"ACME": 1.0}), "it has no dates"),
        ({"date": [DAY], "ticker": ["ACME"], "a": [1], "b": [2]}, "2 columns of values: a, b"),
        ({"date": [DAY, DAY], "ticker": ["ACME", "ACME"], "a": [1, 2]}, "ACME on 2024-06-14"),
        ({"date": [DAY], "NOPE": [1]}, "universe: NOPE"),
        (lambda frames: frames.scores(last=1), "returned a DataFrame"),
        (lambda closes, data, window: {}, "needs 'window'"),
    ],
)
def test_a_signal_that_cannot_be_read_says_why(panel, signal, said):
    with pytest.raises(CitedeskError, match=said):
        lay_out(signal, panel, carry=False)


def test_the_frames_have_the_backtests_settings(troubled):
    seen, settings = [], {"universe": "ACME,BOLT,CRUX", "threshold": 0.1}

    def verdict(frames):
        seen.append(frames.scores(last=1))
        return seen[-1]["ticker", "verdict"]

    troubled.backtest(signal=verdict, start="2024-05-20", end=DAY, rounds=1, runs=1, **settings)
    assert_frame_equal(seen[-1], troubled.frames(DAY, **settings).scores(last=1))


def test_a_reused_symbol_means_its_holder_on_each_date(empty):
    symbols = "company_id,ticker,valid_from,valid_to\n1,ACME,2020-01-01,2024-05-01\n2,ACME,2024-05-15,\n"
    bars = [prices("ACME", [10] * 20, "2024-04-30"), prices("ACME", [70] * 20), prices("BOLT", [5] * 52)]
    load(empty, {"symbols": symbols, "prices": pl.concat(bars)})
    panel = build_panel(empty._runtime.present(), BacktestOptions())
    assert len(panel.grid.companies) == 3
    closes = np.where(panel.live, panel.grid.close[panel.rows], np.nan)
    for signal in (
        empty.frames().factors(names="close"),
        lambda frames: frames.factors(names="close", last=1),
        lambda closes: closes.drop("date").row(-1, named=True),
    ):
        np.testing.assert_allclose(lay_out(signal, panel, carry=False), closes)
