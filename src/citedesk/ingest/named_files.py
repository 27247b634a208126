"""This module holds what the workspace's folders of user-named files, such as watchlists, have in common."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.I)


def is_reserved(name: str) -> bool:
    """Say whether Windows keeps the name for a device, so that no file can have it."""
    return _WINDOWS_DEVICE.fullmatch(name) is not None


def name_key(name: str) -> str:
    """Return a key that is the same for names which some file system would take for one another."""
    return unicodedata.normalize("NFKD", name).upper().casefold()


class NamedFiles:
    """This is a folder that one process at a time changes, and in which no reader sees half of a file."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the folder's lock, from reading a file to writing it."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock"):
            yield

    def replace(self, file: Path, text: str) -> None:
        """Replace a file in one step. The caller holds the lock."""
        draft = self.path / ".draft"
        draft.unlink(missing_ok=True)
        with draft.open("x", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
