"""This module says which words of a passage a query matched, so that a page can mark them."""

import re
from collections.abc import Sequence

from citedesk.documents.search_index import Stems, stems_of
from citedesk.documents.search_query import read_query
from citedesk.records.documents import Passage
from citedesk.text.marking import UNSPACED_SCRIPTS

_WORD = re.compile(rf"[{UNSPACED_SCRIPTS}]|[^\W_{UNSPACED_SCRIPTS}]+")


def matched_words(query: str, passages: Sequence[Passage]) -> list[list[str]]:
    """Return each passage's words and phrases, as it spells them, that are the query's or stand for them."""
    concepts = read_query(query).concepts
    terms = {term for concept in concepts for term in (concept.term, *concept.same)}
    related = {term for concept in concepts for term in concept.related}
    texts = [f"{passage.heading or ''}\n{passage.text}" for passage in passages]
    written = list({word for text in texts for word in _WORD.findall(text)})
    stems = {word: "".join(stem) for word, stem in zip(written, stems_of(written), strict=True)}
    return [_spellings(terms, text, stems) or _spellings(related, text, stems) for text in texts]


def _spellings(terms: set[Stems], text: str, stems: dict[str, str]) -> list[str]:
    words = list(_WORD.finditer(text))
    stemmed = tuple(stems[word[0]] for word in words)
    lengths = sorted({len(term) for term in terms if term})
    found = [
        text[words[start].start() : words[start + length - 1].end()]
        for start in range(len(words))
        for length in lengths
        if start + length <= len(words) and stemmed[start : start + length] in terms
    ]
    return list(dict.fromkeys(found))
