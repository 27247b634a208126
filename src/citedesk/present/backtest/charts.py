"""This module makes a backtest's charts. A strategy that never traded is in none of them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from citedesk.i18n import Phrase
from citedesk.present.charts import Chart, DateAxis, Marker, Series
from citedesk.present.labels import term
from citedesk.records.fitted import Fit
from citedesk.records.lab import Backtest

STRATEGY_STYLES = {
    "rule": "c0",
    "fitted": "c6",
    "desk": "c1",
    "linear": "c2",
    "custom": "c5",
    "market": "c4",
    "model": "c3",
    "model_one_call": "c3 dashed",
}
HALF_WIDTH = 420
_SIGNAL_STYLES = ("c0", "c1", "c2", "c3", "c4", "c6", "c7", "c5")
_MOST_POINTS = 600
_MOST_ON_A_PLAIN_SCALE_PCT = 400
_LOWEST_ON_A_LOG_SCALE = 0.01
_MOST_TICKS = 7

Curves = dict[str, dict[str, list[tuple[float, float]]]]
"""Curves hold the cumulative return in percent at each day's ordinal, by strategy and then `gross` or `net`."""


def curves(result: Backtest) -> Curves:
    """Return the curves of the strategies that are drawn, thinned to a few hundred points each. They stop at ruin."""
    returns = result.returns()

    def curve(name: str, column: str) -> list[tuple[float, float]]:
        rows = returns.filter(pl.col("strategy") == name)
        wealth = np.cumprod(np.maximum(1 + rows[column].to_numpy(), 0))
        days = (day.toordinal() for day in rows["until"])
        gained = (100 * (wealth - 1)).round(3).tolist()
        return _thinned([(result.start.toordinal(), 0.0), *zip(days, gained, strict=True)])

    return {
        name: {side: curve(name, side) for side in ("gross", "net")}
        for name in dict.fromkeys([*STRATEGY_STYLES, result.subject])
        if name in result.strategies
    }


def has_traded(result: Backtest, name: str) -> bool:
    """Say whether the backtest has this strategy, and it ever took a position."""
    return name in result.strategies and result.strategies[name].turnover > 0


def signal_style(place: int) -> str:
    """Return the style of the signal at this place in a backtest's order. Past the last colour, lines are dashed."""
    lap, colour = divmod(place, len(_SIGNAL_STYLES))
    return _SIGNAL_STYLES[colour] + (" dashed" if lap % 2 else "")


def growth_chart(result: Backtest, cumulative: Curves) -> Chart:
    """Chart what each strategy made after costs, with the verdict's subject in front."""
    styles = _styles(result, cumulative)
    net = [Series(_curve_name(name), cumulative[name]["net"], style) for name, style in styles.items()]
    days = DateAxis(result.start, result.end)
    chart = cumulative_chart(
        Phrase("Cumulative return after costs"), net, days, first_run_note(result, styles)
    )
    if result.holdout:
        return replace(chart, dividers={result.holdout.start.toordinal(): Phrase("held out")})
    return chart


def cumulative_chart(title: str, series: Sequence[Series], days: DateAxis, note: str = "") -> Chart:
    """Chart cumulative returns. If one would flatten the others, chart multiples of the capital on a log scale."""
    chart = Chart(title, series, days, y_suffix="%", note=note, y_covers=(0,))
    if max((y for line in series for _, y in line.points), default=0) <= _MOST_ON_A_PLAIN_SCALE_PCT:
        return chart
    logs = [replace(line, points=[(x, _log_wealth(y)) for x, y in line.points]) for line in series]
    heights = [y for line in logs for _, y in line.points]
    scale = Phrase("The scale is logarithmic, in multiples of the starting capital.")
    return replace(
        chart,
        series=logs,
        y_axis=_multiples(min(heights), max(heights)),
        note=Phrase.joined(" ", [scale, note]) if note else scale,
    )


def first_run_note(result: Backtest, drawn: Collection[str]) -> str:
    """Say that a curve is of one run, where the tables give the mean of several."""
    is_a_mean = "desk" in drawn and result.simulated_desk[0].runs > 1
    if is_a_mean or ("model" in drawn and result.model and result.model.runs > 1):
        return Phrase("A desk's curve is of its first run. The tables give the mean of all its runs.")
    return ""


def drag_chart(result: Backtest, cumulative: Curves) -> Chart | None:
    """Chart the verdict's subject before and after costs."""
    name = result.subject
    if name not in cumulative or not has_traded(result, name):
        return None
    style, both = STRATEGY_STYLES.get(name, STRATEGY_STYLES["custom"]), cumulative[name]
    series = [
        Series(Phrase("{strategy}, gross", strategy=term(name)), both["gross"], f"{style} dashed"),
        Series(Phrase("{strategy}, net", strategy=term(name)), both["net"], style),
    ]
    chart = cumulative_chart(Phrase("Before and after costs"), series, DateAxis(result.start, result.end))
    return replace(chart, width=HALF_WIDTH)


def costs_chart(result: Backtest, cumulative: Curves) -> Chart:
    """Chart each strategy's net return against the cost of trading."""
    series = [
        Series(term(name), list(result.costs[name].items()), style)
        for name, style in _styles(result, cumulative).items()
    ]
    ticks: dict[float, str] = {bp: str(bp) for bp in result.costs["rule"]}
    title = Phrase("Net return a year, by cost in basis points")
    return Chart(title, series, ticks, y_suffix="%", width=HALF_WIDTH, y_covers=(0,))


def weights_chart(fit: Fit | None) -> Chart | None:
    """Chart the weight that the `fitted` strategy gave each signal on each date, if it learnt any."""
    if fit is None or fit.by_hand:
        return None
    learnt = [row for row, weights in enumerate(zip(*fit.weights.values(), strict=True)) if any(weights)]
    if not learnt:
        return None
    rows, series = range(learnt[0], len(fit.days)), []
    for place, (name, weights) in enumerate(fit.weights.items()):
        if any(weights):
            points = _thinned([(fit.days[row].toordinal(), weights[row]) for row in rows])
            series.append(Series(term(name), points, signal_style(place)))
    note = Phrase(
        "A weight of 1 is an expected IC of 0.01. Each date's were learnt only from returns that had ended by then."
    )
    axis = DateAxis(fit.days[rows[0]], fit.days[-1])
    return Chart(Phrase("Each signal's weight through time"), series, axis, y_covers=(0,), note=note)


def rounds_chart(result: Backtest) -> Chart | None:
    """Chart the simulated desk's Sharpe ratio by its rounds of debate, against the rule's."""
    traded = [row for row in result.simulated_desk if row.sharpe_net_min or row.sharpe_net_max]
    if not traded:
        return None
    rows, style = sorted(traded, key=lambda row: row.rounds), STRATEGY_STYLES["desk"]
    series = [Series(term("desk"), [(row.rounds, row.sharpe_net_mean) for row in rows], style)]
    if has_traded(result, "rule"):
        level = result.strategies["rule"].sharpe_net
        ends = [(rows[0].rounds - 0.5, level), (rows[-1].rounds + 0.5, level)]
        series.append(Series(term("rule"), ends, STRATEGY_STYLES["rule"] + " dashed"))
    markers = [
        Marker(
            row.rounds,
            row.sharpe_net_mean,
            Phrase.number(row.sharpe_net_mean, ".2f"),
            style,
            whisker=(row.sharpe_net_min, row.sharpe_net_max),
        )
        for row in rows
    ]
    ticks: dict[float, str] = {row.rounds: str(row.rounds) for row in rows}
    title = Phrase("Net Sharpe by rounds, with its range over runs")
    return Chart(title, series, ticks, markers, width=HALF_WIDTH, height=220)


def _styles(result: Backtest, cumulative: Curves) -> dict[str, str]:
    """Return the style of each strategy to draw, the subject first."""
    subject = STRATEGY_STYLES.get(result.subject, STRATEGY_STYLES["custom"])
    styles = {result.subject: ""} | STRATEGY_STYLES | {result.subject: f"{subject} thick"}
    return {name: style for name, style in styles.items() if name in cumulative and has_traded(result, name)}


def _curve_name(name: str) -> str:
    return Phrase("simulated desk") if name == "desk" else term(name)


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]


def _log_wealth(gained_pct: float) -> float:
    return math.log10(max(1 + gained_pct / 100, _LOWEST_ON_A_LOG_SCALE))


def _large_multiple(digit: int, power: int) -> str:
    raised = "10" + str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"×{raised}" if digit == 1 else f"×{digit}·{raised}"


def _multiples(low: float, high: float) -> dict[float, str]:
    """Return the labels of a logarithmic axis between two powers of ten."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    ticks = [
        (digit, power) for power in powers for digit in (1, 2, 5) if low <= math.log10(digit) + power <= high
    ]
    if len(ticks) > _MOST_TICKS:
        step = math.ceil((high - low) / _MOST_TICKS)
        ticks = [(digit, power) for digit, power in ticks if digit == 1 and power % step == 0]
    return {
        math.log10(digit) + power: f"×{digit * 10.0**power:,g}"
        if power < 4
        else _large_multiple(digit, power)
        for digit, power in ticks
    }
