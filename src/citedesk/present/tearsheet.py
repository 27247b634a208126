"""This module shows a backtest as one self-contained page."""

from typing import Any

import numpy as np
import polars as pl

from citedesk.i18n import Phrase
from citedesk.present.charts import Chart, DateAxis, Marker, Series
from citedesk.present.labels import term
from citedesk.present.model_tables import model_tables
from citedesk.present.pages import render
from citedesk.present.tables import backtest_tables, summary
from citedesk.records.lab import Backtest

STRATEGY_STYLES = {
    "rule": "c0",
    "desk": "c1",
    "linear": "c2",
    "custom": "c5",
    "market": "c4",
    "model": "c3",
    "model_one_call": "c3 dashed",
}
_HALF_WIDTH = 420
_MOST_POINTS = 600


Curves = dict[str, dict[str, list[tuple[float, float]]]]
"""Curves hold the cumulative return in percent at each day's ordinal, by strategy and then `gross` or `net`."""


def curves(result: Backtest) -> Curves:
    """Return the curves of the strategies that are drawn, thinned to a few hundred points each."""
    returns = result.returns()

    def curve(name: str, column: str) -> list[tuple[float, float]]:
        rows = returns.filter(pl.col("strategy") == name)
        gained = (100 * (np.cumprod(1 + rows[column].to_numpy()) - 1)).round(3).tolist()
        points = [
            (result.start.toordinal(), 0.0),
            *zip((day.toordinal() for day in rows["until"]), gained, strict=True),
        ]
        return [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]

    return {
        name: {side: curve(name, side) for side in ("gross", "net")}
        for name in STRATEGY_STYLES
        if name in result.strategies
    }


def tear_sheet(result: Backtest, cumulative: Curves) -> str:
    """Return the tear sheet as an HTML page in English."""
    return render("tearsheet.html", "en", **tear_sheet_context(result, cumulative))


def tear_sheet_context(result: Backtest, cumulative: Curves) -> dict[str, Any]:
    """Return what `tearsheet.html` is given, in any language."""
    styles = {name: style for name, style in STRATEGY_STYLES.items() if name in cumulative}
    days = DateAxis(result.start, result.end)
    net = [Series(term(name), cumulative[name]["net"], style) for name, style in styles.items()]
    gross_and_net = []
    for name in (result.subject, "desk"):
        gross_name = Phrase("{strategy}, gross", strategy=term(name))
        net_name = Phrase("{strategy}, net", strategy=term(name))
        gross_and_net.append(Series(gross_name, cumulative[name]["gross"], f"{styles[name]} dashed"))
        gross_and_net.append(Series(net_name, cumulative[name]["net"], styles[name]))
    charts = {
        "equity": Chart(
            Phrase("Cumulative return after costs (the desk's first run)"), net, days, y_suffix="%"
        ),
        "drag": Chart(Phrase("Before and after costs"), gross_and_net, days, y_suffix="%"),
        "rounds": _rounds_chart(result),
        "costs": Chart(
            Phrase("Net return a year, by cost in basis points"),
            [Series(term(name), list(result.costs[name].items()), style) for name, style in styles.items()],
            {bp: str(bp) for bp in result.costs["rule"]},
            y_suffix="%",
            width=_HALF_WIDTH,
        ),
    }
    return {
        "result": result,
        "summary": summary(result),
        "tables": backtest_tables(result),
        "model_tables": model_tables(result.model) if result.model else {},
        "charts": charts,
    }


def _rounds_chart(result: Backtest) -> Chart:
    rows = sorted(result.simulated_desk, key=lambda row: row.rounds)
    rule_sharpe = result.strategies["rule"].sharpe_net
    rule_level = [(rows[0].rounds - 0.5, rule_sharpe), (rows[-1].rounds + 0.5, rule_sharpe)]
    series = [
        Series(term("desk"), [(row.rounds, row.sharpe_net_mean) for row in rows], STRATEGY_STYLES["desk"]),
        Series(term("rule"), rule_level, STRATEGY_STYLES["rule"] + " dashed"),
    ]
    markers = [
        Marker(
            row.rounds,
            row.sharpe_net_mean,
            Phrase.number(row.sharpe_net_mean, ".2f"),
            STRATEGY_STYLES["desk"],
            whisker=(row.sharpe_net_min, row.sharpe_net_max),
        )
        for row in rows
    ]
    ticks: dict[float, str] = {row.rounds: str(row.rounds) for row in rows}
    title = Phrase("Net Sharpe by rounds, with its range over runs")
    return Chart(title, series, ticks, markers, width=_HALF_WIDTH)
