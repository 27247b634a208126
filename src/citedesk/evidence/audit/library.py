"""This module finds the passages of a company's documents and older stories that bear on some sentences."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import accumulate

import polars as pl

from citedesk.documents.ranking import Ranking
from citedesk.documents.search_names import own_names
from citedesk.documents.search_query import read_query
from citedesk.documents.stored import StoredDocument, as_passage, document_table, documents_known, story_table
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.documents import Passage

_MOST_PASSAGES, _MOST_STORIES = 5_000, 3_000
"""No more than this is searched: about ten annual reports, with the newest and those of the named years first."""
_FOR_EACH_SENTENCE = 4
_MOST_SEARCHES = 300
"""With more sentences than this, it is quicker to read every passage than to search for each."""


def passages_bearing_on(
    sentences: Sequence[str], view: AsOf, company: Company, years: Collection[int], stories_until: datetime
) -> list[Passage]:
    """Return the passages that best answer each sentence, taken as a query."""
    if not sentences:
        return []
    stories = view.at(stories_until).forgiving().rows(NEWS, [company.id]).tail(_MOST_STORIES)
    tables = [document_table(view, _documents(view, company, years)), story_table(stories)]
    if len(sentences) > _MOST_SEARCHES:
        return [as_passage(row) for table in tables for row in table.iter_rows(named=True)]
    ranking, names = Ranking(pl.concat(tables).rechunk()), own_names(view, company)
    found = (
        as_passage(row)
        for sentence in sentences
        for row in ranking.best(read_query(sentence, names), _FOR_EACH_SENTENCE)
    )
    return list({passage.id: passage for passage in found}.values())


def _documents(view: AsOf, company: Company, years: Collection[int]) -> list[StoredDocument]:
    first_copies = {one.text_id: one for one in reversed(documents_known(view, [company.id]))}
    newest = sorted(first_copies.values(), key=lambda one: (one.known_at, one.text_id), reverse=True)
    older = sorted(newest[4:], key=lambda one: (one.period_end or one.known_at).year not in years)
    in_order = [*newest[:4], *older]
    before = accumulate((one.passages for one in in_order), initial=0)
    return [one for one, passages in zip(in_order, before, strict=False) if passages < _MOST_PASSAGES]
