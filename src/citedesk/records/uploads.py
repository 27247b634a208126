"""These records say how uploaded files were read, and what is still to be asked about them."""

from datetime import datetime
from typing import Literal

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record
from citedesk.records.imports import ImportResult

ImportOption = Literal[
    "kind", "ticker", "filed", "form", "tz", "basis", "date_order", "decimal", "market", "currency", "scale",
    "encoding", "column",
]  # fmt: skip
"""These are what can be said of a file. All but `column` are arguments of `import_data`."""

UploadState = Literal["queued", "asking", "imported", "undone"]


class ImportQuestion(Record):
    """This is something that a file leaves open, and that only its owner can say."""

    option: ImportOption
    field: str | None = None
    """A question about a `column` asks which one holds this field."""
    choices: list[str] = []
    """The answer is one of these. If there are none, it is a text such as a ticker or a date."""


class UploadProblem(Record):
    """This says why an upload cannot be imported as it stands."""

    file: str | None
    """This is None if the fault lies with no one file."""
    cause: str
    phrases: list[StoredPhrase] = []
    """These let a page show the cause in the reader's language."""
    question: ImportQuestion | None = None
    """If there is none, no answer can help, and the file has to be left out."""
    lists_holdings: bool = False
    """The file is a list of positions, which a proposal takes and an import does not."""
    alike: list[str] = []
    """These other files have the same question open, or like this one have none."""
    files_left: int = 1
    """This counts all the files that have a problem."""


class ImportAnswer(Record):
    """This is one thing that the user said of a file."""

    option: ImportOption
    value: str
    field: str | None = None


class Upload(Record):
    """An upload is some files that are imported together, once nothing about them is open."""

    upload_id: str
    at: datetime
    state: UploadState = "queued"
    """It is `queued` until its files have been read, and `asking` while it has a `problem`."""
    revision: int = 0
    """This counts the times that it was answered or had a file left out."""
    files: list[str]
    """These are the names that the user gave. An archive stands as the files in it."""
    left_out: list[str] = []
    answers: dict[str, list[ImportAnswer]] = {}
    problem: UploadProblem | None = None
    import_id: int | None = None
    """An upload that brought nothing new has none."""
    result: ImportResult | None = None
    """A list of uploads leaves this out."""
    replaced_sample: bool = False
    """The sample market was taken out to make way for its prices."""
    files_kept: bool = True
    """The files are kept for a week, and until then they can be read again with other answers."""
