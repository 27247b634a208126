"""Text from bytes, as any editor may have saved it."""

import codecs

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
FALLBACK = "cp1252"


def evident_encoding(start: bytes) -> str | None:
    """What a byte-order mark says, or the zeros of UTF-16 without one."""
    marked = next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)
    if marked is None and start[:200].count(0) > len(start[:200]) / 3:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return marked


def decode(data: bytes) -> str:
    """Line ends become `\\n`."""
    try:
        text = data.decode(evident_encoding(data) or "utf-8")
    except UnicodeDecodeError:
        text = data.decode(evident_encoding(data) or FALLBACK, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
