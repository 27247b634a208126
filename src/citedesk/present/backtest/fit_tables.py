"""This module lays out the tables of a backtest's fit, for both the terminal and the pages."""

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, cell
from citedesk.present.labels import term
from citedesk.records.fitted import Fit, SameDates
from citedesk.records.lab import Backtest

_MOST_DATES = 5


def fit_tables(result: Backtest) -> dict[str, Table]:
    """Return the fit's tables by name. A backtest without a fit has none."""
    fit = result.fit
    if fit is None or fit.same_dates is None:
        return {}
    return {"fitted": _same_dates_table(fit.same_dates), "fit": _weights_table(fit)}


def _same_dates_table(same: SameDates) -> Table:
    return Table(
        Phrase("Fitted and the rule, both from {start} to {end}", start=same.start, end=same.end),
        [Phrase("strategy"), Phrase("net %"), Phrase("net Sharpe"), Phrase("turnover")],
        [
            [term(name), cell(earned.net_pct), cell(earned.sharpe_net), cell(earned.turnover)]
            for name, earned in (("fitted", same.fitted), ("rule", same.rule))
        ],
        Phrase("Until then fitted was in cash, which its figures for the whole span include."),
    )


def _weights_table(fit: Fit) -> Table:
    """Show the weights at a few evenly spaced decisions, from the first that could trade to the last."""
    first, last = fit.days.index(fit.first_traded or fit.days[0]), len(fit.days) - 1
    shown = sorted({first + (last - first) * step // (_MOST_DATES - 1) for step in range(_MOST_DATES)})
    if fit.by_hand:
        shown = [last]
    rows = [
        [term(name), *(cell(weights[row]) for row in shown), cell(fit.persistence.get(name))]
        for name, weights in fit.weights.items()
        if name not in fit.without_data
    ]
    columns = [Phrase("signal"), *(str(fit.days[row]) for row in shown), Phrase("persistence")]
    return Table(Phrase("The weights of fitted"), columns, rows, Phrase.joined(" ", _notes(fit)))


def _notes(fit: Fit) -> list[str]:
    notes: list[str] = [
        Phrase("A weight of 1 is a correlation of 0.01 with the next period's return."),
        Phrase("Persistence is the share of a score that lasts to the next decision."),
    ]
    if fit.by_hand:
        notes.append(Phrase("The weights were set by hand. Larger ones trade more."))
    else:
        notes.append(Phrase("Each date's weights were learnt from the returns that had ended by then."))
    if fit.learnt_until and fit.learnt_until < fit.days[-1]:
        notes.append(Phrase("Nothing was learnt after {day}.", day=fit.learnt_until))
    notes.append(Phrase("Settings tried: {count}.", count=fit.settings_tried))
    if fit.without_data:
        missing = Phrase.joined(", ", [term(name) for name in fit.without_data])
        notes.append(Phrase("Signals without data: {signals}.", signals=missing))
    return notes
