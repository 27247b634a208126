"""This module chooses the figures whose workings a printed note lists. The HTML page and the workbook have them all."""

from collections.abc import Iterable

from citedesk.i18n import Phrase
from citedesk.present.note.filings import Filings
from citedesk.records.note import Figure, FigureKind, ResearchNote

WHAT_IS_LISTED = Phrase(
    "These are the assumptions, the figures of page one and any formula that a model wrote. "
    "The HTML page and the workbook trace every other figure."
)


def listed_figures(note: ResearchNote) -> dict[FigureKind, list[Figure]]:
    """Return the figures of page one, and the assumptions and a model's formulas wherever they are shown."""
    page_one = note.model_copy(update={"sections": [one for one in note.sections if one.place == "page_one"]})
    first, everywhere = _shown_in(page_one), _shown_in(note)
    unshown = [note.figures[key] for key in sorted(note.figures) if key not in everywhere]
    listed = [
        figure
        for figure in (*(first | everywhere).values(), *unshown)
        if figure.id in first or figure.kind == "assumption" or figure.by_model
    ]
    kinds: tuple[FigureKind, ...] = ("assumption", "calculation", "fact")
    return {kind: [figure for figure in listed if figure.kind == kind] for kind in kinds}


def by_source(figures: Iterable[Figure], filings: Filings, lang: str) -> dict[str, list[Figure]]:
    """Group figures under the words for their source, so that each source is said once."""
    groups: dict[str, list[Figure]] = {}
    for figure in figures:
        words = figure.source if figure.kind == "assumption" else filings.named(figure.source).in_words(lang)
        groups.setdefault(words, []).append(figure)
    return groups


def _shown_in(note: ResearchNote) -> dict[str, Figure]:
    return {span.figure: note.figures[span.figure] for text in note.texts() for span in text if span.figure}
