"""`Workspace.imports` takes in uploads and the sample market, lists past imports, and takes them back."""

import builtins
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from citedesk.records.import_log import ImportEntry, Undone
from citedesk.records.runs import OnShare
from citedesk.records.uploads import ImportAnswer, ImportOption, ImportQuestion, Upload
from citedesk.runtime.context import Runtime


class Imports:
    """These are the imports and fetches that made a workspace's store."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Imports({str(self._runtime.path)!r})"

    def list(self) -> builtins.list[ImportEntry]:
        """List what each import added, newest first.

        Example:
            for entry in workspace.imports.list():
                print(entry.id, entry.sources, entry.tables)
        """
        from citedesk.ingest.saving import list_imports

        return list_imports(self._runtime.store)

    def undo(self, id: int | str) -> Undone:
        """Make the store what it would be had an import never happened. Later imports stay.

        Args:
            id: The import's id, or `last`.

        Example:
            wrong = workspace.import_data("prices.csv", ticker="MSFT")
            workspace.imports.undo(wrong.import_id)
        """
        from citedesk.flows.imports import undo

        return undo(self._runtime, id)

    def sample(self) -> ImportEntry | None:
        """Return the import of the sample market, if the store holds it.

        Example:
            print(workspace.imports.sample())
        """
        from citedesk.flows.sample import sample_in

        return sample_in(self._runtime)

    def add_sample(self, on_progress: OnShare | None = None) -> ImportEntry:
        """Import a made-up market. A store that has prices of its own refuses it.

        Args:
            on_progress: Is called with what is being done, and the share that is finished.

        Example:
            if workspace.last_price_day is None:
                print(workspace.imports.add_sample().tables["prices"].added)
        """
        from citedesk.flows.sample import add_sample

        return add_sample(self._runtime, on_progress)

    def upload(self, files: Iterable[tuple[str, BinaryIO]]) -> Upload:
        """Keep files in the workspace for a week, to be imported by `read_upload`. A zip archive is unpacked.

        Args:
            files: Each file's name and content. A name is text, and never a path.

        Example:
            with open("prices.csv", "rb") as file:
                print(workspace.imports.upload([("AAPL.csv", file)]).files)
        """
        from citedesk.flows.uploads.folder import receive

        return receive(self._runtime, files)

    def uploads(self) -> builtins.list[Upload]:
        """List the uploads, newest first and without their results. Files that are over a week old are removed.

        Example:
            print([upload.state for upload in workspace.imports.uploads()])
        """
        from citedesk.flows.uploads.folder import list_uploads

        return list_uploads(self._runtime)

    def get_upload(self, upload: str) -> Upload:
        """Return an upload as it stands.

        Args:
            upload: Its id.

        Example:
            for upload in workspace.imports.uploads():
                print(workspace.imports.get_upload(upload.upload_id).result)
        """
        from citedesk.flows.uploads.folder import get_upload

        return get_upload(self._runtime, upload)

    def read_upload(self, upload: str, on_progress: OnShare | None = None) -> Upload:
        """Import a queued upload, or else find the one problem to ask about. Its prices replace the sample market.

        Args:
            upload: Its id.
            on_progress: Is called with what is being done, and the share that is finished.

        Example:
            for upload in workspace.imports.uploads():
                print(workspace.imports.read_upload(upload.upload_id).problem)
        """
        from citedesk.flows.uploads.reading import read_upload

        return read_upload(self._runtime, upload, on_progress)

    def question(
        self, upload: str, file: str, option: ImportOption, field: str | None = None
    ) -> ImportQuestion:
        """Return the question that settles one option of an uploaded file, with the answers that it takes.

        Args:
            upload: The upload's id.
            file: The file's name.
            option: What is to be said of it, such as `basis`.
            field: The field to find, if the option is `column`.

        Example:
            with open("prices.csv", "rb") as file:
                upload = workspace.imports.upload([("AAPL.csv", file)])
            print(workspace.imports.question(upload.upload_id, "AAPL.csv", "basis").choices)
        """
        from citedesk.flows.uploads.answering import question_about

        return question_about(self.get_upload(upload), file, option, field)

    def answer(self, upload: str, files: Sequence[str], answer: ImportAnswer) -> Upload:
        """Say something of uploaded files, and queue the upload to be read again.

        Args:
            upload: The upload's id.
            files: The names of the files that the answer is for.
            answer: The option and its value. An empty value takes back an earlier answer.

        Example:
            from citedesk.records.uploads import ImportAnswer

            with open("prices.csv", "rb") as file:
                upload = workspace.imports.upload([("export.csv", file)])
            workspace.imports.answer(upload.upload_id, upload.files, ImportAnswer(option="ticker", value="AAPL"))
        """
        from citedesk.flows.uploads.answering import answer_upload

        return answer_upload(self._runtime, upload, files, answer)

    def leave_out(self, upload: str, files: Sequence[str]) -> Upload:
        """Drop some of an upload's files, and queue the rest to be read again.

        Args:
            upload: The upload's id.
            files: The names of the files to drop. At least one file has to remain.

        Example:
            with open("prices.csv", "rb") as one, open("watchlist.txt", "rb") as other:
                upload = workspace.imports.upload([("AAPL.csv", one), ("list.txt", other)])
            print(workspace.imports.leave_out(upload.upload_id, ["list.txt"]).files)
        """
        from citedesk.flows.uploads.answering import leave_out

        return leave_out(self._runtime, upload, files)

    def discard_upload(self, upload: str) -> None:
        """Remove an upload's files and its report. Whatever it has imported stays, and can still be undone.

        Args:
            upload: Its id.

        Example:
            for upload in workspace.imports.uploads():
                workspace.imports.discard_upload(upload.upload_id)
        """
        from citedesk.flows.uploads.folder import discard

        discard(self._runtime, upload)
