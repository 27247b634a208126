"""The tear sheet says what the backtest found, in order, and its charts agree with its tables."""

import re
import shutil
from datetime import UTC, date, datetime

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.present.backtest.charts import cumulative_chart, curves, growth_chart, weights_chart
from citedesk.present.backtest.comparison import compare
from citedesk.present.backtest.study_charts import study_charts
from citedesk.present.backtest.tearsheet import tear_sheet, tear_sheet_context
from citedesk.present.charts import Bar, Chart, DateAxis, Series
from citedesk.present.pages import render
from citedesk.records.scrutiny import SetAside
from tests.support.markets import full_market

QUICK = {"rounds": 1, "runs": 2}


@pytest.fixture(scope="module")
def market(tmp_path_factory, _market_store):
    workspace = Workspace(tmp_path_factory.mktemp("sheet"))
    shutil.copytree(_market_store, workspace.home / "store")
    return workspace


@pytest.fixture(scope="module")
def fitted(market):
    return market.backtest(fit=True, **QUICK)


@pytest.fixture(scope="module")
def idle(market):
    return market.backtest(threshold=2, max_disagreement=0.01, **QUICK)


def words_of(result, lang="en"):
    page = render("tearsheet.html", lang, **tear_sheet_context(result, curves(result)))
    return " ".join(re.sub(r"<[^>]+>", " ", page.partition("</head>")[2]).split())


def test_the_verdict_comes_first_and_the_simulated_desk_last(fitted):
    words = words_of(fitted)
    order = ["Verdict", "Cumulative return", "Alpha and beta", "Factor loadings", "weight through time"]
    order += [
        "IC by horizon",
        "Return by quintile",
        "Correlation between",
        "Trading costs",
        "Sharpe by rounds",
    ]
    places = [words.index(heading) for heading in order]
    assert places == sorted(places)
    assert "A desk's curve is of its first run" in words.replace("&#39;", "'")
    assert "Likely leak" not in words
    assert "Rentabilidad por quintil" in words_of(fitted, "es")


def test_the_main_figures_are_of_the_dates_that_were_judged(market):
    result = market.backtest(holdout=date(2024, 3, 1), **QUICK)
    (_, shown), *_ = tear_sheet_context(result, curves(result))["figures"]
    assert (
        shown
        == f"{result.holdout.before['rule'].net_pct:.1f}%"
        != f"{result.strategies['rule'].net_pct:.1f}%"
    )


def test_a_leak_is_announced_before_any_chart(market, fitted):
    ahead = full_market()["prices"].select(
        "date", "ticker", signal=(pl.col("close").shift(-5) / pl.col("close")).over("ticker")
    )
    result = market.backtest(signal=ahead.drop_nulls(), **QUICK)
    words = words_of(result)
    assert words.index("Likely leak") < words.index("Leak checks") < words.index("Cumulative return")
    assert "Likely leak" in result._repr_html_()
    assert result.studies["custom"].decay[1] > 0.8
    scales = {
        charts.name: charts.decay.y_ticks[-1] for charts in study_charts(result.studies) if charts.decay
    }
    assert scales["custom"] > 2 * scales["technical"] == 2 * scales["fundamental"]


def test_a_reason_for_setting_a_trial_aside_stays_text(fitted):
    note = SetAside(run_id="earlier", reason="<script>a typo</script>", at=datetime(2025, 1, 1, tzinfo=UTC))
    page = tear_sheet(fitted.model_copy(update={"set_aside": [note]}), curves(fitted))
    assert "&lt;script&gt;a typo" in page
    assert "<script" not in page


def test_a_strategy_that_never_traded_has_no_curve_and_no_zeros(idle, fitted):
    context = tear_sheet_context(idle, curves(idle))
    assert idle.strategies["rule"].turnover == 0
    assert context["figures"] == []
    assert "How sure" not in words_of(idle)
    for chart in filter(None, context["charts"].values()):
        assert "rule" not in [series.name for series in chart.series]
    assert idle.table().filter(strategy="rule")["sharpe_net"].to_list() == [None]
    *_, side_by_side = compare((idle, curves(idle)), (fitted, curves(fitted)))["tables"]
    assert next(row for row in side_by_side.rows if row[0] == "rule")[1] == "never traded"


def test_the_charts_end_where_the_result_does(fitted):
    subject, *_ = growth_chart(fitted, curves(fitted)).series
    wealth = (1 + fitted.returns().filter(strategy="fitted")["net"]).product()
    assert subject.points[-1][1] == pytest.approx(100 * (wealth - 1), abs=1e-3)
    last = {series.name: series.points[-1][1] for series in weights_chart(fitted.fit).series}
    assert last == {name: weights[-1] for name, weights in fitted.fit.weights.items() if any(weights)}


@pytest.mark.parametrize("gain", [401, 3_000, 1e7, 1e40])
def test_a_huge_gain_is_drawn_on_a_log_scale_even_beside_ruin(gain):
    series = [Series("huge", [(1, 0), (2, gain)]), Series("ruined", [(1, 0), (2, -100)])]
    chart = cumulative_chart("Growth", series, DateAxis(date(2020, 1, 1), date(2021, 1, 1)))
    assert "logarithmic" in chart.note
    assert chart.y_labels("en")[0] == "×1"
    assert 2 <= len(chart.y_ticks) <= 8
    assert all(0 <= chart.y(y) <= chart.height for line in chart.series for _, y in line.points)


def test_bars_run_from_zero_either_way():
    up, down = Bar(0, 2, "up"), Bar(1, -1, "down")
    chart = Chart("Bars", [], {}, bars=[up, down])
    assert chart.box(up)["y"] + chart.box(up)["height"] == pytest.approx(chart.box(down)["y"], abs=0.1)
    assert chart.box(up)["height"] == pytest.approx(2 * chart.box(down)["height"], abs=0.2)


def test_tables_are_frames_of_the_unrounded_figures(fitted):
    assert fitted.table().filter(strategy="rule")["net_pct"].item() == fitted.strategies["rule"].net_pct
    decay = fitted.table("decay").filter(signal="technical")
    assert dict(decay.select("horizon", "ic").rows()) == fitted.studies["technical"].decay
    with pytest.raises(CitedeskError, match="no table 'holdout'") as refused:
        fitted.table("holdout")
    names = re.findall(r"\w+", str(refused.value).partition("It has:")[2])
    assert {"quintiles", "factors", "fitted_weights"} <= set(names)
    assert all(fitted.table(name).to_pandas().size for name in names)
