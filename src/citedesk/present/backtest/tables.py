"""This module lays out a backtest's tables, for both the terminal and the pages."""

from citedesk.i18n import Phrase, restore_phrase
from citedesk.present.backtest.fit_tables import fit_tables
from citedesk.present.backtest.model_tables import model_tables
from citedesk.present.backtest.study_tables import study_tables
from citedesk.present.backtest.verdict_tables import confidence_table, verdict_tables
from citedesk.present.cells import Table, before_and_after_row, cell, count_cell, range_cell
from citedesk.present.labels import term
from citedesk.records.lab import Backtest, Holdout, Performance


def summary(result: Backtest) -> str:
    """Return one line that says what was tested."""
    settings = result.settings
    fill = Phrase("at the close") if settings["fill"] == "close" else Phrase("at the next open")
    line = Phrase.plural(
        "{count:,} stock, {start} to {end}, {dates:,} {every} decisions, filled {fill}, {cost:g} bp costs",
        "{count:,} stocks, {start} to {end}, {dates:,} {every} decisions, filled {fill}, {cost:g} bp costs",
        result.stocks,
        start=result.start,
        end=result.end,
        dates=result.decision_dates,
        every=term(settings["every"]),
        fill=fill,
        cost=settings["cost_bp"],
    )
    if settings["long_only"]:
        return Phrase("{summary}, long only", summary=line)
    return line


def backtest_tables(result: Backtest) -> dict[str, Table]:
    """Return every table of a backtest by name, with those of its real model last."""
    traded = {name: performance for name, performance in result.strategies.items() if performance.turnover}
    tables = {
        "strategies": _strategies_table(result, traded),
        **verdict_tables(result),
        **_fit_tables(result),
        "signals": _signals_table(result),
        **study_tables(result.studies),
        "rounds": _rounds_table(result),
        "hits": _hit_rates_table(result),
        "costs": _costs_table(result, list(traded)),
        "confidence": confidence_table(result.confidence, result.subject, result.tested),
    }
    if result.holdout:
        tables["holdout"] = _holdout_table(result.holdout, list(traded))
    if result.model:
        tables |= model_tables(result.model)
    return tables


def _fit_tables(result: Backtest) -> dict[str, Table]:
    """Without a holdout, the table of what the verdict tests already sets `fitted` beside the rule."""
    tables = fit_tables(result)
    if result.tested and not result.holdout:
        tables.pop("fitted", None)
    return tables


def _strategies_table(result: Backtest, traded: dict[str, Performance]) -> Table:
    desk = result.simulated_desk[0]
    notes: list[str] = [
        Phrase.plural(
            "Returns are a year's. The desk is simulated: the mean of {runs} runs at {count} round.",
            "Returns are a year's. The desk is simulated: the mean of {runs} runs at {count} rounds.",
            desk.rounds,
            runs=desk.runs,
        )
    ]
    if result.tested:
        notes.append(Phrase("This table covers the whole test."))
    if ruined := [term(name) for name, earned in traded.items() if earned.ruined]:
        notes.append(
            Phrase(
                "Ruined, and earning nothing afterwards: {strategies}.",
                strategies=Phrase.joined(", ", ruined),
            )
        )
    if idle := [term(name) for name in result.strategies if name not in traded]:
        notes.append(Phrase("Never traded: {strategies}.", strategies=Phrase.joined(", ", idle)))
    for name, rule in result.parameters.items():
        notes.append(Phrase("{strategy}: {rule}.", strategy=name, rule=restore_phrase(rule, [])))
    columns: list[str] = [
        Phrase("strategy"),
        Phrase("gross %"),
        Phrase("net %"),
        Phrase("gross Sharpe"),
        Phrase("net Sharpe"),
        Phrase("± s.e."),
        "t",
        Phrase("turnover"),
        Phrase("drawdown %"),
        Phrase("break-even bp"),
    ]
    rows = [
        [
            term(name),
            cell(earned.gross_pct),
            cell(earned.net_pct),
            cell(earned.sharpe_gross),
            cell(earned.sharpe_net),
            cell(earned.sharpe_se),
            cell(earned.t_net),
            cell(earned.turnover),
            cell(earned.max_drawdown_pct, ".1f"),
            cell(earned.break_even_bp, ",.1f") if earned.gross_pct > 0 else Phrase("none"),
        ]
        for name, earned in traded.items()
    ]
    return Table(Phrase("Strategies"), columns, rows, Phrase.joined(" ", notes))


def _signals_table(result: Backtest) -> Table:
    rows = [
        [
            term(name),
            cell(signal.ic, ".4f"),
            cell(signal.t),
            cell(signal.coverage, ".0%"),
            cell(result.analysts_add_pct.get(name)),
        ]
        for name, signal in result.signals.items()
    ]
    return Table(
        Phrase("Signals"),
        [Phrase("signal"), "IC", "t", Phrase("coverage"), Phrase("adds net %")],
        rows,
        Phrase("An analyst adds what the rule nets with it, less what it nets without."),
    )


def _rounds_table(result: Backtest) -> Table:
    columns: list[str] = [
        Phrase("rounds"),
        Phrase("net %"),
        Phrase("net Sharpe"),
        Phrase("std"),
        Phrase("range"),
        Phrase("decisions changed"),
        Phrase("real calls"),
    ]
    rows = [
        [
            str(row.rounds),
            cell(row.net_pct),
            cell(row.sharpe_net_mean),
            cell(row.sharpe_net_std),
            range_cell(row.sharpe_net_min, row.sharpe_net_max),
            cell(row.changed_decisions, ".1%"),
            count_cell(row.calls),
        ]
        if row.sharpe_net_min or row.sharpe_net_max
        else [str(row.rounds), *[cell(None)] * 5, count_cell(row.calls)]  # the desk never traded
        for row in result.simulated_desk
    ]
    return Table(Phrase("The simulated desk, by rounds"), columns, rows)


def _hit_rates_table(result: Backtest) -> Table:
    rows: dict[str, list[str]] = {}
    for hits in result.hit_rates:
        row = rows.setdefault(hits.disagreement, [term(hits.disagreement)])
        row += [cell(hits.hit_rate, ".1%"), count_cell(hits.positions)]
    return Table(
        Phrase("Hit rate by disagreement"),
        [Phrase("disagreement"), Phrase("rule"), Phrase("positions"), Phrase("desk"), Phrase("positions")],
        list(rows.values()),
        Phrase("Before the risk filter. Low is up to 0.6, medium up to 1.1."),
    )


def _costs_table(result: Backtest, strategies: list[str]) -> Table:
    costs = [Phrase("{cost} bp", cost=cost) for cost in result.costs["rule"]]
    rows = [[term(name), *(cell(net, ".1f") for net in result.costs[name].values())] for name in strategies]
    return Table(Phrase("Net % a year, by cost"), [Phrase("strategy"), *costs], rows)


def _holdout_table(holdout: Holdout, strategies: list[str]) -> Table:
    columns: list[str] = [
        Phrase("strategy"),
        Phrase("net % before"),
        Phrase("Sharpe before"),
        Phrase("net % held out"),
        Phrase("Sharpe held out"),
    ]
    rows = [before_and_after_row(holdout, name) for name in strategies]
    return Table(Phrase("Held out from {day}", day=holdout.start), columns, rows)
