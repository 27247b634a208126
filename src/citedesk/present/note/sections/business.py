"""This module writes the section on what a company does, and where its revenue comes from."""

import re

from citedesk.i18n import Phrase
from citedesk.present.note.sections.breakdowns import breakdown_blocks
from citedesk.present.note.sections.company_gaps import command_for
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block
from citedesk.text.language import sentences

_LONGEST_QUOTATION = 420
_FORMALITY = re.compile(
    r"(?i)fiscal year|\b(?:was|were|is) (?:re)?(?:incorporated|founded|organi[sz]ed)|changed its name|by reference"
    r"|\bitem \d|\bpages? \d|form 10-k|this (?:annual )?report|website|decision maker|unless the context"
)
_LEANS_ON_THE_LAST = re.compile(r"(?:And|But|It|This|These|That|Those|Since (?:that|then))\b")


def business(note: NoteWriter, *, name_gaps: bool = True) -> list[Block]:
    """Return a few words of the annual report and the breakdowns of revenue, with a gap for what is missing."""
    quotation, breakdowns = _quotation(note), breakdown_blocks(note)
    blocks = [*quotation, *breakdowns]
    if not name_gaps or (quotation and breakdowns):
        return blocks
    if quotation:
        missing = Phrase("No breakdown of revenue by segment or product was known.")
    elif breakdowns:
        missing = Phrase("No annual report that describes the business was known.")
    else:
        missing = Phrase("No annual report was known, so the business and its segments are not described.")
    return [*blocks, note.gap(missing, command_for(note, "filings"))]


def description_in(text: str) -> str:
    """Return a passage's first run of whole sentences that describe a business, without headings or formalities."""
    for line in text.splitlines():
        kept: list[str] = []
        for start, end in sentences(line):
            sentence = line[start:end].strip()
            describes = sentence.rstrip('"”’)').endswith(".") and len(sentence.split()) > 4
            if (
                describes
                and not _FORMALITY.search(sentence)
                and (kept or not _LEANS_ON_THE_LAST.match(sentence))
            ):
                if kept and len(" ".join([*kept, sentence])) > _LONGEST_QUOTATION:
                    break
                kept.append(sentence)
            elif kept:
                break
        if kept:
            return " ".join(kept)
    return ""


def _quotation(note: NoteWriter) -> list[Block]:
    for passage in note.evidence.passages:
        if passage.topic == "business" and (words := description_in(passage.text)):
            return [note.quotation(passage.id, words)]
    return []
