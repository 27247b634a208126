"""This module lays out the signals' studies as tables. A signal with nothing to report has no row."""

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, cell
from citedesk.present.labels import term
from citedesk.records.signal_study import SignalStudy

Studies = dict[str, SignalStudy]
_DEGREES = {0.6: "strongly", 0.3: "fairly", 0.1: "weakly"}


def study_tables(studies: Studies) -> dict[str, Table]:
    """Return the tables `decay`, `quintiles` and `correlations`, leaving out any that would be empty."""
    if not studies:
        return {}
    tables = {
        "decay": _decay_table(studies),
        "quintiles": _quintiles_table(studies),
        "correlations": _correlations_table(studies),
    }
    return {name: table for name, table in tables.items() if table.rows}


def correlation_shades(studies: Studies) -> list[list[str]]:
    """Return the CSS classes that shade each figure in the table of correlations."""
    names = _correlated(studies)
    return [[_shade(studies[name].correlations.get(other) or 0) for other in names] for name in names]


def _shade(correlation: float) -> str:
    degree = next((word for least, word in _DEGREES.items() if abs(correlation) >= least), None)
    return f"{degree} {'alike' if correlation > 0 else 'opposed'}" if degree else ""


def _correlated(studies: Studies) -> list[str]:
    return [name for name, study in studies.items() if set(study.correlations.values()) - {None}]


def _decay_table(studies: Studies) -> Table:
    horizons = list(next(iter(studies.values())).decay)
    rows = [
        [term(name), *(cell(ic, ".3f") for ic in study.decay.values()), cell(study.decay_se.get(1), ".3f")]
        for name, study in studies.items()
        if any(ic is not None for ic in study.decay.values())
    ]
    note = Phrase(
        "The IC with one period's return, among the stocks that have the signal. Horizon 1 is the next period, "
        "and the standard error is that horizon's."
    )
    columns = [Phrase("signal"), *map(str, horizons), Phrase("± s.e.")]
    return Table(Phrase("IC by horizon"), columns, rows, _with_sampling(note, studies))


def _quintiles_table(studies: Studies) -> Table:
    rows = [
        [
            term(name),
            *(cell(earned, ".1f") for earned in study.quintiles_pct),
            cell(study.spread_pct, ".1f"),
            cell(study.spread_se_pct, ".1f"),
            cell(study.spread_t),
        ]
        for name, study in studies.items()
        if study.spread_pct is not None
    ]
    notes = [Phrase("Before costs. Q5 is the highest fifth, and tied stocks share their places.")]
    if thin := [term(name) for name, study in studies.items() if study.spread_pct is None]:
        notes.append(Phrase("Too few stocks or dates: {signals}.", signals=Phrase.joined(", ", thin)))
    columns = [Phrase("signal"), "Q1", "Q2", "Q3", "Q4", "Q5", "Q5−Q1", Phrase("± s.e."), "t"]
    return Table(Phrase("Return by quintile, % a year"), columns, rows, Phrase.joined(" ", notes))


def _correlations_table(studies: Studies) -> Table:
    names = _correlated(studies)
    rows = [
        [term(name), *("" if other == name else cell(studies[name].correlations[other]) for other in names)]
        for name in names
    ]
    note = Phrase("The mean over dates of the rank correlation, among the stocks that have both signals.")
    columns = [Phrase("signal"), *map(term, names)]
    return Table(Phrase("Correlation between signals"), columns, rows, _with_sampling(note, studies))


def _with_sampling(note: str, studies: Studies) -> str:
    sampled = next(iter(studies.values())).sampled_dates
    if sampled is None:
        return note
    return Phrase.joined(" ", [note, Phrase("Measured on {count:,} evenly spaced dates.", count=sampled)])
