"""Earlier trials raise the bar, an outlier does not set it, and setting one aside leaves a trace."""

from datetime import date
from pathlib import Path

import pytest

from citedesk import CitedeskError
from citedesk.lab.trials import earlier_trials, hurdle, trial_documents
from citedesk.present.backtest.tables import backtest_tables
from citedesk.records.lab import Trial
from citedesk.records.scrutiny import SetAside
from tests.support.factor_markets import (
    blurred,
    factor_returns,
    future_return,
    judged,
    panel_of,
    workspace_of,
)

QUICK = {"runs": 1, "rounds": 1}


def trials(*sharpes, **fields):
    span = {"start": date(2010, 1, 1), "end": date(2030, 1, 1), "tickers": ["SAA"]}
    return [
        Trial(fingerprint=f"{place}", sharpe=ratio, **span | fields) for place, ratio in enumerate(sharpes)
    ]


@pytest.mark.parametrize("usual", [[0.5], [0.1, 0.9, -0.4], [0.1, 0.9, -0.4, 1.2, -0.8, 0.3, 0.0]])
@pytest.mark.parametrize("outlier", [25, -25])
def test_one_outlier_hardly_moves_the_hurdle(usual, outlier):
    assert hurdle(trials(*usual, outlier), 260, 52) < 1.3 * hurdle(trials(*usual, 1.0), 260, 52)


def test_a_leak_is_not_counted_and_an_edge_that_rests_on_a_set_aside_search_says_so(tmp_path):
    panel = panel_of(workspace_of(tmp_path, factor_returns(0)), fill="close")
    options = {"signal": blurred(future_return(panel, 5), 0.05), "fill": "close", "cost_bp": 0}
    alone = judged(panel, **options)
    assert alone.verdict.finding == "edge"
    leak = judged(panel, **options | {"signal": future_return(panel, 5)}).trial
    after_leak = judged(panel, [leak], **options).confidence
    assert (after_leak.hurdle_sharpe, after_leak.leaks_left_out) == (0, 1)
    assert judged(panel, trials(0, count=100_000), **options).verdict.finding != "edge"
    note = SetAside(run_id="search", reason="Never mind.", at="2025-01-01T00:00:00Z")
    laundered = judged(panel, trials(0, count=100_000, set_aside=note), **options).verdict
    assert "only because trials were set aside" in laundered.text
    assert laundered.warnings == [
        "Set aside: 100,000 trials on this data, in run search. The reason given: Never mind."
    ]


def test_a_trial_is_set_aside_and_restored_in_the_open(workspace, cli):
    mistake = workspace.backtest(cost_bp=100, **QUICK).run_id
    reason = "<b>{typo}</b> in the cost"
    assert (
        cli("trials", "set-aside", "last", "--reason", f"\x1b{reason}\n", "--json").json["run_id"] == mistake
    )
    later = workspace.backtest(**QUICK)
    assert later.confidence.configurations == 1
    assert backtest_tables(later)["set_aside"].rows[0][::3] == [mistake, reason]
    assert "&lt;b&gt;{typo}&lt;/b&gt; in the cost" in Path(later.files["html"]).read_text(encoding="utf-8")
    assert [bool(run["set_aside"]) for run in cli("trials", "list", "--json").json["trials"]] == [False, True]
    assert workspace.runs.verify(mistake).problems == []

    assert workspace.trials.restore(mistake).set_aside is None
    assert workspace.backtest(**QUICK).confidence.configurations == 2
    kinds = [event.kind for event in workspace.runs.get(mistake).events]
    assert kinds[-3:] == ["finished", "trial_set_aside", "trial_restored"]
    assert workspace.runs.verify(mistake).problems == []
    for attempt, message in (
        (lambda: workspace.trials.restore(mistake), "is not set aside"),
        (lambda: workspace.trials.set_aside(mistake, " - "), "Give a reason"),
        (lambda: workspace.trials.set_aside("nothing", "A bug."), "There is no run"),
    ):
        with pytest.raises(CitedeskError, match=message):
            attempt()


def test_one_run_can_journal_many_trials(empty):
    tried = [*trials(0.1, 0.2), *trials(0.3, tickers=["SAB"])]
    with empty._runtime.run("backtest", model="simulated", settings={}) as run:
        run.finish({}, documents=trial_documents(tried))
    assert earlier_trials(empty._runtime.journal) == [
        one.model_copy(update={"run_id": run.id}) for one in tried
    ]
