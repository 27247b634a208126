"""This module says what kind of thing a document is, whatever its form was called."""

import re
from typing import Literal

from citedesk.documents.form_parts import ANNUAL_FORMS, QUARTERLY_FORMS, SHAREHOLDERS_REPORT
from citedesk.documents.stored import StoredDocument

Kind = Literal[
    "annual", "quarterly", "shareholders_report", "amendment", "release", "transcript", "note", "other"
]

_RELEASE_FORM = re.compile(r"^(?:8-K|6-K|EX-99)|\b(?:release|announcement|results|letter)\b", re.I)
_RELEASE_TITLE = re.compile(r"\b(?:reports|announces)\b.*\b(?:results|quarter|earnings)\b", re.I)
_CALL_FORM = re.compile(r"\b(?:transcript|call)$", re.I)
_SEC_FORM = re.compile(r"\d{1,3}-?[A-Z]|[A-Z]{1,2}-\d|(?:DEF|PRE|SC)\w? ?\d")


def kind_of(document: StoredDocument) -> Kind:
    """Return a document's kind. One that is not an SEC filing, a release or a call is the user's note."""
    form = document.form
    if form is None:
        return "release" if _RELEASE_TITLE.search(document.title or "") else "note"
    if form in ANNUAL_FORMS or form == "annual report":
        return "annual"
    if form in QUARTERLY_FORMS or form in ("quarterly report", "interim report"):
        return "quarterly"
    if form.removesuffix("/A") in (*ANNUAL_FORMS, *QUARTERLY_FORMS):
        return "amendment"
    if form.startswith(SHAREHOLDERS_REPORT):
        return "shareholders_report"
    if _CALL_FORM.search(form):
        return "transcript"
    if _RELEASE_FORM.search(form):
        return "release"
    return "other" if _SEC_FORM.match(form) else "note"
