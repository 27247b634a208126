"""This module gives a backtest's tables as frames. Numbers are unrounded, and columns are named as in the JSON."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.records.lab import Backtest, Performance

Rows = list[dict[str, Any]]


def backtest_frame(result: Backtest, name: str) -> pl.DataFrame:
    """Return the table of this name, or say which tables the backtest has."""
    rows = _TABLES[name](result) if name in _TABLES else []
    if not rows:
        names = ", ".join(other for other, rows_of in _TABLES.items() if rows_of(result))
        raise CitedeskError("not_found", f"This backtest has no table {name!r}. It has: {names}.")
    frame = pl.DataFrame(rows, infer_schema_length=None)
    if name == "leaks":
        frame = frame.cast({"where": pl.String})
    return frame.cast({pl.Null: pl.Float64})


def _strategy_rows(strategies: Mapping[str, Performance]) -> Rows:
    """A strategy that never traded has no figures, where the JSON has zeros."""
    return [
        {"strategy": name}
        | {key: value if earned.turnover or key in ("turnover", "ruined") else None for key, value in earned}
        for name, earned in strategies.items()
    ]


def _factors(result: Backtest) -> Rows:
    loadings = result.factors.loadings if result.factors else {}
    return [{"factor": name, **dict(found)} for name, found in loadings.items()]


def _signals(result: Backtest) -> Rows:
    return [
        {"signal": name, **dict(quality), "adds_pct": result.analysts_add_pct.get(name)}
        for name, quality in result.signals.items()
    ]


def _decay(result: Backtest) -> Rows:
    return [
        {"signal": name, "horizon": horizon, "ic": ic, "se": study.decay_se.get(horizon)}
        for name, study in result.studies.items()
        for horizon, ic in study.decay.items()
    ]


def _quintiles(result: Backtest) -> Rows:
    return [
        {"signal": name}
        | {f"q{place}_pct": earned for place, earned in enumerate(study.quintiles_pct, 1)}
        | study.model_dump(include={"spread_pct", "spread_se_pct", "spread_t", "dates", "stocks"})
        for name, study in result.studies.items()
    ]


def _correlations(result: Backtest) -> Rows:
    return [
        {"signal": name, "other": other, "correlation": correlation}
        for name, study in result.studies.items()
        for other, correlation in study.correlations.items()
    ]


def _costs(result: Backtest) -> Rows:
    return [
        {"strategy": name, "cost_bp": cost, "net_pct": net if result.strategies[name].turnover else None}
        for name, by_cost in result.costs.items()
        for cost, net in by_cost.items()
    ]


def _holdout(result: Backtest) -> Rows:
    if result.holdout is None:
        return []
    parts = {False: result.holdout.before, True: result.holdout.after}
    return [{"held_out": held_out} | row for held_out, part in parts.items() for row in _strategy_rows(part)]


def _fitted_weights(result: Backtest) -> Rows:
    if result.fit is None:
        return []
    return [
        {"date": day, "signal": name, "weight": weight}
        for name, weights in result.fit.weights.items()
        for day, weight in zip(result.fit.days, weights, strict=True)
    ]


_TABLES: dict[str, Callable[[Backtest], Rows]] = {
    "strategies": lambda result: _strategy_rows(result.strategies),
    "tested": lambda result: _strategy_rows(result.tested.strategies) if result.tested else [],
    "factors": _factors,
    "leaks": lambda result: [dict(check) for check in result.leak_checks],
    "set_aside": lambda result: [dict(note) for note in result.set_aside],
    "signals": _signals,
    "decay": _decay,
    "quintiles": _quintiles,
    "correlations": _correlations,
    "costs": _costs,
    "confidence": lambda result: [dict(result.confidence)],
    "holdout": _holdout,
    "fitted_weights": _fitted_weights,
    "rounds": lambda result: [dict(row) for row in result.simulated_desk],
    "hits": lambda result: [dict(row) for row in result.hit_rates],
    "model": lambda result: _strategy_rows(result.model.strategies) if result.model else [],
    "model_decisions": lambda result: [dict(row) for row in result.model.rows] if result.model else [],
}
