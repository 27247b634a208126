"""These records list past imports, and say what undoing one did."""

from datetime import datetime

from citedesk.records.base import Record
from citedesk.records.imports import TableChange

SAMPLE_MARKET = "the made-up sample market"
"""The list of imports gives this as the source of the sample."""


class ImportEntry(Record):
    """An entry says what one import or fetch added to the store."""

    id: int
    at: datetime
    command: str
    """This is `import` or `fetch`, or `migration` for what an earlier citedesk stored."""
    sources: list[str]
    """These are the paths that were imported, or the tickers that were fetched."""
    tables: dict[str, TableChange]

    @property
    def is_sample(self) -> bool:
        """Say whether this is the made-up market that `imports.add_sample` adds."""
        return self.sources == [SAMPLE_MARKET]


class Undone(Record):
    """This says which import was taken back, and how many rows each of its tables now has."""

    undone: ImportEntry
    rows_left: dict[str, int]
