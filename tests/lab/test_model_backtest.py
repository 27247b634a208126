"""A model's backtest is paid for once, and can be capped, killed and resumed."""

import re
from functools import partial

import polars as pl
import pytest

from citedesk import Workspace
from tests.lab.helpers import A_CALL, CALLS_A_PACK, FLAGS, PRICED, TWO_PACKS
from tests.support.model_server import Raw, varied

DECISIONS = 3 * 4


@pytest.fixture
def run(run):
    """Backtest four stocks, unless a test names others."""
    return partial(run, **TWO_PACKS)


def test_it_is_paid_for_once_and_its_cost_is_in_its_return(run, server):
    first = run(max_cost=5, capital=1_000, **PRICED)
    desk, alone = first.model.rows
    assert desk.buys + desk.holds + desk.sells == DECISIONS
    assert desk.cost_usd == pytest.approx(6 * 12 * A_CALL)
    assert alone.cost_usd == 6 * A_CALL
    again = run(cost_bp=0, threshold=0.5, capital=1_000, **PRICED)
    assert server.calls == []
    assert again.usage.calls == 0
    assert again.model.rows[0].cost_usd == desk.cost_usd
    model = again.strategies["model"]
    assert model.gross_pct - model.net_pct == pytest.approx(desk.cost_usd / 3 / 1_000 * 52 * 100)
    assert not run(screen=True, threshold=1.1, **PRICED).usage.calls
    assert run(runs=2).usage.calls == run(temperature=0.5).usage.calls == 6 * CALLS_A_PACK


def test_runs_are_answered_afresh_and_their_spread_is_shown(run, server):
    server.behave = lambda call: varied(call, len(server.calls))
    row = run(runs=3).model.rows[0]
    assert row.changed_decisions > 0
    assert row.sharpe_net_min < row.sharpe_net_max


def test_one_bad_answer_in_a_pack_is_redone_alone_and_abandonment_is_counted(run, server):
    def behave(call):
        answer = varied(call)
        if call.role == "manager" and "Stock: ACME" in call.text:
            answer.get("s1", answer)["points"][0]["text"] = "It will gain 99.9%."
        return answer

    server.behave = behave
    result = run(universe=None, pack=6)
    alone = [call for call in server.calls if "$defs" not in call.schema]
    assert [call.role for call in alone] == ["manager"] * 6
    for call in alone:
        assert "99.9%" in call.text
        assert "BOLT" not in call.text
    assert result.model.rows[0].abandoned == 3
    assert "3 of 36 decisions were abandoned" in result.verdict.warnings[0]
    assert result.weights().filter(strategy="model", ticker="ACME").is_empty()


def test_a_capped_run_reports_what_it_has_and_resumes(workspace, run, server, cli):
    capped = run(max_calls=60, concurrency=64)
    assert capped.outcome == "capped"
    assert len(server.calls) == 60
    assert capped.model.periods == 2
    assert "model" in capped.model.strategies
    assert "model" not in capped.strategies
    done = cli("runs", "resume", capped.run_id, "--max-calls", 100)
    assert done.code == 0
    assert len(server.calls) == 6 * CALLS_A_PACK
    assert "Its decisions" in done.out
    assert workspace.runs.verify(capped.run_id).ok


def test_a_cost_cap_holds_with_many_calls_at_once(run, server):
    result = run(max_cost=0.1, concurrency=64, pack=1, **PRICED)
    assert result.outcome == "capped"
    assert 0.05 < len(server.calls) * A_CALL <= 0.1


def test_a_killed_run_repeats_only_the_calls_in_flight(workspace, server, spawn, run):
    with server.holding(after=30) as wait_until_held:
        packs = ["--universe", TWO_PACKS["universe"], "--pack", TWO_PACKS["pack"]]
        process = spawn("backtest", *FLAGS, *server.flags, *packs, "--concurrency", 2)
        wait_until_held(process)
        process.kill()
        process.wait()
    assert workspace.runs.get("last").outcome is None
    assert workspace.runs.resume("last").outcome == "published"
    assert len(server.calls) - 6 * CALLS_A_PACK in (1, 2)


def test_dates_before_the_training_cutoff_are_reported_apart(run):
    result = run(start="2024-05-01", training_cutoff="2024-05-20")
    assert result.model.periods_remembered == 3
    assert result.model.periods == 6
    halves = (result.model.hindsight.before["model"].net_pct, result.model.hindsight.after["model"].net_pct)
    assert sum(halves) / 2 == pytest.approx(result.strategies["model"].net_pct)
    assert any("3 of 6 periods" in warning for warning in result.verdict.warnings)


def test_blind_is_compared_with_named(run):
    named, blind = run(), run(blind=True)
    (comparison,) = blind.model.comparisons
    assert comparison.differs == "blind = false"
    assert comparison.decisions == DECISIONS
    assert comparison.net_pct == named.strategies["model"].net_pct
    assert 0 < comparison.same_action < 1


def test_no_name_symbol_date_or_price_of_the_dow_survives_blinding(dow, data, server):
    server.behave = varied
    result = dow.backtest(**server.options, every="monthly", pack=20, blind=True)
    text = "\n".join(call.text for call in server.calls)
    companies = pl.read_csv(data / "dow-2025/companies.csv")
    words = {word for name in companies["name"] for word in re.findall(r"[A-Za-z]{4,}", name)} - {
        "Group",
        "Company",
    }
    months = "January|February|March|April|May|June|July|August|September|October|November|December"
    patterns = [
        *companies["ticker"],
        *(word.title() for word in words),
        *(f"(?i:{name})" for name in companies["name"]),
    ]
    assert result.model.rows[0].abandoned == 0
    assert text.count("\nn1: ") > 100
    assert not re.findall(rf"\b(?:{'|'.join(patterns)}|{months}|20[12]\d)\b", text)
    assert set(re.findall(r"\{close\} = (\S+)", text)) == {"$100.00"}


def test_a_price_given_later_applies_to_what_was_decided_before(run, server):
    assert run().model.rows[0].cost_usd is None
    assert run(**PRICED).model.rows[0].cost_usd == pytest.approx(6 * 12 * A_CALL)
    assert not server.calls


def test_a_spell_of_rubbish_gives_no_verdict_and_can_be_asked_again(run, server):
    server.behave = lambda call: Raw("upstream error")
    spoilt = run(universe="ACME,BOLT")
    assert spoilt.model.rows[0].abandoned == 6
    assert spoilt.verdict.model is None
    server.behave = varied
    assert run(universe="ACME,BOLT", retry_abandoned=True).model.rows[0].abandoned == 0
    assert run(universe="ACME,BOLT").model.rows[0].abandoned == 0
    assert server.calls == []


def test_a_backtest_resumes_as_it_began_whatever_the_settings_have_become(workspace, run):
    capped = run(max_calls=20)
    (workspace.home / "citedesk.toml").write_text(
        'temperature = 1\n[backtest]\ncost_bp = 50\nevery = "daily"'
    )
    resumed = Workspace().runs.resume(capped.run_id, max_calls=500)
    assert resumed.usage.calls == 6 * CALLS_A_PACK
    assert resumed.model.strategies == run().model.strategies


def test_backtests_are_compared_only_where_one_setting_differs(run):
    run()
    assert not run(blind=True, cost_bp=200).model.comparisons
    assert [other.differs for other in run(blind=True).model.comparisons] == ["blind = false"]
