"""This module says what the market returned, and what a strategy earned beyond its beta to it."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from citedesk.lab.panel import Panel
from citedesk.lab.regression import Regression, regress
from citedesk.market.prices import Floats, Mask
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.scores import FEWEST_PEERS

_FEWEST_FOR_A_BETA = 12
_MOST_NOISE = 0.5


@dataclass(frozen=True, eq=False)
class Market:
    """A market is what strategies are measured against, with one value for each period."""

    returns: Floats
    """These are the benchmark's returns, or without one the universe's."""
    benchmark: str | None
    universe: Floats
    """This is the equal-weighted return of the stocks that are trading."""
    stocks: Floats
    """This counts them."""
    noise: Floats
    """This is the variance that the stocks' own moves add to the universe's return."""


_MARKETS: WeakKeyDictionary[Panel, dict[tuple[str | None, str], Market]] = WeakKeyDictionary()


def market_of(panel: Panel, options: BacktestOptions) -> Market:
    """Return the panel's market. A benchmark that lacks prices for part of the test gives way to the universe."""
    known, key = _MARKETS.setdefault(panel, {}), (options.benchmark, options.fill)
    if key not in known:
        live = panel.live[:-1]
        stocks = np.maximum(live.sum(axis=1), 1).astype(np.float64)
        universe = panel.returns.sum(axis=1, where=live) / stocks
        squares = np.einsum("ij,ij,ij->i", panel.returns, panel.returns, live) / stocks
        noise = (squares - universe**2) / np.maximum(stocks - 1, 1)
        company = panel.view.find(options.benchmark) if options.benchmark else None
        benchmark = panel.benchmark_returns(company, options.fill) if company else None
        if benchmark is None:
            known[key] = Market(universe, None, universe, stocks, noise)
        else:
            known[key] = Market(benchmark, options.benchmark, universe, stocks, noise)
    return known[key]


def strict_alpha(net: Floats, exposure: Floats, market: Market, periods: Mask, year: int) -> Regression:
    """Return the alpha against the universe itself, with the flaws of one fixed beta mended.

    - The beta is measured afresh each quarter, so holding high betas while the market booms earns nothing. With
      few stocks timing is the only skill there is, so they keep one beta.
    - The last period's market is a regressor too, since stale prices show their beta late.
    - The mean of a few stocks is a noisy market, which draws every beta towards the book's exposure. That is undone.
    """
    universe = market.universe[periods]
    count, blocks = len(universe), 1
    if np.median(market.stocks[periods]) >= FEWEST_PEERS:
        blocks = max(count // max(year // 4, _FEWEST_FOR_A_BETA), 1)
    by_block = np.zeros((count, blocks))
    by_block[np.arange(count), np.arange(count) * blocks // count] = universe
    lagged = np.append(0, market.universe[:-1])[periods]
    fit = regress(net, np.column_stack([by_block, lagged]))
    if not fit.spread or not universe.var():
        return fit
    noise = min(float(market.noise[periods].mean() / universe.var()), _MOST_NOISE)
    hidden_beta = (regress(net, universe).slopes[0] - exposure.mean()) * noise / (1 - noise)
    return replace(fit, alpha=fit.alpha - float(hidden_beta * universe.mean()))
