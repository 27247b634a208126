import csv
import json
import shutil
import sqlite3
from itertools import cycle

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.ingest.holdings import read_holdings
from citedesk.lab.track_record import wilson
from tests.support.markets import DAY, TICKERS, full_market, load
from tests.support.model_server import answer, varied

HOLDINGS = "ticker,shares,cost basis\nACME,100,4000\nBOLT,50,\nCASH,100000,\n"


@pytest.fixture
def holdings(tmp_path):
    (tmp_path / "held.csv").write_text(HOLDINGS)
    return "held.csv"


def close(ticker, day):
    return full_market()["prices"].filter(pl.col("date").cast(pl.String) == day, ticker=ticker)["close"][0]


@pytest.mark.parametrize(
    "text",
    [
        '"Positions as of 06/14/2024"\n\n"Symbol","Description","Qty (Quantity)","Mkt Val (Market Value)"\n'
        '"ACME","Acme","1,200","$9.00"\n"BRK/B","B","-5","-$1.00"\n"Cash & Cash Investments","--","--","$2,500.50"\n'
        '"Account Total","--","--","$9,999"\n\n"Small print, and more of it"\n',
        "Símbolo;Títulos;Precio medio\nACME;1.200;12,5\nBRK.B;-5;\nEfectivo;2.500,5;\n",
        "Symbol,Quantity,Current Value\nSPAXX**,,$2500.50\nACME,1200,\nbrk-b,(5),\n",
    ],
)
def test_brokers_files(tmp_path, text):
    (tmp_path / "held.csv").write_text(text, encoding="utf-8")
    found = read_holdings(tmp_path / "held.csv")
    assert ([(p.ticker, p.shares) for p in found.positions], found.cash) == (
        [("ACME", 1200), ("BRK-B", -5)],
        2500.5,
    )


@pytest.mark.parametrize(
    "text", ["weight\nACME,0.25", "weight\nACME,25", "weight\nACME,25%", "Peso (%)\nACME,25"]
)
def test_weights_in_any_unit(tmp_path, text):
    (tmp_path / "held.csv").write_text(f"ticker,{text}\n")
    assert read_holdings(tmp_path / "held.csv").positions[0].weight == 0.25


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("ACME,many", "line 2, 'many'"),
        ("ACME,", "no shares"),
        ("ACME,1\nBOLT,1,200", "line 3"),
        ("ACMF,1", "Did you mean ACME"),
    ],
)
def test_a_position_is_never_left_out(workspace, tmp_path, rows, cause):
    (tmp_path / "held.csv").write_text(f"ticker,shares\n{rows}\n")
    with pytest.raises(CitedeskError, match=cause):
        workspace.propose(["ACME"], DAY, holdings="held.csv")


def test_the_trader_and_the_risk_team_see_the_position_and_the_horizon(workspace, server, holdings):
    proposal = workspace.propose(["ACME"], DAY, holdings=holdings, horizon=60, **server.options)
    worth = 100 * close("ACME", DAY)
    facts = proposal.analyses[0].evidence.facts
    assert facts["position_weight"].value == pytest.approx(
        100 * worth / (100_000 + worth + 50 * close("BOLT", DAY))
    )
    assert facts["position_gain"].value == pytest.approx(100 * (worth / 4000 - 1))
    assert all(
        "{position_weight}" in c.text and "{horizon} = 60" in c.text
        for c in server.calls
        if c.role[:4] in ("trad", "risk")
    )
    assert "position_weight" not in server.of("technical")[0].text


def test_the_rule_decides_unless_the_desk_is_asked_to(workspace, server, holdings):
    server.behave = lambda call: (
        answer(call, decision="buy" if "BOLT" in call.text else "nonsense")
        if call.role == "manager"
        else None
    )

    def trades(**settings):
        made = workspace.propose(None, DAY, holdings=holdings, **settings)
        return {trade.ticker: trade for trade in made.trades}

    assert trades(**server.options) == trades()
    by_desk = trades(decide="desk", **server.options)
    assert (by_desk["ACME"].view, by_desk["ACME"].share_change) == (None, 0)
    assert (by_desk["BOLT"].limits, by_desk["BOLT"].share_change % 1) == (["max_position"], 0)
    assert 0.099 < by_desk["BOLT"].target_weight <= 0.1
    assert trades(decide="desk", restricted="bolt", **server.options)["BOLT"].limits == ["restricted"]


def test_it_exports_only_as_approved_and_text_stays_text(workspace, cli, holdings, tmp_path):
    load(workspace, {"names": 'ticker,name,sector\nACME,"=HYPERLINK(""x"")",@SUM(A1)\nBOLT,+1,-2\n'})
    lines = cli(
        "analyze", "--all", "--as-of", DAY, "--holdings", holdings, "--max-position", 0.01, "--json"
    ).out.splitlines()
    run = json.loads(lines[0])["proposal"]["run_id"]
    assert len(lines) == len(TICKERS)
    assert "not approved" in cli("runs", "export", run).err
    assert "max_position" in cli("runs", "approve", run, "--by", "=Ana").out
    rows = list(csv.DictReader(workspace.runs.export(run, "trades.csv").read_text("utf-8-sig").splitlines()))
    texts = [row[name] for row in rows[:2] for name in ("name", "sector", "approved_by")]
    assert all(text.startswith("'") for text in texts)
    assert float(rows[0]["share_change"]) < 0
    assert json.loads(workspace.runs.export(run, "trades.json").read_text())["review"]["by"] == "=Ana"

    with sqlite3.connect(workspace.home / "journal.sqlite") as journal:
        journal.execute(
            "UPDATE documents SET body = replace(body, '\"share_change\":-', '\"share_change\":') WHERE run_id = ?",
            [run],
        )
    with pytest.raises(CitedeskError, match="lost its approval"):
        workspace.runs.export(run, "again.csv")
    assert not (tmp_path / "again.csv").exists()


def test_neither_a_rejection_nor_a_forged_outcome_exports(workspace):
    rejected, forged = (workspace.propose(["ACME"], DAY, capital=1_000).run_id for _ in range(2))
    workspace.runs.reject(rejected, by="Ana")
    with sqlite3.connect(workspace.home / "journal.sqlite") as journal:
        journal.execute("UPDATE runs SET outcome = 'published' WHERE id = ?", [forged])
    for run in (rejected, forged):
        with pytest.raises(CitedeskError, match="runs approve"):
            workspace.runs.export(run)


def test_all_ends_in_one_ranked_table(workspace, cli):
    rows = [
        line.split()
        for line in cli("analyze", "--all", "--as-of", DAY).out.splitlines()
        if line[:4] in TICKERS
    ]
    order = [(int(row[2]), float(row[4])) for row in rows]
    assert (len(rows), order) == (12, sorted(order, reverse=True))


@pytest.mark.parametrize(
    ("said", "action", "agreement"), [("sell buy strong_buy", "buy", 2 / 3), ("sell buy hold", None, 1 / 3)]
)
def test_repeats_agree_or_it_abstains(workspace, server, said, action, agreement):
    decisions = cycle(said.split())
    server.behave = lambda call: answer(call, decision=next(decisions)) if call.role == "manager" else None
    result = workspace.analyze("ACME", DAY, repeat=3, **server.options)
    assert (result.decision and result.decision.action, result.stability.agreement, result.usage.calls) == (
        action,
        agreement,
        36,
    )
    assert "67% of 3 repeats agree" in result.report if action else "abstains" in result.reason
    assert workspace.runs.replay("last").identical


def test_a_decision_is_scored_once_its_horizon_has_passed(workspace, server, cli):
    server.behave = lambda call: answer(call, decision="buy") if call.role == "manager" else None
    for _ in range(2):
        workspace.analyze("ACME", DAY, horizon=20, **server.options)
    early = workspace.runs.score("2024-07-15")
    assert (early.pending, early.decisions) == (1, [])
    record = workspace.runs.score()
    changes = [100 * (close(ticker, "2024-07-16") / close(ticker, DAY) - 1) for ticker in TICKERS]
    ((scored,), tally) = record.decisions, record.hindsight[0]
    assert (scored.return_pct, scored.benchmark_pct) == pytest.approx(
        (changes[0], sum(changes) / 12), abs=1e-5
    )
    assert (record.live, tally.sided, tally.hit_rate) == ([], 1, changes[0] > sum(changes) / 12)
    assert "model: compat:mock" in cli("runs", "score").out
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_a_decision_made_at_the_time_is_kept_apart(workspace, monkeypatch):
    monkeypatch.setattr("citedesk.journal.journal.now", lambda: f"{DAY}T22:00:00+00:00")
    workspace.analyze_many(["ACME"], DAY)
    workspace.analyze_many(["ACME", "BOLT"], "2024-06-07")
    record = workspace.runs.score()
    assert (record.live[0].decisions, record.hindsight[0].decisions) == (1, 2)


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
    assert [(call.role, "outcome_2" in call.text) for call in server.calls] == [
        ("manager", False),
        ("manager", True),
    ]
    assert result.model.comparisons[0].differs == "memory = false"
    largest = dict(result.weights().group_by("strategy").agg(pl.col("weight").abs().max()).rows())
    assert largest["rule_limited"] == pytest.approx(0.1)
    assert largest["rule"] > 0.2


def test_what_the_limits_take_from_a_hold_pays_for_the_buys(workspace):
    ranked = workspace.analyze_many(None, DAY, threshold=0.25)
    buy, hold = (next(r.ticker for r in ranked if r.rule.action == action) for action in ("buy", "hold"))
    proposal = workspace.propose([buy, hold], DAY, holdings={hold: 1_000}, max_volume_share=1, threshold=0.25)
    assert [trade.target_weight for trade in proposal.trades] == pytest.approx([0.1, 0.1], abs=0.005)


def test_a_restricted_list_is_split_however_it_is_written(workspace):
    proposal = workspace.propose(["ACME"], DAY, holdings={"ACME": 100, "BOLT": 100}, restricted="acme; BOLT")
    assert [trade.share_change for trade in proposal.trades] == [0, 0]
    with pytest.raises(CitedeskError, match="not one symbol"):
        workspace.propose(["ACME"], DAY, restricted=["ACME BOLT"])
