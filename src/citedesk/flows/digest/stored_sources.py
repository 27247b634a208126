"""This module finds the filings and stories that a digest's reasons cite, so that a reader can open them."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from citedesk.documents.stored import documents_known, story_table
from citedesk.flows.digest.subject import Covered
from citedesk.market.asof import AsOf
from citedesk.market.schema import NEWS
from citedesk.records.digest import DigestStock, ReasonSource
from citedesk.text.formatting import one_line

_MOST_STOCKS = 60
"""A page shows the sources of no more stocks than this."""


def with_document_ids(covered: Covered, stocks: Sequence[DigestStock]) -> list[DigestStock]:
    """Return the stocks with the id of each source that the store has the text of, for the most pressing."""
    return [*(_with_ids(covered, stock) for stock in stocks[:_MOST_STOCKS]), *stocks[_MOST_STOCKS:]]


def _with_ids(covered: Covered, stock: DigestStock) -> DigestStock:
    company, reasons = covered.companies[stock.ticker].id, []
    for reason in stock.reasons:
        sources = [
            source.model_copy(update={"document_id": _document_id(covered.view, company, source)})
            for source in reason.sources
        ]
        reasons.append(reason.model_copy(update={"sources": sources}))
    return stock.model_copy(update={"reasons": reasons})


def _document_id(view: AsOf, company: str, source: ReasonSource) -> str | None:
    if source.kind == "document":
        for document in reversed(documents_known(view, [company])):
            if one_line(document.source) == one_line(source.title) and source.known_at in (
                None,
                document.known_at,
            ):
                return f"d{document.text_id}"
    if source.kind == "story" and source.id and source.known_at:
        since_then = view.rows(NEWS, [company], after=source.known_at - timedelta(microseconds=1))
        passages = story_table(since_then.filter(pl.col("id") == source.id))
        return next(iter(passages["whole"]), None)
    return None
