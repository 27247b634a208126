"""This module finds a company's own past figures in the ledger, and the one-offs that distort them."""

import re
from datetime import date
from typing import Literal

from citedesk.evidence.arithmetic import operands_in, work_out
from citedesk.evidence.bases import Grown
from citedesk.evidence.exhibits.year_apart import cells_a_year_apart
from citedesk.i18n import Phrase
from citedesk.market.doubts import CONFLICT, JUMP
from citedesk.present.note.ledger import CLOSES
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Flag
from citedesk.records.note import Figure

LOWEST_CLOSE, HIGHEST_CLOSE = "lowest_close_charted", "highest_close_charted"
_FEWEST_CLOSES = 40
"""A price range of fewer sessions than this says too little about how far a stock moves."""


def past_figures(note: NoteWriter, item: str, span: Literal["q", "y"]) -> list[Figure]:
    """Return an item's figures in the table of quarters or of years, oldest first."""
    wanted = re.compile(rf"{item}_{span}\d{{8}}")
    shown = {cell.id for exhibit in note.evidence.exhibits for cell in exhibit.cells()}
    return [note.ledger.figures[key] for key in sorted(filter(wanted.fullmatch, shown))]


def past_growth(note: NoteWriter, grown: Grown, span: Literal["q", "y"]) -> dict[str, date]:
    """Return the ids of a figure's year-on-year growth rates, oldest first, each with the day that it is dated from.

    Rates that the table of quarters or of years does not give are worked out and entered.
    """
    if given := past_figures(note, f"{grown.past_row}_growth", span):
        return {figure.id: days_of(figure.period)[0] for figure in given}
    rates = {}
    for day, earlier, later in cells_a_year_apart(note.evidence, grown.past_row, span):
        label = Phrase("{figure} in the year to {day}", figure=grown.growth_title, day=note.day(day))
        key, formula = f"{grown.past_row}_growth_{span}{day:%Y%m%d}", f"100 * ({later.id} / {earlier.id} - 1)"
        rates[note.ledger.calculate(key, label, formula, "%")] = day
    return rates


def days_of(period: str) -> tuple[date, date]:
    """Return the first and last days of a period, which is one date or an interval."""
    start, _, end = period.partition("/")
    return date.fromisoformat(start), date.fromisoformat(end or start)


def one_offs_between(note: NoteWriter, start: date, end: date) -> list[Flag]:
    """Return the flags of the one-offs whose periods ended within these days."""
    flags = [flag for flag in note.evidence.flags if flag.code == "one_off"]
    return [flag for flag in flags if start <= days_of(flag.period)[1] <= end]


def effect_of(flag: Flag) -> str | None:
    """Return the id of what a one-off added to net income, if the statements show it."""
    return next((key for key in flag.facts if key.endswith("_effect")), None)


def value_of(note: NoteWriter, formula: str) -> float:
    """Return what a formula over the ledger's figures comes to, without entering it."""
    return work_out(formula, {key: note.value(key) for key in operands_in(formula)})


def has_gap(note: NoteWriter, *codes: str) -> bool:
    """Say whether the evidence has a gap of one of these kinds."""
    return any(gap.code in codes for gap in note.evidence.gaps)


def prices_are_doubted(note: NoteWriter) -> bool:
    """Say whether a move on the chart may be a split that nobody recorded, or a disagreement between files."""
    first = str(min(note.evidence.closes))
    doubts = [gap for gap in note.evidence.gaps if gap.code in (JUMP, CONFLICT, "unrecorded_split")]
    return any(gap.code == CONFLICT or gap.details.get("day", first) >= first for gap in doubts)


def enter_price_range(note: NoteWriter) -> bool:
    """Enter the lowest and highest closes of the chart, and say whether its closes are fit to have a range."""
    closes = note.evidence.closes
    if len(closes) < _FEWEST_CLOSES or min(closes.values()) <= 0 or prices_are_doubted(note):
        return False
    unit, day = note.evidence.facts["close"].unit, note.day(min(closes))
    note.ledger.calculate(LOWEST_CLOSE, Phrase("Lowest close since {day}", day=day), f"min({CLOSES})", unit)
    note.ledger.calculate(HIGHEST_CLOSE, Phrase("Highest close since {day}", day=day), f"max({CLOSES})", unit)
    return True


def enter_charted_return(note: NoteWriter) -> str | None:
    """Enter the price's change over the whole chart and return its id, if the chart is fit to have one."""
    if not enter_price_range(note):
        return None
    first = min(note.evidence.closes)
    label = Phrase("Change in the price since {day}", day=note.day(first))
    return note.ledger.calculate(
        "return_charted", label, f"100 * (close / {note.ledger.close_on(first)} - 1)", "%"
    )
