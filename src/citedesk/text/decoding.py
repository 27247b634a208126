"""This module turns bytes into text."""

import codecs
import re
from collections.abc import Iterable

from citedesk.errors import CitedeskError

_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_EAST_ASIAN = ("cp932", "gb18030")
_THREE_WIDE_CHARACTERS = re.compile(rb"(?:[\x81-\xfe][\x40-\xfe]){3}")
"""Without these, chardet would read a short Western text such as "Símbolo;Último" as Japanese."""
_SAMPLE_BYTES = 1 << 16
_ASCII_LINE = re.compile(rb"^[\x01-\x09\x0b-\x7f]*\n", re.MULTILINE)


def encoding_of(blocks: Iterable[bytes]) -> str:
    """Return the name of the likeliest codec for a file's blocks of bytes."""
    import chardet

    sample = _sample(blocks)
    candidates = _USUAL + _EAST_ASIAN if _THREE_WIDE_CHARACTERS.search(sample) else _USUAL
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=candidates, compat_names=False)
    return codec_named(found["encoding"] or "utf-8")


def codec_named(name: str) -> str:
    """Return the codec's standard name. That of UTF-8 drops a byte-order mark."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        message = f"--encoding {name} is not known. Give one such as utf-8, cp1252, gbk or shift-jis."
        raise CitedeskError("bad_option", message) from None
    standard = codecs.lookup(name).name
    return "utf-8-sig" if standard == "utf-8" else standard


def decode(data: bytes, *, name: object = "The file") -> str:
    """Return the text of a whole file, with every line ending in `\\n`. An error calls the file `name`."""
    try:
        text = data.decode(encoding_of([data]))
    except UnicodeError:
        raise CitedeskError(
            "bad_file", f"{name} is not text in a known encoding. Save it as UTF-8."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _sample(blocks: Iterable[bytes]) -> bytes:
    """Return the first lines that are not plain ASCII, since a large file's only accent may be far down."""
    sample = b""
    for block in blocks:
        if not block.isascii() or b"\0" in block:
            sample += _ASCII_LINE.sub(b"", block)
        if len(sample) > _SAMPLE_BYTES:
            break
    return sample
