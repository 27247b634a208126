"""What an import or a fetch did, and what the store holds."""

from datetime import date

from pydantic import Field, computed_field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record


class Flaw(Record):
    """Rows with the same thing wrong."""

    cause: str
    effect: str
    count: int
    lines: list[int] = []
    """The first thousand."""


class FileReport(Record):
    path: str
    format: str
    kinds: list[str]
    rows: int
    columns: dict[str, str] = {}
    """The heading that each field was read from."""
    ignored: list[str] = []
    preview: list[dict[str, str]] = []
    """The first rows, as they were understood."""
    flaws: list[Flaw] = []


class TableChange(Record):
    added: int = 0
    updated: int = 0
    unchanged: int = 0

    def __add__(self, other: "TableChange") -> "TableChange":
        return TableChange(**{name: count + getattr(other, name) for name, count in self})


class ImportResult(Record):
    files: list[FileReport]
    skipped: dict[str, str]
    """Files in a folder that hold no table we know, with the reason."""
    tables: dict[str, TableChange]
    notes: list[str]
    dry_run: bool = False


class Missing(Record):
    """Data that no source could give."""

    ticker: str
    kind: str
    reason: str
    failed: bool
    """False where nothing went wrong, and a key, a contact or a source that covers it is lacking."""


class FetchResult(Record):
    sources: dict[str, dict[str, str]]
    """By ticker and kind, the source that answered."""
    missing: list[Missing]
    tables: dict[str, TableChange]
    notes: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not any(item.failed for item in self.missing)


class Span(Record):
    rows: int
    first: date
    last: date


class DataFlaw(Record):
    ticker: str
    code: str
    message: str
    phrases: list[StoredPhrase] = Field(default_factory=list, exclude=True)
    """These let a page show the message in the reader's language."""


class Coverage(Record):
    """What the store holds, by when it became known."""

    tables: dict[str, Span]
    tickers: dict[str, dict[str, Span]]
    """By ticker or series, then by table."""
    flaws: list[DataFlaw]
