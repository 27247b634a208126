"""This module finds what would keep work from starting, before it is queued."""

from collections.abc import Mapping, Sequence
from typing import Any

from citedesk.flows.holdings import HoldingsSource
from citedesk.flows.proposal import ProposalFlow
from citedesk.flows.registry import load_flow
from citedesk.market.cutoff import When
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime


def check_start(
    runtime: Runtime,
    kind: str,
    tickers: Sequence[str] | None,
    as_of: When,
    holdings: HoldingsSource,
    columns: Mapping[str, str] | None,
    save_rule: str | None,
    settings: Mapping[str, Any],
) -> None:
    """Raise the errors that a quote passes over, such as a missing key or holdings in conflict."""
    if kind == "proposal":
        ProposalFlow(runtime, settings).portfolio_for(tickers, as_of, holdings, columns)
    if save_rule is not None:
        from citedesk.flows.backtest.flow import BacktestFlow

        BacktestFlow(runtime, settings).check_saving(save_rule, has_own_signals=False)
    wait_for(load_flow(kind, runtime, settings).check_models())
