"""This module sets two backtests side by side."""

from pathlib import PurePath
from typing import Any

from citedesk.i18n import Phrase
from citedesk.present.backtest.charts import (
    STRATEGY_STYLES,
    Curves,
    cumulative_chart,
    has_traded,
)
from citedesk.present.cells import Table, cell
from citedesk.present.charts import DateAxis, Series
from citedesk.present.labels import term
from citedesk.records.lab import Backtest

_DRAWN = ("rule", "fitted", "desk", "model")
_SETTINGS = {
    "cost_bp": Phrase("Trading cost, in basis points"),
    "every": Phrase("How often it trades"),
    "start": Phrase("First day"),
    "end": Phrase("Last day"),
    "holdout": Phrase("Held out from"),
    "long_only": Phrase("No short positions"),
    "runs": Phrase("Runs of the desk"),
    "rounds": Phrase("Rounds of debate"),
    "seed": Phrase("Random seed"),
    "fit": Phrase("Fits a rule"),
    "signal_weights": Phrase("Weights of the signals"),
    "limits": Phrase("Keeps to the limits"),
    "analysts": Phrase("Analysts"),
    "universe": Phrase("Stocks"),
    "benchmark": Phrase("Benchmark"),
    "model": Phrase("Model"),
}


def compare(one: tuple[Backtest, Curves], other: tuple[Backtest, Curves]) -> dict[str, Any]:
    """Return the tables and the chart of the comparison page, on which the two are called A and B.

    A desk that ran several times is not drawn: only its first run's curve is kept, and the table gives the mean.
    """
    (a, a_curves), (b, b_curves) = one, other
    series = []
    for name in dict.fromkeys([a.subject, b.subject, *_DRAWN]):
        style = STRATEGY_STYLES.get(name, STRATEGY_STYLES["custom"])
        if name in a_curves and _is_one_curve(a, name):
            series.append(Series(_lettered("A", term(name)), a_curves[name]["net"], style))
        if name in b_curves and _is_one_curve(b, name):
            series.append(Series(_lettered("B", term(name)), b_curves[name]["net"], f"{style} dashed"))
    days = DateAxis(min(a.start, b.start), max(a.end, b.end))
    return {
        "tables": [table for table in (_settings_table(a, b), _strategies_table(a, b)) if table.rows],
        "chart": cumulative_chart(Phrase("Cumulative return after costs"), series, days) if series else None,
    }


def _is_one_curve(result: Backtest, strategy: str) -> bool:
    return has_traded(result, strategy) and not _is_a_mean(result, strategy)


def _is_a_mean(result: Backtest, strategy: str) -> bool:
    if strategy.startswith("desk"):
        return any(row.runs > 1 for row in result.simulated_desk)
    return strategy.startswith("model") and result.model is not None and result.model.runs > 1


def _settings_table(a: Backtest, b: Backtest) -> Table:
    rows = [
        [
            _SETTINGS.get(name, name.replace("_", " ").capitalize()),
            _setting_cell(value),
            _setting_cell(b.settings.get(name)),
        ]
        for name, value in a.settings.items()
        if name in b.settings and value != b.settings[name]
    ]
    return Table(Phrase("What differs"), [Phrase("setting"), "A", "B"], rows)


def _setting_cell(value: object) -> str:
    if isinstance(value, bool):
        return Phrase("yes") if value else Phrase("no")
    if isinstance(value, float):
        return Phrase.number(value, "")
    if isinstance(value, list | tuple):
        return Phrase.joined(", ", map(_setting_cell, value)) if value else term("none")
    if isinstance(value, dict):
        return _setting_cell(
            [Phrase.joined(" ", [term(name), _setting_cell(each)]) for name, each in value.items()]
        )
    if value is None:
        return Phrase("not set")
    text = str(value)
    return PurePath(text).name if PurePath(text).is_absolute() else term(text)


def _strategies_table(a: Backtest, b: Backtest) -> Table:
    measures = {
        "net_pct": Phrase("net %"),
        "sharpe_net": Phrase("net Sharpe"),
        "turnover": Phrase("turnover"),
    }
    columns = [_lettered(letter, heading) for heading in measures.values() for letter in "AB"]
    means = {name for result in (a, b) for name in result.strategies if _is_a_mean(result, name)}
    rows = []
    for name in a.strategies | b.strategies:
        cells = [_measure_cell(result, name, measure) for measure in measures for result in (a, b)]
        label = Phrase("{strategy}, mean of its runs", strategy=term(name)) if name in means else term(name)
        rows.append([label, *cells])
    note = Phrase("A mean of several runs has no one curve, so the chart leaves it out.") if means else ""
    return Table(Phrase("Strategies"), [Phrase("strategy"), *columns], rows, note)


def _measure_cell(result: Backtest, strategy: str, measure: str) -> str:
    if strategy not in result.strategies:
        return cell(None)
    if not has_traded(result, strategy):
        return Phrase("never traded")
    return cell(getattr(result.strategies[strategy], measure))


def _lettered(letter: str, text: str) -> Phrase:
    return Phrase.joined(": ", [letter, text])
