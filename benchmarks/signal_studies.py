"""What the studies of signals add to a default backtest, and what they take at 3,000 stocks × 20 years."""

import tracemalloc

import numpy as np

from benchmarks.measure import Row, cpu_time
from citedesk import Workspace, write_sample
from citedesk.lab.backtest import Experiment
from citedesk.lab.panel import build_panel
from citedesk.lab.signal_studies import Outcomes, Signal, study, study_signals
from citedesk.settings.backtest import BacktestOptions

SHAPE = (20 * 52, 3_000)
COVERAGE = {"fundamental": 1, "technical": 1, "news": 0.5, "sentiment": 0.6}


def run(folder):
    workspace, options = Workspace(folder / "home"), BacktestOptions()
    write_sample(folder / "sample")
    workspace.import_data(folder / "sample")
    experiment = Experiment(build_panel(workspace._runtime.present(), options), options)
    studies, whole = cpu_time(lambda: study_signals(experiment)), cpu_time(workspace.backtest)
    yield Row("the studies of the sample market, CPU", studies, "s", baseline=Row("its backtest", whole, "s"))
    yield Row("their share of that backtest", 100 * studies / whole, "%", most=10)

    signals, outcomes = _large_panel()
    yield Row(
        "four signals on 3,000 stocks × 20 years, CPU", cpu_time(lambda: study(signals, outcomes)), "s", 3
    )
    tracemalloc.start()
    study(signals, outcomes)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    yield Row("the most memory that they hold", peak, "MB", 25)


def _large_panel():
    """Return random signals, laid out in memory as a panel's scores are, and random returns."""
    random = np.random.default_rng(0)
    scores, returns = random.normal(size=(*SHAPE, len(COVERAGE))), random.normal(0, 0.04, SHAPE)[:-1]
    signals = {
        name: Signal(scores[..., place], random.random(SHAPE) < share)
        for place, (name, share) in enumerate(COVERAGE.items())
    }
    return signals, Outcomes(np.ones(SHAPE, dtype=bool), returns, returns, 52)
