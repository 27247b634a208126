"""Two backtests side by side."""

from typing import Any

from citedesk.present.charts import Chart, Line, day_ticks
from citedesk.present.tables import Table, cell
from citedesk.present.tearsheet import Curves
from citedesk.records.lab import Backtest

_DRAWN = {"rule": "c0", "desk": "c1", "model": "c3"}


def compare(one: tuple[Backtest, Curves], other: tuple[Backtest, Curves]) -> dict[str, Any]:
    (a, _), (b, _) = one, other
    settings = [
        [name, *(str(result.settings.get(name)).lower() for result in (a, b))]
        for name in a.settings
        if a.settings[name] != b.settings.get(name)
    ]
    strategies = [
        [
            name,
            *(
                cell(getattr(r.strategies.get(name), field, None))
                for field in ("net_pct", "sharpe_net", "turnover")
                for r in (a, b)
            ),
        ]
        for name in a.strategies | b.strategies
    ]
    lines = [
        Line(f"{letter}: {name}", curves[name]["net"], style + " dashed" * (letter == "B"))
        for name, style in _DRAWN.items()
        for letter, (_, curves) in zip("AB", (one, other), strict=True)
        if name in curves
    ]
    tables = [
        Table("What differs", "setting|A|B", settings),
        Table(
            "Strategies",
            "strategy|A: net %|B: net %|A: net Sharpe|B: net Sharpe|A: turnover|B: turnover",
            strategies,
        ),
    ]
    ticks = day_ticks(min(a.start, b.start), max(a.end, b.end))
    return {
        "tables": [t for t in tables if t.rows],
        "chart": Chart("Cumulative return after costs", lines, ticks, y_suffix="%"),
    }
