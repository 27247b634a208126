"""This module takes the folders of the user's machine out of text that other people will read."""

import re
from pathlib import Path

_ROOT = r"(?:file://|(?<![\w:/.~\\%])(?:~|\.\.?|[A-Za-z]:|\\)?)[\\/]{1,2}"
_WORD = r"[^\s\\/:,;\"`<>|]+"
_FOLDER = rf"{_WORD}(?: {_WORD}){{0,4}}[\\/]{{1,2}}"
"""A folder's name can have a few spaces in it, though not at its end."""
_FOLDERS = re.compile(rf"(?!/api/v1/){_ROOT}(?:{_FOLDER})+")


def without_folders(text: str, home: Path | None = None) -> str:
    """Cut each path in a text down to its last name. Web addresses and the API's routes stay as they are.

    `home` is the workspace's folder, which goes whatever is in its name.
    """
    for folder in (home.resolve(), home) if home else ():
        if folder.is_absolute() and folder.name:
            path = rf"(?<![\w.]){re.escape(str(folder))}(?!\w)(?:[^\s'\"]*[/\\](?P<name>[^\s'\"/\\]*))?"
            text = re.sub(path, lambda found: found["name"] or "…", text)
    return _FOLDERS.sub("", text)
