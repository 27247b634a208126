"""This module says, in little room, where a note's figures came from."""

import re
from collections.abc import Iterable, Iterator

from citedesk.i18n import Phrase, translate
from citedesk.present.note.filings import Filings
from citedesk.present.note.workings import period_of
from citedesk.records.note import Figure, ResearchNote

_YEAR = re.compile(r"\b\d{4}\b")
_MOST_FILES, _MOST_FILINGS = 6, 2


def source_note(keys: Iterable[str], note: ResearchNote, known: Filings) -> str:
    """Name the filings and files that some figures and series rest on, but not how each was derived."""
    sources = [known.named(source) for source in dict.fromkeys(_sources_of(keys, note))]
    filings = list(dict.fromkeys(filing for source in sources for filing in source.filings))
    others = [one.others if one.filings or one.others else [", ".join(one.remarks)] for one in sources]
    files = list(dict.fromkeys(name for names in others for name in names))
    files = [name for name in files if not any(other.startswith(f"{name}, ") for other in files)]
    if len(files) > _MOST_FILES + 1:
        files[_MOST_FILES:] = [Phrase("{count} other sources", count=len(files) - _MOST_FILES)]
    named = list(dict.fromkeys(filing.name(note.lang) for filing in filings))
    if len(named) > _MOST_FILINGS:
        forms = ", ".join(sorted({filing.form for filing in filings}))
        named = [Phrase("{count} filings ({forms})", count=len(named), forms=forms)]
    if not named + files:
        return ""
    return translate(Phrase("Source: {sources}.", sources=Phrase.joined("; ", named + files)), note.lang)


def name_of(figure: Figure) -> str:
    """Name a figure with its period, unless its label gives that."""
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
