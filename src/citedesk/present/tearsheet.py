"""A backtest as one self-contained page."""

from typing import Any

import numpy as np
import polars as pl

from citedesk.present.charts import Chart, Line, Mark, day_ticks
from citedesk.present.pages import render
from citedesk.present.tables import backtest_tables, summary
from citedesk.records.lab import Backtest

_STYLES = {
    "rule": "c0",
    "desk": "c1",
    "linear": "c2",
    "custom": "c5",
    "market": "c4",
    "model": "c3",
    "model_one_call": "c3 dashed",
}
_HALF = 420
_MOST_POINTS = 600


Curves = dict[str, dict[str, list[tuple[float, float]]]]
"""By strategy, then `gross` or `net`: the cumulative return in percent at each day's ordinal."""


def curves(result: Backtest) -> Curves:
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
        for name in _STYLES
        if name in result.strategies
    }


def tear_sheet(result: Backtest, grown: Curves) -> str:
    return render("tearsheet.html", "en", **tear_sheet_context(result, grown))


def tear_sheet_context(result: Backtest, grown: Curves) -> dict[str, Any]:
    shown = {name: style for name, style in _STYLES.items() if name in grown}

    def growth(title: str, lines: list[Line]) -> Chart:
        return Chart(title, lines, day_ticks(result.start, result.end), y_suffix="%")

    def curve(name: str, column: str, label: str, style: str) -> Line:
        return Line(label, grown[name][column], style)

    sides = [(name, column) for name in (result.subject, "desk") for column in ("gross", "net")]
    charts = {
        "equity": growth(
            "Cumulative return after costs (the desk's first run)",
            [curve(n, "net", n, s) for n, s in shown.items()],
        ),
        "drag": growth(
            "Before and after costs",
            [
                curve(name, column, f"{name}, {column}", shown[name] + " dashed" * (column == "gross"))
                for name, column in sides
            ],
        ),
        "rounds": _by_rounds(result),
        "costs": Chart(
            "Net return a year, by cost in basis points",
            [Line(name, list(result.costs[name].items()), style) for name, style in shown.items()],
            {bp: str(bp) for bp in result.costs["rule"]},
            y_suffix="%",
            width=_HALF,
        ),
    }
    return {"result": result, "summary": summary(result), "tables": backtest_tables(result), "charts": charts}


def _by_rounds(result: Backtest) -> Chart:
    rows, rule = (
        sorted(result.simulated_desk, key=lambda row: row.rounds),
        result.strategies["rule"].sharpe_net,
    )
    lines = [
        Line("desk", [(row.rounds, row.sharpe_net_mean) for row in rows], _STYLES["desk"]),
        Line(
            "rule", [(rows[0].rounds - 0.5, rule), (rows[-1].rounds + 0.5, rule)], _STYLES["rule"] + " dashed"
        ),
    ]
    marks = [
        Mark(
            row.rounds,
            row.sharpe_net_mean,
            f"{row.sharpe_net_mean:.2f}",
            _STYLES["desk"],
            None,
            (row.sharpe_net_min, row.sharpe_net_max),
        )
        for row in rows
    ]
    ticks: dict[float, str] = {row.rounds: str(row.rounds) for row in rows}
    return Chart("Net Sharpe by rounds, with its range over runs", lines, ticks, marks, width=_HALF)
