"""This module finds the passages of a company's documents and older stories that bear on some sentences."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.documents.search_index import Stems, WordIndex, stems_of
from citedesk.documents.search_terms import vocabulary
from citedesk.documents.stored import StoredDocument, as_passage, document_table, documents_known, story_table
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.documents import Passage

_MOST_PASSAGES, _MOST_STORIES = 5_000, 3_000
"""No more than this is searched: about ten annual reports, with the newest and those of the named years first."""
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{2,}")
_SATURATION, _LENGTH_WEIGHT, _SHORTEST_PASSAGE, _LONGEST_SENTENCE = 1.2, 0.5, 300, 600
_FOR_EACH_SENTENCE = 5
_MOST_SEARCHES = 1_000
"""With more sentences than this, most passages would be chosen, so all are read."""


def passages_bearing_on(
    sentences: Sequence[str], view: AsOf, company: Company, years: Collection[int], stories_until: datetime
) -> list[Passage]:
    """Return the passages that have most in common with each sentence."""
    if not sentences:
        return []
    stories = view.at(stories_until).forgiving().rows(NEWS, [company.id]).tail(_MOST_STORIES)
    tables = [document_table(view, _documents(view, company, years)), story_table(stories)]
    if len(sentences) > _MOST_SEARCHES:
        return [as_passage(row) for table in tables for row in table.iter_rows(named=True)]
    passages = pl.concat(tables).rechunk()
    if passages.is_empty():
        return []
    return [
        as_passage(row) for row in passages[sorted(_best_rows(sentences, passages))].iter_rows(named=True)
    ]


def _best_rows(sentences: Sequence[str], passages: pl.DataFrame) -> set[int]:
    """Rank the passages for each sentence by BM25. A figure counts as one term, and a synonym as its word.

    Search's own ranking takes ten times as long for a query, which a long text would feel.
    """
    texts = passages.select(pl.concat_str("heading", "text", separator=" ", ignore_nulls=True)).to_series()
    index, known = WordIndex(texts), vocabulary()
    lengths = texts.str.len_bytes().to_numpy().clip(min=_SHORTEST_PASSAGE)
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
    words = [set(_WORD.findall(sentence[:_LONGEST_SENTENCE].lower())) - known.stop for sentence in sentences]
    distinct = sorted(set().union(*words))
    terms = dict(zip(distinct, stems_of(distinct), strict=True))

    @cache
    def scores_of(term: Stems) -> NDArray[np.float64]:
        counts = index.counts(index.places_of_any([term, *known.same.get(term, ())]))
        rarity = math.log(1 + index.size / (1 + np.count_nonzero(counts)))
        return np.asarray(rarity * counts / (counts + damping))

    best: set[int] = set()
    for own in words:
        scores = sum((scores_of(terms[word]) for word in sorted(own) if terms[word]), np.zeros(index.size))
        best.update(
            int(row) for row in np.argsort(-scores, kind="stable")[:_FOR_EACH_SENTENCE] if scores[row]
        )
    return best


def _documents(view: AsOf, company: Company, years: Collection[int]) -> list[StoredDocument]:
    first_copies = {one.text_id: one for one in reversed(documents_known(view, [company.id]))}
    newest = sorted(first_copies.values(), key=lambda one: (one.known_at, one.text_id), reverse=True)
    older = sorted(newest[4:], key=lambda one: (one.period_end or one.known_at).year not in years)
    in_order = [*newest[:4], *older]
    before = accumulate((one.passages for one in in_order), initial=0)
    return [one for one, passages in zip(in_order, before, strict=False) if passages < _MOST_PASSAGES]
