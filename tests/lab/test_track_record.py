"""Past decisions are scored, and remembered only once their outcome was known."""

import shutil

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.lab.track_record import wilson
from tests.support.markets import DAY, TICKERS, full_market
from tests.support.model_server import answer, varied


def close(ticker, day):
    return full_market()["prices"].filter(pl.col("date").cast(pl.String) == day, ticker=ticker)["close"][0]


def test_a_decision_is_scored_once_its_horizon_has_passed(workspace, server, cli):
    server.behave = lambda call: answer(call, decision="buy") if call.role == "manager" else None
    for _ in range(2):
        workspace.analyze("ACME", DAY, horizon=20, **server.options)
    early = workspace.runs.score("2024-07-15")
    assert early.pending == 1
    assert early.decisions == []
    record = workspace.runs.score()
    changes = [100 * (close(ticker, "2024-07-16") / close(ticker, DAY) - 1) for ticker in TICKERS]
    ((scored,), tally) = record.decisions, record.hindsight[0]
    assert (scored.return_pct, scored.benchmark_pct) == pytest.approx(
        (changes[0], sum(changes) / 12), abs=1e-5
    )
    assert record.live == []
    assert tally.sided == 1
    assert tally.hit_rate == (1 if changes[0] > sum(changes) / 12 else 0)
    assert "model: compat:mock" in cli("runs", "score").out
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_a_decision_made_at_the_time_is_kept_apart(workspace, monkeypatch):
    monkeypatch.setattr("citedesk.journal.journal.now", lambda: f"{DAY}T22:00:00+00:00")
    workspace.analyze_many(["ACME"], DAY)
    workspace.analyze_many(["ACME", "BOLT"], "2024-06-07")
    record = workspace.runs.score()
    assert record.live[0].decisions == 1
    assert record.hindsight[0].decisions == 2


def test_memory_starts_on_the_day_that_the_outcome_was_known(workspace, server, tmp_path):
    shutil.copytree(workspace.home / "store", tmp_path / "fresh/store")

    def prompts(where, day, **settings):
        server.calls.clear()
        where.analyze("ACME", day, **server.options, **settings)
        return server.prompts()

    prompts(workspace, DAY, horizon=20)
    server.behave = lambda call: answer(
        call,
        "It made 77.7%." if "rejected" not in call.text else "The call missed {outcome_1}.",
        ["outcome_1"],
    )
    assert workspace.runs.score(reflect=True, **server.options).usage.calls == 2
    server.behave = lambda call: None
    fresh = Workspace(tmp_path / "fresh")
    for day in ("2024-05-10", "2024-07-15"):
        assert prompts(workspace, day) == prompts(fresh, day)
    assert prompts(workspace, "2024-07-16", memory=False) == prompts(fresh, "2024-07-16")

    server.behave = lambda call: (
        answer(call, "Our last call gave {outcome_1}.", ["outcome_1"]) if call.role == "manager" else None
    )
    prompts(workspace, "2024-07-16")
    assert [call.role for call in server.calls if "On reflection: The call missed" in call.text] == [
        "manager"
    ]
    assert workspace.runs.verify("last").ok
    assert workspace.leaktest("ACME", "2024-07-15").ok


def test_the_lab_measures_memory_and_the_limits(workspace, server):
    server.behave = varied
    settings = {"start": "2024-05-20", "end": DAY, "pack": 12} | server.options
    workspace.backtest(**settings)
    server.calls.clear()
    result = workspace.backtest(memory=True, limits=True, **settings)
    assert [call.role for call in server.calls] == ["manager", "manager"]
    assert "outcome_2" not in server.calls[0].text
    assert "outcome_2" in server.calls[1].text
    assert result.model.comparisons[0].differs == "memory = false"
    largest = dict(result.weights().group_by("strategy").agg(pl.col("weight").abs().max()).rows())
    assert largest["rule_limited"] == pytest.approx(0.1)
    assert largest["rule"] > 0.2
