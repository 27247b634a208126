"""This module sets two backtests side by side."""

from typing import Any

from citedesk.i18n import Phrase
from citedesk.present.backtest_charts import (
    STRATEGY_STYLES,
    Curves,
    cumulative_chart,
    first_run_note,
    has_traded,
)
from citedesk.present.cells import Table, cell
from citedesk.present.charts import DateAxis, Series
from citedesk.present.labels import term
from citedesk.records.lab import Backtest

_DRAWN = ("rule", "desk", "model")


def compare(one: tuple[Backtest, Curves], other: tuple[Backtest, Curves]) -> dict[str, Any]:
    """Return the tables and the chart of the comparison page, on which the two are called A and B."""
    (a, a_curves), (b, b_curves) = one, other
    series = []
    for name in dict.fromkeys([a.subject, b.subject, *_DRAWN]):
        style = STRATEGY_STYLES.get(name, STRATEGY_STYLES["custom"])
        if name in a_curves and has_traded(a, name):
            series.append(Series(_lettered("A", term(name)), a_curves[name]["net"], style))
        if name in b_curves and has_traded(b, name):
            series.append(Series(_lettered("B", term(name)), b_curves[name]["net"], f"{style} dashed"))
    days = DateAxis(min(a.start, b.start), max(a.end, b.end))
    note = first_run_note(a, list(a_curves)) or first_run_note(b, list(b_curves))
    return {
        "tables": [table for table in (_settings_table(a, b), _strategies_table(a, b)) if table.rows],
        "chart": cumulative_chart(Phrase("Cumulative return after costs"), series, days, note)
        if series
        else None,
    }


def _settings_table(a: Backtest, b: Backtest) -> Table:
    rows = [
        [name, _setting_cell(value), _setting_cell(b.settings.get(name))]
        for name, value in a.settings.items()
        if name in b.settings and value != b.settings[name]
    ]
    return Table(Phrase("What differs"), [Phrase("setting"), "A", "B"], rows)


def _setting_cell(value: object) -> str:
    return Phrase.number(value, "") if isinstance(value, float) else term(str(value).lower())


def _strategies_table(a: Backtest, b: Backtest) -> Table:
    measures = {
        "net_pct": Phrase("net %"),
        "sharpe_net": Phrase("net Sharpe"),
        "turnover": Phrase("turnover"),
    }
    columns = [_lettered(letter, heading) for heading in measures.values() for letter in "AB"]
    rows = []
    for name in a.strategies | b.strategies:
        cells = [_measure_cell(result, name, measure) for measure in measures for result in (a, b)]
        rows.append([term(name), *cells])
    return Table(Phrase("Strategies"), [Phrase("strategy"), *columns], rows)


def _measure_cell(result: Backtest, strategy: str, measure: str) -> str:
    if strategy not in result.strategies:
        return cell(None)
    if not has_traded(result, strategy):
        return Phrase("never traded")
    return cell(getattr(result.strategies[strategy], measure))


def _lettered(letter: str, text: str) -> Phrase:
    return Phrase.joined(": ", [letter, text])
