"""This module writes the section on what a company does, and where its revenue comes from."""

import re

from citedesk.present.note.sections.breakdowns import breakdown_blocks
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block
from citedesk.text.language import sentences

_LONGEST_QUOTATION = 420
_FORMALITY = re.compile(
    r"(?i)fiscal year|\b(?:was|were|is) (?:re)?(?:incorporated|founded|organi[sz]ed)|changed its name|by reference"
    r"|\bitem \d|\bpages? \d|form 10-k|this (?:annual )?report|website|decision maker|unless the context"
    r"|herein|holding company|are organi[sz]ed|\bwe (?:seek|strive|aim|believe)|\bmission\b|guided by"
)
_AN_ACTIVITY = re.compile(
    r"(?i)\b(?:design|develop(?:s|ment)?\b|manufactur|make|maker|build|produce|sell|sale of|market"
    r"|distribut|suppl|provid|offer|operates?\b|owns?\b|engaged|explor|lend|underwrit|deliver|retailer|bank|insur)"
)
_LEANS_ON_THE_LAST = re.compile(r"(?:And|But|It|This|These|That|Those|Since (?:that|then))\b")


def business(note: NoteWriter) -> list[Block]:
    """Return a few words of the annual report, and the breakdowns of revenue. Either can be missing."""
    return [*_quotation(note), *breakdown_blocks(note)]


def description_in(text: str) -> str:
    """Return a passage's first run of whole sentences that say what a business does, without formalities or slogans."""
    for line in text.splitlines():
        kept: list[str] = []
        for start, end in sentences(line):
            sentence = line[start:end].strip()
            describes = sentence.rstrip('"”’)').endswith(".") and len(sentence.split()) > 4
            if (
                describes
                and not _FORMALITY.search(sentence)
                and (kept or (_AN_ACTIVITY.search(sentence) and not _LEANS_ON_THE_LAST.match(sentence)))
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
