"""This module imports an upload, or finds what to ask. What it reports has the user's names, and no paths."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.flows.imports import undo
from citedesk.flows.sample import remove_sample, sample_in
from citedesk.flows.uploads.answering import options_from, with_choices
from citedesk.flows.uploads.folder import UploadFolder, standing_imports
from citedesk.i18n import store_phrases
from citedesk.ingest.holdings import read_holdings
from citedesk.ingest.importer import import_paths
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import FilesRefused, Unclear
from citedesk.ingest.saving import list_imports
from citedesk.market.schema import PRICES
from citedesk.present.imports import without_flags
from citedesk.records.imports import FileReport, ImportResult
from citedesk.records.runs import OnShare
from citedesk.records.uploads import Upload, UploadProblem
from citedesk.runtime.context import Runtime


def read_upload(runtime: Runtime, upload_id: str, on_progress: OnShare | None) -> Upload:
    """Read a queued upload with its answers. If it was imported with other answers, that is undone first."""
    folder = UploadFolder(runtime, upload_id)
    with folder.changing(wait=True) as upload:
        if upload.state != "queued":
            return upload
        if upload.import_id and upload.import_id in standing_imports(runtime):
            undo(runtime, upload.import_id)
        paths = folder.paths()
        wording = _Wording(folder.files, {paths[name]: name for name in upload.files})
        options = {paths[name]: options_from(upload.answers.get(name, ())) for name in upload.files}
        run = partial(
            import_paths,
            runtime.store,
            list(options),
            ImportOptions(),
            on_progress,
            own_options=options,
            logged_as=upload.files,
        )
        try:
            if sample_in(runtime) and PRICES.name in run(dry_run=True).tables:
                upload = folder.save(upload.model_copy(update={"replaced_sample": remove_sample(runtime)}))
            result = run()
        except CitedeskError as error:
            asking = {"state": "asking", "problem": wording.problem(error, upload), "import_id": None}
            return folder.save(upload.model_copy(update=asking))
        import_id = result.import_id or _earlier_try(runtime, upload)
        imported = {"state": "imported", "result": wording.result(result), "import_id": import_id}
        return folder.save(upload.model_copy(update=imported))


def _lists_holdings(file: Path, refusal: CitedeskError) -> bool:
    """Say whether a file that fits none of the store's tables can be read as a broker's list of positions."""
    if refusal.code not in ("unknown_table", "no_rows"):
        return False
    try:
        return bool(read_holdings(file).positions)
    except CitedeskError:
        return False


def _earlier_try(runtime: Runtime, upload: Upload) -> int | None:
    """Return the import of a try that died between changing the store and saying so."""
    entries = list_imports(runtime.store)
    return next((one.id for one in entries if one.sources == upload.files and one.at >= upload.at), None)


class _Wording:
    """This rewords what an import says, for a reader who has neither a terminal nor the server's disk."""

    def __init__(self, folder: Path, names: Mapping[Path, str]) -> None:
        self._prefix, self._names = f"{folder}{os.sep}", names

    def problem(self, error: CitedeskError, upload: Upload) -> UploadProblem:
        """Return the first file's problem. Those that an answer can mend come before the others."""
        if not isinstance(error, FilesRefused):
            return UploadProblem(file=None, cause=self._text(error.message))
        questions = {self._name(file): getattr(one, "question", None) for file, one in error.errors}
        file, first = min(error.errors, key=lambda pair: not isinstance(pair[1], Unclear))
        name, cause = self._name(file), first.cause if isinstance(first, Unclear) else first.message
        question = first.question if isinstance(first, Unclear) else None
        return UploadProblem(
            file=name,
            cause=self._text(cause),
            phrases=store_phrases([cause]),
            question=question and with_choices(question),
            lists_holdings=name not in upload.answers and _lists_holdings(file, first),
            alike=[other for other, asked in questions.items() if asked == question and other != name],
            files_left=len(questions),
        )

    def result(self, result: ImportResult) -> ImportResult:
        """Return an import's result in the same terms."""
        reworded = {
            "files": [self._report(report) for report in result.files],
            "skipped": {self._text(sheet): self._text(why) for sheet, why in result.skipped.items()},
            "notes": [self._text(note) for note in result.notes],
        }
        return result.model_copy(update=reworded)

    def _report(self, report: FileReport) -> FileReport:
        flaws = [
            flaw.model_copy(update={"cause": self._text(flaw.cause), "effect": self._text(flaw.effect)})
            for flaw in report.flaws
        ]
        taken = [one.model_copy(update={"why": self._text(one.why)}) for one in report.assumptions]
        name = self._name(Path(report.path))
        return report.model_copy(update={"path": name, "flaws": flaws, "assumptions": taken})

    def _name(self, file: Path) -> str:
        return self._names.get(file, file.name)

    def _text(self, text: str) -> str:
        return without_flags(text.replace(self._prefix, ""))
