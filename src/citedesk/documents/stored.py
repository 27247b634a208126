"""This module gives the documents and stories that a view can see, as passages with ids.

A document's passage has an id such as `d3f9c2a7b1e04x57`, which is made of a hash of the document's text and the
passage's number. A story's is like `s20250513c41d9e02abx1`: its day, a hash of its time and text, and a number.
An id is all letters and digits, so the checker never reads a part of one as a figure.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.document_texts import PASSAGE_COLUMNS
from citedesk.market.schema import DOCUMENTS, NEWS, UTC_TIME, Columns
from citedesk.records.documents import Passage, PassageInContext
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences

STORY = "story"
DOCUMENT_ID = re.compile(r"(?P<whole>d(?P<text_id>[0-9a-f]{12})|s(?P<day>\d{8})[0-9a-f]{10})")
PASSAGE_ID = re.compile(rf"{DOCUMENT_ID.pattern}x(?P<number>\d{{1,7}})")
_LONGEST_STORY_PASSAGE = 1_500
_COLUMNS: Columns = {
    **PASSAGE_COLUMNS,
    "whole": pl.String,  # the id of the document or story, which starts the ids of its passages
    "number": pl.Int32,
    "ticker": pl.String,
    "document": pl.String,
    "form": pl.String,
    "known_at": UTC_TIME,
    "period_end": pl.Date,
}
NO_PASSAGES = pl.DataFrame(schema=_COLUMNS)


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
    passages: int


def documents_known(view: AsOf, companies: Sequence[str] | None) -> list[StoredDocument]:
    """Return these companies' documents, or with None everyone's, by company and then oldest first."""
    rows = view.rows(DOCUMENTS, companies)
    return [StoredDocument(*row) for row in rows.select(StoredDocument._fields).iter_rows()]


def first_copy(view: AsOf, text_id: str) -> StoredDocument | None:
    """Return the document with this text, or the earliest if it was imported for several companies."""
    copies = view.rows(DOCUMENTS).filter(pl.col("text_id") == text_id).sort("known_at", maintain_order=True)
    return StoredDocument(*copies.select(StoredDocument._fields).row(0)) if len(copies) else None


def document_table(view: AsOf, documents: Sequence[StoredDocument]) -> pl.DataFrame:
    """Return the documents' passages in their order, one to a row. `as_passage` makes a record of a row."""
    if not documents:
        return NO_PASSAGES
    texts = [view.passages(document.company, document.text_id) for document in documents]
    about = pl.DataFrame(
        [
            (f"d{one.text_id}", len(text), one.symbol, one.source, one.form, one.known_at, one.period_end)
            for one, text in zip(documents, texts, strict=True)
        ],
        schema={name: dtype for name, dtype in _COLUMNS.items() if name not in PASSAGE_COLUMNS},
        orient="row",
    )
    numbered = about.with_columns(number=pl.int_ranges(1, pl.col("number") + 1, dtype=pl.Int32))
    return pl.concat(texts).hstack(numbered.filter(about["number"] > 0).explode("number"))


def story_table(stories: pl.DataFrame) -> pl.DataFrame:
    """Return rows of the news table as passages, like `document_table`. Copies are left out."""
    originals = stories.filter(pl.col("copy_of").is_null()).sort("known_at", "headline", "body", "symbol")
    rows: dict[tuple[str, int], tuple[Any, ...]] = {}
    columns = originals.select("known_at", "headline", "body", "symbol", "source")
    for known_at, headline, body, symbol, source in columns.iter_rows():
        text = headline if not body or body == headline else f"{headline}\n{body}"
        digest = hashlib.sha256(f"{known_at.isoformat()} {text}".encode()).hexdigest()[:10]
        whole = f"s{known_at.date().isoformat().replace('-', '')}{digest}"
        for number, piece in enumerate(_pieces(text), 1):
            passage = (piece, "text", None, headline[:200], None, None)
            rows.setdefault((whole, number), (*passage, whole, number, symbol, source, STORY, known_at, None))
    return pl.DataFrame(list(rows.values()), schema=_COLUMNS, orient="row")


def as_passage(row: dict[str, Any]) -> Passage:
    """Return the record for a row of a table of passages."""
    return Passage(id=passage_id(row["whole"], row["number"]), **row)


def passage_id(whole: str, number: int) -> str:
    """Return a passage's id, from that of its document or story and its number there."""
    return f"{whole}x{number}"


def passages_of(view: AsOf, document: StoredDocument) -> list[Passage]:
    """Return a document's passages in their order."""
    return [as_passage(row) for row in document_table(view, [document]).iter_rows(named=True)]


def passage_in_context(view: AsOf, wanted: str, around: int) -> PassageInContext:
    """Return the passage with this id, and up to `around` passages on each side of it."""
    if found := find_passage(view, wanted, around):
        return found
    raise CitedeskError(
        "unknown_passage",
        f"No passage with the id {one_line(wanted, 40)!r} was known by the cutoff. A search gives the ids.",
    )


def find_passage(view: AsOf, wanted: str, around: int = 0) -> PassageInContext | None:
    """Return the same as `passage_in_context`, or None if the view has no passage with this id."""
    parts = PASSAGE_ID.fullmatch(wanted.strip("[] \n").lower())
    table = table_holding(view, parts) if parts else None
    if parts is None or table is None or not 1 <= int(parts["number"]) <= len(table):
        return None
    at = int(parts["number"]) - 1
    return PassageInContext(
        cutoff=view.cutoff,
        before=[as_passage(row) for row in table[max(at - around, 0) : at].iter_rows(named=True)],
        passage=as_passage(table.row(at, named=True)),
        after=[as_passage(row) for row in table[at + 1 : at + 1 + around].iter_rows(named=True)],
    )


def table_holding(view: AsOf, parts: re.Match[str]) -> pl.DataFrame | None:
    """Return all the passages of the document or story that an id points into."""
    if parts["text_id"]:
        first = first_copy(view, parts["text_id"])
        return document_table(view, [first] if first else [])
    try:
        midnight = datetime.strptime(parts["day"], "%Y%m%d").replace(tzinfo=UTC)
        start, end = midnight - timedelta(microseconds=1), midnight + timedelta(days=1)
    except (ValueError, OverflowError):
        return None
    stories = view.at(min(end, view.cutoff)).rows(NEWS, after=start)
    return story_table(stories).filter(pl.col("whole") == parts["whole"])


def _pieces(text: str) -> Iterator[str]:
    """Cut a long story into passages, at the ends of sentences where it has any."""
    start = 0
    while len(text) - start > _LONGEST_STORY_PASSAGE:
        window = text[start : start + _LONGEST_STORY_PASSAGE]
        last_sentence = max(first for first, _ in sentences(window))
        cut = next(at for at in (last_sentence, window.rfind(" "), len(window)) if at > len(window) // 3)
        yield window[:cut].strip()
        start += cut
    yield text[start:].strip()
