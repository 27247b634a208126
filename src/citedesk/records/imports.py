"""These records say what an import or a fetch did, and what the store holds."""

from datetime import date

from pydantic import Field, computed_field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record, is_empty

DUPLICATE = "a duplicate of another row"
"""This is the cause given for rows that were dropped because a file has them twice."""


class Flaw(Record):
    """A flaw counts the rows of a file that have the same thing wrong."""

    cause: str
    effect: str
    count: int
    lines: list[int] = []
    """These are the line numbers of the first thousand such rows."""

    @property
    def in_words(self) -> str:
        """Return the cause, and any effect, to end a sentence."""
        return f"{self.cause}; {self.effect}." if self.effect else f"{self.cause}."


class Assumption(Record):
    """An assumption is something that an import took for a file, such as its currency."""

    what: str
    value: str
    why: str
    flag: str
    """This flag of `citedesk import` changes it."""


class FileReport(Record):
    """This says how one file was read."""

    path: str
    format: str
    kinds: list[str]
    rows: int
    columns: dict[str, str] = {}
    """This gives the heading that each field was read from."""
    ignored: list[str] = []
    preview: list[dict[str, str]] = []
    """These are the first rows, as they were understood."""
    flaws: list[Flaw] = []
    layout: str | None = None
    """This names the vendor's layout that the file has, if it has a known one."""
    assumptions: list[Assumption] = []
    tickers: list[str] = []
    """These are its first ten tickers, as they are stored."""
    first: date | None = None
    last: date | None = None
    """These are the dates of its earliest and latest rows, if they have any."""


class TableChange(Record):
    """This counts the rows that were added to a table, updated in it, or already there."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0

    def __add__(self, other: "TableChange") -> "TableChange":
        return TableChange(**{name: count + getattr(other, name) for name, count in self})


class ImportResult(Record):
    """This says what an import read, and how it changed the store."""

    files: list[FileReport]
    skipped: dict[str, str]
    """These files in a folder are neither a known table nor a dated document. Each is given with the reason."""
    tables: dict[str, TableChange]
    notes: list[str]
    phrases: list[StoredPhrase] = Field([], exclude_if=is_empty)
    """These let a page show the notes in the reader's language."""
    dry_run: bool = False
    import_id: int | None = None
    """`imports undo` takes this. A dry run has none, and nor has a file that was imported before."""


class Missing(Record):
    """This names data that no source could give."""

    ticker: str
    kind: str
    reason: str
    failed: bool
    """It is False where nothing went wrong, but a key, a contact or a source that covers the data is lacking."""
    optional: bool = Field(False, exclude_if=is_empty)
    """A source failed, but one that a fetch can do without, so `failed` is False."""
    needs: list[str] = Field([], exclude_if=is_empty)
    """Any one of these variables would let a source be asked."""


class FetchResult(Record):
    """This says what a fetch got and missed, and how it changed the store."""

    sources: dict[str, dict[str, str]]
    """This names the source that answered, by ticker and then by kind."""
    missing: list[Missing]
    tables: dict[str, TableChange]
    notes: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether the fetch ended with no data missing through a failure."""
        return not any(item.failed for item in self.missing)


class FetchReport(Record):
    """This says how a fetch that was run as a job ended."""

    tickers: list[str]
    result: FetchResult
    replaced_sample: bool = False
    """The sample market was taken out to make way for its prices."""


class Span(Record):
    """A span counts some stored rows, and gives their first and last dates."""

    rows: int
    first: date
    last: date
    count: int = 0
    """This counts what a reader would. A statement has a row for each line item, and counts once."""


class DataFlaw(Record):
    """This is something doubtful in the stored data of one ticker."""

    ticker: str
    code: str
    message: str
    phrases: list[StoredPhrase] = Field(default_factory=list, exclude=True)
    """These let a page show the message in the reader's language."""


class Coverage(Record):
    """This says what the store holds, by when it became known."""

    tables: dict[str, Span]
    tickers: dict[str, dict[str, Span]]
    """The spans are keyed by ticker or series, and then by table."""
    flaws: list[DataFlaw]
