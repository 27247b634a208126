"""This module reads a file's bytes, unzips them if need be, and enforces the size limits."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from citedesk.errors import CitedeskError
from citedesk.ingest.formats.limits import check_compression_ratio
from citedesk.ingest.raw import MAX_BYTES, too_large

MAX_DOCUMENT = 1 << 30
"""This is the limit in bytes for formats that have to be parsed whole."""
_BLOCK = 1 << 22


@contextmanager
def open_unzipped(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Yield a stream of the unzipped content, and the file on disk."""
    with path.open("rb") as file:
        zipped = file.peek(2)[:2] == b"\x1f\x8b"
        yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if zipped else file, file


@contextmanager
def small_file(path: Path, largest: int, fix: str) -> Iterator[None]:
    """Refuse a file of more than `largest` bytes, and add its name to any error raised while it is read."""
    try:
        if path.stat().st_size > largest:
            raise CitedeskError("too_large", f"it is over {largest >> 20} MB. {fix}")
        yield
    except CitedeskError as error:
        raise CitedeskError(error.code, f"{path}: {error.message}") from error


def read_blocks(path: Path, limit: int = MAX_BYTES) -> Iterator[bytes]:
    """Yield the unzipped content in blocks, and raise once it passes `limit` bytes."""
    with open_unzipped(path) as (stream, file):
        size = 0
        while block := stream.read(_BLOCK):
            size += len(block)
            if size > limit:
                raise too_large(limit)
            check_compression_ratio(size, file.tell())
            yield block


def read_whole(path: Path, limit: int = MAX_DOCUMENT) -> bytes:
    """Return all of the unzipped content, or refuse it if it is over `limit` bytes."""
    if path.stat().st_size > limit:
        raise too_large(limit)
    return b"".join(read_blocks(path, limit))
