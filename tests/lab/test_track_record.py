"""Past decisions are scored, and remembered only once their outcome was known."""

import shutil

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.lab.track_record import wilson
from citedesk.market.schema import OUTCOMES
from tests.support.markets import DAY, TICKERS, full_market, load, prices, sessions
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


AFTER = sessions(DAY, "2024-09-13")
"""These are the decision's own session and those that follow it."""


def rising(ticker, step, last=AFTER[-1], without=()):
    """The close is 100 on `DAY`, and rises by a step in each session."""
    rows = prices(ticker, [100 + step * n for n in range(-30, len(AFTER))], str(AFTER[-1]))
    return rows.filter(pl.col("date") <= last, ~pl.col("date").is_in(list(without)))


def test_returns_count_dividends_from_a_real_close(empty):
    dividends = f"ticker,ex_date,dividend\nACME,{AFTER[5]},2\nSPY,{AFTER[6]},1\n"
    halted = rising("ACME", 1, without=[*AFTER[:3], AFTER[13]])
    load(empty, {"prices": pl.concat([halted, rising("SPY", 0)]), "actions": dividends}, basis="traded")
    empty.analyze("ACME", DAY, horizon=10)
    record = empty.runs.score(benchmark="SPY")
    (scored,) = record.decisions
    assert (scored.start, scored.late_sessions, scored.known_at.date()) == (AFTER[3], 3, AFTER[14])
    assert scored.return_pct == pytest.approx(100 * (114 / 103 * (1 + 2 / 105) - 1), abs=1e-5)
    assert scored.benchmark_pct == pytest.approx(1)
    assert f"ACME of {DAY} (from {AFTER[3]})" in record.notes[0]


def test_each_pending_decision_says_what_it_waits_for(empty):
    load(empty, {"prices": pl.concat([rising("ACME", 1), rising("BOLT", 1, last=AFTER[4])])})
    for ticker, horizon in (("ACME", 10), ("BOLT", 10), ("ACME", 40)):
        empty.analyze(ticker, DAY, horizon=horizon)
    record = empty.runs.score(AFTER[15])
    assert {(one.ticker, one.waits_for, one.until, *one.symbols) for one in record.waiting} == {
        ("ACME", "benchmark", AFTER[10], "^GSPC"),
        ("BOLT", "prices", AFTER[10], "BOLT"),
        ("ACME", "horizon", AFTER[40]),
    }
    assert (
        f"end on {AFTER[4]}, and must reach {AFTER[10]}. Get them with `citedesk fetch BOLT`"
        in record.notes[1]
    )
    load(empty, {"prices": pl.concat([rising("BOLT", 1), rising("^GSPC", 0)])})
    record = empty.runs.score()
    assert (record.pending, len(record.decisions)) == (0, 3)
    assert "^GSPC is an index" in record.notes[-1]


def test_peers_whose_prices_are_out_of_date_are_no_benchmark(empty):
    load(empty, {"prices": pl.concat([rising("ACME", 1), *(rising(t, 1, AFTER[2]) for t in TICKERS[1:])])})
    empty.analyze("ACME", DAY, horizon=10)
    (waiting,) = empty.runs.score().waiting
    assert (waiting.waits_for, waiting.symbols) == ("benchmark", TICKERS[1:])


def test_the_desks_rows_leave_out_the_rules_runs_and_count_a_repeat_once(workspace, server):
    server.behave = lambda call: answer(call, decision="buy") if call.role == "manager" else None
    workspace.analyze_many(["ACME", "BOLT"], DAY)
    assert [(t.by, t.name, t.decisions) for t in workspace.runs.score().hindsight] == [("model", "rules", 2)]
    for day, horizon in ((DAY, 20), (DAY, 21), ("2024-06-15", 20)):
        workspace.analyze("ACME", day, horizon=horizon, **server.options)
    record = workspace.runs.score()
    assert {tally.decisions for tally in record.hindsight if tally.name != "rules"} == {1}
    assert (record.hindsight[0].name, len(record.decisions)) == ("desk", 5)
    assert record.notes[0].endswith("add no hit or miss: 2.")


def test_outdated_outcomes_open_and_are_never_tallied_with_new_ones(empty):
    load(empty, {"prices": pl.concat([rising("ACME", 1), rising("BOLT", 2), rising("SPY", 0)])})
    empty.analyze_many(["ACME", "BOLT"], DAY, horizon=10)
    empty.runs.score(benchmark="SPY")
    (file,) = (empty.home / "store").glob("outcomes-*.parquet")
    old = (
        pl.read_parquet(file.read_bytes())
        .drop(OUTCOMES.added)
        .with_columns(return_pct=-5.0, reflection=pl.lit("Bad."))
    )
    pl.concat([old.head(1).with_columns(run_id=pl.lit("gone")), old]).write_parquet(file)
    workspace = Workspace(empty.home)
    record = workspace.runs.track_record()
    assert [scored.outdated for scored in record.decisions] == [True] * 3
    assert "without dividends: 3. The tallies are of these" in record.notes[0]
    record = workspace.runs.score()
    found = {(s.return_pct, s.benchmark, s.outdated, s.reflection) for s in record.decisions}
    assert found == {(10, "SPY", False, None), (20, "SPY", False, None), (-5, "SPY", True, "Bad.")}
    assert record.hindsight[0].decisions == 2
    assert "without dividends: 1. They are left out" in record.notes[0]
