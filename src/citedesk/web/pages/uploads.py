"""These pages take files in, ask what they leave open, and show how they were read."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from citedesk.errors import CitedeskError
from citedesk.present import imports as words
from citedesk.records.uploads import ImportOption, ImportQuestion, Upload
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.pages.numbered_pages import PageNumber, paged
from citedesk.web.services import adding_data
from citedesk.web.services.adding_data import FileAnswer, QueuedUpload, in_short
from citedesk.web.services.stored_data import next_steps

router = APIRouter()
_FILES_ON_A_PAGE = 20


@router.post("/imports")
async def upload_files(request: Request, service: ServiceDependency, _: FormFields) -> Response:
    """Keep the files, and watch them being read."""
    async with request.form() as form:
        files = [file for file in form.getlist("files") if not isinstance(file, str)]
        return _watch(await run_in_threadpool(adding_data.receive_files, service, files))


@router.get("/imports/uploads/{upload_id}")
def show(
    upload_id: str, service: ServiceDependency, page: PageDependency, number: PageNumber = 1
) -> Response:
    """Ask the open question, or else show how each file was read."""
    upload = service.workspace.imports.get_upload(upload_id)
    if upload.problem and upload.problem.lists_holdings:
        return page("data/upload_holdings.html", upload=upload, file=upload.problem.file)
    if upload.problem:
        return _ask(page, upload, upload.problem.file, upload.problem.question)
    reports = upload.result.files if upload.result else []
    tickers = list(
        dict.fromkeys(ticker for one in reports if "macro" not in one.kinds for ticker in one.tickers)
    )
    return page(
        "data/upload.html",
        upload=upload,
        shown=paged(reports, number, _FILES_ON_A_PAGE),
        tickers=tickers,
        steps=next_steps(service, tickers, page.as_of.until),
        in_short=in_short,
        words=words,
    )


@router.get("/imports/uploads/{upload_id}/change")
def change(
    upload_id: str,
    file: str,
    option: ImportOption,
    service: ServiceDependency,
    page: PageDependency,
    field: Annotated[str | None, Query(max_length=60)] = None,
) -> Response:
    """Ask about something that was assumed, or that was answered before."""
    imports = service.workspace.imports
    return _ask(page, imports.get_upload(upload_id), file, imports.question(upload_id, file, option, field))


@router.post("/imports/uploads/{upload_id}/answers")
def answer(upload_id: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Keep an answer for the file, or for all that have its question, and read them again."""
    imports = service.workspace.imports
    upload = imports.get_upload(upload_id)
    said = {name: fields.get(name, "") for name in ("option", "field", "value")}
    given = FileAnswer.model_validate(said | {"files": _files_meant(upload, fields)})
    try:
        return _watch(adding_data.answer_files(service, upload_id, given))
    except CitedeskError as error:
        question = imports.question(upload_id, given.files[0], given.option, given.field)
        return _ask(page, upload, given.files[0], question, given.value, page.problem(error))


@router.post("/imports/uploads/{upload_id}/leave-out")
def leave_out(upload_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Drop the file, or all that have its problem, and read the rest."""
    imports = service.workspace.imports
    files = _files_meant(imports.get_upload(upload_id), fields)
    return _watch(adding_data.start_reading(service, imports.leave_out(upload_id, files)))


@router.post("/imports/uploads/{upload_id}/read")
def read(upload_id: str, service: ServiceDependency, _: FormFields) -> Response:
    """Watch an upload being read, and start that again if it was stopped."""
    return _watch(adding_data.start_reading(service, service.workspace.imports.get_upload(upload_id)))


@router.post("/imports/uploads/{upload_id}/discard")
def discard(upload_id: str, service: ServiceDependency, _: FormFields) -> Response:
    """Remove an upload."""
    service.workspace.imports.discard_upload(upload_id)
    return RedirectResponse("/imports", 303)


def _watch(queued: QueuedUpload) -> Response:
    return RedirectResponse(f"/tasks/{queued.task.task_id}", 303)


def _files_meant(upload: Upload, fields: dict[str, str]) -> list[str]:
    file = fields.get("file", "")
    if "alike" in fields and upload.problem and upload.problem.file == file:
        return [file, *upload.problem.alike]
    return [file]


def _ask(
    page: Page,
    upload: Upload,
    file: str | None,
    question: ImportQuestion | None,
    typed: str | None = None,
    refusal: str | None = None,
) -> Response:
    """Show a question, or a problem that has none. Only the question that is open comes with its cause."""
    problem = upload.problem
    if problem and question:
        asked = problem.question and (problem.file, problem.question.option, problem.question.field)
        if asked == (file, question.option, question.field):
            question = problem.question
        else:
            problem = None
    return page(
        "data/upload_question.html",
        400 if refusal else 200,
        upload=upload,
        file=file,
        question=question,
        problem=problem,
        typed=typed,
        refusal=refusal,
        in_short=in_short,
        words=words,
    )
