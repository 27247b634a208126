"""The fitted strategy against the rule, on sample markets that it was not developed on, and on real data."""

from benchmarks.measure import Row, public_data
from citedesk import Workspace, write_sample

UNSEEN_SEEDS = range(9001, 9011)


def run(folder):
    wins = 0
    for seed in UNSEEN_SEEDS:
        workspace = Workspace(folder / str(seed))
        workspace.import_data(*write_sample(workspace.home / "sample", seed=seed))
        row = _against_the_rule(f"seed {seed}", workspace)
        wins += row.value > row.baseline.value
        yield row
    yield Row(f"seeds of {len(UNSEEN_SEEDS)} in which fitted beats the rule", wins, least=8)
    real = Workspace(folder / "stocknet")
    real.import_data(public_data("stocknet-2014"))
    yield _against_the_rule("stocknet-2014", real)


def _against_the_rule(name, workspace):
    same = workspace.backtest(fit=True, rounds=1, runs=1).fit.same_dates
    rule = Row("the rule on the same dates", same.rule.sharpe_net)
    return Row(f"net Sharpe of fitted, {name}", same.fitted.sharpe_net, baseline=rule)
