"""The files that a run makes. None appears until the journal says that the run has made it."""

import hashlib
from pathlib import Path

from citedesk.journal.database import digest


class PendingFiles:
    """Files are written under hidden names, and later either published or discarded."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._hidden: dict[Path, Path] = {}
        self.seals: dict[str, str] = {}
        """This holds the digest of each file, by its label."""

    def add(self, label: str, name: str, content: bytes) -> str:
        """Write a file, and return the path that it will have. `name` is relative to the workspace."""
        path = self._home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self._hidden[path] = path.with_name(f".{path.name}.new")
        self._hidden[path].write_bytes(content)
        self.seals[label] = seal_of(content)
        return str(path)

    def publish(self) -> None:
        """Give each file its name."""
        for path in list(self._hidden):
            self._hidden.pop(path).replace(path)

    def discard(self) -> None:
        """Remove whatever was not published."""
        for hidden in self._hidden.values():
            hidden.unlink(missing_ok=True)
        self._hidden.clear()


def seal_of(content: bytes) -> str:
    """Return a file's digest. Text is sealed as text, which is how every release has sealed its reports."""
    try:
        return digest(content.decode())
    except UnicodeDecodeError:
        return hashlib.sha256(content).hexdigest()


def find_file(home: Path, recorded: str) -> Path:
    """Return where a file that a run recorded is now, since a workspace can be moved."""
    return home / Path(recorded).parent.name / Path(recorded).name
