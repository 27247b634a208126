"""This module finds where a story's substance starts, past its dateline, address or contacts."""

import re

from citedesk.text.formatting import one_line

_OPENING = 2_000
"""The substance is looked for within this many characters."""
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_DATE = rf"(?:{_MONTH} \d\d?,? \d{{4}}|\d\d? (?:de )?[A-Za-z]{{3,10}}\.? (?:de )?\d{{4}})"
_WIRE = r"(?i:reuters|bloomberg|ap|afp|efe|europa press|cnw|[a-z ]{0,12}wire(?:-\w+)?)"
_DASH = r"\s*(?:--|[-–—]|\.-)\s*"
_PLACE = r"(?:[A-Z][\w.'’]*(?:,? |/)){0,6}"
_WIRE_CREDIT = re.compile(rf"[(/]\s?{_WIRE}\s?[)/](?:{_DASH})+")
_DATELINE = re.compile(
    rf"{_PLACE}\(?{_DATE}\)?(?:{_DASH})+"  # HARTFORD, Conn., June 3, 2025--
    r"|[A-Z]{4,}(?: [A-Z]{2,}){0,2}(?:, [A-Z][\w.]+)? ?(?:--|[–—]| -) ?(?=[A-Z])"  # WASHINGTON -
    r"|\w+\.com -- "
)
_LETTERHEAD = re.compile(
    r"(?i:\bexhibit 99|\bex-99|for immediate release|^(?:press|news) release\b|\b(?:contacts?|phone|tel|fax|web):"
    r"|\b(?:investor|media) relations\b|\bp\.?o\.? box)|\d{3}[-.) ]+\d{3}[-.]\d{4}|\b[A-Z]{2},? +\d{5}\b|\w@\w+\.\w"
)
_PROSE = re.compile(r"(?:\b[a-záéíóúñ]{2,},? (?:\S+ ){0,2}?){4}")
"""Four words in lower case, close together, are taken for a sentence."""


def lead_of(body: str, limit: int) -> str:
    """Return the start of a body's substance as one line. A body with no dateline or letterhead is only cut."""
    opening = body[:_OPENING].lstrip()
    prose = _PROSE.search(opening)
    head, start = opening[: prose.start()] if prose else opening, 0
    if credit := _WIRE_CREDIT.search(head):
        start = credit.end()
    elif prose and (marks := list(_LETTERHEAD.finditer(head))):
        start = _after_letterhead(head, marks[-1].end())
    if dateline := _DATELINE.match(opening, start):
        start = dateline.end()
    return one_line(opening[start:], limit)


def _after_letterhead(head: str, last_mark: int) -> int:
    """Return where the first sentence starts: after a dateline, or on its own line, or after the last mark."""
    if dateline := _DATELINE.search(head, last_mark):
        return dateline.end()
    return max(head.rfind("\n") + 1, last_mark + len(re.split(r"\s", head[last_mark:])[0]))
