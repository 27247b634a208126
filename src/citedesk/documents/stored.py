"""This module gives the documents that a view can see, and their passages."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from citedesk.market.asof import AsOf
from citedesk.market.schema import DOCUMENTS
from citedesk.records.documents import Passage


class StoredDocument(NamedTuple):
    """This is one document in the store, without its text."""

    company: str
    symbol: str
    known_at: datetime
    source: str
    """This is the file's name."""
    form: str | None
    title: str | None
    period_end: date | None
    text_id: str


def documents_known(view: AsOf, companies: Sequence[str] | None) -> list[StoredDocument]:
    """Return these companies' documents, or with None everyone's, by company and then oldest first."""
    rows = view.rows(DOCUMENTS, companies)
    return [StoredDocument(*row) for row in rows.select(StoredDocument._fields).iter_rows()]


def passages_of(view: AsOf, document: StoredDocument) -> list[Passage]:
    """Return a document's passages in their order."""
    rows = view.passages(document.company, document.text_id)
    return [
        Passage(
            id=passage_id(document.text_id, number),
            ticker=document.symbol,
            document=document.source,
            form=document.form,
            known_at=document.known_at,
            **row,
        )
        for number, row in enumerate(rows.iter_rows(named=True), 1)
    ]


def passage_id(text_id: str, number: int) -> str:
    """Return the id of a document's passage. They are numbered from 1."""
    return f"d{text_id}_{number}"
