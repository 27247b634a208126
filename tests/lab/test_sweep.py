"""A sweep's rows are single backtests' figures, and its verdict pays for every one of them."""

import csv
from datetime import date

import httpx
import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.lab.panel import build_panel
from citedesk.lab.statistics import overfit_probability
from citedesk.present.sweep.page import sweep_page
from citedesk.settings.backtest import BacktestOptions
from tests.support.factor_markets import best_of
from tests.support.markets import sample
from tests.support.web import running

QUICK = {"runs": 1, "rounds": 1}
GRID = {"threshold": [0.5, 0.75, 1], "min_hold": [1, 4], "exit_threshold": [0.6, None]}
HOLDOUT = date(2025, 3, 1)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return sample(tmp_path_factory.mktemp("swept"), companies=20, years=3).home / "store"


@pytest.fixture
def lab(store, tmp_path):
    """This workspace has the module's market, and no trials yet."""
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "store").symlink_to(store)
    return Workspace(tmp_path / "lab")


def momentum(closes, window=5, sign=1):
    prices = closes.drop("date").tail(window + 1)
    changes = sign * (np.array(prices.row(-1), dtype=float) / np.array(prices.row(0), dtype=float) - 1)
    return dict(zip(prices.columns, changes, strict=True))


@pytest.mark.parametrize(
    ("grid", "fixed"),
    [
        ({"threshold": [0.5], "exit_threshold": [0.25, None]}, {"min_hold": 2, "cost_bp": 5}),
        ({"every": ["weekly", "monthly"], "analysts": [["news", "technical"]]}, {"preset": "course"}),
        ({"long_only": [False, True]}, {"fit": True}),
    ],
)
def test_each_row_is_what_a_backtest_gives(lab, grid, fixed):
    result = lab.sweep(grid, **fixed)
    for row in result.rows:
        settings = {
            name: value.split("+") if name == "analysts" else value for name, value in row.settings.items()
        }
        single = lab.backtest(**settings, **fixed, **QUICK)
        assert single.subject == result.subject
        assert row.performance == (single.tested or single).strategies[single.subject]
        assert row.alpha_sharpe == pytest.approx(single.confidence.sharpe)
        own = single.returns().filter(strategy=single.subject).drop("strategy")
        assert result.returns().filter(point=row.point).select(own.columns).equals(own)
        assert single.confidence.configurations == result.confidence.configurations == len(result.rows)
        if row.point == 1:
            assert single.confidence.deflated_sharpe == pytest.approx(result.confidence.deflated_sharpe)


def test_a_functions_parameters_are_swept_and_it_is_called_once_for_each(lab):
    calls = []

    def counted(closes, window=5, sign=1):
        calls.append(window)
        return momentum(closes, window, sign)

    span = {"start": "2025-06-01"}
    result = lab.sweep({"window": [5, 20], "cost_bp": [5, 10]}, signal=counted, **span)
    swept, calls[:] = calls.count(20), []
    single = lab.backtest(signal=lambda closes: counted(closes, 20), **span, **QUICK)
    (row,) = (row for row in result.rows if row.settings == {"window": 20, "cost_bp": 10})
    assert (result.subject, row.performance) == ("custom", single.strategies["custom"])
    assert swept == len(calls)


def test_trials_are_counted_once_each_before_and_after(lab):
    lab.backtest(threshold=0.9, **QUICK)
    result = lab.sweep({"threshold": [0.5, 0.75], "max_disagreement": [5, 6]})  # nothing disagrees by 5
    assert [row.same_as for row in result.rows] == [None, 1, None, 3]
    assert (result.distinct, result.confidence.configurations) == (2, 3)
    assert "These made no difference: max_disagreement." in sweep_page(result)
    assert lab.backtest(threshold=0.6, **QUICK).confidence.configurations == 4
    assert [run.kind for run in lab.runs.list()] == ["backtest", "sweep", "backtest"]


def test_held_out_dates_play_no_part_in_the_choice(lab):
    result = lab.sweep(GRID, holdout=HOLDOUT)
    cut_short = lab.sweep(GRID, holdout=HOLDOUT, end="2025-04-30")
    assert (result.rows, result.pbo) == (cut_short.rows, cut_short.pbo)
    single = lab.backtest(**result.best, holdout=HOLDOUT, **QUICK).holdout
    assert (result.rows[0].performance, result.held_out) == (single.before["rule"], single.after["rule"])
    assert f"From then on it netted {result.held_out.net_pct:+.2f}%".replace("-", "−") in sweep_page(result)


def test_the_cheapest_is_not_the_best_and_does_not_flatter_the_pbo(lab):
    result = lab.sweep({"cost_bp": [0, 30], "min_hold": [1, 2, 8]})
    assert result.best["cost_bp"] == result.assumed["cost_bp"] == 30
    assert max(result.rows, key=lambda row: row.alpha_sharpe).settings["cost_bp"] == 0
    assert "the best of those with cost_bp=30" in sweep_page(result)
    dear = result.returns().filter(pl.col("point") <= 3).pivot("point", index="date", values="after_beta")
    assert result.pbo == pytest.approx(overfit_probability(dear.drop("date").to_numpy()))
    assert result.confidence.configurations == 6


def test_a_point_that_never_trades_does_not_beat_those_that_lose(lab):
    result = lab.sweep({"threshold": [0.25, 2]}, cost_bp=500)
    assert [(row.settings["threshold"], row.candidate) for row in result.rows] == [(0.25, True), (2, False)]


def test_none_undoes_the_files_value_and_a_fixed_value_may_need_the_swept_one(lab):
    assert lab.sweep({"threshold": [0.5, 1.2]}, exit_threshold=1).best == {"threshold": 1.2}
    (lab.home / "citedesk.toml").write_text("[backtest]\nexit_threshold = 0.6\n")
    result = Workspace(lab.home).sweep({"threshold": [0.5], "exit_threshold": [None]})
    assert (result.settings["exit_threshold"], result.skipped) == (None, [])


def test_the_verdict_in_memory_is_the_runs(lab):
    options = BacktestOptions()
    judged = best_of(build_panel(lab._runtime.present(), options), options, GRID)
    result = lab.sweep(GRID)
    assert (judged.verdict.text, judged.confidence) == (result.verdict.text, result.confidence)


@pytest.mark.parametrize(
    ("grid", "fixed", "message"),
    [
        ({"treshold": [1]}, {}, "Did you mean threshold"),
        ({"windw": [1]}, {"signal": momentum}, "Did you mean window"),
        ({"threshold": [1]}, {"signal": lambda closes, threshold=0: {}}, "signal.threshold"),
        ({"start": ["2024-01-01", "2025-01-01"]}, {}, "luckiest"),
        ({"universe": [["A"], ["B"]]}, {}, "luckiest"),
        ({"model": ["openai:a"]}, {}, "calls none"),
        ({"min_hold": [1]}, {"model": "openai:a"}, "calls no model"),
        ({"min_hold": [1]}, {"min_hold": 2}, "both swept and fixed"),
        ({"min_hold": [1, 0]}, {}, "min_hold=0"),
        ({"min_hold": [1, None]}, {}, "min_hold=none"),
        ({"min_hold": []}, {}, "no values"),
        ({"min_hold": "1,2"}, {}, "a list of values"),
        ({}, {}, "at least one setting"),
        ({"exit_threshold": [1, 2]}, {}, "cannot be above threshold"),
        ({"min_hold": range(1, 10**12)}, {}, "at most 500 points"),
        ({"tone_model": list("abcdefghijklmnopq")}, {}, "more than 16 times"),
    ],
)
def test_a_bad_grid_is_refused_before_any_data_is_read(empty, grid, fixed, message):
    with pytest.raises(CitedeskError, match=message):
        empty.sweep(grid, **fixed)


def test_the_command_and_its_run(lab, cli, tmp_path):
    home, out = ("--home", lab.home), tmp_path / "out"
    done = cli(*home, "sweep", "threshold=0.5,1", "exit-threshold=0.6,none", "--csv", out, "--lang", "es")
    assert "1 point was skipped" in done.out
    assert "threshold=0.5 exit_threshold=0.6" in " ".join(done.out.split())
    result = lab.runs.result("last")
    with (out / "sweep.csv").open() as file:
        assert [float(row["net_pct"]) for row in csv.DictReader(file)] == result.table()["net_pct"].to_list()
    assert pl.read_csv(out / "returns.csv").height == result.returns().height
    assert "El mejor punto es" in lab.runs.export("last", tmp_path / "page.html").read_text()
    assert lab.runs.export("last", tmp_path / "a.csv").read_bytes() == (out / "sweep.csv").read_bytes()
    with running(lab) as url:
        assert "Plateau or spike?" in httpx.get(f"{url}/runs/{result.run_id}").text
        assert httpx.get(f"{url}/api/v1/runs/{result.run_id}").status_code == 200
    assert lab.runs.verify("last").ok
    assert lab.runs.verify(lab.runs.export("last", tmp_path / "run.json")).ok
    assert "The best point is" in cli(*home, "runs", "show", "last").out
    assert cli(*home, "sweep", "analysts=news+technical", "--json").json["best"] == {
        "analysts": "news+technical"
    }
    assert "NAME=VALUE" in cli(*home, "sweep", "threshold=0.5,", "1").err


def test_a_parameters_text_stays_text(lab, tmp_path):
    words = ["=1+1", "<b>bold</b>"]
    result = lab.sweep({"beta": words}, signal=lambda closes, beta: momentum(closes), start="2025-10-01")
    assert "<b>bold" not in sweep_page(result)
    assert result.table()["signal.beta"].to_list() == words
    assert ",'=1+1," in lab.runs.export("last", tmp_path / "a.csv").read_text()


def test_a_point_that_sees_the_future_is_a_leak_and_sets_no_hurdle(lab):
    panel = build_panel(lab._runtime.present(), BacktestOptions(start="2025-01-01"))
    future = dict(zip(panel.days, panel.close_returns, strict=False))

    def peeking(closes, peek=False):
        if not peek or closes["date"][-1] not in future:
            return momentum(closes)
        known = zip(panel.grid.companies, future[closes["date"][-1]], strict=True)
        return {ticker: change for ticker, change in known if ticker in closes.columns}

    result = lab.sweep({"peek": [False, True]}, signal=peeking, start="2025-01-01")
    assert [(row.settings["peek"], row.likely_leak) for row in result.rows] == [(True, True), (False, False)]
    assert (result.verdict.likely_leak, result.verdict.finding) == (True, "no_edge")
    assert lab.sweep({"min_hold": [2]}, start="2025-01-01").confidence.configurations == 2
