"""This module lays out the tables of a real model's part in a backtest."""

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, before_and_after_row, cell, count_cell, range_cell
from citedesk.present.labels import term
from citedesk.records.lab import ModelReport


def model_tables(model: ModelReport) -> dict[str, Table]:
    """Return the tables that have rows, by name."""
    tables = {
        "model": _returns_table(model),
        "model_decisions": _decisions_table(model),
        "model_hindsight": _hindsight_table(model),
        "model_comparisons": _comparisons_table(model),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _returns_table(model: ModelReport) -> Table:
    title = Phrase.plural(
        "{model}: {periods} periods, {count} run",
        "{model}: {periods} periods, {count} runs",
        model.runs,
        model=model.name,
        periods=model.periods,
    )
    columns: list[str] = [
        Phrase("strategy"),
        Phrase("gross %"),
        Phrase("net %"),
        Phrase("net Sharpe"),
        Phrase("± s.e."),
        Phrase("range over runs"),
    ]
    ranges = {row.strategy: range_cell(row.sharpe_net_min, row.sharpe_net_max) for row in model.rows}
    rows = [
        [
            term(name),
            cell(earned.gross_pct),
            cell(earned.net_pct),
            cell(earned.sharpe_net),
            cell(earned.sharpe_se),
            ranges.get(name, ""),
        ]
        for name, earned in model.strategies.items()
        if earned.turnover or earned.net_pct
    ]
    note = Phrase(
        "Net of trading and model costs. model is the desk; model_one_call is one call on the same evidence."
    )
    if model.depth == "full":
        depth = Phrase("The desk ran at full depth, with the exhibits and the filings' passages.")
    else:
        depth = Phrase("The desk ran at quick depth. To test the research note's desk, add --depth full.")
    return Table(title, columns, rows, Phrase.joined(" ", [note, depth]))


def _decisions_table(model: ModelReport) -> Table:
    columns: list[str] = [
        Phrase("strategy"),
        Phrase("buy"),
        Phrase("hold"),
        Phrase("sell"),
        Phrase("abandoned"),
        Phrase("lost"),
        Phrase("screened out"),
        Phrase("not reached"),
        Phrase("changed between runs"),
        "USD",
    ]
    rows = []
    for row in model.rows:
        counts = row.buys, row.holds, row.sells, row.abandoned, row.lost, row.screened_out, row.not_reached
        cost = cell(row.cost_usd, ",.4f" if 0 < (row.cost_usd or 0) < 1 else ",.2f")
        rows.append([term(row.strategy), *map(count_cell, counts), cell(row.changed_decisions, ".1%"), cost])
    note = Phrase("A stock that was abandoned or screened out has no position.")
    return Table(Phrase("Its decisions"), columns, rows, note)


def _hindsight_table(model: ModelReport) -> Table:
    title = Phrase("Up to its training cutoff, {day}, and after", day=model.training_cutoff)
    columns: list[str] = [
        Phrase("strategy"),
        Phrase("net % before"),
        Phrase("Sharpe before"),
        Phrase("net % after"),
        Phrase("Sharpe after"),
    ]
    rows = []
    if model.hindsight and model.periods_remembered:
        rows = [before_and_after_row(model.hindsight, name) for name in model.strategies]
    return Table(title, columns, rows)


def _comparisons_table(model: ModelReport) -> Table:
    columns: list[str] = [
        Phrase("which had"),
        Phrase("run"),
        Phrase("decisions in both"),
        Phrase("same action"),
        Phrase("its net %"),
    ]
    rows = [
        [
            other.differs,
            other.run_id,
            count_cell(other.decisions),
            cell(other.same_action, ".1%"),
            cell(other.net_pct),
        ]
        for other in model.comparisons
    ]
    return Table(Phrase("Against its earlier backtests"), columns, rows)
