"""The sample market, one decision and a backtest, in a workspace of their own."""

from collections.abc import Callable
from pathlib import Path

from citedesk.ingest.sample import write_sample
from citedesk.records.lab import Backtest
from citedesk.records.runs import Analysis
from citedesk.workspace.api import Workspace

DAY = "2025-05-09"


def run_demo(home: Path, on_progress: Callable[[str, float], None]) -> tuple[Analysis, Backtest]:
    workspace = Workspace(home, model="rules")
    on_progress("making up a market", 0)
    files = write_sample(home / "sample")
    workspace.import_data(
        *files, on_progress=lambda doing, share: on_progress(f"importing: {doing}", 0.2 + share / 2)
    )
    on_progress("analyzing", 0.7)
    # A stock on which there is something to show: the rule takes a side, and every analyst has data.
    tickers = workspace._runtime.present().listed
    packs = (
        found
        for found in workspace._runtime.gather(list(tickers), DAY, workspace._runtime.settings)
        if not isinstance(found, Exception)
    )
    ticker = next(
        (pack.ticker for pack in packs if pack.rule.action != "hold" and pack.news and pack.posts),
        min(tickers),
    )
    analysis = workspace.analyze(ticker, DAY)
    on_progress("backtesting", 0.8)
    return analysis, workspace.backtest()
