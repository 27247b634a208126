"""How often the verdict claims an edge where there is none, and how often it finds one that was planted."""

import shutil
from collections import Counter, defaultdict

from benchmarks.measure import Row
from citedesk.lab.books import signal_sides
from citedesk.risk.engine import book
from citedesk.settings.backtest import BacktestOptions
from tests.support.factor_markets import (
    KINDS,
    best_of,
    blurred,
    factor_returns,
    future_return,
    highest_betas,
    judged,
    panel_of,
    past_return,
    workspace_of,
)
from tests.support.markets import sample

FIRST_SEED, MARKETS, PLANTED = 70_000, 200, 10
GRID = {"threshold": [0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.2, 1.35, 1.5, 1.65], "min_hold": [1, 2, 4, 8, 13]}


def run(folder):
    yield from _without_alpha(folder)
    yield from _with_planted_effects(folder)
    yield from _with_peeks(folder)


def _without_alpha(folder):
    edges, first_test, leaks = Counter(), Counter(), 0
    for number in range(MARKETS):
        returns = factor_returns(FIRST_SEED + number, KINDS[number % len(KINDS)])
        panel = panel_of(workspace_of(folder / "market", returns))
        momentum = book(signal_sides(past_return(panel, 60)), long_only=True)
        found = {
            "the rule": judged(panel),
            "the rule, no costs": judged(panel, cost_bp=0),
            "the rule, long only, no costs": judged(panel, cost_bp=0, long_only=True),
            "the highest betas, no costs": judged(panel, weights=highest_betas(panel), cost_bp=0),
            "long-only momentum, no costs": judged(panel, weights=momentum, cost_bp=0),
            "`fitted`": judged(panel, fit=True),
            "`fitted`, no costs": judged(panel, fit=True, cost_bp=0),
            "the best of 50 points, no costs": best_of(
                panel, BacktestOptions(cost_bp=0, long_only=number % 8 < 4), GRID
            ),
        }
        for name, judgement in found.items():
            edges[name] += judgement.verdict.finding == "edge"
            first_test[name] += judgement.confidence.deflated_sharpe >= 0.95
            leaks += judgement.verdict.likely_leak
        shutil.rmtree(folder / "market")
    for name, count in edges.items():
        baseline = Row("with one fixed beta", 100 * first_test[name] / MARKETS, "%")
        yield Row(
            f"edges in {MARKETS} markets with no alpha: {name}",
            100 * count / MARKETS,
            "%",
            7,
            baseline=baseline,
        )
    yield Row("likely leaks among all of those", leaks, most=0)


def _with_planted_effects(folder):
    labels = defaultdict(list)
    for number in range(PLANTED):
        panel = panel_of(
            sample(folder / f"planted-{number}", effects=5, years=5, companies=60, seed=FIRST_SEED + number)
        )
        found = {
            "the rule": judged(panel),
            "`fitted`": judged(panel, fit=True),
            "the best of 50 points": best_of(panel, BacktestOptions(), GRID),
            "the four scores' sum as a user's signal": judged(panel, signal=panel.scores.values.sum(axis=2)),
            "weekly reversal as a user's signal, no costs": judged(
                panel, signal=-past_return(panel, 5), cost_bp=0
            ),
        }
        for name, judgement in found.items():
            labels[name].append(judgement.verdict.label)
    for name, found in labels.items():
        yield Row(f"edges in {PLANTED} sample markets, effects × 5: {name}", found.count("edge"), least=9)


def _with_peeks(folder):
    workspaces = [
        workspace_of(folder / f"peek-{number}", factor_returns(FIRST_SEED + number, "stormy boom", stocks=60))
        for number in range(3)
    ]
    for every, sessions in (("daily", 1), ("weekly", 5), ("monthly", 21)):
        peeks, honest = [], []
        for workspace in workspaces:
            panel = panel_of(workspace, every=every, fill="close")
            whole = future_return(panel, sessions)
            signals = [whole, blurred(whole, 0.3), *(future_return(panel, days) for days in (2, 63, 252))]
            signals.append(blurred(future_return(panel, 1), 0.5))
            peeks += [judged(panel, signal=one, every=every, fill="close").verdict for one in signals]
            honest.append(judged(panel, signal=blurred(whole, 0.1), every=every, fill="close").verdict)
        yield Row(
            f"peeks of {len(peeks)} that are flagged, {every}",
            sum(v.likely_leak for v in peeks),
            least=len(peeks),
        )
        yield Row(
            f"signals of {len(honest)} with an IC of 0.1 that are flagged, {every}",
            sum(v.likely_leak for v in honest),
            most=0,
        )
