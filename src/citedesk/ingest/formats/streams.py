"""A file's content, unzipped if need be and within the limits."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import MAX_BYTES, too_large

MAX_DOCUMENT = 1 << 30
"""For formats that have to be held in memory whole."""
_BLOCK = 1 << 22
_MOST_INFLATION, _INFLATION_ALLOWED = 300, 1 << 26


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The content, and the file itself."""
    with path.open("rb") as file:
        zipped = file.peek(2)[:2] == b"\x1f\x8b"
        yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if zipped else file, file


@contextmanager
def small_file(path: Path, largest: int, fix: str) -> Iterator[None]:
    """Around the reading of one file: it is refused past `largest`, and any error names it."""
    try:
        if path.stat().st_size > largest:
            raise CitedeskError("too_large", f"it is over {largest >> 20} MB. {fix}")
        yield
    except CitedeskError as error:
        raise CitedeskError(error.code, f"{path}: {error.message}") from error


def blocks(path: Path, limit: int = MAX_BYTES) -> Iterator[bytes]:
    with opened(path) as (stream, file):
        size = 0
        while block := stream.read(_BLOCK):
            size += len(block)
            if size > limit:
                raise too_large(limit)
            within_inflation(size, file.tell())
            yield block


def whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_DOCUMENT:
        raise too_large(MAX_DOCUMENT)
    return b"".join(blocks(path, MAX_DOCUMENT))


def within_inflation(unzipped: int, zipped: int) -> None:
    if unzipped > max(_MOST_INFLATION * zipped, _INFLATION_ALLOWED):
        message = f"it unzips to over {_MOST_INFLATION} times its size, as no table does. Check the file."
        raise CitedeskError("too_large", message)
