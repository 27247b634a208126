"""This module finds the growth that the scenarios' assumptions are set beside."""

from citedesk.evidence.bases import Grown
from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.history import days_of, past_growth
from citedesk.present.note.sections.statement_periods import Periods
from citedesk.present.note.writing import NoteWriter

_OF_TWELVE_MONTHS = Phrase("Today's growth is that of the last twelve months.")
_OF_THE_LATEST_PERIOD = Phrase("Today's growth is that of the latest period, year on year.")


def todays_growth(note: NoteWriter, grown: Grown) -> tuple[str, Phrase]:
    """Return the id of twelve months' growth, or else of the latest period's, with a sentence that says which.

    The id is empty if neither is known.
    """
    if grown.past_row == "revenue" and (key := _revenue_over_twelve_months(note)):
        return key, _OF_TWELVE_MONTHS
    latest = note.evidence.facts[grown.fact].period_end
    if note.has(of_the_year := f"{grown.past_row}_growth_y{latest:%Y%m%d}"):
        return of_the_year, _OF_TWELVE_MONTHS
    if note.has(fact := f"{grown.past_row}_growth"):
        return fact, _OF_THE_LATEST_PERIOD
    rates = past_growth(note, grown, "y") | past_growth(note, grown, "q")
    return next((key for key, day in rates.items() if day == latest), ""), _OF_THE_LATEST_PERIOD


def _revenue_over_twelve_months(note: NoteWriter) -> str | None:
    """Enter the growth of the last four quarters on the four before, if all eight are known."""
    exhibit = exhibit_named(note.evidence, "quarters")
    keys = Periods(exhibit).unbroken("revenue", 8) if exhibit else []
    if len(keys) < 8 or min(map(note.value, keys)) <= 0:
        return None
    if days_of(note.ledger.figures[keys[-1]].period)[1] != note.evidence.facts["revenue_ttm"].period_end:
        return None
    formula = f"100 * (({' + '.join(keys[4:])}) / ({' + '.join(keys[:4])}) - 1)"
    return note.ledger.calculate(
        "revenue_growth_twelve_months", Phrase("Revenue growth over twelve months"), formula, "%"
    )
