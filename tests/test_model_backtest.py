import json
import re
import threading
import time

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from tests.support.markets import DAY
from tests.support.model_server import Raw, varied

SPAN = {"start": "2024-05-20", "end": DAY}
FLAGS = ["--start", "2024-05-20", "--end", DAY]
PRICED = {"prices": {"compat:mock": {"input": 1, "output": 10}}}
DECISIONS, CALLS_A_PACK, A_CALL = 3 * 12, 13, 0.002


@pytest.fixture
def run(workspace, server):
    server.behave = varied

    def backtest(**settings):
        server.calls.clear()
        return workspace.backtest(**SPAN | server.options | {"pack": 6} | settings)

    return backtest


@pytest.mark.parametrize(
    "settings", [{"pack": 1, "universe": "ACME,BOLT"}, {"pack": 5, "runs": 2}, {"pack": 20, "screen": True}]
)
def test_the_quote_is_exact_in_calls_and_its_ceiling_holds(workspace, server, run, settings):
    quote = workspace.quote(**SPAN | server.options | PRICED | settings)
    assert not server.calls
    result = run(confirm=lambda offer: offer == quote, **PRICED | settings)
    assert len(server.calls) == result.usage.calls == quote.expected.calls
    assert quote.expected.input_tokens == pytest.approx(
        sum(call.characters for call in server.calls) / 4, rel=0.2
    )
    assert workspace.quote(**SPAN | server.options | settings).expected.calls == 0


def test_even_when_every_draft_is_redone_the_ceiling_holds(workspace, server, run):
    settings = {"pack": 3, "universe": "ACME,BOLT,CRUX"} | PRICED
    quote = workspace.quote(**SPAN | server.options | settings)
    server.behave = lambda call: varied(call) if "rejected" in call.text else Raw("{", finish="length")
    result = run(confirm=lambda _: True, **settings)
    assert result.outcome == "published"
    assert quote.expected.calls < len(server.calls) <= quote.ceiling.calls
    assert sum(call.characters for call in server.calls) <= quote.ceiling.input_tokens
    assert sum(call.body["max_tokens"] for call in server.calls) <= quote.ceiling.output_tokens


def test_a_paid_run_needs_a_cap_or_a_yes_and_a_quote_needs_no_key(workspace, server, run, cli):
    with pytest.raises(CitedeskError, match="--max-cost"):
        run(**PRICED)
    assert not server.calls
    quote = cli("backtest", *FLAGS, "--model", "anthropic:claude-haiku-4-5", "--quote", "--json").json
    assert 0 < quote["expected"]["cost_usd"] < quote["ceiling"]["cost_usd"]
    assert "--model" in cli("backtest", "--pack", "5").err


def test_it_is_paid_for_once_and_its_cost_is_in_its_return(run, server):
    first = run(max_cost=5, capital=1_000, **PRICED)
    desk, alone = first.model.rows
    assert (desk.buys + desk.holds + desk.sells, desk.cost_usd, alone.cost_usd) == (
        DECISIONS,
        pytest.approx(6 * 12 * A_CALL),
        6 * A_CALL,
    )
    again = run(cost_bp=0, threshold=0.5, capital=1_000, **PRICED)
    assert (server.calls, again.usage.calls, again.model.rows[0].cost_usd) == ([], 0, desk.cost_usd)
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
    result = run()
    alone = [call for call in server.calls if "$defs" not in call.schema]
    assert [(call.role, "99.9%" in call.text, "BOLT" in call.text) for call in alone] == [
        ("manager", True, False)
    ] * 6
    assert result.model.rows[0].abandoned == 3
    assert "3 of 36 decisions were abandoned" in result.verdict.warnings[0]
    assert result.weights().filter(strategy="model", ticker="ACME").is_empty()


def test_a_capped_run_reports_what_it_has_and_resumes(workspace, run, server, cli):
    capped = run(max_calls=60, concurrency=64)
    assert (capped.outcome, len(server.calls), capped.model.periods) == ("capped", 60, 2)
    assert ("model" in capped.model.strategies, "model" in capped.strategies) == (True, False)
    done = cli("runs", "resume", capped.run_id, "--max-calls", 100)
    assert (done.code, len(server.calls), "Its decisions" in done.out) == (0, 6 * CALLS_A_PACK, True)
    assert workspace.runs.verify(capped.run_id).ok


def test_a_cost_cap_holds_with_many_calls_at_once(run, server):
    result = run(max_cost=0.1, concurrency=64, pack=1, **PRICED)
    assert result.outcome == "capped"
    assert 0.05 < len(server.calls) * A_CALL <= 0.1


def test_a_killed_run_repeats_only_the_calls_in_flight(workspace, server, spawn, run):
    server.behave = lambda call: time.sleep(0.02) or varied(call)
    process = spawn("backtest", *FLAGS, *server.flags, "--pack", 6, "--concurrency", 2)
    while len(server.calls) < 30 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert workspace.runs.resume("last").outcome == "published"
    assert len(server.calls) <= 6 * CALLS_A_PACK + 2


def test_dates_before_the_training_cutoff_are_reported_apart(run):
    result = run(start="2024-05-01", training_cutoff="2024-05-20")
    assert (result.model.periods_remembered, result.model.periods) == (3, 6)
    halves = (result.model.hindsight.before["model"].net_pct, result.model.hindsight.after["model"].net_pct)
    assert sum(halves) / 2 == pytest.approx(result.strategies["model"].net_pct)
    assert any("3 of 6 periods" in warning for warning in result.verdict.warnings)


def test_blind_is_compared_with_named(run):
    named, blind = run(), run(blind=True)
    (comparison,) = blind.model.comparisons
    assert (comparison.differs, comparison.decisions) == ("blind = false", DECISIONS)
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
    assert (result.model.rows[0].abandoned, text.count("\nn1: ") > 100) == (0, True)
    assert not re.findall(rf"\b(?:{'|'.join(patterns)}|{months}|20[12]\d)\b", text)
    assert set(re.findall(r"\{close\} = (\S+)", text)) == {"$100.00"}


def test_the_journal_and_checkpoints_in_postgres(workspace, postgres, server):
    shared = Workspace(database=postgres, **server.options)
    capped = shared.analyze("ACME", DAY, max_calls=5, review=True)
    assert (
        Workspace(database=postgres).runs.resume(capped.run_id[:12], max_calls=20).outcome
        == "awaiting_review"
    )
    assert shared.runs.approve("last", by="Ana").outcome == "published"
    assert (len(server.calls), shared.runs.verify("last").ok, shared.runs.replay("last").identical) == (
        12,
        True,
        True,
    )
    assert (len(shared.runs.list()), shared.runs.totals()[0].usage.calls) == (1, 12)
    assert postgres not in json.dumps(shared.runs.get("last").to_json())
    assert not list(workspace.home.glob("*.sqlite"))


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(workspace, postgres, server, run):
    import psutil
    from distributed import Client, LocalCluster

    local, shared = run(max_cost=5, **PRICED), Workspace(database=postgres)
    server.calls.clear()
    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim, once = (
            psutil.Process(min(client.run(lambda: __import__("os").getpid()).values())),
            threading.Lock(),
        )

        def behave(call):
            if len(server.calls) > 25 and once.acquire(blocking=False):
                victim.kill()
            return varied(call)

        server.behave = behave
        spread = shared.backtest(
            **SPAN,
            **server.options,
            **PRICED,
            pack=6,
            max_cost=5,
            concurrency=16,
            scheduler=cluster.scheduler_address,
        )
    assert (once.locked(), spread.outcome) == (True, "published")
    assert (spread.model, spread.strategies) == (local.model, local.strategies)
    assert 6 * CALLS_A_PACK <= len(server.calls) <= spread.usage.calls


def test_a_price_given_later_applies_to_what_was_decided_before(run, server):
    assert run().model.rows[0].cost_usd is None
    assert run(**PRICED).model.rows[0].cost_usd == pytest.approx(6 * 12 * A_CALL)
    assert not server.calls


def test_a_spell_of_rubbish_gives_no_verdict_and_can_be_asked_again(run, server):
    server.behave = lambda call: Raw("upstream error")
    spoilt = run(universe="ACME,BOLT")
    assert (spoilt.model.rows[0].abandoned, spoilt.verdict.model) == (6, None)
    server.behave = varied
    assert run(universe="ACME,BOLT", retry_abandoned=True).model.rows[0].abandoned == 0
    assert (run(universe="ACME,BOLT").model.rows[0].abandoned, server.calls) == (0, [])


def test_a_backtest_resumes_as_it_began_whatever_the_settings_have_become(workspace, run):
    capped = run(max_calls=20)
    (workspace.home / "citedesk.toml").write_text(
        'temperature = 1\n[backtest]\ncost_bp = 50\nevery = "daily"'
    )
    resumed = Workspace().runs.resume(capped.run_id, max_calls=500)
    assert (resumed.usage.calls, resumed.model.strategies) == (6 * CALLS_A_PACK, run().model.strategies)


def test_backtests_are_compared_only_where_one_setting_differs(run):
    run()
    assert not run(blind=True, cost_bp=200).model.comparisons
    assert [other.differs for other in run(blind=True).model.comparisons] == ["blind = false"]
