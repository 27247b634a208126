"""This module takes the folders of the user's machine out of text that other people will read."""

import re

_ROOT = r"(?:file://|(?<![\w:/.~\\%])(?:~|\.\.?|[A-Za-z]:|\\)?)[\\/]{1,2}"
_WORD = r"[^\s\\/:,;\"`<>|]+"
_FOLDER = rf"{_WORD}(?: {_WORD}){{0,4}}[\\/]{{1,2}}"
"""A folder's name can have a few spaces in it, though not at its end."""
_FOLDERS = re.compile(rf"(?!/api/v1/){_ROOT}(?:{_FOLDER})+")


def without_folders(text: str) -> str:
    """Cut each path in a text down to its last name. Web addresses and the API's routes stay as they are."""
    return _FOLDERS.sub("", text)
