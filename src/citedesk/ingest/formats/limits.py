"""This module refuses small files that stand for huge tables, before the table is built."""

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import MAX_BYTES, too_large

MOST_INFLATION = 300
"""Past the allowances below, a file holds at most this many cells, and bytes of text, for each of its bytes."""
CELLS_ALLOWED = 5_000_000
TEXT_ALLOWED = 1 << 27
_UNZIPPED_ALLOWED = 1 << 26
_MOST_CELLS_FOR_A_VALUE = 20


def check_compression_ratio(unzipped: int, zipped: int) -> None:
    """Refuse content that unzips to far more than any real table does."""
    if unzipped > max(MOST_INFLATION * zipped, _UNZIPPED_ALLOWED):
        message = f"it unzips to over {MOST_INFLATION} times its size, as no table does. Check the file."
        raise CitedeskError("too_large", message)


def check_repeated_text(text_bytes: int, file_bytes: int) -> None:
    """Refuse a file that stores a text once and repeats it in so many cells that they would fill memory."""
    if text_bytes > max(MOST_INFLATION * file_bytes, TEXT_ALLOWED):
        message = (
            f"its cells repeat {text_bytes >> 20:,} MB of text, over {MOST_INFLATION} times the file's size. "
            "Drop the repeated column, or split the file."
        )
        raise CitedeskError("too_large", message)
    if text_bytes > MAX_BYTES:
        raise too_large()


def check_repeated_cells(cells: int, file_bytes: int) -> None:
    """Refuse a file whose runs of equal values stand for far more cells than any real table's do."""
    if cells > max(MOST_INFLATION * file_bytes, CELLS_ALLOWED):
        message = (
            f"it unpacks to {cells:,} cells, over {MOST_INFLATION} for each of its bytes. "
            "Drop the repeated rows, or split the file."
        )
        raise CitedeskError("too_large", message)


def check_sparseness(cells: int, values: int, fix: str) -> None:
    """Refuse a large table that is nearly empty, since an empty cell takes memory as a full one does."""
    if cells > max(_MOST_CELLS_FOR_A_VALUE * values, CELLS_ALLOWED):
        message = f"it spans {cells:,} cells, and under 1 in {_MOST_CELLS_FOR_A_VALUE} has a value. {fix}"
        raise CitedeskError("too_large", message)
