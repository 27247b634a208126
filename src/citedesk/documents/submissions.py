"""This module opens EDGAR's SGML wrapper, which holds a filing's main document and then its exhibits."""

import re
from typing import NamedTuple

WRAPPER = re.compile(
    r"\s*(?:<(?:SEC-DOCUMENT|SUBMISSION|IMS-DOCUMENT)>|<DOCUMENT>\s*<TYPE>|-----BEGIN PRIVACY-ENHANCED)", re.I
)
_DOCUMENT = re.compile(r"<DOCUMENT>\s{0,20}<TYPE>([^\n<]{0,40})", re.I)
_TEXT = re.compile(r"<TEXT>", re.I)
_END = re.compile(r"</TEXT>", re.I)
_HTML_TAG = re.compile(r"<(?:html|body|p|div|font|td|pre)[\s>]", re.I)
_NOT_PROSE = re.compile(r"\s*(?:<PDF>|<XML>|begin \d{3} )", re.I)


class Enclosure(NamedTuple):
    """An enclosure is one of the documents in a submission."""

    form: str
    text: str

    @property
    def is_html(self) -> bool:
        return bool(_HTML_TAG.search(self.text))

    @property
    def is_prose(self) -> bool:
        """Pictures, encoded PDFs and XML are not prose."""
        return not _NOT_PROSE.match(self.text)


def enclosures(submission: str) -> list[Enclosure]:
    """Return the documents in a submission, in their order."""
    _, *parts = _DOCUMENT.split(submission)
    found = []
    for form, rest in zip(parts[::2], parts[1::2], strict=True):
        text = _TEXT.split(rest, maxsplit=1)[-1]
        found.append(Enclosure(form.strip().upper(), _END.split(text, maxsplit=1)[0]))
    return found
