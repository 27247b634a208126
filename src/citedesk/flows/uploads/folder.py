"""This module keeps each upload in a folder of the workspace, so that it outlasts a restart."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from citedesk.errors import CitedeskError
from citedesk.flows.uploads.receiving import Receiver
from citedesk.i18n import Phrase
from citedesk.ingest.named_files import NamedFiles
from citedesk.ingest.saving import list_imports
from citedesk.records.imports import ImportResult
from citedesk.records.uploads import Upload
from citedesk.runtime.context import Runtime

_KEPT_FOR = timedelta(days=7)
_ID = re.compile(r"[0-9a-f]{16}")
_PLACES = TypeAdapter(dict[str, str])


class UploadFolder:
    """This holds an upload's files, its record, and apart from that its result, which can be long."""

    def __init__(self, runtime: Runtime, upload_id: str) -> None:
        if not _ID.fullmatch(upload_id):
            raise _unknown()
        self.path = _root(runtime) / upload_id
        self.files = self.path / "files"
        self._record, self._result = self.path / "upload.json", self.path / "result.json"
        self._places = self.path / "places.json"

    def load(self, *, with_result: bool = True) -> Upload:
        """Return the upload as it was saved."""
        try:
            upload = Upload.model_validate_json(self._record.read_bytes())
            if with_result and upload.state == "imported":
                result = ImportResult.model_validate_json(self._result.read_bytes())
                upload = upload.model_copy(update={"result": result})
        except FileNotFoundError:
            raise _unknown() from None
        return upload.model_copy(update={"files_kept": self.files.is_dir()})

    def save(self, upload: Upload) -> Upload:
        """Keep the upload, and return it."""
        writer = NamedFiles(self.path)
        if upload.result:
            writer.replace(self._result, upload.result.model_dump_json())
        writer.replace(self._record, upload.model_dump_json(exclude={"result"}))
        return upload

    def save_places(self, places: dict[str, str]) -> None:
        """Keep each file's place within `files`, by its name."""
        self._places.write_bytes(_PLACES.dump_json(places))

    def paths(self) -> dict[str, Path]:
        """Return where each file is, by its name."""
        places = _PLACES.validate_json(self._places.read_bytes())
        return {name: self.files / place for name, place in places.items()}

    @contextmanager
    def changing(self, *, wait: bool = False) -> Iterator[Upload]:
        """Give the upload, and keep others from changing it meanwhile."""
        self.load(with_result=False)  # the lock would make the folder of an upload that is not there
        try:
            with FileLock(self.path / ".lock", timeout=-1 if wait else 2):
                yield self.load()
        except Timeout:
            message = Phrase("These files are being read. Wait until that is done.")
            raise CitedeskError("upload_busy", message) from None


def receive(runtime: Runtime, files: Iterable[tuple[str, BinaryIO]]) -> Upload:
    """Keep the files as a new upload: all of them, or on an error none."""
    _remove_old(runtime)
    folder = UploadFolder(runtime, secrets.token_hex(8))
    receiver = Receiver(folder.files)
    try:
        for name, content in files:
            receiver.add(name, content)
        if not receiver.places:
            raise CitedeskError("no_files", Phrase("There is no file to import. Choose at least one."))
        folder.save_places(receiver.places)
        now, names = datetime.now(UTC), list(receiver.places)
        return folder.save(
            Upload(upload_id=folder.path.name, at=now, files=names, left_out=receiver.left_out)
        )
    except BaseException as error:
        shutil.rmtree(folder.path, ignore_errors=True)
        if isinstance(error, OSError):
            message = Phrase("The files could not be kept: {cause}.", cause=error.strerror)
            raise CitedeskError("not_kept", message) from error
        raise


def get_upload(runtime: Runtime, upload_id: str) -> Upload:
    """Return an upload, with its result."""
    return _as_it_stands(UploadFolder(runtime, upload_id).load(), standing_imports(runtime))


def list_uploads(runtime: Runtime) -> list[Upload]:
    """List the uploads without their results, newest first."""
    _remove_old(runtime)
    standing, uploads = standing_imports(runtime), []
    for folder in _folders(runtime):
        with suppress(CitedeskError):  # its files are still arriving, or it was just discarded
            uploads.append(_as_it_stands(folder.load(with_result=False), standing))
    return sorted(uploads, key=lambda upload: upload.at, reverse=True)


def discard(runtime: Runtime, upload_id: str) -> None:
    """Remove an upload's folder."""
    folder = UploadFolder(runtime, upload_id)
    with folder.changing():
        shutil.rmtree(folder.path, ignore_errors=True)


def standing_imports(runtime: Runtime) -> set[int]:
    """Return the ids of the imports that have not been undone."""
    return {entry.id for entry in list_imports(runtime.store)}


def _as_it_stands(upload: Upload, standing: set[int]) -> Upload:
    """An import can be undone from anywhere, so only the store knows whether it was."""
    if upload.state == "imported" and upload.import_id and upload.import_id not in standing:
        return upload.model_copy(update={"state": "undone"})
    return upload


def _remove_old(runtime: Runtime) -> None:
    """A week after an upload last changed, its files go. Its report stays for as long as its import does."""
    oldest, standing = (datetime.now(UTC) - _KEPT_FOR).timestamp(), standing_imports(runtime)
    for folder in _folders(runtime):
        with suppress(FileNotFoundError):
            if folder.path.stat().st_mtime < oldest:
                is_imported = False
                with suppress(CitedeskError):
                    is_imported = folder.load(with_result=False).import_id in standing
                shutil.rmtree(folder.files if is_imported else folder.path, ignore_errors=True)


def _folders(runtime: Runtime) -> list[UploadFolder]:
    return [UploadFolder(runtime, path.name) for path in _root(runtime).glob("*") if _ID.fullmatch(path.name)]


def _root(runtime: Runtime) -> Path:
    return runtime.path.absolute() / "uploads"


def _unknown() -> CitedeskError:
    message = Phrase("There is no such upload. One that is not imported is removed after a week.")
    return CitedeskError("not_found", message)
