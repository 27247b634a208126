"""This module says which answers a question about a file takes, and keeps those that are given."""

from collections.abc import Sequence
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.uploads.folder import UploadFolder
from citedesk.i18n import Phrase
from citedesk.ingest.documents.descriptions import from_options
from citedesk.ingest.options import CHOICES, ImportOptions
from citedesk.records.uploads import ImportAnswer, ImportOption, ImportQuestion, Upload
from citedesk.runtime.context import Runtime

_CHOICES = {**CHOICES, "scale": ("units", "thousands", "lakhs", "millions", "crores", "billions")}
_FIXES: dict[ImportOption, Phrase] = {
    "ticker": Phrase("Write a ticker, such as AAPL or BRK.B."),
    "filed": Phrase("Write a date, such as 2025-05-09."),
    "tz": Phrase("Write a time zone, such as UTC or America/New_York."),
    "market": Phrase("Write an exchange's name or code, such as NYSE, LSE, NSE or XETR."),
    "currency": Phrase("Write a currency's code, such as USD or GBP, or GBp for pence."),
    "encoding": Phrase("Write an encoding, such as utf-8, cp1252, gbk or shift-jis."),
}
_PICK_ONE = Phrase("Pick one of the choices.")


def with_choices(question: ImportQuestion) -> ImportQuestion:
    """Give a question all of its option's choices, unless the file has narrowed them."""
    choices = question.choices or list(_CHOICES.get(question.option, ()))
    return question.model_copy(update={"choices": choices})


def question_about(upload: Upload, file: str, option: ImportOption, field: str | None) -> ImportQuestion:
    """Return the question that settles an option of a file, whether or not the file leaves it open."""
    _require_files(upload, [file])
    if option != "column":
        return with_choices(ImportQuestion(option=option))
    headings = []
    for report in upload.result.files if upload.result else ():
        if report.path == file:
            headings += [*report.columns.values(), *report.ignored]
    if upload.problem and upload.problem.question and upload.problem.question.option == "column":
        headings += upload.problem.question.choices
    return ImportQuestion(option=option, field=field, choices=list(dict.fromkeys(headings)))


def options_from(answers: Sequence[ImportAnswer]) -> ImportOptions:
    """Return the options that a file's answers amount to."""
    given: dict[str, Any] = {answer.option: answer.value for answer in answers if answer.option != "column"}
    columns = {answer.field or "": answer.value for answer in answers if answer.option == "column"}
    return ImportOptions(**given, columns=columns)


def answer_upload(runtime: Runtime, upload_id: str, files: Sequence[str], answer: ImportAnswer) -> Upload:
    """Keep an answer for some files in place of any earlier one, and queue the upload."""
    field = answer.field if answer.option == "column" else None
    answer = ImportAnswer(option=answer.option, value=answer.value.strip(), field=field)
    folder = UploadFolder(runtime, upload_id)
    with folder.changing() as upload:
        _require_files(upload, files)
        if answer.value:
            _check(answer, question_about(upload, files[0], answer.option, field))
        answers = dict(upload.answers)
        for file in files:
            kept = [one for one in answers.get(file, ()) if (one.option, one.field) != (answer.option, field)]
            answers[file] = [*kept, answer] if answer.value else kept
        return folder.save(_queued(upload, answers=answers))


def leave_out(runtime: Runtime, upload_id: str, files: Sequence[str]) -> Upload:
    """Remove some of an upload's files, and queue the rest."""
    folder = UploadFolder(runtime, upload_id)
    with folder.changing() as upload:
        _require_files(upload, files)
        dropped = dict.fromkeys(files)
        rest = [name for name in upload.files if name not in dropped]
        if not rest:
            raise CitedeskError("no_files", Phrase("No file would be left. Discard the upload instead."))
        queued = folder.save(_queued(upload, files=rest, left_out=[*upload.left_out, *dropped]))
        paths = folder.paths()
        for name in dropped:  # an index would otherwise still be read for the documents beside it
            paths[name].unlink(missing_ok=True)
        return queued


def _check(answer: ImportAnswer, question: ImportQuestion) -> None:
    refusal = CitedeskError("bad_option", _FIXES.get(answer.option, _PICK_ONE))
    if question.choices and answer.value not in question.choices:
        raise refusal
    try:
        from_options(options_from([answer]))
    except CitedeskError as error:
        raise refusal from error


def _require_files(upload: Upload, files: Sequence[str]) -> None:
    if not upload.files_kept:
        message = Phrase("These files were removed after a week. Upload them again.")
        raise CitedeskError("not_found", message)
    if not files or not set(files) <= set(upload.files):
        raise CitedeskError("not_found", Phrase("This upload has no such file."))


def _queued(upload: Upload, **changes: Any) -> Upload:
    again = {"state": "queued", "problem": None, "result": None, "revision": upload.revision + 1}
    return upload.model_copy(update=again | changes)
