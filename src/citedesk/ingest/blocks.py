"""This module remembers which sources have blocked us, so that the next command does not renew the block."""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path


class Blocks:
    """This is the record of when each source last blocked a request. If its file is lost, they are asked again."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "blocked.json"

    def left(self, source: str, lasts: timedelta, now: datetime) -> timedelta | None:
        """Return how much of a source's block is left, or None if it has none."""
        with suppress(KeyError, TypeError, ValueError):
            age = now - datetime.fromisoformat(self._read()[source])
            if timedelta(0) <= age < lasts:
                return lasts - age
        return None

    def add(self, source: str, now: datetime) -> None:
        """Record that a source has just blocked a request."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(self._read() | {source: now.isoformat()}), encoding="utf-8")

    def _read(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, TypeError, ValueError):
            return {}
