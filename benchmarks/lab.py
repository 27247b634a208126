"""The simulated desk against plain NumPy, the default backtest, and the sample market's planted effects."""

import numpy as np

from benchmarks.measure import Row, command, cpu_time, public_data
from citedesk import Workspace, write_sample
from citedesk.lab.odds import DeskSetting
from citedesk.lab.panel import build_panel
from citedesk.lab.simulation import read_once, simulate
from citedesk.lab.tracks import track
from citedesk.records.evidence import ANALYSTS
from citedesk.risk.engine import book
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.rule import sides_of

SEEDS = 10


def run(folder):
    course = Workspace(folder / "course")
    course.import_data(public_data("course-sample"))
    options = BacktestOptions(runs=100)
    panel = build_panel(course._runtime.present(), options)
    scores, settings = panel.scores, [DeskSetting(rounds, filtered=True) for rounds in options.rounds]
    ours = cpu_time(
        lambda: simulate(scores.values, scores.seated, panel.live, panel.returns, settings, options)
    )
    plain = cpu_time(lambda: _plain_sweep(panel, options), repeats=1)
    yield Row(
        "rounds 1, 2, 3, 5, 10 × 100 runs on 366 × 120", ours, "s", baseline=Row("plain NumPy", plain, "s")
    )
    yield Row("its speed-up", plain / ours, "×", least=10)
    baseline = Row(
        "one run of one round", command(course.home, "backtest", "--runs", 1, "--rounds", 1).cpu_seconds, "s"
    )
    yield Row(
        "a default backtest of the course sample, CPU",
        command(course.home, "backtest").cpu_seconds,
        "s",
        2,
        baseline=baseline,
    )
    yield Row("`demo`", command(folder, "demo", repeats=1).seconds, "s", 30)

    for effects, bounds in ((0, {"most": 1}), (1, {}), (5, {"least": 9})):
        results = [_sample_backtest(folder / f"{effects}-{seed}", effects, seed) for seed in range(SEEDS)]
        edges = [result.verdict.finding for result in results].count("edge")
        yield Row(f"seeds of {SEEDS} in which an edge is claimed, effects × {effects}", edges, **bounds)
        for name in ANALYSTS if effects == 1 else ():
            ic = np.mean([result.signals[name].ic for result in results])
            yield Row(f"mean {name} IC over those seeds", ic, least=0.01, most=0.02)


def _plain_sweep(panel, options):
    random = np.random.default_rng(0)
    for rounds in options.rounds:
        for _ in range(options.runs):
            total = first = read_once(panel.scores.values, random)
            for _ in range(rounds - 1):
                total = total + read_once(panel.scores.values, random)
            sides = sides_of(total.mean(axis=2) / rounds, first.std(axis=2), options)
            track(book(sides, options.long_only), panel.returns, options)


def _sample_backtest(home, effects, seed):
    workspace = Workspace(home)
    workspace.import_data(*write_sample(home / "sample", effects=effects, seed=seed))
    return workspace.backtest(rounds=1, runs=1)
