"""This module turns bytes into text, for files saved in Unicode or in Windows-1252."""

import codecs

from citedesk.errors import CitedeskError


def encoding_of(data: bytes) -> str:
    """Return the name of the codec that reads all of the bytes and drops any byte-order mark."""
    from charset_normalizer import from_bytes

    # The library's scoring of samples takes short Western text for other scripts: "Acme’s" is valid
    # Shift-JIS, and any even number of bytes passes for UTF-16. With no sample it goes by the
    # byte-order mark and by which of these encodings is valid, UTF-8 first.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        message = "the file is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        raise CitedeskError("bad_file", message)
    return "utf-8-sig" if match.encoding == "utf_8" else codecs.lookup(match.encoding).name


def checked_encoding(data: bytes, stated: str) -> str:
    """Return the name of the codec that the user stated, or raise an error if it cannot read the bytes."""
    try:
        data.decode(stated)
        name = codecs.lookup(stated).name
    except LookupError:
        message = f"--encoding {stated} is not known. Give one such as utf-8, cp1252, gbk or shift-jis."
        raise CitedeskError("bad_option", message) from None
    except UnicodeError as error:
        raise CitedeskError("bad_file", f"it is not text in {stated} ({error}). Check --encoding.") from None
    return "utf-8-sig" if name == "utf-8" else name


def decode(data: bytes, encoding: str | None = None) -> str:
    """Return the text of a whole file, with every line ending in `\\n`."""
    return data.decode(encoding or encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
