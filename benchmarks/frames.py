"""The frames of the default sample market, and signal functions that ask for them at each decision."""

from datetime import timedelta

import polars as pl

from benchmarks.measure import Row, cpu_time
from citedesk import Workspace, write_sample
from citedesk.lab.custom import lay_out
from citedesk.lab.panel import build_panel
from citedesk.settings.backtest import BacktestOptions

TABLES = {
    "prices": lambda frames: frames.prices(),
    "statements": lambda frames: frames.statements(),
    "stories": lambda frames: frames.stories(),
    "weekly scores": lambda frames: frames.scores(),
    "weekly momentum and volatility": lambda frames: frames.factors(names="momentum_12_1,volatility_20d"),
    "weekly P/E": lambda frames: frames.factors(names="pe_ratio"),
    "every factor, weekly": lambda frames: frames.factors(),
}
SIGNALS = {
    "the closes": lambda closes: closes.drop("date").row(-1, named=True),
    "60 days' returns": lambda frames: frames.returns(last=60).group_by("ticker").agg(pl.sum("return")),
    "all prices": lambda frames: frames.prices().group_by("ticker").agg(pl.last("close")),
    "two weeks' stories": lambda frames: frames.stories(start=timedelta(14)).group_by("ticker").len(),
    "revenues": lambda frames: frames.statements(items="revenue").group_by("ticker").agg(pl.last("value")),
    "the scores": lambda frames: frames.scores(last=1).select("ticker", "verdict"),
}


def run(folder):
    workspace = Workspace(folder / "home")
    workspace.import_data(*write_sample(folder / "sample"))
    for name, table in TABLES.items():
        yield Row(f"{name}, CPU", cpu_time(lambda table=table: table(workspace.frames()), repeats=1), "s")
    panel = build_panel(workspace._runtime.present(), BacktestOptions())
    for name, signal in SIGNALS.items():
        seconds = cpu_time(lambda signal=signal: lay_out(signal, panel, carry=False), repeats=1)
        yield Row(f"a signal from {name} on {len(panel.days)} dates, CPU", seconds, "s")
