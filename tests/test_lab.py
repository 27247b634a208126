import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace, write_sample
from citedesk.lab.books import fifths, hold_on
from citedesk.lab.panel import build_panel
from citedesk.market.schema import NEWS
from citedesk.records.evidence import ANALYSTS
from citedesk.settings.backtest import BacktestOptions
from tests.support.markets import DAY, load, prices

QUICK = {"rounds": 1, "runs": 2}


def sample(home, **size):
    workspace = Workspace(home)
    workspace.import_data(*write_sample(home / "sample", **size))
    return workspace


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """It has splits, dividends, symbol changes, a delisting and copies."""
    return sample(tmp_path_factory.mktemp("small"), companies=40, years=3)


def own(result, column):
    return result.returns().filter(strategy="custom")[column].to_list()


def three_weeks(ticker, levels):
    """Closes on three Fridays, and opens on the two Mondays between."""
    days = ["2024-05-31", "2024-06-03", "2024-06-07", "2024-06-10", DAY]
    return pl.DataFrame({"date": days, "ticker": ticker, "open": levels}).with_columns(close="open")


def test_returns_turnover_and_costs_by_hand(empty):
    load(
        empty,
        {"prices": pl.concat([three_weeks("UP", [100, 105, 110, 126, 132]), three_weeks("FLAT", [50] * 5)])},
    )
    weights = {"date": ["2024-05-31"] * 2, "ticker": ["UP", "FLAT"], "weight": [0.5, -0.5]}
    at_close = empty.backtest(weights=weights, fill="close", borrow_pct=5.2, **QUICK)
    drifted = abs(0.5 - 0.55 / 1.05) + abs(-0.5 + 0.5 / 1.05)
    assert own(at_close, "gross") == pytest.approx([0.05, 0.1])
    assert own(at_close, "turnover") == pytest.approx([1, drifted])
    assert own(at_close, "net") == pytest.approx([0.05 - 0.001 - 0.0005, 0.1 - 0.001 * drifted - 0.0005])
    assert own(empty.backtest(weights=weights, **QUICK), "gross") == pytest.approx(
        [0.1, 0.5 * (132 / 126 - 1)]
    )
    assert own(empty.backtest(weights=weights, drift=False, **QUICK), "turnover") == [1, 0]
    even = empty.backtest(weights=weights, fill="close", borrow_pct=5.2, cost_bp=1000, **QUICK).strategies[
        "custom"
    ]
    assert even.net_pct == pytest.approx((even.break_even_bp - 1000) / 1e4 * even.turnover * 5200)


def test_splits_are_no_loss_and_dividends_count(empty):
    actions = "ticker,ex_date,split,dividend\nACME,2024-06-03,2,\nACME,2024-06-10,,1\n"
    load(empty, {"prices": three_weeks("ACME", [100, 50, 50, 50, 50]), "actions": actions})
    assert empty.backtest(fill="close", **QUICK).returns().filter(strategy="market")[
        "gross"
    ].to_list() == pytest.approx([0, 0.02])


def test_a_delisted_stock_exits_at_its_last_price_and_the_end_of_the_data_is_no_delisting(empty):
    load(
        empty,
        {"prices": pl.concat([prices("STAY", [10] * 60), prices("GONE", [10] * 34 + [4], "2024-05-08")])},
    )
    result = empty.backtest(fill="close", **QUICK)
    assert (result.stocks, result.delisted) == (2, 1)
    assert result.returns().filter(strategy="market")["gross"].sum() == pytest.approx(-0.3)
    held = (
        result.weights()
        .filter(strategy="market")
        .group_by("ticker")
        .agg(pl.col("date").max().cast(pl.String))
    )
    assert dict(held.rows()) == {"GONE": "2024-05-10", "STAY": DAY}


def test_turnover_controls():
    enter, stay = (np.array([row], dtype=np.int8).T for row in ([1, 0, 0, -1, 0, 0], [1, 1, 0, -1, 0, 0]))
    live = np.ones(enter.shape, dtype=bool)
    assert hold_on(enter, stay, live, BacktestOptions(exit_threshold=0.2)).ravel().tolist() == [
        1,
        1,
        0,
        -1,
        0,
        0,
    ]
    assert hold_on(enter, enter, live, BacktestOptions(min_hold=4)).ravel().tolist() == [1, 1, 1, 1, 0, 0]


def test_fifths_leave_out_stocks_without_data():
    values = np.array([[0, 5, 1, 2, 3, 4, 0, 0, 0, 0.0]])
    assert fifths(values, values > 0).tolist() == [[0, 1, -1, 0, 0, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize("options", [{}, {"every": "monthly"}, {"every": "daily"}, {"universe": 4}])
def test_a_panels_score_is_the_score_from_that_dates_own_view(small, options):
    market = small._runtime.present()
    shared = {"universe": list(market.listed)[:4]} if "universe" in options else {}
    panel = build_panel(market, BacktestOptions(**options | shared))

    @settings(max_examples=15)
    @given(st.integers(0, len(panel.sessions) - 2), st.integers(0, len(panel.grid.companies) - 1))
    def check(row, column):
        if panel.live[row, column]:
            rule = small.evidence(panel.grid.companies[column], panel.days[row], **shared).rule
            cells = zip(ANALYSTS, panel.scores.values[row, column], panel.scores.seated[row], strict=True)
            assert rule.scores == pytest.approx({name: value for name, value, sat in cells if sat}, abs=1e-6)

    check()


@pytest.mark.parametrize(("effects", "least", "most"), [(0, 0, 1), (8, 9, 10)])
def test_the_verdict_finds_an_edge_only_where_one_is_planted(tmp_path, effects, least, most):
    markets = (
        sample(tmp_path / str(seed), companies=60, years=3, effects=effects, seed=seed) for seed in range(10)
    )
    results = [
        market.backtest(cost_bp=10 * bool(effects), **QUICK) for market in markets
    ]  # costs would hide a false edge
    assert least <= sum(result.verdict.finding == "edge" for result in results) <= most
    for name in ANALYSTS:
        ics = [result.signals[name].ic for result in results]
        assert min(ics) > 0 if effects else abs(np.mean(ics)) < 0.011  # three standard errors


def test_the_sample_is_seeded_and_has_what_it_promises(small, tmp_path):
    files = {
        path.stem.removeprefix("made-up-"): pl.read_parquet(path)
        for path in write_sample(tmp_path, companies=40, years=3)
    }
    assert all(
        table.equals(pl.read_parquet(small.home / "sample" / f"made-up-{name}.parquet"))
        for name, table in files.items()
    )
    assert (len(files["symbols"]), files["actions"]["split"].count()) == (2, 2)
    result = small.backtest(**QUICK)
    assert (result.delisted, result.made_up, 0.42 < result.signals["news"].coverage < 0.58) == (1, True, True)
    marked = (
        small._runtime.present()
        .rows(NEWS)
        .join(files["news"], on="id")
        .select(found=pl.col("copy_of").is_not_null(), true=pl.col("true_copy_of").is_not_null())
    )
    assert marked.filter("found")["true"].mean() > 0.95
    assert marked.filter("true")["found"].mean() > 0.85


def test_each_new_configuration_deflates_the_sharpe_and_a_repeat_does_not(workspace):
    tried = [
        workspace.backtest(threshold=t, runs=runs, rounds=1).confidence
        for t, runs in ((0.75, 1), (0.75, 2), (0.5, 1), (0.3, 1), (0.75, 1))
    ]
    assert [one.configurations for one in tried] == [1, 1, 2, 3, 3]
    assert tried[-1].deflated_sharpe < tried[0].deflated_sharpe == tried[-1].probabilistic_sharpe


def test_holdout_splits_the_record(small):
    result = small.backtest(holdout="2025-01-01", **QUICK)
    net = result.returns().filter(pl.col("date").dt.year() == 2025, strategy="rule")["net"]
    assert result.holdout.after["rule"].net_pct == pytest.approx(net.mean() * 5200)
    assert result.confidence.periods == result.decision_dates - 1 - len(net)


def test_long_only_is_fully_invested_and_never_short(small):
    weights = small.backtest(long_only=True, **QUICK).weights()
    assert weights["weight"].min() > 0
    assert weights.group_by("date", "strategy").agg(pl.col("weight").sum())[
        "weight"
    ].to_list() == pytest.approx([1] * weights.n_unique(["date", "strategy"]))


def test_controls_cut_turnover_for_the_rule_and_the_desk(small):
    free, held = (
        small.backtest(**QUICK, **options).strategies
        for options in ({}, {"exit_threshold": 0.1, "min_hold": 3})
    )
    assert all(held[name].turnover < free[name].turnover / 1.5 for name in ("rule", "desk"))


def test_a_few_stocks_get_the_timing_baselines(empty):
    load(empty, {"prices": prices("ACME", 100 + 20 * np.sin(np.arange(400) / 15) + np.arange(400) / 10)})
    result = empty.backtest(fill="close", cost_bp=0, **QUICK)
    assert result.parameters.keys() == {"macd", "kdj_rsi", "zero_mean_reversion", "sma_crossover"}
    assert all(result.strategies[name].turnover > 0 for name in result.parameters)
    assert (
        result.strategies["macd"].net_pct > result.strategies["buy_and_hold"].net_pct
    )  # a smooth wave is easy to follow
    assert result.strategies["buy_and_hold"].net_pct == pytest.approx(result.strategies["market"].net_pct)
    assert result.signals["technical"].ic is None


def test_a_signal_as_a_function_or_any_table_gives_the_same_report(small):
    import pandas as pd

    seen = []

    def reversal(closes):
        last = closes.drop("date").tail(6)
        values = (last[0] / last[-1]).row(0, named=True)
        seen.extend((closes["date"][-1], ticker, value) for ticker, value in values.items())
        return values

    called = small.backtest(signal=reversal, **QUICK)
    long = pl.DataFrame(seen, ["date", "ticker", "score"], orient="row")
    wide = pd.DataFrame(seen).pivot(index=0, columns=1, values=2)
    assert (called.subject, long["date"].n_unique(), long["date"].min()) == (
        "custom",
        called.decision_dates,
        called.start,
    )
    assert all(
        small.backtest(signal=table, **QUICK).strategies == called.strategies for table in (long, wide)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2030-01-01"}, "Prices run from 2023-01-03"),
        ({"end": "2001-01-01"}, "No prices fall"),
        ({"start": "2024-01-01", "end": "2023-01-01"}, "start must come before end"),
        ({"holdout": "2030-01-01"}, "must fall well within"),
        ({"preset": "magic"}, "default or course"),
        ({"rounds": "0"}, "Bad value for rounds"),
        ({"cost": 5}, "Did you mean cost_bp"),
        ({"universe": "NOPE"}, "No prices for 'NOPE'"),
        ({"signal": {"day": [1]}}, "Give columns date"),
        ({"weights": {"date": ["2024-01-05"], "NOPE": [1.0]}}, "universe: NOPE"),
    ],
)
def test_bad_settings(small, options, message):
    with pytest.raises(CitedeskError, match=message):
        small.backtest(**options)


def test_the_file_then_the_preset_then_the_flags(workspace):
    (workspace.home / "citedesk.toml").write_text(
        'threshold = 0.5\n[backtest]\ncost_bp = 3\nstd = "sample"\n'
    )
    used = Workspace().backtest(preset="course", fill="next_open", **QUICK).settings
    assert [used[name] for name in ("threshold", "cost_bp", "std", "fill")] == [
        0.5,
        3,
        "population",
        "next_open",
    ]


def test_the_command_writes_json_csv_and_a_tear_sheet(workspace, cli):
    done = cli("backtest", "--rounds", "1,2", "--runs", 3, "--csv", "out", "--json")
    assert [(row["rounds"], row["runs"]) for row in done.json["simulated_desk"]] == [(1, 3), (2, 3)]
    net = pl.read_csv("out/returns.csv").filter(strategy="rule")["net"]
    assert net.mean() * 5200 == pytest.approx(done.json["strategies"]["rule"]["net_pct"])
    assert pl.read_csv("out/weights.csv").columns == ["date", "strategy", "ticker", "weight"]
    page = Path(done.json["files"]["html"]).read_text(encoding="utf-8")
    assert (page.count("<svg"), re.findall(r"<script|src=|nan", page)) == (4, [])
    assert "Survivorship" in cli("backtest", "--holdout", "2024-03-01").out


def test_the_demo_keeps_to_its_own_workspace(empty, cli):
    done = cli("demo")
    assert (done.code, "made-up" in done.out, [path.name for path in empty.home.iterdir()]) == (
        0,
        True,
        ["demo"],
    )
    pages = [
        Path(line).read_text(encoding="utf-8") for line in done.out.splitlines() if line.endswith(".html")
    ]
    assert [bool(re.search("made.up", page)) for page in pages] == [True, True]


@pytest.mark.parametrize("fill", ["close", "next_open"])
def test_a_halt_does_not_erase_its_loss(empty, fill):
    load(empty, {"prices": pl.concat([prices("ACME", [100] * 30, "2024-03-15"), prices("ACME", [10] * 20)])})
    assert empty.backtest(fill=fill, **QUICK).returns().filter(strategy="market")[
        "gross"
    ].sum() == pytest.approx(-0.9)


def test_a_users_strategy_can_go_to_cash_or_have_no_view(workspace):
    until_2024 = workspace.backtest(
        weights=lambda closes: {"ACME": 1} if closes["date"][-1].year < 2024 else {}, **QUICK
    )
    assert until_2024.weights().filter(strategy="custom")["date"].max().year == 2023
    flat = workspace.backtest(signal=lambda closes: dict.fromkeys(closes.columns[1:], 0), **QUICK)
    assert "never took a position" in flat.verdict.text
    few = workspace.backtest(
        signal=lambda closes: {"ACME": 7, "BOLT": 5, "CRUX": 6}, universe="ACME,BOLT,CRUX", **QUICK
    )
    assert set(few.weights().filter(strategy="custom").select("ticker", "weight").rows()) == {
        ("ACME", 0.5),
        ("BOLT", -0.5),
    }
