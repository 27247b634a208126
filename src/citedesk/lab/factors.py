"""This module builds size, value and momentum factors from a panel, and finds a strategy's loadings on them.

A factor is the return of the top third of the stocks less the bottom third, sorted on what was known at the decision.
"""

import numpy as np
import polars as pl

from citedesk.i18n import Phrase
from citedesk.lab.panel import Panel
from citedesk.lab.regression import regress
from citedesk.market.prices import Floats, Mask
from citedesk.market.schema import STATEMENTS
from citedesk.records.scrutiny import Factors, Loading
from citedesk.signals.scores import FEWEST_PEERS
from citedesk.signals.timeline import values_at

FEWEST_PERIODS = 30
_LACKING = {
    "size": Phrase("fewer than ten stocks have a share count and prices as traded, on most dates"),
    "value": Phrase("fewer than ten stocks have a book value and prices as traded, on most dates"),
    "momentum": Phrase("fewer than ten stocks have a year of prices, on most dates"),
}


def loadings(net: Floats, market: Floats, panel: Panel, periods: Mask, year: int) -> Factors | None:
    """Return the loadings of these periods' net returns, or None if the periods are too few to tell."""
    if periods.sum() < FEWEST_PERIODS:
        return None
    sorts = {
        "size": -_market_values(panel),
        "value": panel.scores.inputs.book_to_price,
        "momentum": panel.scores.inputs.momentum,
    }
    series, missing = {"market": market[periods]}, dict[str, str]()
    for name, values in sorts.items():
        returns = _top_less_bottom(values[:-1], panel.returns)[periods]
        if np.isnan(returns).mean() > 0.5:
            missing[name] = _LACKING[name]
        else:
            series[name] = np.nan_to_num(returns)  # a factor is in cash until it can be built
    fit = regress(net, np.column_stack(list(series.values())))
    return Factors(
        loadings={
            name: Loading(loading=slope, error=error)
            for name, slope, error in zip(series, fit.slopes, fit.slope_errors, strict=True)
        },
        missing=missing,
        alpha_pct=fit.alpha * year * 100,
        alpha_t=fit.t,
    )


def _top_less_bottom(values: Floats, returns: Floats) -> Floats:
    """Return each period's factor return, or NaN where too few stocks have a value or all have the same."""
    found = np.full(len(returns), np.nan)
    for period, row in enumerate(values):
        ordered = np.sort(row[~np.isnan(row)])
        third = len(ordered) // 3
        if len(ordered) >= FEWEST_PEERS and ordered[third - 1] < ordered[-third]:
            top, bottom = returns[period][row >= ordered[-third]], returns[period][row <= ordered[third - 1]]
            found[period] = top.mean() - bottom.mean()
    return found


def _market_values(panel: Panel) -> Floats:
    """Return each stock's close times the share count last filed, as dates × stocks."""
    grid, timeline, listed = panel.grid, panel.scores.timeline, panel.view.listed
    counts = panel.view.rows(STATEMENTS, grid.companies, columns=["metric", "period_end", "value"])
    counts = counts.filter(pl.col("metric") == "shares_diluted", pl.col("value") > 0)
    counts = counts.filter(pl.col("period_end") == pl.col("period_end").cum_max().over("company"))
    if counts.is_empty():
        return np.full(panel.live.shape, np.nan)
    latest = timeline.latest(counts, grid.companies)
    values = values_at(counts["value"], latest)
    filed = values_at(counts["known_at"].dt.epoch(), latest)
    values *= grid.splits_between(filed, timeline.cutoffs.astype(np.int64)[:, None])
    values /= np.array([listed[key].shares_each or np.nan for key in grid.companies])
    values *= (panel.prices_in_base() if panel.currency else grid).close[panel.rows]
    values[~(panel.scores.inputs.sound_value & grid.as_traded_at(panel.rows))] = np.nan
    return values
