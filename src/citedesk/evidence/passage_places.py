"""This module finds passages in their documents by id, with the text that stands around them."""

from collections.abc import Sequence
from typing import Any

from citedesk.documents.stored import StoredDocument, as_passage
from citedesk.evidence.risk_changes import ReadTable
from citedesk.records.documents import Passage, RiskChanges

LONGEST_SURROUNDING = 300


def passages_of_changes(
    changes: RiskChanges, documents: Sequence[StoredDocument], read: ReadTable
) -> list[Passage]:
    """Return the passage of each change. It may be in the report, in an exhibit to it, or in the report before."""
    passages = []
    for change in changes.changes:
        row = _row_near(change.passage_id, 0, documents, read)
        topic = "dropped_risk" if change.change == "dropped" else "new_risk"
        passages.append(as_passage(row | {"topic": topic}))
    return passages


def surroundings_of(
    passages: Sequence[Passage], documents: Sequence[StoredDocument], read: ReadTable
) -> dict[str, tuple[str, str]]:
    """Return the prose just before and just after each passage, by its id."""

    def prose(passage: Passage, step: int) -> str:
        row = _row_near(passage.id, step, documents, read)
        return " ".join(row["text"].split()) if row.get("kind") == "text" else ""

    around = {one.id: (_end_of(prose(one, -1)), _start_of(prose(one, 1))) for one in passages}
    return {key: texts for key, texts in around.items() if any(texts)}


def _row_near(key: str, step: int, documents: Sequence[StoredDocument], read: ReadTable) -> dict[str, Any]:
    """Return the row that is `step` places after a passage. It is empty if the document ends before it."""
    text_id, _, number = key.removeprefix("d").partition("x")
    table = read(next(one for one in reversed(documents) if one.text_id == text_id))
    place = int(number) - 1 + step
    return table.row(place, named=True) if 0 <= place < len(table) else {}


def _start_of(text: str) -> str:
    if len(text) <= LONGEST_SURROUNDING:
        return text
    return text[:LONGEST_SURROUNDING].rsplit(" ", 1)[0] + " …"


def _end_of(text: str) -> str:
    if len(text) <= LONGEST_SURROUNDING:
        return text
    return "… " + text[-LONGEST_SURROUNDING:].split(" ", 1)[-1]
