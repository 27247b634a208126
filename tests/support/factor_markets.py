"""Markets of one common factor, in which a stock's expected return is its beta times the factor's and no more."""

from itertools import product
from string import ascii_uppercase

import numpy as np
import polars as pl

from citedesk import Workspace
from citedesk.lab.backtest import Experiment
from citedesk.lab.panel import build_panel
from citedesk.lab.subject import judge
from citedesk.lab.sweep.grid import Axes, Grid
from citedesk.lab.sweep.ranking import rank_points
from citedesk.settings.backtest import BacktestOptions
from tests.support.markets import sessions

DAYS = sessions("2015-01-02", "2019-12-31")
KINDS = ("boom", "flat", "boom and bust", "stormy boom")


def factor_returns(seed, kind="boom", stocks=30, reversal=0.0):
    """Return daily returns as sessions × stocks, with betas that rise from 0.5 to 1.8 along the stocks.

    With `reversal`, a stock gives back that share of its own move of the last five sessions over the next five.
    """
    random, days = np.random.default_rng(seed), len(DAYS)
    drift, scale = np.full(days, 0.0 if kind == "flat" else 0.2), np.ones(days)
    shocks = random.standard_normal((days, stocks + 1))
    if kind == "boom and bust":  # calm years of +40%, and wilder half-years of -40%
        bust = (np.arange(days) + random.integers(378)) % 378 >= 252
        drift, scale = np.where(bust, -0.4, 0.4), np.where(bust, 1.6, 0.7)
    if kind == "stormy boom":  # fat tails, and volatility that comes in spells
        shocks = random.standard_t(4, shocks.shape) / np.sqrt(2)
        scale = np.exp(np.convolve(random.standard_normal(days + 59), np.ones(60), "valid") / 20)
    own = 0.012 * shocks[:, 1:]
    for day in range(5, days if reversal else 0):
        own[day] -= reversal * own[day - 5 : day].mean(axis=0)
    market = drift / 252 + 0.01 * scale * shocks[:, 0]
    return market[:, None] * np.linspace(0.5, 1.8, stocks) + own


def tickers_for(stocks, prefix="S"):
    return [prefix + "".join(letters) for letters in product(ascii_uppercase, repeat=2)][:stocks]


def workspace_of(home, returns, tickers=None):
    """Return a workspace with prices that have these daily returns."""
    closes = pl.DataFrame(
        50 * np.cumprod(1 + returns, axis=0), tickers or tickers_for(returns.shape[1]), orient="row"
    )
    rows = closes.with_columns(date=pl.Series(DAYS)).unpivot(
        index="date", variable_name="ticker", value_name="close"
    )
    home.mkdir(parents=True, exist_ok=True)
    rows.write_parquet(home / "prices.parquet")
    workspace = Workspace(home)
    workspace.import_data(home / "prices.parquet")
    return workspace


def panel_of(workspace, **options):
    return build_panel(workspace._runtime.present(), BacktestOptions(**options))


def judged(panel, others=(), *, signal=None, weights=None, **options):
    """Return the judgement on the rule, or on a signal or weights that are laid out as dates × stocks."""
    return judge(Experiment(panel, BacktestOptions(**options), signal=signal, weights=weights), others)


def best_of(panel, options, axes):
    """Return the judgement on the best point of a grid, whose settings must leave the panel as it is."""
    grid = Grid.of(Axes(axes), options)
    assert len(grid.by_panel()) == 1
    return rank_points(grid, lambda _: panel, lambda _, point: Experiment(panel, point.options)).judgement()


def highest_betas(panel):
    """Return weights that hold the fifth of the stocks with the highest betas."""
    weights, count = np.zeros(panel.live.shape), panel.live.shape[1] // 5
    weights[:, -count:] = 1 / count
    return weights


def past_return(panel, days):
    return panel.grid.value_at(panel.rows) / panel.grid.value_at(panel.rows - days) - 1


def future_return(panel, days):
    """Return a signal that peeks at the next sessions."""
    later = np.minimum(panel.rows + days, len(panel.grid.value) - 1)
    return panel.grid.value_at(later) / panel.grid.value_at(panel.rows) - 1


def blurred(signal, correlation, seed=0):
    """Return the signal with so much noise that it keeps this correlation with itself."""
    centred = signal - signal.mean(axis=1, keepdims=True)
    noise = np.random.default_rng(seed).standard_normal(signal.shape)
    return correlation * centred / centred.std() + np.sqrt(1 - correlation**2) * noise
