"""This module says, in little room, where a note's figures came from."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from citedesk.i18n import Phrase, translate
from citedesk.present.note.workings import period_of
from citedesk.records.note import ResearchNote

_FILE = re.compile(r"\S.*\.[A-Za-z]\w{1,7}")
_FILING = re.compile(r"\S+ \d{10}-\d\d-\d{6}")
"""This is a form with its accession number."""
_YEAR = re.compile(r"\b\d{4}\b")
_DATE_AND_AFTER = re.compile(r"\b(?:\d\d? (?:de )?\w+ (?:de )?)?\d{4}\b.*")
_MOST_FILES, _MOST_FILINGS, _LONGEST_RUN = 6, 2, 2


def source_note(keys: Iterable[str], note: ResearchNote) -> str:
    """Name the files and filings that some figures and series rest on."""
    named = dict.fromkeys(part for source in _sources_of(keys, note) for part in _documents_in(source))
    filings = [part for part in named if _FILING.fullmatch(part)]
    files = [part for part in named if part not in filings]
    if len(files) > _MOST_FILES + 1:
        files[_MOST_FILES:] = [Phrase("{count} other sources", count=len(files) - _MOST_FILES)]
    if len(filings) > _MOST_FILINGS:
        forms = ", ".join(sorted({filing.split()[0] for filing in filings}))
        filings = [Phrase("{count} filings ({forms})", count=len(filings), forms=forms)]
    if not named:
        return ""
    return translate(Phrase("Source: {sources}.", sources=Phrase.joined("; ", files + filings)), note.lang)


def names_of(keys: Iterable[str], note: ResearchNote) -> str:
    """Name figures and series with their periods. Of a long run of one measure, only the ends are named."""
    names = []
    for _, run in groupby((_name_of(key, note) for key in keys), _measure_in):
        alike = list(run)
        names += alike if len(alike) <= _LONGEST_RUN else [alike[0], "…", alike[-1]]
    return "; ".join(names)


def _measure_in(name: str) -> str:
    return _DATE_AND_AFTER.sub("", name)


def _name_of(key: str, note: ResearchNote) -> str:
    if key in note.series:
        return note.series[key].label
    figure = note.figures[key]
    if not figure.period or _YEAR.search(figure.label):
        return figure.label
    return f"{figure.label} ({period_of(figure)})"


def _sources_of(keys: Iterable[str], note: ResearchNote) -> Iterator[str]:
    """Yield the sources at the ends of these figures' formulas."""
    reached = list(dict.fromkeys(keys))
    for key in reached:  # the list grows as operands are found
        if key in note.series:
            yield note.series[key].source
        elif operands := note.figures[key].operands:
            reached += [operand for operand in operands if operand not in reached]
        elif note.figures[key].kind == "fact" and note.figures[key].source:
            yield note.figures[key].source


def _documents_in(source: str) -> list[str]:
    """Keep a source's files and filings, and drop how a figure was derived. A source with neither stays whole."""
    parts = [part.removeprefix("with ") for part in source.split(", ")]
    return [part for part in parts if _FILE.fullmatch(part) or _FILING.fullmatch(part)] or [source]
