"""A backtest's tables as text, for both the terminal and the tear sheet."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from citedesk.records.lab import Backtest, ModelReport, Quote


class Table(NamedTuple):
    title: str
    headings: str
    """Separated by `|`. All but the first column hold numbers."""
    rows: list[list[str]]
    note: str = ""


def cell(value: float | None, pattern: str = ".2f") -> str:
    return (
        "n/a"
        if value is None
        else format(float(value), f"+z{pattern[1:]}" if pattern[0] == "+" else f"z{pattern}")
    )


def summary(result: Backtest) -> str:
    settings = result.settings
    fill = "at the close" if settings["fill"] == "close" else "at the next open"
    return (
        f"{result.stocks:,} stock{'s' * (result.stocks != 1)}, {result.start} to {result.end}, "
        f"{result.decision_dates:,} {settings['every']} decisions, filled {fill}, {settings['cost_bp']:g} bp costs"
        + (", long only" if settings["long_only"] else "")
    )


def backtest_tables(result: Backtest) -> dict[str, Table]:
    traded = {name: p for name, p in result.strategies.items() if p.turnover}
    idle = ", ".join(name for name in result.strategies if name not in traded)
    rounds, runs = result.simulated_desk[0].rounds, result.simulated_desk[0].runs
    notes = [
        f"Returns are a year's. The desk is simulated: the mean of {runs} runs at {rounds} round{'s' * (rounds > 1)}."
    ]
    notes += [f"Never traded: {idle}."] * bool(idle) + [
        f"{name}: {text}." for name, text in result.parameters.items()
    ]
    tables = {
        "strategies": Table(
            "Strategies",
            "strategy|gross %|net %|gross Sharpe|net Sharpe|± s.e.|t|turnover|drawdown %|break-even bp",
            [
                [
                    name,
                    *map(
                        cell,
                        (
                            p.gross_pct,
                            p.net_pct,
                            p.sharpe_gross,
                            p.sharpe_net,
                            p.sharpe_se,
                            p.t_net,
                            p.turnover,
                        ),
                    ),
                    cell(p.max_drawdown_pct, ".1f"),
                    cell(p.break_even_bp, ",.1f") if p.gross_pct > 0 else "none",
                ]
                for name, p in traded.items()
            ],
            " ".join(notes),
        ),
        "signals": Table(
            "Signals",
            "signal|IC|t|coverage|adds net %",
            [
                [
                    name,
                    cell(s.ic, ".4f"),
                    cell(s.t),
                    cell(s.coverage, ".0%"),
                    cell(result.analysts_add_pct.get(name)),
                ]
                for name, s in result.signals.items()
            ],
            "An analyst adds what the rule nets with it, less what it nets without.",
        ),
        "rounds": Table(
            "The simulated desk, by rounds",
            "rounds|net %|net Sharpe|std|range|decisions changed|real calls",
            [
                [
                    str(row.rounds),
                    *map(cell, (row.net_pct, row.sharpe_net_mean, row.sharpe_net_std)),
                    f"{cell(row.sharpe_net_min)} to {cell(row.sharpe_net_max)}",
                    cell(row.changed_decisions, ".1%"),
                    f"{row.calls:,}",
                ]
                for row in result.simulated_desk
            ],
        ),
        "hits": Table(
            "Hit rate by disagreement",
            "disagreement|rule|positions|desk|positions",
            [
                [
                    level,
                    *(
                        text
                        for h in result.hit_rates
                        if h.disagreement == level
                        for text in (cell(h.hit_rate, ".1%"), f"{h.positions:,}")
                    ),
                ]
                for level in dict.fromkeys(hit.disagreement for hit in result.hit_rates)
            ],
            "Before the risk filter. Low is up to 0.6, medium up to 1.1.",
        ),
        "costs": Table(
            "Net % a year, by cost",
            "|".join(["strategy", *(f"{bp} bp" for bp in result.costs["rule"])]),
            [[name, *(cell(net, ".1f") for net in result.costs[name].values())] for name in traded],
        ),
        "confidence": Table(f"How sure: {result.subject}", "measure|value", list(_confidence(result))),
    }
    if held := result.holdout:
        rows = [
            [
                name,
                *(
                    cell(v)
                    for part in (held.before, held.after)
                    for v in (part[name].net_pct, part[name].sharpe_net)
                ),
            ]
            for name in traded
        ]
        headings = "strategy|net % before|Sharpe before|net % held out|Sharpe held out"
        tables["holdout"] = Table(f"Held out from {held.start}", headings, rows)
    return tables | (_model_tables(result.model) if result.model else {})


def _model_tables(model: ModelReport) -> dict[str, Table]:
    span = f"{model.periods} periods, {model.runs} run{'s' * (model.runs > 1)}"
    ranges = {row.strategy: f"{cell(row.sharpe_net_min)} to {cell(row.sharpe_net_max)}" for row in model.rows}
    earned = [
        [name, *map(cell, (p.gross_pct, p.net_pct, p.sharpe_net, p.sharpe_se)), ranges.get(name, "")]
        for name, p in model.strategies.items()
    ]
    counts = [
        [
            row.strategy,
            *(
                f"{n:,}"
                for n in (row.buys, row.holds, row.sells, row.abandoned, row.screened_out, row.not_reached)
            ),
            cell(row.changed_decisions, ".1%"),
            cell(row.cost_usd, ",.4f" if 0 < (row.cost_usd or 0) < 1 else ",.2f"),
        ]
        for row in model.rows
    ]
    parts = (model.hindsight.before, model.hindsight.after) if model.hindsight else ({}, {})
    split = [
        [
            name,
            *(
                cell(getattr(part.get(name), field, None))
                for part in parts
                for field in ("net_pct", "sharpe_net")
            ),
        ]
        for name in model.strategies
        if model.periods_remembered
    ]
    others = [
        [c.differs, c.run_id, f"{c.decisions:,}", cell(c.same_action, ".1%"), cell(c.net_pct)]
        for c in model.comparisons
    ]
    tables = {
        "model": Table(
            f"{model.name}: {span}",
            "strategy|gross %|net %|net Sharpe|± s.e.|range over runs",
            earned,
            "Net of trading and model costs. model is the desk; model_one_call is one call on the same evidence.",
        ),
        "model_decisions": Table(
            "Its decisions",
            "strategy|buy|hold|sell|abandoned|screened out|not reached|changed between runs|USD",
            counts,
            "A stock that was abandoned or screened out has no position.",
        ),
        "model_hindsight": Table(
            f"Up to its training cutoff, {model.training_cutoff}, and after",
            "strategy|net % before|Sharpe before|net % after|Sharpe after",
            split,
        ),
        "model_comparisons": Table(
            "Against its earlier backtests", "which had|run|decisions in both|same action|its net %", others
        ),
    }
    return {name: table for name, table in tables.items() if table.rows}


def quote_table(quote: Quote) -> Table:
    rows = [
        [
            name,
            f"{e.calls:,}",
            f"{e.input_tokens:,}",
            f"{e.output_tokens:,}",
            cell(e.cost_usd, ",.2f"),
            str(timedelta(0, e.seconds)),
        ]
        for name, e in (("expected", quote.expected), ("ceiling", quote.ceiling))
    ]
    note = (
        "The expected figures allow for no redrafts and no reasoning tokens."
        + " They are scaled from some dates." * quote.sampled
    )
    title = f"{quote.decisions:,} decisions by {quote.model}, of which {quote.cached:,} are cached"
    return Table(title, "|calls|tokens in|tokens out|USD|time", rows, note)


def _confidence(result: Backtest) -> Iterator[list[str]]:
    sure = result.confidence
    yield ["Sharpe beyond its share of the market", cell(sure.sharpe)]
    yield ["Configurations tried on this data", str(sure.configurations)]
    yield ["Sharpe that luck would give the best of them", cell(sure.hurdle_sharpe)]
    yield ["Deflated Sharpe (chance of beating that)", cell(sure.deflated_sharpe, ".1%")]
    yield ["Chance that picking the best strategy overfits (PBO)", cell(sure.pbo, ".1%")]
    yield ["Years of record needed", cell(sure.years_needed, ",.1f")]
    yield ["Years of record", cell(sure.years, ".1f")]
