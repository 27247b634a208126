"""This module picks the part of a found passage that a list of results shows."""

from citedesk.present.note.excerpts import row_in_words, split_sentences
from citedesk.present.note.tables import parts_of
from citedesk.records.finding import FoundPassage
from citedesk.text.formatting import one_line
from citedesk.text.marking import Marker, Piece

_LENGTH, _LEAD_IN = 340, 120


def excerpt_of(found: FoundPassage) -> list[Piece]:
    """Return a few lines from the sentence or row with most of the matched words, with those words marked."""
    marker, lines = Marker(found.matched), list[str]()
    for part in parts_of(found.passage.text):
        if not isinstance(part, str):
            lines += [f"{row_in_words(row)};" for row in part]
        elif part != found.passage.heading:  # the result's title has it
            lines += split_sentences(part)
    if not lines:
        return []
    counts = [len({words.lower() for words in marker.found_in(line)}) for line in lines]
    text = one_line(" ".join(lines[counts.index(max(counts)) :])).removesuffix(";")
    pieces = marker.pieces(text)
    if len(pieces) > 1 and not pieces[0].is_marked and len(pieces[0].text) > 2 * _LEAD_IN:
        lead_in = text[len(pieces[0].text) - _LEAD_IN :]
        text = "…" + lead_in.split(" ", 1)[-1]
    return marker.pieces(one_line(text, _LENGTH))
