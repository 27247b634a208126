"""This module quotes an order, and says whether it fits under its caps."""

from typing import Literal

from citedesk.records.lab import Effort, Quote
from citedesk.records.portfolio import Holdings
from citedesk.web.caps import CapInForce, caps_in_force
from citedesk.web.work import Order
from citedesk.workspace.api import Workspace

Fit = Literal["free", "no_cap", "fits", "tight", "too_low"]


class WorkQuote(Quote):
    """This is a quote, with the caps that the work would run under."""

    tickers: list[str]
    """These stocks share the caps. A backtest lists none."""
    left_out: list[str]
    """These stocks of the watchlist have no prices."""
    caps: list[CapInForce]
    fit: Fit
    """It `fits` if the caps hold its ceiling, is `tight` if they hold only the expected effort, or is `too_low`."""
    holdings: Holdings | None
    """These are a proposal's holdings, as they were read."""


def quote_order(workspace: Workspace, order: Order) -> WorkQuote:
    """Say what an order would take. No model is called."""
    work = order.work
    quote = workspace.quote_flow(work.kind, order.tickers, work.as_of, **order.settings)
    caps = caps_in_force(workspace, work.model or workspace.settings.model, work.caps)
    if work.kind == "backtest" and not caps and quote.ceiling.cost_usd:
        caps = [CapInForce(name="max_cost", value=quote.ceiling.cost_usd, set_by="quote")]
    return WorkQuote(
        **dict(quote),
        tickers=order.tickers,
        left_out=workspace.watchlists.get(work.watchlist).unknown if work.watchlist else [],
        caps=caps,
        fit=_fit(quote, caps),
        holdings=order.holdings,
    )


def _fit(quote: Quote, caps: list[CapInForce]) -> Fit:
    if not quote.ceiling.calls:
        return "free"
    if not caps:
        return "no_cap"
    if _is_within(quote.ceiling, caps):
        return "fits"
    return "tight" if _is_within(quote.expected, caps) else "too_low"


def _is_within(effort: Effort, caps: list[CapInForce]) -> bool:
    needed = {"max_calls": effort.calls, "max_cost": effort.cost_usd or 0}
    return all(needed[cap.name] <= cap.value for cap in caps)
