"""These records hold passages of documents and stories."""

from datetime import date, datetime
from itertools import groupby
from typing import Literal

from citedesk.records.base import Record

PassageTopic = Literal[
    "focus",
    "results",
    "outlook",
    "new_risk",
    "dropped_risk",
    "note",
    "call",
    "announcement",
    "one_off",
    "business",
    "liquidity",
    "legal",
]


class Passage(Record):
    """A passage is a short part of a document, or a story, that can be cited."""

    id: str
    """The same passage has the same id in every workspace, and on every date."""
    ticker: str
    document: str
    """This is the name of the file that it came from."""
    form: str | None = None
    """This is an SEC form such as `10-K`, or `transcript`, or `story`."""
    section: str | None = None
    """This is the form's item, such as `Item 1A`."""
    heading: str | None = None
    speaker: str | None = None
    page: int | None = None
    """A PDF's pages are counted from 1."""
    kind: Literal["text", "table"] = "text"
    known_at: datetime
    text: str
    day: date | None = None
    """In the evidence, this is the day on the stock's exchange on which it became known."""
    topic: PassageTopic | None = None
    """In the evidence, this says why the passage was chosen."""

    @property
    def place(self) -> str:
        """Return where in its document the passage is, such as `Item 7 · Gross margin · page 31`."""
        parts = (self.section, self.heading, self.speaker, f"page {self.page}" if self.page else None)
        return " · ".join(filter(None, parts))

    @property
    def blocks(self) -> list[str | list[list[str]]]:
        """Return the text in order: each paragraph as a string, and each table as rows of cells."""
        found: list[str | list[list[str]]] = []
        for are_rows, lines in groupby(self.text.splitlines(), lambda line: line.startswith("| ")):
            if are_rows:
                found.append(
                    [[cell.strip() for cell in line.removesuffix("|").split("|")[1:]] for line in lines]
                )
            else:
                found += lines
        return found


class SearchResults(Record):
    """These are the passages that best answer a query, the best first."""

    query: str
    cutoff: datetime
    results: list[Passage]
    tickers: list[str]
    """The search kept to these companies. If there are none, it did not keep to any."""
    documents_searched: int
    stories_searched: int
    notes: list[str] = []
    """These sentences say what was left out, or why nothing could be found."""


class PassageInContext(Record):
    """This is one passage, with those that stand before and after it in its document."""

    cutoff: datetime
    before: list[Passage]
    passage: Passage
    after: list[Passage]


class DocumentSummary(Record):
    """This is what a list of documents shows of each."""

    id: str
    """The ids of its passages start with this."""
    ticker: str
    form: str | None
    kind: str
    """This is `annual`, `quarterly`, `shareholders_report`, `amendment`, `release`, `transcript`, `note`, `story` or
    `other`."""
    title: str | None
    file_name: str
    period_end: date | None
    filed: date
    """This is the day on the stock's exchange on which it became known."""
    known_at: datetime
    passages: int


class Document(Record):
    """This is a whole document or story, as the passages that were read from it."""

    summary: DocumentSummary
    company_name: str | None
    has_prices: bool
    """The company had prices by the cutoff, so it can be researched."""
    passages: list[Passage]


class RiskChange(Record):
    """This is one passage of the risk factors, with its sentences that the other filing does not have."""

    change: Literal["new", "changed", "dropped"]
    """A `changed` risk was there before, and now says more. A `dropped` one is in the earlier filing alone."""
    passage_id: str
    heading: str | None
    sentences: list[str]


class RiskChanges(Record):
    """This says how the latest risk factors differ from those before them."""

    document: str
    form: str
    known_at: datetime
    compared_with: list[str]
    """These are the earlier filings' names. With none, nothing could be compared."""
    changes: list[RiskChange]
    """The most substantial come first, and dropped risks come last."""
    new_sentences: int = 0
    """This counts all that are new, of which `changes` may hold only some."""
    dropped_sentences: int = 0
    note: str | None = None
    """This says why there is nothing to show, or why the comparison is partial."""
