"""This module turns bytes into text, for files saved in Unicode, Windows-1252, Shift-JIS or GBK."""

import codecs
import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_PREFERENCE = {
    "utf_32": 1,
    "utf_16": 1,
    "utf_16_le": 2,
    "utf_16_be": 2,
    "utf_8": 3,
    "cp932": 4,
    "gb18030": 4,
    "cp1252": 5,
}
"""Of the encodings that fit, the lowest number is taken. The library's own ranking settles a tie."""
_EAST_ASIAN_WORD = re.compile(r"(?<![A-Za-z])([\u3041-\u9fff])(?!\1)[\u3041-\u9fff](?![A-Za-z])")
"""This finds two kana or ideographs in a row. Misread accents give them only inside a Latin word."""
_SAMPLE = 1 << 16
_LONG_ASCII = re.compile(rb"[\x01-\x7f]{6,}")
_WHOLE_CHARACTERS = re.compile(rb"(?:.{4})*.{3}[\x00-\x2f]|.*[\x00-\x2f]|.*", re.S)
"""This ends at a space, a comma or the like, and if it can at a multiple of four bytes, as UTF-32 needs."""


def encoding_of(blocks: Iterable[bytes]) -> str | None:
    """Return the name of the codec for a file's blocks of bytes, or None if no known one fits."""
    from charset_normalizer import from_bytes

    # With no threshold, the library returns every encoding in which the sample is valid. Its own first
    # choice is not taken, because it reads short Western text as other scripts.
    matches = from_bytes(
        _sample(blocks), threshold=math.inf, cp_isolation=list(_PREFERENCE), preemptive_behaviour=False
    )
    readings = [reading for match in matches for reading in (match, *match.submatch)]
    match = min(filter(_fits, readings), key=lambda found: _PREFERENCE[found.encoding], default=None)
    return None if match is None else codec_named(match.encoding)


def codec_named(name: str) -> str:
    """Return the codec's standard name. That of UTF-8 drops a byte-order mark."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        message = f"--encoding {name} is not known. Give one such as utf-8, cp1252, gbk or shift-jis."
        raise CitedeskError("bad_option", message) from None
    standard = codecs.lookup(name).name
    return "utf-8-sig" if standard == "utf-8" else standard


def decode(data: bytes, encoding: str | None = None, *, name: object = "The file") -> str:
    """Return the text of a whole file, with every line ending in `\\n`. An error calls the file `name`."""
    try:
        text = data.decode(encoding or encoding_of([data]) or "utf-8")
    except UnicodeError:
        raise CitedeskError(
            "bad_file", f"{name} is not text in a known encoding. Save it as UTF-8."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _fits(match: "CharsetMatch") -> bool:
    """Return whether a match is more than chance: "Acme’s" is valid Shift-JIS, and most bytes are UTF-16."""
    if match.encoding in ("cp932", "gb18030"):
        return bool(_EAST_ASIAN_WORD.search(str(match)))
    if match.encoding in ("utf_16_le", "utf_16_be"):
        return any(character.isascii() for character in str(match)[:4])
    return True


def _sample(blocks: Iterable[bytes]) -> bytes:
    """Return the file's start with long stretches of ASCII shortened, as its only accent may be far down.

    An even number of bytes is cut from each stretch, so that UTF-16 stays in step.
    """
    sample = b""
    for block in blocks:
        sample += _LONG_ASCII.sub(lambda run: run[0][: 2 + len(run[0]) % 2] + run[0][-2:], block)
        if len(sample) > _SAMPLE:
            return bytes(_WHOLE_CHARACTERS.findall(sample[:_SAMPLE])[0])
    return sample
