"""The main job on public data sets."""

import json

import pytest


def test_the_flaws_of_dow_2025_are_reported(data, empty):
    result = empty.import_data(data / "dow-2025")
    flaws = {flaw.cause: flaw.count for file in result.files for flaw in file.flaws}
    assert flaws["no filing date"] == 81
    assert any("share count" in cause for cause in flaws)
    assert any("AAPL lacks 8" in note for note in result.notes)


def test_apple_on_9_may_2025(dow):
    result = dow.analyze("AAPL", "2025-05-09")
    facts = result.evidence.facts
    assert result.outcome == "published"
    assert result.rule.seated == 3
    assert facts["close"].value == 198.53
    assert facts["revenue"].value == 95_359_000_000
    assert "sma_200" not in facts


def test_a_fourth_quarters_nonsense_share_count_is_not_used(dow):
    assert 2e12 < dow.evidence("AMZN", "2025-04-01").facts["market_cap"].value < 2.2e12


@pytest.mark.parametrize("lang", ["en", "es"])
def test_every_dow_stock_gets_a_report_with_no_role_dropped(dow, lang):
    tickers = dow.evidence("AAPL", "2025-04-11").universe
    for result in dow.analyze_many(tickers, "2025-04-11", lang=lang):
        assert result.outcome == "published"
        assert not [gap for gap in result.gaps if gap.code.startswith("role_")]


def test_one_tickers_prices_alone_give_buys_and_sells(data, empty):
    empty.import_data(data / "stocknet-2014" / "prices" / "AAPL.csv")
    actions = {empty.evidence("AAPL", f"2015-{month:02}-15").rule.action for month in range(1, 13)}
    assert {"buy", "sell"} <= actions
    report = empty.analyze("AAPL", "2015-05-08", depth="quick").report
    assert all(
        part in report for part in ("#score_technical", "#return_20d", "its own last three years", "adjusted")
    )


def test_evidence_matches_an_independent_implementation(data, course):
    for brief in json.loads((data / "course-sample" / "expected.json").read_text())["briefs"]:
        evidence = course.evidence(brief["ticker"], brief["as_of"])
        found = [evidence.facts[key].value for key in ("close", "return_20d", "market_return_20d")]
        assert found == pytest.approx(
            [brief["close"], brief["return_pct"], brief["market_return_pct"]], abs=0.005
        )
        assert evidence.facts["volatility_20d"].value == pytest.approx(brief["volatility_pct"], abs=0.05)
        assert [{"id": story.id, "tone": story.tone} for story in evidence.news] == brief["news"]


def test_the_backtest_matches_an_independent_implementation(data, course):
    expected = json.loads((data / "course-sample" / "expected.json").read_text())
    runs = 300
    found = course.backtest(preset="course", rounds="1,2,5,10", runs=runs).to_json()
    assert found["decision_dates"] == expected["decision_dates"]
    for group, tolerance in (("signals", 0.0002), ("strategies", 0.005)):
        for name, figures in expected[group].items():
            for key, value in figures.items():
                assert found[group][name][key] == pytest.approx(
                    value, abs=0.005 if key == "t" else tolerance
                ), (name, key)
    for ours, theirs in zip(found["simulated_desk"], expected["simulated_desk"], strict=True):
        error = theirs["sharpe_net_std"] * (1 / runs + 1 / theirs["runs"]) ** 0.5
        assert ours["sharpe_net_mean"] == pytest.approx(theirs["sharpe_net_mean"], abs=3 * error)
        assert ours["sharpe_net_std"] == pytest.approx(theirs["sharpe_net_std"], abs=3 * error)
        assert ours["changed_decisions"] == pytest.approx(theirs["changed_decisions"], abs=0.001)


def test_half_a_year_of_the_dow_is_too_short_to_tell(dow):
    verdict = dow.backtest(runs=2).verdict
    assert "too short to tell" in verdict.text
    assert "hindsight" in verdict.warnings[0]
