"""This module says what changed in a company's revenue, margins and earnings, and whether it is a trend.

A finding is one or more sentences that stand or fall together. An empty one has nothing to say.
"""

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import period_in_words
from citedesk.present.note.margin_change import margin_change, margin_in_words, other_margin_in_words
from citedesk.present.note.sections.statement_periods import Accounts, Periods, has_one_off
from citedesk.present.note.writing import NoteWriter

_TREND_QUARTERS = 4
_STEADY_RANGE, _CLEAR_CHANGE_OF_PACE = 3.0, 2.0
_NO_CHANGE = 0.05
_FLAT_MARGIN = 0.25
"""These limits are in percentage points."""


def latest_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return what the newest period shows: a turn in profit first, and then revenue, the margin and earnings."""
    latest, change = accounts.latest, margin_change(note)
    turn, revenue = "", [_latest_revenue(note, latest)]
    margin = [margin_in_words(note, change)] if change else []
    if not latest.are_years:
        turn = _turn_in_profit(note, latest)
        revenue.append(_trend_of_growth(note, latest))
        margin.append(_trend_of_margin(note, latest, change.row) if change else "")
    margin.append(other_margin_in_words(note, change) if change else "")
    together = [Phrase.joined(" ", filter(None, sentences)) for sentences in (revenue, margin)]
    return [turn, *together, _latest_earnings(note, latest)]


def _turn_in_profit(note: NoteWriter, quarters: Periods) -> str:
    """Set a loss against the quarter before, which the comparison with a year before can hide."""
    keys = quarters.unbroken("net_income", 2)
    if len(keys) < 2 or min(map(note.value, keys)) >= 0:
        return ""
    before, now = map(note.value, keys)
    values = {"before": note.show(keys[0], unsigned=True), "now": note.show(keys[1], unsigned=True)}
    if now >= 0:
        return Phrase(
            "It returned to a profit, of {now}, after a loss of {before} in the quarter before.", **values
        )
    if before >= 0:
        return Phrase(
            "It fell to a loss of {now}, from a profit of {before} in the quarter before.", **values
        )
    if now < before:
        return Phrase("The net loss widened to {now}, from {before} in the quarter before.", **values)
    if now > before:
        return Phrase("The net loss narrowed to {now}, from {before} in the quarter before.", **values)
    return ""


def _latest_revenue(note: NoteWriter, periods: Periods) -> str:
    revenue, growth = periods.at("revenue"), periods.at("revenue_growth")
    if revenue is None:
        return ""
    period = period_in_words(note.ledger.figures[revenue].period, note.lang)
    values = {"period": period, "amount": note.show(revenue)}
    if growth is None:
        return Phrase("In {period}, revenue was {amount}.", **values)
    values["growth"] = note.show(growth, unsigned=True)
    if abs(note.value(growth)) < _NO_CHANGE:
        return Phrase("In {period}, revenue was flat on the year, at {amount}.", **values)
    if note.value(growth) > 0:
        return Phrase("In {period}, revenue rose {growth} on the year, to {amount}.", **values)
    return Phrase("In {period}, revenue fell {growth} on the year, to {amount}.", **values)


def _trend_of_growth(note: NoteWriter, quarters: Periods) -> str:
    keys = quarters.unbroken("revenue_growth", _TREND_QUARTERS)
    rates = [note.value(key) for key in keys]
    if len(keys) < 2:
        return ""
    if len(keys) == _TREND_QUARTERS and max(rates) - min(rates) <= _STEADY_RANGE:
        low, high = note.show(min(keys, key=note.value)), note.show(max(keys, key=note.value))
        if min(rates) > 0:
            return Phrase(
                "Growth has been steady, between {low} and {high} for four quarters.", low=low, high=high
            )
        if max(rates) < 0:
            return Phrase("It has now fallen for four quarters running.")
        return Phrase(
            "Revenue has stalled: its growth has been between {low} and {high} for four quarters.",
            low=low,
            high=high,
        )
    if rates[-2] * rates[-1] < 0:
        return Phrase("That is a turn from growth of {rate} in the quarter before.", rate=note.show(keys[-2]))
    if len(keys) > 2 and abs(rates[-1] - rates[-3]) >= _CLEAR_CHANGE_OF_PACE:
        if rates[-3] < rates[-2] < rates[-1]:
            return Phrase(
                "Growth has improved for two quarters running, from {rate}.", rate=note.show(keys[-3])
            )
        if rates[-3] > rates[-2] > rates[-1]:
            return Phrase(
                "Growth has weakened for two quarters running, from {rate}.", rate=note.show(keys[-3])
            )
    return Phrase("Growth in the quarter before was {rate}.", rate=note.show(keys[-2]))


def _trend_of_margin(note: NoteWriter, quarters: Periods, row: str) -> str:
    """Hold each of the last four quarters against its own season, unless a one-off or a loss blurs that."""
    keys = quarters.unbroken(row, _TREND_QUARTERS)
    earlier = [key for place in range(-len(keys), 0) if (key := quarters.year_before(row, place))]
    if len(earlier) < _TREND_QUARTERS or any(
        has_one_off(note, key, above_the_line=row == "operating_margin") for key in (*keys, *earlier)
    ):
        return ""
    changes = [note.value(now) - note.value(before) for now, before in zip(keys, earlier, strict=True)]
    if max(map(abs, changes)) < _FLAT_MARGIN:
        return Phrase("It has hardly moved on the year in the last four quarters.")
    if min(changes) > 0:
        growth = [note.value(key) for key in quarters.unbroken("revenue_growth", _TREND_QUARTERS)]
        is_growing = len(growth) == _TREND_QUARTERS and min(growth) > 0
        if row == "operating_margin" and is_growing and min(map(note.value, earlier)) > 0:
            return Phrase(
                "It has widened on the year in each of the last four quarters, which is operating "
                "leverage: profit is growing faster than sales."
            )
        return Phrase("It has improved on the year in each of the last four quarters.")
    if max(changes) < 0:
        return Phrase(
            "It has fallen on the year in each of the last four quarters, so costs are gaining on sales."
        )
    if changes[-1] >= _FLAT_MARGIN and max(changes[:-1]) < 0:
        return Phrase("That is its first gain after three quarters of decline, and not yet a trend.")
    if changes[-1] <= -_FLAT_MARGIN and min(changes[:-1]) > 0:
        return Phrase("That is its first decline after three quarters of gains.")
    return ""


def _latest_earnings(note: NoteWriter, periods: Periods) -> str:
    key = periods.at("eps_diluted")
    if key is None:
        return ""
    growth, before = periods.at("eps_growth"), periods.year_before("eps_diluted")
    latest = Phrase("the latest year") if periods.are_years else Phrase("the latest quarter")
    values = {"eps": note.show(key), "period": latest}
    if growth:
        values["growth"] = note.show(growth, unsigned=True)
        if abs(note.value(growth)) < _NO_CHANGE:
            return Phrase("In {period}, diluted EPS was flat on the year, at {eps}.", **values)
        if note.value(growth) > 0:
            return Phrase("In {period}, diluted EPS rose {growth}, to {eps}.", **values)
        return Phrase("In {period}, diluted EPS fell {growth}, to {eps}.", **values)
    if before and min(note.value(key), note.value(before)) <= 0:
        values["before"] = note.show(before)
        return Phrase("In {period}, diluted EPS was {eps}, against {before} a year before.", **values)
    return Phrase("In {period}, diluted EPS was {eps}.", **values)
