"""This module says when a forecast is too good to be true. docs/verdict.md gives the reasons for its limits."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from citedesk.lab.statistics import sharpe
from citedesk.market.prices import Floats
from citedesk.records.scrutiny import LeakCheck, LeakMeasure
from citedesk.settings.backtest import BacktestOptions


class Limits(NamedTuple):
    """These are the most that is believed of a measure, if it vanishes when delayed and if it does not."""

    if_it_vanishes: float
    outright: float


LIMITS = {"daily": Limits(0.10, 0.15), "weekly": Limits(0.15, 0.20), "monthly": Limits(0.15, 0.30)}
FIRST_SESSION_LIMITS = Limits(0.20, 0.30)
_KEPT_WHEN_DELAYED = 1 / 3
FEWEST_PERIODS, _LEAST_T, _MARGIN_IN_ERRORS = 8, 4, 2
_PLAUSIBLE_SHARPE = 2
"""A book that earns no more than this before costs is plausible, however well it seems to forecast."""


def check_periods(
    name: str, measure: LeakMeasure, now: Floats, late: Floats, limits: Limits, options: BacktestOptions
) -> Iterator[LeakCheck]:
    """Yield the check of a measure that has one value for each period, unless the periods are too few."""
    if len(now) < FEWEST_PERIODS:
        return
    value, error = float(now.mean()), float(now.std(ddof=1)) / math.sqrt(len(now))
    delayed = float(late.mean()) if len(late) else 0.0
    size, kept = abs(value), delayed if value > 0 else -delayed
    # What is left may be no more than noise, though it is over the share that counts as kept.
    vanishes = size > 0 and kept < max(_KEPT_WHEN_DELAYED * size, min(_MARGIN_IN_ERRORS * error, size / 2))
    limit = limits.if_it_vanishes if vanishes else limits.outright
    plausible = 0 < abs(sharpe(now)) * math.sqrt(options.periods_a_year) <= _PLAUSIBLE_SHARPE
    yield LeakCheck(
        of=name,
        measure=measure,
        value=value,
        error=error,
        delayed=delayed,
        limit=limit,
        vanishes=vanishes,
        flagged=clearly_above(size, error, limit) and not plausible,
    )


def clearly_above(value: float, error: float, limit: float) -> bool:
    """Say whether a measure is over its limit by more than luck would take it."""
    return value - _MARGIN_IN_ERRORS * error > limit and value > _LEAST_T * error


def a_period_late(values: Floats) -> Floats:
    """Give each date the values of the one before, and the first date zeros."""
    return np.vstack([np.zeros_like(values[:1]), values[:-1]])
