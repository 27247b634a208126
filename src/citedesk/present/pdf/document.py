"""This module makes the PDF of a decision or a brief."""

import re
from typing import Any

from citedesk.i18n import Phrase, label_language, translate
from citedesk.present.pdf.from_markdown import markdown_blocks
from citedesk.present.pdf.from_note import note_contents
from citedesk.present.pdf.typesetting import Data, typeset
from citedesk.present.review_status import review_state, review_status
from citedesk.records.runs import Analysis, Research
from citedesk.text.formatting import format_day, one_line, without_controls

_LONGEST_STATUS = 120
"""A page's header has room for this many characters. A reviewer's longer reason is given whole on page one."""
_UNBROKEN = re.compile(r"\S{48}(?=\S)")


def pdf(result: Research) -> bytes:
    """Return a report as a PDF, with its review status on every page. The same result gives the same bytes."""
    lang, day, status = result.lang, result.as_of, review_status(result)
    frame = {
        "lang": label_language(lang),
        "ticker": result.ticker,
        "name": one_line(result.evidence.name or ""),
        "day": format_day(day, lang),
        "date": {"year": day.year, "month": day.month, "day": day.day},
        "run": result.run_id,
        "status": one_line(status, _LONGEST_STATUS),
        "withheld": review_state(result) in ("awaiting", "rejected"),
        "status_in_full": status if len(status) > _LONGEST_STATUS else "",
        "disclaimer": translate(Phrase("This is research, not investment advice."), lang),
    }
    return typeset(_printable(frame | _contents(result)), lang)


def _contents(result: Research) -> Data:
    if isinstance(result, Analysis) and result.note:
        return note_contents(result.note)
    kicker = Phrase("Quick report") if isinstance(result, Analysis) else Phrase("Weekly brief")
    return {
        "kicker": translate(kicker, result.lang),
        "call": None,
        "headline": [],
        "page_one": [],
        "blocks": markdown_blocks(result.report or result.draft or ""),
        "small_print": "",
        "key": [],
    }


def _printable(data: Any, name: str = "") -> Any:
    """Remove control characters from every text, and let a very long word break rather than leave the page."""
    if name in ("svg", "url", "link", "anchor"):
        return data
    if isinstance(data, dict):
        return {key: _printable(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [_printable(item) for item in data]
    if isinstance(data, str):
        return _UNBROKEN.sub("\\g<0>\u200b", without_controls(data))
    return data
