"""These routes add data to the store, and take it back."""

from typing import Annotated

from fastapi import Query, UploadFile
from pydantic import Field

from citedesk.records.import_log import ImportEntry, Undone
from citedesk.records.imports import FetchReport
from citedesk.records.uploads import Upload
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.services import adding_data
from citedesk.web.services.adding_data import FetchOrder, FileAnswer, FileName, QueuedUpload
from citedesk.web.services.requests import Request
from citedesk.web.services.tasks import Task

router = api_router()


class Files(Request):
    """These are some of an upload's files."""

    files: list[FileName] = Field(min_length=1)


@router.get("/imports", tags=["data"])
def imports(
    service: ServiceDependency, limit: Limit = 100, offset: Annotated[int, Query(ge=0)] = 0
) -> list[ImportEntry]:
    """List the imports and fetches that made the store, newest first."""
    return adding_data.past_imports(service)[offset : offset + limit]


@router.post("/imports", tags=["data"], status_code=202)
def upload_files(files: list[UploadFile], service: ServiceDependency) -> QueuedUpload:
    """Upload tables, documents or zip archives. They are imported unless one leaves a question open."""
    return adding_data.receive_files(service, files)


@router.post("/imports/sample", tags=["data"], status_code=202)
def add_sample(service: ServiceDependency) -> Task:
    """Import the made-up sample market, if the workspace has no prices."""
    return adding_data.start_sample(service)


@router.post("/imports/{import_id}/undo", tags=["data"])
def undo_import(import_id: int, service: ServiceDependency) -> Undone:
    """Make the store what it would be had an import never happened."""
    undone = service.workspace.imports.undo(import_id)
    return undone.model_copy(update={"undone": adding_data.by_name(undone.undone)})


@router.get("/uploads", tags=["data"])
def uploads(service: ServiceDependency, limit: Limit = 100) -> list[Upload]:
    """List the uploads, newest first and without their results."""
    return service.workspace.imports.uploads()[:limit]


@router.get("/uploads/{upload_id}", tags=["data"])
def upload(upload_id: str, service: ServiceDependency) -> Upload:
    """Get how an upload's files were read, or the one question that is open."""
    return service.workspace.imports.get_upload(upload_id)


@router.post("/uploads/{upload_id}/answers", tags=["data"], status_code=202)
def answer_upload(upload_id: str, answer: FileAnswer, service: ServiceDependency) -> QueuedUpload:
    """Answer a question or overrule an assumption. The files are read again, in place of their earlier import."""
    return adding_data.answer_files(service, upload_id, answer)


@router.post("/uploads/{upload_id}/leave-out", tags=["data"], status_code=202)
def leave_out_files(upload_id: str, chosen: Files, service: ServiceDependency) -> QueuedUpload:
    """Drop some of an upload's files, and import the rest."""
    return adding_data.start_reading(service, service.workspace.imports.leave_out(upload_id, chosen.files))


@router.delete("/uploads/{upload_id}", tags=["data"], status_code=204)
def discard_upload(upload_id: str, service: ServiceDependency) -> None:
    """Remove an upload's files and its report. Whatever it has imported stays."""
    service.workspace.imports.discard_upload(upload_id)


@router.post("/fetches", tags=["data"], status_code=202)
def start_fetch(order: FetchOrder, service: ServiceDependency) -> Task:
    """Fetch stocks' prices, statements, filings and news."""
    return adding_data.start_fetch(service, order)


@router.get("/fetches/{task_id}", tags=["data"])
def fetched(task_id: str, service: ServiceDependency) -> FetchReport:
    """Get which source gave what, and what is missing and why, once the fetch's task is done."""
    return adding_data.fetch_report(service, task_id)
