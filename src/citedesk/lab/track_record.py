"""This module scores how past decisions turned out."""

import math
from collections.abc import Iterator
from datetime import datetime
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import polars as pl

from citedesk.desk.roles import CALLS, VIEWS
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of, stamp
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import OUTCOMES, PRICES
from citedesk.market.symbols import BENCHMARKS
from citedesk.records.evidence import ANALYSTS, SIDES, action_of
from citedesk.records.portfolio import Scored, Tally, TrackRecord
from citedesk.records.runs import Analysis
from citedesk.signals.scores import FEWEST_PEERS

USUAL_HORIZON = 20
_GONE_AFTER = 20
"""A stock counts as delisted this many sessions past the horizon. Until then it may only be awaiting a fetch."""
_LISTED = 1_000
_Z = NormalDist().inv_cdf(0.975)


def outcome_of(
    market: AsOf, result: Analysis, made_at: datetime, benchmark: str | None
) -> dict[str, Any] | None:
    """Return a decision's outcome as a row for the store, or None until prices reach its horizon.

    The return runs from the first close at or after the cutoff.
    """
    assert result.decision is not None
    evidence, cutoff = result.evidence, result.evidence.cutoff
    calendar, company = market.calendar(evidence.exchange), market.at(cutoff).find(evidence.ticker)
    plans = [note.plan.horizon_sessions for note in result.notes if note.plan]
    horizon = (
        int(evidence.facts["horizon"].value)
        if "horizon" in evidence.facts
        else next(iter(plans), USUAL_HORIZON)
    )
    first = int(np.searchsorted(calendar.closes, stamp(cutoff)))
    if company is None or first + horizon > calendar.session_at(market.cutoff):
        return None
    view = market.at(moment_of(calendar.closes[first + horizon]))

    def change(companies: list[Company], *, needs_last_bar: bool = True) -> float:
        """Return their mean change in percent, or NaN if none has the prices that are needed."""
        grid = price_grid(view, sorted({c.id for c in companies}), calendar, first - MAX_AGE)
        changes = grid.value[-1] / grid.value[MAX_AGE] - 1
        known = ~np.isnan(changes)
        usable = known & (grid.age[-1] == 0) if needs_last_bar else known
        return 100 * float(changes[known].mean()) if usable.any() else math.nan

    peers = list(filter(None, map(market.at(cutoff).find, evidence.universe)))
    name = f"mean of {len(peers)} stocks"
    if benchmark or len(peers) < FEWEST_PEERS:
        name = benchmark or BENCHMARKS.get(calendar.name, "")
        peers = list(filter(None, [view.find(name)]))
    against = change(peers) if peers else math.nan
    if math.isnan(against):
        return None
    last_bar = calendar.session_at(market.rows(PRICES, [company.id], columns=["day"])["known_at"][-1])
    delisted = last_bar < first + horizon
    if delisted:
        peers_span = market.span(PRICES, [peer.id for peer in peers])
        newest = calendar.session_at(peers_span[1] if peers_span else cutoff)
        if newest < first + horizon + _GONE_AFTER:
            return None
    views = {
        n.role: VIEWS.index(n.stance) - 2 for n in result.notes if n.role in ANALYSTS and n.stance in VIEWS
    }
    return views | {
        "symbol": evidence.ticker,
        "known_at": view.cutoff,
        "run_id": result.run_id,
        "decided": result.as_of,
        "horizon": horizon,
        "model": result.model,
        "live": made_at < moment_of(calendar.closes[calendar.session_at(cutoff) + 1]),
        "return_pct": round(change([company], needs_last_bar=False), 6),
        "benchmark_pct": round(against, 6),
        "benchmark": name,
        "delisted": delisted,
        "rating": result.decision.rating,
        "rule": SIDES.get(result.rule.action or ""),
        "source": "runs score",
    }


def track_record(view: AsOf) -> TrackRecord:
    """Return the tallies of every outcome known to the view, and the newest decisions."""
    rows = view.rows(OUTCOMES).with_columns(excess=pl.col("return_pct") - pl.col("benchmark_pct"))
    newest = rows.top_k(_LISTED, by=["decided", "run_id"]).sort("decided", "run_id", descending=True)
    return TrackRecord(
        live=list(_tallies(rows.filter("live"))),
        hindsight=list(_tallies(rows.remove("live"))),
        decisions=[
            Scored(
                ticker=row["symbol"],
                as_of=row["decided"],
                rule_action=None if row["rule"] is None else action_of(row["rule"]),
                **row,
            )
            for row in newest.iter_rows(named=True)
        ],
    )


def wilson(hits: int, tries: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a hit rate, which stays honest with few tries."""
    middle = (hits + _Z**2 / 2) / (tries + _Z**2)
    half = _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return max(middle - half, 0), min(middle + half, 1)


def _tallies(rows: pl.DataFrame) -> Iterator[Tally]:
    groups: list[tuple[Literal["all", "rating", "analyst", "model"], str, pl.DataFrame, str]]
    groups = [("all", "desk", rows, "rating")]
    groups += [("rating", CALLS[r + 2], rows.filter(rating=r), "rating") for r in range(2, -3, -1)]
    groups += [("analyst", name, rows.drop_nulls(name), name) for name in ANALYSTS]
    groups += [("model", name, rows.filter(model=name), "rating") for name in sorted(rows["model"].unique())]
    for by, name, group, column in groups:
        if len(group):
            sided, hits, excess = _hits(group, column)
            rule_sided, rule_hits, rule_excess = _hits(group, "rule")
            low, high = wilson(hits, sided) if sided else (None, None)
            yield Tally(
                by=by,
                name=name,
                decisions=len(group),
                sided=sided,
                hit_rate=hits / sided if sided else None,
                low=low,
                high=high,
                excess_pct=excess,
                rule_sided=rule_sided,
                rule_hit_rate=rule_hits / rule_sided if rule_sided else None,
                rule_excess_pct=rule_excess,
            )


def _hits(rows: pl.DataFrame, column: str) -> tuple[int, int, float | None]:
    """Return how many took a side, how many of those were right, and their mean excess return."""
    gains = (rows[column].sign() * rows["excess"]).filter((rows[column] != 0).fill_null(False)).to_numpy()
    return len(gains), int((gains > 0).sum()), float(gains.mean()) if len(gains) else None
