"""This section quotes what the documents and stories say about the user's focus."""

import shlex

from citedesk.documents.search_index import Stems, stems_of
from citedesk.documents.search_query import read_query
from citedesk.i18n import Phrase
from citedesk.present.note.quoting import Score, quote_from
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Section

_MOST_QUOTED = 2
_OTHER_WORDING, _RELATED_WORDING = 0.9, 0.5
_LEAST_SHARE_OF_THE_BEST = 0.5


def focus(note: NoteWriter) -> Section:
    """Return the section, which has no blocks if the user gave no focus, or if a model's thesis has answered it."""
    blocks = _blocks(note, note.evidence.focus) if note.evidence.focus else []
    return Section(id="focus", title=note.words(Phrase("Focus")), blocks=blocks)


def _blocks(note: NoteWriter, subject: str) -> list[Block]:
    evidence, asked = note.evidence, note.verbatim(subject)
    score = _share_of(subject, [evidence.ticker, *(evidence.name or "").split()[:1]])
    chosen = [one for one in evidence.passages if one.topic == "focus"]
    if chosen and note.said_by("manager"):
        return []
    chosen.sort(key=lambda one: one.known_at, reverse=True)
    quotes = sorted(filter(None, (quote_from(one, score) for one in chosen)), key=lambda quote: -quote.score)
    if quotes:
        best = [quote for quote in quotes if quote.score >= _LEAST_SHARE_OF_THE_BEST * quotes[0].score]
        opening = Phrase(
            "The desk was asked to attend to “{focus}”. These passages bear most on it.", focus=asked
        )
        return [
            note.paragraph(opening),
            *(note.quotation(one.source, one.words) for one in best[:_MOST_QUOTED]),
        ]
    if chosen:
        opening = Phrase(
            "The desk was asked to attend to “{focus}”. These sources bear on it, with no sentence to quote{sources}.",
            focus=asked,
            sources="".join(note.cite(one.id) for one in chosen),
        )
        return [note.paragraph(opening)]
    missing = Phrase("Nothing on it was found in the company's documents, or in the last 90 days' stories.")
    return [
        note.paragraph(Phrase("The desk was asked to attend to “{focus}”.", focus=asked), missing),
        note.gap(
            Phrase("No document on the focus was available."),
            f"citedesk import FILE --ticker {shlex.quote(evidence.ticker)}",
        ),
    ]


def _share_of(subject: str, own_names: list[str]) -> Score:
    """Return a score for how many of the things that the subject mentions are in a sentence."""
    concepts = read_query(subject, own_names).concepts

    def score(sentence: str) -> float:
        (stems,) = stems_of([sentence])
        points = 0.0
        for concept in concepts:
            if _has(stems, concept.term):
                points += concept.weight
            elif any(_has(stems, term) for term in concept.same):
                points += concept.weight * _OTHER_WORDING
            elif any(_has(stems, term) for term in concept.related):
                points += concept.weight * _RELATED_WORDING
        return points

    return score


def _has(stems: Stems, term: Stems) -> bool:
    return any(stems[start : start + len(term)] == term for start in range(len(stems)))
