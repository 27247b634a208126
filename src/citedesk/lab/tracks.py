"""This module measures what a book of weights earned, before and after costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citedesk.lab.regression import regress
from citedesk.lab.statistics import sharpe, sharpe_error
from citedesk.market.prices import Floats, Mask
from citedesk.records.lab import Performance
from citedesk.risk.engine import Weights
from citedesk.settings.backtest import BacktestOptions


@dataclass(frozen=True, eq=False)
class Track:
    """A track is what one run of a strategy earned and traded, with one value for each period."""

    gross: Floats
    turnover: Floats
    fees: Floats
    """Fees are for borrowing, and for a model's calls."""
    exposure: Floats
    """Exposure is the long weight less the short."""

    def net(self, cost_bp: float) -> Floats:
        """Return each period's return after fees and trading costs. The period of ruin loses all, and is the last."""
        net, ruin = self._unbounded(cost_bp), self.ruined_at(cost_bp)
        if ruin is not None:
            net[ruin], net[ruin + 1 :] = -1, 0
        return net

    def ruined_at(self, cost_bp: float) -> int | None:
        """Return the period in which wealth reached zero, if it did."""
        ruinous = self._unbounded(cost_bp) <= -1
        return int(ruinous.argmax()) if ruinous.any() else None

    def until_ruin(self, cost_bp: float) -> "Track":
        """Return the track with nothing held, traded, earned or paid after its ruin."""
        ruin = self.ruined_at(cost_bp)
        if ruin is None:
            return self
        alive = np.arange(len(self.gross)) <= ruin
        series = np.maximum(self.gross, -1), self.turnover, self.fees, self.exposure
        return Track(*(np.where(alive, values, 0.0) for values in series))

    def _unbounded(self, cost_bp: float) -> Floats:
        return self.gross - self.fees - self.turnover * cost_bp / 1e4

    def part(self, periods: Mask) -> "Track":
        """Return the track of these periods alone."""
        return Track(self.gross[periods], self.turnover[periods], self.fees[periods], self.exposure[periods])


def track(weights: Weights, returns: Weights, options: BacktestOptions) -> Track:
    """Return what the weights earned.

    The book starts from cash and is never liquidated. The last date's weights earn and cost nothing,
    and nor do any after ruin.
    """
    held = weights[:-1]
    earned = held * returns
    gross = earned.sum(axis=1)
    before = held[:-1]
    if options.drift:
        before = (before + earned[:-1]) / np.maximum(1 + gross[:-1, None], 1e-6)
    turnover = np.append(np.abs(held[0]).sum(), np.abs(held[1:] - before).sum(axis=1))
    short = -np.minimum(held, 0).sum(axis=1) if options.borrow_pct else np.zeros(len(held))
    borrowing = short * options.borrow_pct / 100 / options.periods_a_year
    series = gross, turnover, borrowing, held.sum(axis=1)
    return Track(*(np.asarray(values, dtype=np.float64) for values in series)).until_ruin(options.cost_bp)


def annual_sharpe(returns: Floats, options: BacktestOptions) -> float:
    """Return the Sharpe ratio of the periods' returns, scaled to a year."""
    ddof = 1 if options.std == "sample" else 0
    return sharpe(returns, ddof) * math.sqrt(options.periods_a_year)


def performance(
    tracks: Sequence[Track], options: BacktestOptions, market: Floats | None = None
) -> Performance:
    """Return the mean over runs of each figure. Alpha and beta need the market's returns in the same periods."""
    year, rows = options.periods_a_year, []
    for one in tracks:
        net = one.net(options.cost_bp)
        ratio, wealth = annual_sharpe(net, options), np.cumprod(np.append(1, np.maximum(1 + net, 0)))
        rows.append(
            {
                "gross_pct": one.gross.mean() * year * 100,
                "net_pct": net.mean() * year * 100,
                "sharpe_gross": annual_sharpe(one.gross, options),
                "sharpe_net": ratio,
                "sharpe_se": sharpe_error(ratio / math.sqrt(year), len(net)) * math.sqrt(year),
                "turnover": one.turnover.mean(),
                "t_net": ratio * math.sqrt(len(net) / year),
                "max_drawdown_pct": 100 * (1 - wealth / np.maximum.accumulate(wealth)).max(),
            }
        )
        if market is not None and len(net) > 2:
            fit = regress(net, market)
            rows[-1] |= {"alpha_pct": fit.alpha * year * 100, "alpha_t": fit.t, "beta": fit.slopes[0]}
    means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    if market is not None and np.allclose(tracks[0].gross, market):
        means.pop("alpha_t", None)  # the market's own alpha is just its costs, which are no matter of chance
    earned = float(np.mean([(one.gross - one.fees).mean() for one in tracks]))
    return Performance(
        **means,
        break_even_bp=1e4 * earned / means["turnover"] if means["turnover"] else None,
        ruined=any(one.ruined_at(options.cost_bp) is not None for one in tracks),
    )
