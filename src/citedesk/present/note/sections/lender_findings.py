"""This module says what a bank or an insurer earns on its equity, and how its book value has grown."""

from citedesk.i18n import Phrase
from citedesk.present.note.sections.growth_record import book_value_growth
from citedesk.present.note.sections.statement_periods import Accounts, Periods
from citedesk.present.note.writing import NoteWriter


def lender_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return the findings that stand in for those on cash flow, which says little of a lender."""
    return [_return_on_equity(note, accounts.latest), _book_value(note, accounts.latest), _capital(note)]


def _return_on_equity(note: NoteWriter, periods: Periods) -> str:
    if note.has("return_on_equity"):
        return Phrase(
            "It earned {rate} on its equity over twelve months.", rate=note.show("return_on_equity")
        )
    rate = periods.at("return_on_equity")
    if rate is None or periods.are_years:
        return ""
    return Phrase("Return on equity was {rate}, annualised from the latest quarter.", rate=note.show(rate))


def _book_value(note: NoteWriter, periods: Periods) -> str:
    book, growth = periods.at("book_value_per_share"), book_value_growth(note, periods)
    if book is None:
        return ""
    if growth is None or round(note.value(growth), 1) == 0:
        return Phrase("Book value is {amount} a share.", amount=note.show(book))
    values = {"amount": note.show(book), "change": note.show(growth, unsigned=True)}
    if note.value(growth) > 0:
        return Phrase("Book value is {amount} a share, up {change} in a year.", **values)
    return Phrase("Book value is {amount} a share, down {change} in a year.", **values)


def _capital(note: NoteWriter) -> str:
    if not note.has("equity", "assets") or min(note.value("equity"), note.value("assets")) <= 0:
        return ""
    label = Phrase("Equity as a share of assets")
    share = note.ledger.calculate("equity_to_assets", label, "100 * equity / assets", "%")
    return Phrase("Equity is {share} of its assets.", share=note.show(share))
