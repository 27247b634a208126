"""This module holds what a stored research note prints to the figures and the sources behind it."""

from collections.abc import Iterator

from citedesk.i18n import localize_number
from citedesk.present.note.compose import ids_shown
from citedesk.present.note.sources import citable_sources
from citedesk.records.note import Figure, ResearchNote, TextSpan
from citedesk.records.runs import Analysis
from citedesk.text.formatting import format_value, format_with_decimals
from citedesk.text.rounding import format_cell, format_rounded

_SCALES = (1.0, 1e3, 1e6, 1e9, 1e12)
_MOST_DECIMALS = 8


def text_faults(note: ResearchNote, analysis: Analysis) -> Iterator[str]:
    """Yield a sentence for each printed figure that is not its value, and each source that is not the evidence's."""
    for key in dict.fromkeys(ids_shown(note)):
        if key not in note.figures and key not in note.series:
            yield f"The note shows {key}, which is not among its figures."
    points = [point for turn in analysis.notes for point in turn.every_point()]
    copied = {(claim.text, claim.source) for point in points for claim in point.claims}
    for span in (span for text in note.texts() for span in text):
        if span.figure and span.figure in note.figures and not span.verbatim:
            if not _is_written_as(note.figures[span.figure], span.text, note.lang):
                yield f"The note prints {span.text!r} for {span.figure}, which is another value."
        elif span.verbatim and (span.figure or span.source):
            if (span.text, span.figure or span.source) not in copied:
                yield f"The note prints {span.text!r}, which no role's checked prose has from that source."
        elif span.source and not _cites_by_its_number(span, note):
            yield f"The note's citation {span.text!r} is not the number of its source."
    recorded = citable_sources(analysis.evidence, note.lang)
    for key, source in note.sources.items():
        if key not in recorded or (source.text, source.known_at) != (
            recorded[key].text,
            recorded[key].known_at,
        ):
            yield f"The note's source {key} is not the evidence's."


def _cites_by_its_number(span: TextSpan, note: ResearchNote) -> bool:
    source = note.sources.get(span.source or "")
    return source is not None and span.text == f"[{source.number}]"


def _is_written_as(figure: Figure, text: str, lang: str) -> bool:
    """Say whether a text is the figure at some rounding. Words such as "fell" may have taken its sign."""
    return any(
        text in _ways_to_write(value, figure.unit, lang) for value in (figure.value, abs(figure.value))
    )


def _ways_to_write(value: float, unit: str, lang: str) -> Iterator[str]:
    """Yield today's ways first, and then the other roundings that another version of the desk may have chosen."""
    yield format_rounded(value, unit, lang)
    yield from (format_cell(value, unit, lang, scale=scale) for scale in _SCALES)
    yield format_value(value, unit, lang)
    for decimals in range(_MOST_DECIMALS + 1):
        yield format_with_decimals(value, unit, decimals, lang)
        for scale in _SCALES:
            if abs(value) >= scale:
                yield localize_number(f"{value / scale:,.{decimals}f}", lang).replace("-", "−")
