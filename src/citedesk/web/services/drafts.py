"""A draft is a filled form that is kept on the server, so that it has an address to come back to."""

import hashlib
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from citedesk.records.holdings_file import HoldingsFile
from citedesk.records.runs import Failure

_SECONDS_KEPT = 7 * 24 * 3_600
_MOST_KEPT = 200
_ID_LENGTH = 24


class Draft(BaseModel):
    """This holds a form's fields as they were typed, whether or not they are valid."""

    fields: dict[str, str] = {}
    holdings_file: HoldingsFile | None = None
    problem: Failure | None = None
    """This says why the work could not be started."""


class Drafts:
    """The newest drafts are kept for a week, as files that only the server's account can read."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "drafts"

    def save(self, draft: Draft) -> str:
        """Keep a draft, and return its id. The same content always gets the same id."""
        content = draft.model_dump_json().encode()
        draft_id = hashlib.sha256(content).hexdigest()[:_ID_LENGTH]
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(content)
        Path(file.name).replace(self._folder / f"{draft_id}.json")
        self._drop_old_ones()
        return draft_id

    def find(self, draft_id: str) -> Draft | None:
        """Return a draft, or None if it is no longer kept."""
        if not re.fullmatch(f"[0-9a-f]{{{_ID_LENGTH}}}", draft_id):
            return None
        try:
            return Draft.model_validate_json((self._folder / f"{draft_id}.json").read_bytes())
        except (OSError, ValidationError):
            return None

    def _drop_old_ones(self) -> None:
        with suppress(FileNotFoundError):  # another request is dropping them too
            saved_at = {file: file.stat().st_mtime for file in self._folder.glob("*.json")}
            for place, file in enumerate(sorted(saved_at, key=saved_at.__getitem__, reverse=True)):
                if place >= _MOST_KEPT or saved_at[file] < time.time() - _SECONDS_KEPT:
                    file.unlink()
