"""`demo` makes the sample market, one research note and a backtest, in a workspace of their own."""

from pathlib import Path

from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.backtest.flow import BacktestFlow
from citedesk.flows.data import import_files
from citedesk.ingest.sample import write_sample
from citedesk.ingest.sample.filings import write_filings
from citedesk.records.evidence import Evidence
from citedesk.records.lab import Demo
from citedesk.records.runs import OnShare, ignore_progress
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_for_each
from citedesk.settings.models import RULES

DAY = "2025-05-09"


def run_demo(home: Path, on_progress: OnShare | None) -> Demo:
    """Make up a market in that folder, and run on it."""
    runtime, report = Runtime(home, {"model": RULES}), on_progress or ignore_progress
    report("making up a market", 0)
    files = write_sample(home / "sample")
    import_files(
        runtime, files, lambda doing, share: report(f"importing: {doing}", 0.2 + share / 2), dry_run=False
    )
    report("analyzing", 0.7)
    ticker = _worth_showing(runtime)
    import_files(runtime, write_filings(home / "sample", [ticker]), None, dry_run=False)
    analysis = wait_for(AnalyzeFlow(runtime).execute_one(ticker, DAY))
    report("backtesting", 0.8)
    return Demo(home=str(home), analysis=analysis, backtest=BacktestFlow(runtime).execute_blocking())


def _worth_showing(runtime: Runtime) -> str:
    """Pick a stock on which the rule takes a side, and every analyst has data."""
    market = runtime.present()
    for found in evidence_for_each(market, list(market.listed), DAY, runtime.settings):
        if isinstance(found, Evidence) and found.rule.action != "hold" and found.news and found.posts:
            return found.ticker
    return min(market.listed)
