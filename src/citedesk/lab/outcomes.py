"""This module measures the return that followed a decision, or says what is still missing for that."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from citedesk.desk.roles import VIEWS
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices, Times, moment_of, stamp
from citedesk.market.exchange_rates import rate_symbols
from citedesk.market.identity import Company
from citedesk.market.prices import Floats, Mask, price_grid
from citedesk.market.rate_history import RateHistory
from citedesk.market.schema import PRICES
from citedesk.market.symbols import BENCHMARKS
from citedesk.records.evidence import ANALYSTS, SIDES
from citedesk.records.portfolio import Awaited, Waiting
from citedesk.records.runs import Analysis
from citedesk.signals.scores import FEWEST_PEERS

USUAL_HORIZON = 20
_MOST_NAMED = 40
_GONE_AFTER = 20
"""A stock counts as delisted this many sessions past the horizon. Until then it may only be awaiting a fetch."""


def outcome_of(
    market: AsOf, result: Analysis, made_at: datetime, benchmark: str | None
) -> dict[str, Any] | Waiting:
    """Return a decision's outcome as a row for the store, or else what it is waiting for.

    The return counts dividends. It runs from the stock's first real close at or after the cutoff, to its first
    one that is a whole horizon later. The benchmark's runs between the same two moments.
    """
    assert result.decision is not None
    evidence, cutoff, horizon = result.evidence, result.evidence.cutoff, _horizon(result)
    calendar, company = market.calendar(evidence.exchange), market.at(cutoff).find(evidence.ticker)
    first = int(np.searchsorted(calendar.closes, stamp(cutoff)))
    traded = _sessions_traded(market, company, calendar, first) if company else np.empty(0, dtype=np.intp)
    start = int(traded[0]) if len(traded) else first
    due = start + horizon

    def waiting(awaited: Awaited, session: int, reason: str, symbols: Sequence[str] = ()) -> Waiting:
        about = {"run_id": result.run_id, "ticker": evidence.ticker, "as_of": result.as_of}
        return Waiting(
            **about, waits_for=awaited, until=calendar.day(session), symbols=symbols, reason=reason
        )

    if due > calendar.session_at(market.cutoff):
        reason = f"The horizon ends at the close of {calendar.day(due)}. Score again as of then or later."
        return waiting("horizon", due, reason)
    peers, name = _benchmark(market, result, benchmark)
    reached = traded[traded >= due]
    delisted = len(traded) > 0 and not len(reached) and _went_on(market, peers, calendar, due + _GONE_AFTER)
    if company is None or not (len(reached) or delisted):
        symbol = market.symbol(company) if company else evidence.ticker
        have = f"end on {calendar.day(traded[-1])}" if len(traded) else "have no close since the decision"
        reason = f"The prices of {symbol} {have}, and must reach {calendar.day(due)}. {_get([symbol])}"
        return waiting("prices", due, reason, [symbol])

    end = due if delisted else int(reached[0])
    moments = calendar.closes[[start, end]]
    view, days = market.at(moment_of(moments[1])), f"{calendar.day(start)} and {calendar.day(end)}"
    if not peers:
        fix = f"{_get([name])} Or name another" if name else "Name one"
        reason = f"There are no prices of a benchmark for {days}. {fix} with --benchmark."
        return waiting("benchmark", end, reason, [name] if name else [])
    changes, complete = _total_returns(view, peers, moments)
    # A few peers may have been delisted. Where most lack a close, their prices are only out of date.
    if 2 * complete.sum() <= len(peers):
        symbols = [market.symbol(peer) for peer, whole in zip(peers, complete, strict=True) if not whole]
        fix = f"{_get(symbols[:_MOST_NAMED])} Or name another with --benchmark."
        reason = f"The benchmark ({name}) needs closes for {days}. {fix}"
        return waiting("benchmark", end, reason, symbols)
    if len(peers) == 1:
        before, after = RateHistory(view).fresh(peers[0].currency, company.currency, moments)
        if np.isnan(before * after):
            symbols = rate_symbols(peers[0].currency, company.currency)
            reason = (
                f"The benchmark ({name}) is in another currency, and needs rates for {days}. {_get(symbols)}"
            )
            return waiting("benchmark", end, reason, symbols)
        changes = (1 + changes) * after / before - 1
    else:
        name = f"mean of {np.count_nonzero(~np.isnan(changes))} stocks"

    views = {
        n.role: VIEWS.index(n.stance) - 2 for n in result.notes if n.role in ANALYSTS and n.stance in VIEWS
    }
    return views | {
        "company": company.id,
        "symbol": evidence.ticker,
        "known_at": view.cutoff,
        "run_id": result.run_id,
        "decided": result.as_of,
        "last_session": calendar.day(calendar.session_at(cutoff)),
        "made_at": made_at,
        "start": calendar.day(start),
        "late_sessions": start - first,
        "horizon": horizon,
        "model": result.model,
        "live": made_at < moment_of(calendar.closes[calendar.session_at(cutoff) + 1]),
        "return_pct": round(100 * float(_total_returns(view, [company], moments)[0][0]), 6),
        "benchmark_pct": round(100 * float(np.nanmean(changes)), 6),
        "benchmark": name,
        "delisted": delisted,
        "rating": result.decision.rating,
        "rule": SIDES.get(result.rule.action or ""),
        "source": "runs score",
    }


def _horizon(result: Analysis) -> int:
    """Return the horizon that the user gave, or else the trader's, or else the usual one."""
    if "horizon" in result.evidence.facts:
        return int(result.evidence.facts["horizon"].value)
    return next((note.plan.horizon_sessions for note in result.notes if note.plan), USUAL_HORIZON)


def _sessions_traded(market: AsOf, company: Company, calendar: Calendar, first: int) -> Indices:
    """Return the sessions from `first` on that the company has a bar for."""
    grid = price_grid(market, [company.id], calendar, first)
    return grid.first + grid.cells[0].astype(np.intp)


def _benchmark(market: AsOf, result: Analysis, named: str | None) -> tuple[list[Company], str]:
    """Return the benchmark's companies in order of id, and its name. There are none if it has no prices."""
    then = market.at(result.evidence.cutoff)
    peers = {peer.id: peer for peer in map(then.find, result.evidence.universe) if peer}
    if not named and len(peers) >= FEWEST_PEERS:
        return [peers[key] for key in sorted(peers)], f"mean of {len(peers)} stocks"
    name = named or BENCHMARKS.get(result.evidence.exchange, "")
    company = market.find(name)
    return [company] if company else [], name


def _went_on(market: AsOf, peers: Sequence[Company], calendar: Calendar, session: int) -> bool:
    """Say whether any of these has a price in or after the session."""
    span = market.span(PRICES, [peer.id for peer in peers]) if peers else None
    return span is not None and calendar.session_at(span[1]) >= session


def _total_returns(view: AsOf, companies: Sequence[Company], moments: Times) -> tuple[Floats, Mask]:
    """Return each one's return with dividends between two moments, and whether it has a real close at both.

    They share an exchange, and the view ends at the second moment. One with no close at the first has no return.
    """
    calendar = view.calendar(companies[0].exchange)
    first = int(calendar.last_closed(moments)[0])
    grid = price_grid(view, [company.id for company in companies], calendar, first, ["dividend_factor"])
    worth = grid.value * grid.factor("dividend_factor")
    return worth[-1] / worth[0] - 1, (grid.age[0] == 0) & (grid.age[-1] == 0)


def _get(symbols: Sequence[str]) -> str:
    return f"Get them with `citedesk fetch {' '.join(symbols)}` or `citedesk import PATH`."
