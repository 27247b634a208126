"""This module turns views into sides and weights. Its arrays are dates × stocks."""

from statistics import NormalDist

import numpy as np

from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats, Mask
from citedesk.risk.engine import Weights, within_limits
from citedesk.risk.exposures import ExposureReader, sectors_of
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.portfolio import Limits
from citedesk.signals.ranks import DECIMALS
from citedesk.signals.rule import RuleResults, Sides, apply_rule, sides_of
from citedesk.text.formatting import whole_currency

_FIFTH = NormalDist().inv_cdf(0.8)


def fifths(values: Floats, eligible: Mask, fewest: int = 0) -> Sides:
    """Buy the top fifth and sell the bottom one, with `fewest` a side at least. Ties go by symbol, A lowest."""
    values = values.round(DECIMALS)
    order = np.argsort(np.where(eligible, values, np.inf), axis=1, kind="stable")
    count, place = eligible.sum(axis=1, keepdims=True), np.arange(values.shape[1])
    differ = values.max(axis=1, where=eligible, initial=-np.inf) > values.min(
        axis=1, where=eligible, initial=np.inf
    )
    size = np.maximum(count // 5, fewest) * differ[:, None]
    sides = np.empty(values.shape, dtype=np.int8)
    np.put_along_axis(
        sides, order, ((place >= count - size) & (place < count)).astype(np.int8) - (place < size), axis=1
    )
    return sides


def score_sides(values: Floats, eligible: Mask, own_history: Mask) -> Sides:
    """Take fifths among the stocks, or where each is ranked against its own past, the fifths of a normal score."""
    sides, own = fifths(values, eligible), values[own_history]
    sides[own_history] = np.where(eligible[own_history] & (np.abs(own) >= _FIFTH), np.sign(own), 0)
    return sides


def signal_sides(values: Floats) -> Sides:
    """Take fifths of a user's signal, whose scale is unknown. With only one stock, take its sign."""
    if values.shape[1] == 1:
        return np.sign(np.nan_to_num(values)).astype(np.int8)
    return fifths(np.nan_to_num(values), ~np.isnan(values), fewest=1)


def rule_sides(scores: Floats, seated: Mask, live: Mask, options: BacktestOptions) -> Sides:
    """Return the rule's side on each stock and date, after the turnover controls."""
    return sides_from(apply_rule(scores, seated, options), live, options)


def sides_from(verdicts: RuleResults, live: Mask, options: BacktestOptions) -> Sides:
    """Return the sides that these options take on the rule's verdicts, whichever options those came from."""
    enter = sides_of(verdicts.verdict, verdicts.disagreement, options)
    lower = options.threshold if options.exit_threshold is None else options.exit_threshold
    stay = sides_of(verdicts.verdict, verdicts.disagreement, options.model_copy(update={"threshold": lower}))
    return hold_on(enter, stay, live, options)


def hold_on(enter: Sides, stay: Sides, live: Mask, options: BacktestOptions) -> Sides:
    """Apply the turnover controls: a position is kept while `stay` agrees with it, and for `min_hold` at least."""
    if options.exit_threshold is None and options.min_hold == 1:
        return enter
    sides = np.zeros_like(enter)
    held, age = sides[0].copy(), np.zeros(enter.shape[1], dtype=np.int32)
    for row in range(len(enter)):
        owned = held > 0 if options.long_only else held != 0
        keep = owned & ((stay[row] == held) | (age < options.min_hold))
        sides[row] = held = np.where(keep, held, enter[row]) * live[row]
        age = age * keep + 1
    return sides


def limited(weights: Weights, panel: Panel, limits: Limits, capital: float) -> Weights:
    """Return each date's weights as the risk engine would let them be, from the book as returns left it."""
    view, keys = panel.view, panel.grid.companies
    companies, restricted = [view.listed[key] for key in keys], {view.owner(t).id for t in limits.restricted}
    grid = panel.prices_in_base(["volume"])
    book_value = capital if panel.currency else capital / whole_currency(companies[0].currency)[1]
    reader = ExposureReader(grid, companies, sectors_of(companies), restricted)
    result, held = np.zeros(weights.shape), np.zeros(len(keys))
    for date, returns in enumerate(panel.returns):
        stocks = reader.at(panel.rows[date], book_value)
        # A stock that has stopped trading was left at its last price.
        held = result[date] = within_limits(
            weights[date].astype(np.float64), held * panel.live[date], stocks, limits
        ).weights
        held = held * (1 + returns) / max(1 + held @ returns, 1e-6)
    return result
