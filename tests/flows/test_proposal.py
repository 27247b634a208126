"""A proposal sizes decisions against holdings, and exports only once it is approved."""

import csv
import json
import sqlite3

import polars as pl
import pytest

from citedesk import CitedeskError
from tests.support.markets import DAY, TICKERS, full_market, load
from tests.support.model_server import answer

HOLDINGS = "ticker,shares,cost basis\nACME,100,4000\nBOLT,50,\nCASH,100000,\n"


@pytest.fixture
def holdings(tmp_path):
    (tmp_path / "held.csv").write_text(HOLDINGS)
    return "held.csv"


def close(ticker, day):
    return full_market()["prices"].filter(pl.col("date").cast(pl.String) == day, ticker=ticker)["close"][0]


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
    for role in ("trader", "risk_aggressive", "risk_neutral", "risk_conservative"):
        (call,) = server.of(role)
        assert "{position_weight}" in call.text
        assert "{horizon} = 60" in call.text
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
    assert by_desk["ACME"].view is None
    assert by_desk["ACME"].share_change == 0
    assert by_desk["BOLT"].limits == ["max_position"]
    assert by_desk["BOLT"].share_change % 1 == 0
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
