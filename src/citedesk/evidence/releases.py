"""This module finds the passages in which an earnings release or a call states results and guidance."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from citedesk.documents.stored import StoredDocument, passages_of
from citedesk.evidence.extraction import settled
from citedesk.evidence.wording.owners import Names
from citedesk.evidence.wording.reader import FigureReader, Finding
from citedesk.market.asof import AsOf
from citedesk.records.documents import Passage
from citedesk.text.language import dialect_of

_FORMS = ("EX-99", "8-K", "6-K", "transcript")
_RELEASE = re.compile(
    r"\b(?:reports|announces|anuncia|presenta|reporta)\b.{0,100}\b(?:results|earnings|income|sales|revenues?|resultados)\b"
    r"|\b(?:earnings|news|press)\srelease\b|\bfor\simmediate\srelease\b|\b(?:nota|comunicado)\sde\sprensa\b"
    r"|\b(?:business\swire|prnewswire|globe\snewswire)\b",
    re.I,
)
_OPENING = 600
"""A document with no form is a release only if it says so within this many characters."""
_MOST_PASSAGES = 150
"""Results come first, so the rest of a very long document is not read."""


class Excerpt(NamedTuple):
    """This is a passage that states figures, as a model is shown it."""

    id: str
    text: str
    findings: list[Finding]


def release_excerpts(
    view: AsOf, document: StoredDocument, name: str | None, clean: Callable[[str], str]
) -> list[Excerpt]:
    """Return the passages that first state each figure, or none if the document is no release or call.

    `clean` makes a line fit to show to a model.
    """
    if document.form and not document.form.startswith(_FORMS):
        return []
    passages = [passage for passage in passages_of(view, document) if passage.kind == "text"][:_MOST_PASSAGES]
    whole = " ".join(passage.text for passage in passages)
    if not document.form and not _opens_as_release(document.title, passages):
        return []
    names = Names.of(document.symbol, name, whole)
    reader = FigureReader(names, dialect_of(whole), year=document.known_at.year, own_text=True)
    excerpts = []
    for passage in passages:
        text = "\n".join(clean(line) for line in passage.text.splitlines() if line.strip())
        excerpts.append(Excerpt(passage.id, text, reader.read(text, clean(passage.heading or ""))))
    return _first_of_each_kind(excerpts)


def _opens_as_release(title: str | None, passages: Sequence[Passage]) -> bool:
    opening = " ".join(f"{passage.heading or ''} {passage.text}" for passage in passages[:5])
    return bool(_RELEASE.search(" ".join(f"{title or ''} {opening}".split())[:_OPENING]))


def _first_of_each_kind(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Keep one finding of each kind: the most exact statement of the figure, and the first of those."""
    kept = settled([found for excerpt in excerpts for found in excerpt.findings])
    best: dict[object, Finding] = {}
    for found in sorted(kept, key=lambda found: (not found.plain, found.figure.step)):
        best.setdefault(found.kind, found)
    chosen = [
        excerpt._replace(findings=[found for found in excerpt.findings if best.get(found.kind) is found])
        for excerpt in excerpts
    ]
    return [excerpt for excerpt in chosen if excerpt.findings]
