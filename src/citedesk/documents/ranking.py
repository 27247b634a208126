"""This module ranks passages for a query.

The base is BM25 over the query's concepts, in which a heading counts for more than the text under it. A passage gains
when the concepts stand close together, when it is the financial statement that holds what is asked for, when it gives
a reason that was asked for, and when it is recent or from a year that the query names.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.documents.form_parts import ANNUAL_FORMS, in_part
from citedesk.documents.ranking_repeats import without_repeats
from citedesk.documents.ranking_statements import sheets_of, statement_rows
from citedesk.documents.search_index import ROW, Places, Stems, WordIndex
from citedesk.documents.search_query import Concept, Query
from citedesk.documents.search_terms import vocabulary

Scores = NDArray[np.float64]

_SATURATION, _LENGTH_WEIGHT, _HEADING_WEIGHT = 1.2, 0.6, 2.0
_SAME_WEIGHT, _RELATED_WEIGHT = 0.9, 0.6
_NEAR, _NEARNESS_WEIGHT = 8, 0.5
_SHORTEST_TEXT, _USUAL_HEADING = 300, 60
_WORDS_IN_A_TABLE = 0.5
"""About half of a table is figures and bars, which do not make it a text on more subjects."""
_CONTEXT_SHARE, _DISCUSSION_GAIN, _RISK_FACTOR_SHARE, _INTENT_GAIN = 0.15, 1.1, 0.85, 1.3
_DISCLAIMER, _DISCLAIMER_SHARE = r"(?i)forward.looking|safe harbor|cautionary|exhibit index", 0.7
_AMOUNT = r"[$€£¥] ?[0-9]|[0-9] ?%|[0-9],[0-9]{3}|[0-9] (million|billion)|approximately [0-9]"
_LEAST_STATEMENT_GAIN, _STATEMENT_GAIN = 0.2, 0.8
"""These are shares of the best score that any passage has for its words alone."""
_OLDEST_SHARE, _HALF_LIFE_DAYS, _OTHER_YEAR_SHARE = 0.7, 365, 0.6
_SPARE_CANDIDATES = 100


class Ranking:
    """This ranks one table of passages, for any number of queries."""

    def __init__(self, passages: pl.DataFrame) -> None:
        self._passages = passages
        self._texts = WordIndex(passages["text"])
        label = pl.concat_str("heading", "speaker", separator=" ", ignore_nulls=True)
        headings = passages.select(label).to_series()
        self._headings = WordIndex(headings)
        # A risk factor's heading is a whole sentence, in which one word says less.
        heading_lengths = headings.str.len_bytes().to_numpy().clip(min=_USUAL_HEADING)
        self._heading_weights = _HEADING_WEIGHT * _USUAL_HEADING / heading_lengths
        size = pl.col("text").str.len_bytes()
        in_words = pl.when(pl.col("kind") == "table").then(size * _WORDS_IN_A_TABLE).otherwise(size)
        lengths = passages.select(in_words).to_series().to_numpy().clip(min=_SHORTEST_TEXT)
        relative = lengths / lengths.mean() if len(lengths) else lengths
        self._length_norm = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative

    def best(self, query: Query, limit: int, among: pl.Expr | None = None) -> list[dict[str, Any]]:
        """Return the best rows, without repeats. `among` keeps to the rows for which it is true."""
        if self._passages.is_empty():
            return []
        timeliness = self._timeliness(query)
        scores = self._relevance(query) * timeliness
        if among is not None:
            scores = scores * self._where(among)
        order = np.argsort(-scores, kind="stable")[: 4 * limit + _SPARE_CANDIDATES]
        order = order[scores[order] > 0]
        rows = self._passages[order].to_dicts()
        return without_repeats(rows, scores[order], timeliness[order], limit)

    def _relevance(self, query: Query) -> Scores:
        """Return each passage's score, which is 0 if it has nothing that the query asks for."""
        scores = self._nearness(query.concepts)
        for concept in query.concepts:
            scores += concept.weight * self._concept_scores(concept)
        scores = self._with_context(scores) * self._fitness(query)
        best = scores.max()
        for statement, share in query.statements.items():
            gain = _LEAST_STATEMENT_GAIN + _STATEMENT_GAIN * share
            scores[statement_rows(self._sheets, statement)] += best * gain
        for phrase in query.required:
            scores[self._counts([phrase]) == 0] = 0
        return scores

    @cached_property
    def _sheets(self) -> pl.DataFrame:
        return sheets_of(self._passages)

    def _with_context(self, scores: Scores) -> Scores:
        """A passage that matches gains from the better of its neighbours, since a subject runs over several."""
        joined = (self._passages["whole"] == self._passages["whole"].shift(1)).fill_null(False).to_numpy()
        before, after = np.roll(scores, 1) * joined, np.roll(scores * joined, -1)
        return np.where(scores > 0, scores + _CONTEXT_SHARE * np.maximum(before, after), 0)

    def _fitness(self, query: Query) -> Scores:
        """Return how well each passage's kind suits the question, whatever its subject."""
        fitness = np.ones(len(self._passages))
        fitness[self._where(in_part("discussion"))] *= _DISCUSSION_GAIN
        fitness[self._where(pl.col("heading").str.contains(_DISCLAIMER))] *= _DISCLAIMER_SHARE
        if "business" in query.intents:
            fitness[self._where(in_part("business"))] *= _INTENT_GAIN
        if "risk" not in query.intents:
            fitness[self._where(in_part("risk_factors"))] *= _RISK_FACTOR_SHARE
        if "reason" in query.intents:
            fitness[self._counts(vocabulary().gives_reason) > 0] *= _INTENT_GAIN
        if "quantity" in query.intents:
            fitness[self._where(pl.col("text").str.contains(_AMOUNT))] *= _INTENT_GAIN
        return fitness

    def _where(self, condition: pl.Expr) -> NDArray[np.bool_]:
        return self._passages.select(condition.fill_null(False)).to_series().to_numpy()

    def _concept_scores(self, concept: Concept) -> Scores:
        """Other wordings share one rarity with the query's own, so that a rare synonym cannot outweigh it."""
        own = self._counts([concept.term])
        same = self._counts([concept.term, *concept.same])
        related = (_RELATED_WEIGHT * self._bm25(same + self._counts([term])) for term in concept.related)
        wordings = [self._bm25(own), _SAME_WEIGHT * self._bm25(same), *related]
        return np.asarray(np.max(wordings, axis=0))

    def _counts(self, phrases: Sequence[Stems]) -> Scores:
        in_text = self._texts.counts(self._texts.places_of_any(phrases))
        in_heading = self._headings.counts(self._headings.places_of_any(phrases)) > 0
        return np.asarray(in_text / self._length_norm + self._heading_weights * in_heading)

    def _bm25(self, counts: Scores) -> Scores:
        return (
            self._rarity(int(np.count_nonzero(counts))) * counts * (_SATURATION + 1) / (counts + _SATURATION)
        )

    def _rarity(self, holders: int) -> float:
        return float(np.log1p((len(self._passages) - holders + 0.5) / (holders + 0.5)))

    def _nearness(self, concepts: Sequence[Concept]) -> Scores:
        """Score each two concepts that follow each other in the query by how close they come in a passage."""
        scores = np.zeros(len(self._passages))
        main = [concept for concept in concepts if concept.weight == 1]
        found = [self._texts.places_of_any([concept.term, *concept.same]) for concept in main]
        for first, second in pairwise(places for places in found if len(places)):
            gaps = _gaps(first, second)
            near = (gaps > 0) & (gaps <= _NEAR)
            closeness = np.zeros(len(scores))
            np.maximum.at(closeness, first[near] // ROW, gaps[near] ** -0.5)
            scores += _NEARNESS_WEIGHT * self._rarity(int(np.count_nonzero(closeness))) * closeness
        return scores

    def _timeliness(self, query: Query) -> Scores:
        """Return the share of its score that each passage keeps, for its age or for the year that it is about."""
        known_at = pl.col("known_at")
        age = (known_at.max() - known_at).dt.total_seconds() / 86_400
        share = _OLDEST_SHARE + (1 - _OLDEST_SHARE) * 0.5 ** (age / _HALF_LIFE_DAYS)
        if query.years:
            # An annual report with no stated period is about the year that ended a few months before it.
            annual = pl.col("form").is_in(ANNUAL_FORMS)
            about = pl.when(annual).then(known_at.dt.offset_by("-4mo")).otherwise(known_at).dt.date()
            named = pl.coalesce("period_end", about).dt.year().is_in(list(query.years))
            share = (
                pl.when(named).then(1.0).when(named.any()).then(share * _OTHER_YEAR_SHARE).otherwise(share)
            )
        return self._passages.select(share).to_series().to_numpy()


def _gaps(places: Places, others: Places) -> Places:
    """Return how far each place is from the nearest of the others."""
    after = np.searchsorted(others, places).clip(max=len(others) - 1)
    before = (after - 1).clip(min=0)
    return np.asarray(np.minimum(np.abs(others[after] - places), np.abs(others[before] - places)))
