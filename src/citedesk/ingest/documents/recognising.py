"""This module tells a document from a table."""

import csv
import re
from collections import Counter
from pathlib import Path

from citedesk.documents.reading import UNREAD_FORMATS, document_format, suffix_of
from citedesk.ingest.formats import opening_of
from citedesk.ingest.headers import match_headings
from citedesk.ingest.options import DOCUMENTS_KIND, ImportOptions
from citedesk.text.decoding import encoding_of

_TEXT_FILE = re.compile(r"\.(?:txt|text)(?:\.gz)?$", re.I)
_DELIMITERS = ",;\t|"
_MOST = 0.8
_LONGEST_HEADING = 40
_SURELY_WHOLE = 500


def is_document(path: Path, options: ImportOptions) -> bool:
    """Say whether a file is HTML, a PDF, Markdown or prose. The user's --kind or --map settles it."""
    if options.kind or options.columns:
        return options.kind == DOCUMENTS_KIND
    opening = opening_of(path)
    if document_format(opening, path.name) or suffix_of(path.name) in UNREAD_FORMATS:
        return True
    if not _TEXT_FILE.search(path.name):
        return False
    text = opening.decode(options.encoding or encoding_of([opening]), errors="ignore")
    if options.filed is not None:  # only a document has one date, and a note may have a table pasted into it
        return not any(_is_all_rows(text, delimiter) for delimiter in _DELIMITERS) or _is_prose(text)
    return _is_prose(text)


def _is_all_rows(text: str, delimiter: str) -> bool:
    """Say whether every line of a file's opening has the same columns."""
    lines = text.splitlines()
    whole_lines = lines[:-1] if len(text) > _SURELY_WHOLE else lines  # the last may have been cut short
    widths = {len(row) for row in csv.reader(whole_lines, delimiter=delimiter) if row}
    return len(widths) == 1 and widths != {1}


def _is_prose(text: str) -> bool:
    """Prose is mostly letters, with no header row and no columns."""
    lines = [line for line in text.splitlines() if line.strip()]
    marks = "".join(text.split())
    if not lines or marks.startswith(("{", "[{", "[[", "<")):
        return False
    if len([mark for mark in marks if mark.isalpha()]) < len([mark for mark in marks if mark.isdigit()]) * 2:
        return False
    return not any(_has_columns(lines, delimiter) for delimiter in _DELIMITERS)


def _has_columns(lines: list[str], delimiter: str) -> bool:
    rows = [line.split(delimiter) for line in lines]
    for cells in rows:
        if max(map(len, cells)) <= _LONGEST_HEADING and len(match_headings(cells)) >= max(2, len(cells) / 2):
            return True
    if delimiter == "," and all(cell.startswith(" ") for cells in rows for cell in cells[1:2]):
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return width > 1 and count > 1 and count >= _MOST * len(rows)
