"""A saved rule stands beside the desk after its training, and changes nothing else."""

import json
import shutil
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.flows.rechecking import faults_in
from citedesk.flows.saved_rules.folder import RuleFolder
from citedesk.lab.panel import build_panel
from citedesk.records.evidence import action_of
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.fitted import expected_gains, fitted_sides
from tests.lab import test_several_exchanges as several
from tests.support.markets import DAY, TICKERS, full_market, load

END = "2024-05-17"
TRAINED_ON = TICKERS[:-1]
WEIGHTS = {"value": 4, "momentum": 3, "reversal": 6, "news": 5, "sentiment": 2}
SMALL = {"runs": 1, "rounds": 1, "end": END, "universe": TRAINED_ON}

pytestmark = pytest.mark.usefixtures("without_survey", "quick_depth")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("trained"))
    load(workspace, full_market())
    return workspace.home, workspace.backtest(signal_weights=WEIGHTS, **SMALL).run_id


@pytest.fixture
def run(trained):
    return trained[1]


@pytest.fixture
def lab(trained, tmp_path):
    """This workspace has the backtest, and no saved rule yet."""
    shutil.copytree(trained[0], tmp_path / "home")
    return Workspace()


@pytest.fixture
def saved(lab, run):
    return lab.rules.save(run, "Spring")


def save_copy(workspace, saved, name, days_later):
    """Save the rule as if another workspace had trained it for longer."""
    rule = saved.rule.model_copy(update={"trained_until": saved.rule.trained_until + timedelta(days_later)})
    backtest = saved.backtest.model_copy(update={"run_id": "elsewhere", "known_at": rule.trained_until})
    RuleFolder(workspace.home).write(
        saved.model_copy(update={"name": name, "rule": rule, "backtest": backtest})
    )


def every_stock(digest):
    return {stock.ticker: stock for stock in (*digest.stocks, *digest.quiet)}


def test_the_view_is_what_the_backtests_function_gives_whatever_the_workspaces_settings(lab, saved):
    panel = build_panel(lab._runtime.present(), BacktestOptions(universe=TRAINED_ON))
    row = [str(day) for day in panel.days].index(DAY)
    gains, before = (expected_gains(saved.rule, panel.scores, at) for at in (row, row - 1))
    now, then = ([action_of(side) for side in fitted_sides(saved.rule, one)] for one in (gains, before))
    assert {"buy", "sell"} <= set(now)

    stocks = every_stock(lab.digest(TRAINED_ON, DAY, analysts=["news"]))
    assert [stocks[ticker].saved_rule for ticker in TRAINED_ON] == now
    changed = [any(r.code == "saved_rule_changed" for r in stocks[ticker].reasons) for ticker in TRAINED_ON]
    assert changed == list(np.array(now) != then)
    assert any(changed)
    assert lab.runs.verify("last").ok

    view = lab.analyze("BOLT", DAY, analysts=["technical"], universe=TICKERS[:5]).saved_rule
    assert (view.action, view.expected_gain_bp, view.in_universe) == (now[1], pytest.approx(gains[1]), True)


def test_a_rule_from_several_exchanges_ranks_them_together(tmp_path):
    tenth = several.bars().filter(ticker="U0").with_columns(ticker=pl.lit("U9"))
    world = several.workspace_of(tmp_path / "world", several.bars().vstack(tenth))
    run = world.backtest(signal_weights={"reversal": 20}, end="2024-04-19", runs=1, rounds=1).run_id
    saved, panel = world.rules.save(run, "world"), several.panel_of(world)
    view = world.analyze("L1.L", panel.view.cutoff).saved_rule
    expected = expected_gains(saved.rule, panel.scores)[panel.grid.companies.index("L1.L")]
    assert expected
    assert view.expected_gain_bp == pytest.approx(expected)


def test_up_to_the_end_of_its_training_a_rule_shows_nothing_that_it_learnt(lab, run):
    report, digest = lab.analyze("ACME", END), lab.digest(TICKERS, END, afresh=True)
    saved = lab.rules.save(run, "Spring")
    again = lab.analyze("ACME", END)
    assert again.report.replace(again.run_id, report.run_id) == report.report
    given = {name for name, value in again.to_json()["saved_rule"].items() if value not in (None, {})}
    assert given == {"name", "trained_until", "why_no_view"}
    assert "saved" not in lab.digest(TICKERS, END, afresh=True).report.lower()
    assert "saved_rule" not in json.dumps(digest.to_json())

    just_after = lab.digest(TICKERS, saved.rule.trained_until + timedelta(seconds=1), afresh=True)
    assert all(stock.saved_rule and not stock.reasons for stock in every_stock(just_after).values())


def test_a_held_out_result_is_not_shown_before_it_was_known(lab):
    result = lab.backtest(signal_weights=WEIGHTS, holdout="2024-04-05", **SMALL)
    lab.rules.save(result.run_id, "held")
    within = lab.analyze("ACME", "2024-04-19")
    assert within.saved_rule.action
    assert within.saved_rule.backtest is None
    assert "its result is not shown" in within.report
    assert lab.digest(["ACME"], DAY).saved_rule.backtest.finding == result.verdict.finding


def test_a_note_traces_the_view_and_outlives_the_rule(lab, saved):
    result = lab.analyze("LYNX", DAY, depth="full", lang="es")
    assert "Esta acción está fuera del universo con el que se entrenó." in result.report
    total = result.note.figures["saved_rule_expected_gain"]
    assert total.value == pytest.approx(result.saved_rule.expected_gain_bp)

    lab.rules.remove("spring")
    assert lab.runs.verify(result.run_id).problems == []
    assert lab.runs.replay(result.run_id).identical

    other = "sell" if result.saved_rule.action == "buy" else "buy"
    for forgery, fault in [
        ({"action": other}, "view is not what"),
        ({"trained_until": result.evidence.cutoff}, "within its training"),
        ({"buy_above_bp": 10.5}, "saved_rule_buy_above is not in the evidence"),
    ]:
        forged = result.model_copy(update={"saved_rule": result.saved_rule.model_copy(update=forgery)})
        assert fault in " ".join(faults_in(forged, same_version=False))


def test_no_prompt_and_no_trade_depends_on_it(lab, saved, server):
    without = lab.propose(["ACME"], DAY, saved_rule="none", **server.options)
    prompts = server.prompts()
    server.calls.clear()
    beside = lab.propose(["ACME"], DAY, **server.options)
    assert server.prompts() == prompts
    assert beside.trades == without.trades
    assert not without.saved_rule
    assert beside.saved_rule["ACME"].action


def test_each_date_gets_the_last_rule_trained_before_it_unless_one_is_chosen(lab, saved):
    def in_use(day, **settings):
        about = lab.digest(["ACME"], day, **settings).saved_rule
        return about and about.name

    save_copy(lab, saved, "summer", days_later=28)
    assert (in_use(DAY), in_use("2024-06-21")) == ("Spring", "summer")
    lab.rules.use("SPRING")
    assert in_use("2024-06-21") == "Spring"
    assert in_use(DAY, saved_rule="summer") is None
    assert lab.rules.remove("spring").in_use == "auto"
    lab.rules.use("none")
    assert in_use("2024-06-21") is None


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace('"trained_until": "2024', '"trained_until": "2021'), "was changed"),
        (lambda text: text[:200], "is damaged"),
        (lambda text: "[]", "is damaged"),
    ],
)
def test_an_edited_file_is_refused(lab, saved, edit, cause):
    file = lab.home / "rules/Spring.json"
    file.write_text(edit(file.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(CitedeskError, match=cause):
        lab.rules.show("spring")
    assert [one.name for one in lab.rules.list().unreadable] == ["Spring"]
    assert lab.rules.remove("spring").unreadable == []


def test_a_new_checksum_does_not_move_the_training(lab, saved):
    earlier = saved.rule.model_copy(update={"trained_until": saved.rule.trained_until - timedelta(365)})
    RuleFolder(lab.home).write(saved.model_copy(update={"rule": earlier}))
    with pytest.raises(CitedeskError, match="not what its backtest"):
        lab.analyze("ACME", DAY)
    digest = lab.digest(["ACME"], DAY)
    assert (digest.saved_rule, digest.problems[0].code) == (None, "bad_rule")


@pytest.mark.parametrize(
    ("verdict", "words", "presses"),
    [
        ({"finding": "edge"}, "found an edge", True),
        ({"finding": "no_edge"}, "found no edge.", False),
        ({"finding": "no_edge", "likely_leak": True}, "likely a leak", False),
    ],
)
def test_a_digest_gives_the_finding_and_only_an_edge_makes_a_change_pressing(
    lab, saved, verdict, words, presses
):
    backtest = saved.backtest.model_copy(update={"run_id": "elsewhere", "likely_leak": False} | verdict)
    RuleFolder(lab.home).write(saved.model_copy(update={"backtest": backtest}))
    digest = lab.digest(TRAINED_ON, DAY)
    assert words in digest.report
    assert bool(digest.stocks) == presses


def test_what_cannot_be_saved_is_refused_with_the_reason(lab, saved, run):
    for name in ("../out", "a/b", "", "NUL", "None", "x" * 41):
        with pytest.raises(CitedeskError, match="cannot name a rule"):
            lab.rules.save(run, name)
    with pytest.raises(CitedeskError, match="--replace"):
        lab.rules.save(run, "SPRING")
    lab.rules.save(run, "SPRING", replace=True)
    own = full_market()["prices"].select("date", "ticker", "close").filter(pl.col("ticker") != "LYNX")
    with pytest.raises(CitedeskError, match="your own signal 'custom'"):
        lab.rules.save(lab.backtest(signal=own, signal_weights={"custom": 1}, **SMALL).run_id, "own")
    with pytest.raises(CitedeskError, match="not a finished backtest"):
        lab.rules.save(lab.digest(["ACME"], END).run_id, "digest")
    assert [one.name for one in lab.rules.list().rules] == ["SPRING"]


def test_a_rule_that_gives_your_own_signal_no_weight_can_be_saved(lab, saved):
    own = full_market()["prices"].select("date", "ticker", "close").filter(pl.col("ticker") != "LYNX")
    tested = lab.backtest(signal=own, signal_weights=WEIGHTS | {"custom": 0}, **SMALL)
    assert lab.rules.save(tested.run_id, "Beside").stocks == saved.stocks


def test_the_commands(lab, run, cli):
    assert "for dates after 2024-05-17 20:00 UTC" in cli("rules", "save", run, "spring").out
    assert "spring" in cli("rules", "list").out
    assert "set by hand" in cli("rules", "show", "spring").out
    assert cli("rules", "use", "autumn", "--json").json["error"]["code"] == "not_found"
    shown = " ".join(cli("analyze", "ACME", "LYNX", "--as-of", DAY, "--decide", "rule").out.split())
    assert (
        shown.count("Outside the universe that it was trained on: LYNX.") == 2
    )  # the ranking and the proposal
    assert "Its own backtest" in shown
    assert cli("rules", "remove", "spring", "--json").json["rules"] == []
