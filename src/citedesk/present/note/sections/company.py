"""This module lists the sections about the company: its business, its financials and its valuation."""

from citedesk.i18n import Phrase
from citedesk.present.note.sections.business import business
from citedesk.present.note.sections.company_gaps import command_for, why_no_statements
from citedesk.present.note.sections.financials import financials
from citedesk.present.note.sections.peers import peers
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.sections.valuation import valuation
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Section


def company_sections(note: NoteWriter) -> list[Section]:
    """Return the sections in the order in which they are read. Without statements, one gap stands for them."""
    accounts = Accounts.of(note)
    if accounts is None:
        blocks = [*business(note), why_no_statements(note), *peers(note, None)]
        title = Phrase("The business, financials and valuation")
        return [Section(id="financials", title=note.words(title), blocks=blocks)]
    described, results = business(note), financials(note, accounts)
    if not described:
        missing = Phrase("No annual report was known, so the business and its segments are not described.")
        if not any(passage.topic == "business" for passage in note.evidence.passages):
            results.append(note.gap(missing, command_for(note, "filings")))
    sections = [
        Section(id="business", title=note.words(Phrase("The business")), blocks=described),
        Section(id="financials", title=note.words(Phrase("Financials")), blocks=results),
        Section(id="valuation", title=note.words(Phrase("Valuation")), blocks=valuation(note, accounts)),
    ]
    return [section for section in sections if section.blocks]
