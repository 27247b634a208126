"""This module lays out the tables that a verdict's sentences draw their figures from."""

from collections.abc import Sequence

from citedesk.i18n import Phrase, restore_phrase
from citedesk.present.cells import Table, cell, count_cell
from citedesk.present.labels import term
from citedesk.records.lab import Backtest, Confidence, JudgedPeriod, Performance
from citedesk.records.scrutiny import Factors, LeakCheck, SetAside

_MEASURES = {
    "ic": Phrase("IC"),
    "picks": Phrase("stock-picking score"),
    "first_session": Phrase("first-session score"),
    "timing": Phrase("timing score"),
    "sharpe": Phrase("gross Sharpe after beta"),
    "change": Phrase("change IC"),
    "change_first_session": Phrase("first-session change IC"),
    "timing_first_session": Phrase("first-session timing score"),
    "anchor": Phrase("anchor score"),
    "centring": Phrase("centring score"),
}


def verdict_tables(result: Backtest) -> dict[str, Table]:
    """Return the tables that have rows, by name. A backtest that release 0.1.0 stored has none."""
    tables = {
        "leaks": leaks_table(result.leak_checks),
        "set_aside": set_aside_table(result.set_aside),
        "alpha": _alpha_table(result),
    }
    if result.tested:
        tables = {"tested": _judged_table(result.tested)} | tables
    if result.factors:
        tables["factors"] = _factors_table(result.factors, result.subject, result.tested)
    return {name: table for name, table in tables.items() if table.rows}


def confidence_table(confidence: Confidence, subject: str, tested: JudgedPeriod | None = None) -> Table:
    """Return how far the subject's result can be trusted."""
    has_beta = confidence.strict_alpha_pct is not None  # release 0.1.0 allowed for exposure instead
    ratio = Phrase("Sharpe after beta") if has_beta else Phrase("Sharpe beyond its share of the market")
    rows = [
        [ratio, cell(confidence.sharpe)],
        [Phrase("Configurations tried on this data"), str(confidence.configurations)],
        [Phrase("Sharpe that luck would give the best of them"), cell(confidence.hurdle_sharpe)],
        [Phrase("Deflated Sharpe (chance of beating that)"), cell(confidence.deflated_sharpe, ".1%")],
    ]
    if has_beta:
        rows.append([Phrase("Alpha % on the strict test"), cell(confidence.strict_alpha_pct)])
        rows.append(
            [Phrase("Deflated Sharpe on the strict test"), cell(confidence.strict_deflated_sharpe, ".1%")]
        )
    if confidence.deflated_with_set_aside is not None:
        chance = cell(confidence.deflated_with_set_aside, ".1%")
        rows.append([Phrase("Deflated Sharpe with the trials set aside counted"), chance])
    if confidence.leaks_left_out:
        rows.append([Phrase("Earlier likely leaks, not counted"), count_cell(confidence.leaks_left_out)])
    rows += [
        [Phrase("Chance that picking the best strategy overfits (PBO)"), cell(confidence.pbo, ".1%")],
        [Phrase("Years of record needed"), _years_needed_cell(confidence.years_needed)],
        [Phrase("Years of record"), cell(confidence.years, ".1f")],
    ]
    if not confidence.sharpe:  # it never traded, or it is the market itself
        counts = (Phrase("Configurations tried on this data"), Phrase("Years of record"))
        rows = [[name, value if name in counts else cell(None)] for name, value in rows]
    title = _dated(Phrase("How sure: {strategy}", strategy=term(subject)), tested)
    note = Phrase(
        "The strict test is against the universe itself, with a beta that may change. An edge passes both."
    )
    return Table(title, [Phrase("measure"), Phrase("value")], rows, note if has_beta else "")


def _years_needed_cell(years: float | None) -> str:
    """Return the length of record that is needed. Beyond a century its digits mean nothing."""
    return Phrase("over a century") if years and years >= 100 else cell(years, ".1f")


def set_aside_table(notes: Sequence[SetAside]) -> Table:
    """Return the runs whose trials were set aside, and why."""
    columns: list[str] = [Phrase("run"), Phrase("trials"), Phrase("set aside on"), Phrase("reason")]
    rows = [[note.run_id, count_cell(note.trials), f"{note.at:%Y-%m-%d}", note.reason] for note in notes]
    return Table(Phrase("Trials set aside"), columns, rows)


def leaks_table(checks: Sequence[LeakCheck]) -> Table:
    """Return how well a user's signals or weights foretold returns, beside what can be believed."""
    columns: list[str] = [
        Phrase("measure"),
        Phrase("value"),
        Phrase("± s.e."),
        Phrase("a period late"),
        Phrase("limit"),
        Phrase("likely leak"),
    ]
    rows = [
        [
            Phrase.joined(": ", [term(check.of), measure_name(check)]),
            *(leak_figure(check, value) for value in (check.value, check.error, check.delayed, check.limit)),
            Phrase("yes") if check.flagged else Phrase("no"),
        ]
        for check in checks
    ]
    note = Phrase(
        "A score is the share that it earned of what perfect foresight would. "
        "A likely leak is over its limit by two standard errors."
    )
    return Table(Phrase("Leak checks, over the whole test"), columns, rows, note)


def measure_name(check: LeakCheck) -> str:
    """Return the name of what a leak check measures."""
    if check.measure == "far_ahead":
        return Phrase("{months}-month score", months=check.months)
    if check.measure == "best_stock":
        return Phrase("{ticker} IC", ticker=check.where)
    if check.measure == "best_stretch":
        return Phrase("13-period IC from {day}", day=check.where)
    return _MEASURES[check.measure]


def leak_figure(check: LeakCheck, value: float | None) -> str:
    """Return one of a check's figures, with the decimals that its measure has in the other tables."""
    return cell(value, ".4f" if check.measure == "ic" else ".2f")


def _alpha_table(result: Backtest) -> Table:
    rows = [
        [term(name), *_alpha_cells(earned)]
        for name, earned in result.strategies.items()
        if earned.turnover and earned.beta is not None
    ]
    market = result.confidence.benchmark or Phrase("the universe's equal-weighted return")
    note = Phrase("Alpha is the net return a year that is left after beta to {market}.", market=market)
    title = Phrase("Alpha and beta, over the whole test") if result.tested else Phrase("Alpha and beta")
    return Table(title, [Phrase("strategy"), *_alpha_columns()], rows, note)


def _judged_table(tested: JudgedPeriod) -> Table:
    columns: list[str] = [Phrase("strategy"), Phrase("net %"), Phrase("net Sharpe"), Phrase("± s.e.")]
    rows = [
        [
            term(name),
            cell(earned.net_pct),
            cell(earned.sharpe_net),
            cell(earned.sharpe_se),
            *_alpha_cells(earned),
        ]
        for name, earned in tested.strategies.items()
        if earned.turnover or earned.net_pct
    ]
    return Table(_dated(Phrase("What the verdict tests"), tested), [*columns, *_alpha_columns()], rows)


def _factors_table(factors: Factors, subject: str, tested: JudgedPeriod | None) -> Table:
    rows = [[term(name), cell(found.loading), cell(found.error)] for name, found in factors.loadings.items()]
    notes = []
    if len(rows) > 1:
        notes.append(
            Phrase(
                "A factor is the smallest, cheapest or strongest third less the opposite third. They leave an alpha "
                "of {alpha:+z.2f}% a year (t {t:z.2f}), which does not decide the verdict.",
                alpha=factors.alpha_pct,
                t=factors.alpha_t,
            )
        )
    for name, why in factors.missing.items():
        notes.append(Phrase("No {factor} factor: {why}.", factor=term(name), why=restore_phrase(why, [])))
    title = _dated(Phrase("Factor loadings: {strategy}", strategy=term(subject)), tested)
    return Table(
        title, [Phrase("factor"), Phrase("loading"), Phrase("± s.e.")], rows, Phrase.joined(" ", notes)
    )


def _alpha_columns() -> list[str]:
    return [Phrase("alpha %"), Phrase("alpha's t"), Phrase("beta")]


def _alpha_cells(earned: Performance) -> list[str]:
    return [cell(earned.alpha_pct), cell(earned.alpha_t), cell(earned.beta)]


def _dated(title: Phrase, tested: JudgedPeriod | None) -> Phrase:
    if tested is None:
        return title
    return Phrase("{title}, {start} to {end}", title=title, start=tested.start, end=tested.end)
