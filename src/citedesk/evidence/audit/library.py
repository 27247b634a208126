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
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[0-9]{1,9}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,6})?")
_BY_WORDS, _BY_FIGURE = 3, 1
"""A sentence brings this many passages by its words, and this many more among those that have each figure."""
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

    numbers = _Numbers(texts)
    best: set[int] = set()
    for own in words:
        scores = sum((scores_of(terms[word]) for word in sorted(own) if terms[word]), np.zeros(index.size))
        best.update(_highest(scores, _BY_WORDS))
        for figure in filter(_FIGURE.fullmatch, own):  # one row of a long table adds little to its score
            best.update(_highest(scores * numbers.rounding_to(figure), _BY_FIGURE))
    return best


def _highest(scores: NDArray[np.float64], most: int) -> list[int]:
    return [int(row) for row in np.argsort(-scores, kind="stable")[:most] if scores[row]]


class _Numbers:
    """These are the numbers in some texts, without their scale, so that 7,286 is near to 7.3."""

    def __init__(self, texts: pl.Series) -> None:
        found = (
            pl.DataFrame({"value": texts.str.extract_all(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")})
            .with_row_index("row")
            .filter(pl.col("value").list.len() > 0)
            .explode("value")
            .with_columns(pl.col("value").str.replace_all(",", "").cast(pl.Float64))
            .filter(pl.col("value").is_between(0, 1e18, closed="none"))
        )
        values = found["value"].to_numpy()
        self._size, self._rows = len(texts), found["row"].to_numpy()
        self._leading = values / 1000 ** np.floor(np.log10(values) / 3)

    def rounding_to(self, figure: str) -> NDArray[np.bool_]:
        """Return which texts have a number that can be rounded to this figure, at some scale."""
        value, decimals = float(figure.replace(",", "")), len(figure.partition(".")[2])
        held = np.zeros(self._size, dtype=bool)
        if value:
            scale = 1000 ** math.floor(math.log10(value) / 3)
            held[self._rows[np.abs(self._leading - value / scale) <= 0.5 / 10**decimals / scale]] = True
        return held


def _documents(view: AsOf, company: Company, years: Collection[int]) -> list[StoredDocument]:
    first_copies = {one.text_id: one for one in reversed(documents_known(view, [company.id]))}
    newest = sorted(first_copies.values(), key=lambda one: (one.known_at, one.text_id), reverse=True)
    older = sorted(newest[4:], key=lambda one: (one.period_end or one.known_at).year not in years)
    in_order = [*newest[:4], *older]
    before = accumulate((one.passages for one in in_order), initial=0)
    return [one for one, passages in zip(in_order, before, strict=False) if passages < _MOST_PASSAGES]
