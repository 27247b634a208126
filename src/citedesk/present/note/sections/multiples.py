"""This module names the multiples briefly, and chooses the one that a company is best valued on."""

from citedesk.i18n import Phrase
from citedesk.present.note.sections.amount_scale import NOT_MEANINGFUL
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.writing import NoteWriter

NAMES = {
    "pe_ratio": Phrase("P/E"),
    "pe_ratio_usual": Phrase("P/E without one-offs"),
    "ps_ratio": Phrase("P/S"),
    "pb_ratio": Phrase("P/B"),
    "ev_to_sales": Phrase("EV/sales"),
    "ev_to_ebit": Phrase("EV/EBIT"),
    "ev_to_ebitda": Phrase("EV/EBITDA"),
    "free_cash_flow_yield": Phrase("FCF yield"),
    "dividend_yield": Phrase("Dividend yield"),
}
_HIGHEST_MULTIPLE = 200
"""A multiple above this says only that its base is near zero."""


def main_multiple(note: NoteWriter, accounts: Accounts) -> str | None:
    """Return the id of the P/E if it means something, or else of P/S or P/B. A lender's book comes first."""
    others = ("pb_ratio", "ps_ratio") if accounts.is_lender else ("ps_ratio", "pb_ratio")
    telling = (key for key in ("pe_ratio", *others) if note.has(key) and note.value(key) <= _HIGHEST_MULTIPLE)
    return next(telling, None)


def multiple_cell(note: NoteWriter, key: str) -> str:
    """Return a figure for a table, unless it is a multiple of next to nothing."""
    figure = note.ledger.figures[key]
    return NOT_MEANINGFUL if figure.unit == "x" and figure.value > _HIGHEST_MULTIPLE else note.cell(key)
