"""This module takes out of a text what would say who its user is."""

import getpass
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_IN_ADDRESS = re.compile(r"(?<=://)[^\s/]*@|(?<=[\w/]\?)[\w.-]+=[^\s\"')]*")
"""This matches the credentials before an address's host, and its query."""
_EMAIL = re.compile(r"[\w.+-]{1,64}(?:@|%40)[\w-]+(?:\.[\w-]+)+")
_HOME = re.compile(r"(?:/home|/Users|[A-Za-z]:\\+Users)[\\/]+[^\\/\s\"']+")


def without_identity(text: str, folders: Mapping[str, Path] | None = None) -> str:
    """Remove emails, credentials in addresses, the user's name and own folders. `folders` names some more."""
    places = {"[python]": Path(sys.prefix), **(folders or {})}
    with suppress(RuntimeError):  # a container's user may have no home and no name
        places["~"] = Path.home()
    for label, folder in sorted(places.items(), key=lambda place: -len(str(place[1]))):
        if folder != folder.parent:
            text = re.sub(rf"{re.escape(str(folder))}(?![\w-])", label, text)
    text = _HOME.sub("~", _EMAIL.sub("[email]", _IN_ADDRESS.sub("", text)))
    with suppress(KeyError, OSError):
        text = re.sub(rf"(?<![^\W_]){re.escape(getpass.getuser())}(?![^\W_])", "[user]", text, flags=re.I)
    return text
