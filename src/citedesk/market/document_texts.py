"""Each document's passages are kept in a file of their own, which is named by its content.

So an import writes only its own documents, and a search reads only those that it ranks.
"""

import hashlib
import io
import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import polars as pl

PASSAGE_COLUMNS = {
    "text": pl.String,
    "kind": pl.String,
    "section": pl.String,
    "heading": pl.String,
    "speaker": pl.String,
    "page": pl.Int32,
}
_FOLDER = "documents"
_ID_LENGTH = 12


def pack_text(passages: pl.DataFrame) -> tuple[str, bytes]:
    """Return the id of a document's text, which depends on its passages alone, and the file that holds them."""
    text_id = hashlib.sha256(json.dumps(passages.rows()).encode()).hexdigest()[:_ID_LENGTH]
    packed = io.BytesIO()
    passages.write_parquet(packed, statistics=False)
    return text_id, packed.getvalue()


def text_path(store: Path, text_id: str) -> Path:
    """Return the file that holds a document's passages."""
    return store / _FOLDER / f"{text_id}.parquet"


def write_texts(store: Path, texts: Mapping[str, bytes]) -> None:
    """Keep the texts that the store lacks. Only the holder of the store's lock may call this."""
    for text_id, packed in texts.items():
        path = text_path(store, text_id)
        if path.exists():
            continue
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name("draft")
        with draft.open("wb") as file:
            file.write(packed)
            os.fsync(file.fileno())
        draft.replace(path)


def remove_other_texts(store: Path, kept: Collection[str]) -> None:
    """Delete every text but these. Only the holder of the store's lock may call this."""
    for path in (store / _FOLDER).glob("*"):
        if path.stem not in kept:
            with suppress(OSError):  # Windows keeps a file that a reader has open
                path.unlink()
