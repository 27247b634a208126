"""This module does what both the pages and the JSON API need, to bring data in and to list what came."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field, field_validator
from starlette.datastructures import UploadFile

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.import_log import ImportEntry
from citedesk.records.imports import FetchReport
from citedesk.records.uploads import ImportAnswer, ImportOption, Upload
from citedesk.web.services.requests import Request, Ticker
from citedesk.web.services.service import Service
from citedesk.web.services.tasks import Task

_NAMED_IN_A_TITLE, _LONGEST_TITLE = 3, 50
FileName = Annotated[str, Field(max_length=600)]


class FetchOrder(Request):
    """This asks for stocks' data from the sources that the workspace's settings choose."""

    tickers: list[Ticker] = Field(min_length=1, max_length=100)
    contact: str | None = Field(
        None,
        max_length=200,
        description="The SEC asks for a name and an email. This is kept only if the workspace has none.",
    )

    @field_validator("tickers", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.upper().replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("contact")
    @classmethod
    def _without_accents(cls, contact: str | None) -> str | None:
        """The SEC gets the contact in a header, which takes only plain letters."""
        letters = unicodedata.normalize("NFD", contact or "")
        return "".join(letter for letter in letters if not unicodedata.combining(letter)) or None


class FileAnswer(Request):
    """This says something of some of an upload's files."""

    files: list[FileName] = Field(min_length=1)
    option: ImportOption
    value: str = Field("", max_length=200, description="An empty one takes back an earlier answer.")
    field: str | None = Field(None, max_length=60, description="A `column` holds this field.")


class QueuedUpload(BaseModel):
    """This is an upload, and the task that reads it. Once that is done, get the upload again."""

    upload: Upload
    task: Task


def receive_files(service: Service, files: Sequence[UploadFile]) -> QueuedUpload:
    """Keep the files, and have them read. A form whose picker is empty sends one that has no name."""
    named = [(file.filename, file.file) for file in files if file.filename]
    return start_reading(service, service.workspace.imports.upload(named))


def answer_files(service: Service, upload_id: str, given: FileAnswer) -> QueuedUpload:
    """Keep an answer, and have the files read again."""
    answer = ImportAnswer(option=given.option, value=given.value, field=given.field)
    return start_reading(service, service.workspace.imports.answer(upload_id, given.files, answer))


def start_reading(service: Service, upload: Upload) -> QueuedUpload:
    """Queue the task that reads an upload, unless it is under way."""
    arguments = {"upload": upload.upload_id, "result_page": f"/imports/uploads/{upload.upload_id}"}
    key = f"upload:{upload.upload_id}:{upload.revision}"
    task = service.tasks.start("import", in_short(upload.files), arguments, key)
    return QueuedUpload(upload=upload, task=task)


def start_sample(service: Service) -> Task:
    """Queue the import of the sample market."""
    return service.tasks.start("sample", "", {"result_page": "/imports/sample"}, "sample")


def start_fetch(service: Service, order: FetchOrder) -> Task:
    """Queue a fetch. A request can give the SEC a contact, and cannot replace the one that it has."""
    service.workspace.check_fetch(order.tickers)
    if order.contact and not service.workspace.sec_contact:
        service.workspace.set_sec_contact(order.contact)
    tickers = list(dict.fromkeys(ticker.strip().upper() for ticker in order.tickers))
    return service.tasks.start("fetch", in_short(tickers), {"tickers": tickers}, f"fetch:{' '.join(tickers)}")


def fetch_report(service: Service, task_id: str) -> FetchReport:
    """Return what a finished fetch got and missed."""
    saved = service.tasks.job(task_id).saved
    if "fetched" not in saved:
        raise CitedeskError("not_found", Phrase("That task is not a fetch that has finished."))
    return FetchReport.model_validate(saved["fetched"])


def past_imports(service: Service) -> list[ImportEntry]:
    """List the imports that stand, newest first."""
    return service.cache.get(
        "imports", lambda: [by_name(entry) for entry in service.workspace.imports.list()]
    )


def sample_import(service: Service) -> ImportEntry | None:
    """Return the import of the sample market, if it stands."""
    return next((entry for entry in past_imports(service) if entry.is_sample), None)


def by_name(entry: ImportEntry) -> ImportEntry:
    """Cut the paths that were imported in a terminal down to their names."""
    if entry.command != "import":
        return entry
    names = [re.split(r"[/\\]", source.rstrip("/\\"))[-1] for source in entry.sources]
    return entry.model_copy(update={"sources": names})


def in_short(names: Sequence[str]) -> str:
    """Return the first few names, and how many more there are."""
    count = _NAMED_IN_A_TITLE
    while count > 1 and len(", ".join(names[:count])) > _LONGEST_TITLE:
        count -= 1
    shown, more = ", ".join(names[:count]), len(names) - count
    return f"{shown} +{more}" if more > 0 else shown
