"""This module says which of the app's pages a digest's stocks and sources lead to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import quote, urlencode

from citedesk.i18n import Phrase
from citedesk.records.digest import DigestStock, ReasonSource

_PARTS_OF_A_COMPANY = {
    "prices": "#price",
    "statement": "#financials",
    "document": "#filings",
    "story": "#stories",
}
_FILE_NAME = re.compile(r"\S+\.(?:csv|json|html?|xml|pdf|txt|parquet|xlsx|zip)\b", re.IGNORECASE)
_IN_PLACE_OF_A_FILE = {"statement": Phrase("Financial statements"), "document": Phrase("The document")}


@dataclass(frozen=True)
class AppLinks:
    """These are the links of one digest."""

    day: date
    pinned: bool = True
    """The pages open as of the digest's day. Otherwise they follow the header's date, as the digest itself does."""
    last_notes: Mapping[str, str] = field(default_factory=dict)
    """These notes, by ticker, are no older than those that the digest knows of."""

    def company(self, ticker: str) -> str:
        """Return a company's page."""
        return self._dated(f"/companies/{quote(ticker, safe='')}")

    def last_note(self, stock: DigestStock) -> str | None:
        """Return the page of a stock's last note, if it has one."""
        run_id = self.last_notes.get(stock.ticker, stock.note_run)
        return f"/runs/{run_id}" if run_id else None

    def new_note(self, ticker: str) -> str:
        """Return the form that writes a note on a stock."""
        return self._dated("/new", kind="analyze", tickers=ticker)

    def source(self, ticker: str, source: ReasonSource) -> str | None:
        """Return the nearest page to a source: its note, its passage, its filing or story, or else its company's."""
        if source.kind == "holdings":
            return None
        if source.kind == "note" and source.id:
            return f"/runs/{source.id}"
        if source.kind == "document" and source.id:
            return f"/passages/{quote(source.id, safe='')}?as_of={self.day}"
        if source.document_id:
            return self._dated(f"/documents/{quote(source.document_id, safe='')}")
        return self.company(ticker) + _PARTS_OF_A_COMPANY.get(source.kind, "")

    def plain_name(self, source: ReasonSource) -> Phrase | None:
        """Say what a source is, if its title is only a file's name. With a link to follow, that name is clutter."""
        return _IN_PLACE_OF_A_FILE.get(source.kind) if _FILE_NAME.match(source.title) else None

    def _dated(self, path: str, **query: str) -> str:
        if self.pinned:
            query["as_of"] = str(self.day)
        return f"{path}?{urlencode(query)}" if query else path
