"""This module writes the files that a run makes. None appears until the journal says that the run has made it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from citedesk.journal.database import digest


class PendingFiles:
    """Files are written under hidden names, and later either published or discarded."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._pending: list[Path] = []
        self.seals: dict[str, str] = {}
        """This holds the digest of each file, by its label."""

    def add(self, label: str, name: str, content: bytes) -> str:
        """Write a file, and return the path that it will have. `name` is relative to the workspace."""
        path = self._home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():  # found now, it fails the run; found at the rename, it would be too late
            raise IsADirectoryError(f"{path} is a folder")
        self._pending.append(path)
        _hidden(path).write_bytes(content)
        self.seals[label] = seal_of(content)
        return str(path)

    def publish(self) -> None:
        """Give each file its name."""
        recorded, self._pending = self._pending, []  # whatever happens now, none is to be discarded
        for path in recorded:
            with suppress(FileNotFoundError):  # a reader of the journal may have got there first
                _hidden(path).replace(path)

    def discard(self) -> None:
        """Remove whatever was not published."""
        while self._pending:
            _hidden(self._pending.pop()).unlink(missing_ok=True)


def finish_publishing(path: Path) -> None:
    """Give a file that the journal has recorded its name, if its process died just before doing so."""
    if not path.exists() and _hidden(path).is_file():
        _hidden(path).replace(path)


def _hidden(path: Path) -> Path:
    return path.with_name(f".{path.name}.new")


def seal_of(content: bytes) -> str:
    """Return a file's digest. Text is sealed as text, which is how every release has sealed its reports."""
    try:
        return digest(content.decode())
    except UnicodeDecodeError:
        return hashlib.sha256(content).hexdigest()


def find_file(home: Path, recorded: str) -> Path:
    """Return where a file that a run recorded is now, since a workspace can be moved."""
    return home / Path(recorded).parent.name / Path(recorded).name
