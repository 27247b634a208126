"""This module says, in little room, where a note's figures came from."""

import re
from collections.abc import Iterable, Iterator

from citedesk.i18n import Phrase, translate
from citedesk.records.note import ResearchNote

_FILE = re.compile(r"\S.*\.[A-Za-z]\w{1,7}")
_FILING = re.compile(r"\S+ \d{10}-\d\d-\d{6}")
"""This is a form with its accession number."""
_MOST_FILES, _MOST_FILINGS, _MOST_PERIODS, _MOST_NAMES = 6, 2, 2, 5


def source_note(keys: Iterable[str], note: ResearchNote) -> str:
    """Name the files and filings that some figures and series rest on, and who made their assumptions."""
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
    """Name figures and series with their periods. A long run of one figure is named once, with its whole span."""
    periods_by_label: dict[str, list[str]] = {}
    for key in keys:
        periods = periods_by_label.setdefault((note.figures.get(key) or note.series[key]).label, [])
        if key in note.figures and note.figures[key].period:
            periods.append(note.figures[key].period)
    names = []
    for label, periods in periods_by_label.items():
        if len(periods) > _MOST_PERIODS:
            days = [day for period in periods for day in period.split("/")]
            periods = [f"{min(days)}/{max(days)}"]
        names.append(f"{label} ({', '.join(periods).replace('/', ' – ')})" if periods else label)
    return "; ".join(names if len(names) <= _MOST_NAMES else [names[0], "…", names[-1]])


def _sources_of(keys: Iterable[str], note: ResearchNote) -> Iterator[str]:
    """Yield the sources at the ends of these figures' formulas."""
    reached = list(dict.fromkeys(keys))
    for key in reached:  # the list grows as operands are found
        if key in note.series:
            yield note.series[key].source
        elif operands := note.figures[key].operands:
            reached += [operand for operand in operands if operand not in reached]
        elif source := note.figures[key].source:
            yield source


def _documents_in(source: str) -> list[str]:
    """Keep a source's files and filings, and drop how a figure was derived. A source with neither stays whole."""
    parts = [part.removeprefix("with ") for part in source.split(", ")]
    return [part for part in parts if _FILE.fullmatch(part) or _FILING.fullmatch(part)] or [source]
