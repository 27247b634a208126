"""What an import did."""

from citedesk.records.base import Record


class Flaw(Record):
    """Rows with the same thing wrong."""

    cause: str
    effect: str
    count: int
    lines: list[int] = []
    """The first few."""


class FileReport(Record):
    path: str
    kinds: list[str]
    rows: int
    flaws: list[Flaw] = []


class TableChange(Record):
    added: int = 0
    updated: int = 0
    unchanged: int = 0


class ImportResult(Record):
    files: list[FileReport]
    skipped: dict[str, str]
    """Files in a folder that hold no table we know, with the reason."""
    tables: dict[str, TableChange]
    notes: list[str]
