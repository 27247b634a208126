"""A case is a text, what it is checked against, and whether it is true."""

import json
from hashlib import sha256
from typing import NamedTuple

DEVELOPMENT, SET_ASIDE = "development", "set aside"


class Case(NamedTuple):
    group: str
    """This names the part of a set that is reported in its own rows, such as `tatqa`."""
    text: str
    is_true: bool
    kind: str = ""
    source: str = ""
    """This is empty if the text is checked against a stock's evidence."""
    ticker: str = ""
    as_of: str = ""
    original: str = ""
    """An edit keeps the true sentence that it was made from."""


def half_of(key):
    return SET_ASIDE if sha256(key.encode()).digest()[0] % 2 else DEVELOPMENT


def stored(path, build):
    """Return what `build` returns, as JSON would keep it. It is only called if the file is not there yet."""
    if not path.exists():
        unfinished = path.with_suffix(".part")
        unfinished.write_text(json.dumps(build()), encoding="utf-8")
        unfinished.replace(path)
    return json.loads(path.read_text(encoding="utf-8"))
