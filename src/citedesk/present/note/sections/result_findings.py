"""This module says what changed in a company's revenue, margins and earnings, and whether it is a trend.

A finding is one or more sentences that stand or fall together. An empty one has nothing to say.
"""

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import period_in_words
from citedesk.present.note.sections.statement_periods import Accounts, Periods, compounded
from citedesk.present.note.writing import NoteWriter

_TREND_QUARTERS = 4
_STEADY_RANGE, _CLEAR_CHANGE_OF_PACE = 3.0, 2.0
_NO_CHANGE = 0.05
_FLAT_GROWTH, _FLAT_MARGIN, _FLAT_MARGIN_OVER_YEARS = 0.5, 0.25, 1.0
"""These limits are in percentage points."""
_MARGINS = {"operating_margin": Phrase("The operating margin"), "net_margin": Phrase("The net margin")}


def growth_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return the latest revenue, the trend of its growth, and the longer record."""
    findings = [_latest_revenue(note, accounts.latest)]
    if not accounts.latest.are_years:
        findings = [Phrase.joined(" ", filter(None, [*findings, _trend_of_growth(note, accounts.latest)]))]
    if record := compounded(note, accounts.years, "revenue"):
        values = {
            "first": record.first_year,
            "last": record.last_year,
            "rate": note.show(record.figure, unsigned=True),
        }
        if abs(note.value(record.figure)) < _FLAT_GROWTH:
            findings.append(Phrase("Revenue in fiscal {last} was much the same as in {first}.", **values))
        elif note.value(record.figure) > 0:
            findings.append(Phrase("From fiscal {first} to {last}, revenue grew {rate} a year.", **values))
        else:
            findings.append(Phrase("From fiscal {first} to {last}, revenue shrank {rate} a year.", **values))
    return findings


def profit_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return the latest margin, its trend over quarters and years, and the latest earnings."""
    latest = accounts.latest
    row = "operating_margin" if latest.at("operating_margin") and not accounts.is_lender else "net_margin"
    margin = [_latest_margin(note, latest, row)]
    if margin[0] and not latest.are_years:
        margin.append(_trend_of_margin(note, latest, row))
    if margin[0] and accounts.years:
        margin.append(_margin_over_years(note, accounts.years, row))
    return [Phrase.joined(" ", filter(None, margin)), _latest_earnings(note, latest)]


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


def _latest_margin(note: NoteWriter, periods: Periods, row: str) -> str:
    now, before = periods.at(row), periods.year_before(row)
    if now is None:
        return ""
    values = {"margin": _MARGINS[row], "now": note.show(now)}
    if before is None:
        return Phrase("{margin} was {now}.", **values)
    values["before"] = note.show(before)
    change = note.value(now) - note.value(before)
    if abs(change) < _FLAT_MARGIN:
        return Phrase("{margin} held at {now}, against {before} a year before.", **values)
    if change > 0:
        return Phrase("{margin} improved to {now} from {before} a year before.", **values)
    return Phrase("{margin} fell to {now} from {before} a year before.", **values)


def _trend_of_margin(note: NoteWriter, quarters: Periods, row: str) -> str:
    """Hold each of the last four quarters against its own season, unless a one-off or a loss blurs that."""
    keys = quarters.unbroken(row, _TREND_QUARTERS)
    earlier = [key for place in range(-len(keys), 0) if (key := quarters.year_before(row, place))]
    if len(earlier) < _TREND_QUARTERS or any(_has_one_off(note, key, row) for key in (*keys, *earlier)):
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
    return Phrase("Over the last four quarters it has moved both ways, with no trend.")


def _margin_over_years(note: NoteWriter, years: Periods, row: str) -> str:
    keys = years.unbroken(row, len(years.ends))
    if len(keys) < 3:
        return ""
    values = {
        "then": note.show(keys[0]),
        "now": note.show(keys[-1]),
        "first": years.year_of(-len(keys)),
        "last": years.year_of(-1),
    }
    if abs(note.value(keys[-1]) - note.value(keys[0])) < _FLAT_MARGIN_OVER_YEARS:
        return Phrase("In fiscal {last} it was {now}, much as in {first}.", **values)
    return Phrase("Over the longer run it went from {then} in fiscal {first} to {now} in {last}.", **values)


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


def _has_one_off(note: NoteWriter, key: str, row: str) -> bool:
    """Say whether a flagged one-off is in a margin. Tax and items outside operations leave the operating one alone."""
    end = note.ledger.figures[key].period[-10:]
    causes = {flag.cause for flag in note.evidence.flags if flag.cause and flag.period.endswith(end)}
    return bool(causes - {"tax", "non_operating"} if row == "operating_margin" else causes)
