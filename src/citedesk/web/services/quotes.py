"""This module quotes an order, and says whether it fits under its caps."""

import math
from collections.abc import Mapping
from typing import Literal

from citedesk.records.lab import Effort, Quote
from citedesk.records.portfolio import Holdings
from citedesk.web.services.caps import CapInForce, caps_in_force, ceilings
from citedesk.web.services.requests import Work
from citedesk.web.services.work import Order
from citedesk.workspace.api import Workspace

Fit = Literal["free", "no_cap", "fits", "likely", "tight", "too_low"]
_WITH_REDRAFTS = 1.1


class WorkQuote(Quote):
    """This is a quote, with the caps that the work would run under."""

    tickers: list[str]
    """These stocks share the caps. A backtest lists none."""
    left_out: list[str]
    """These stocks of the watchlist have no prices."""
    caps: list[CapInForce]
    fit: Fit
    """It `fits` if the caps hold its ceiling, and is `likely` to if they reach `safe_caps`.

    Below those it is `tight`, and below the expected effort the caps are `too_low`.
    """
    safe_caps: dict[str, float]
    """These values of `max_calls` and `max_cost` should be enough."""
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
        safe_caps=_safe_caps(quote),
        holdings=order.holdings,
    )


def caps_to_offer(workspace: Workspace, work: Work, quote: WorkQuote) -> dict[str, float]:
    """Return the safe value of each cap that is below it, or nothing if a ceiling would not allow those."""
    if not _is_within(quote.safe_caps, ceilings(workspace, work.model or workspace.settings.model)):
        return {}
    return {
        cap.name: quote.safe_caps[cap.name] for cap in quote.caps if cap.value < quote.safe_caps[cap.name]
    }


def _fit(quote: Quote, caps: list[CapInForce]) -> Fit:
    if not quote.ceiling.calls:
        return "free"
    if not caps:
        return "no_cap"
    if _is_within(_as_caps(quote.ceiling), caps):
        return "fits"
    if _is_within(_safe_caps(quote), caps):
        return "likely"
    return "tight" if _is_within(_as_caps(quote.expected), caps) else "too_low"


def _safe_caps(quote: Quote) -> dict[str, float]:
    """A call is sent only if the most that it could cost is under the cap, so the last one needs that much room."""
    expected, most = quote.expected, quote.ceiling
    room_for_a_call = (most.cost_usd or 0) / max(most.calls, 1)
    cost = min((expected.cost_usd or 0) * _WITH_REDRAFTS + room_for_a_call, most.cost_usd or 0)
    calls = min(math.ceil(expected.calls * _WITH_REDRAFTS), most.calls)
    return {"max_calls": calls, "max_cost": math.ceil(cost * 100) / 100}


def _as_caps(effort: Effort) -> dict[str, float]:
    return {"max_calls": effort.calls, "max_cost": effort.cost_usd or 0}


def _is_within(needed: Mapping[str, float], caps: list[CapInForce]) -> bool:
    return all(needed[cap.name] <= cap.value for cap in caps)
