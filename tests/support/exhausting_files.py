"""Small files that stand for tables too large for memory, each with the words that refuse it."""

import io
import json
import zipfile

import polars as pl

from tests.ingest.helpers import workbook

LONG = "word " * 6_000


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file, row_group_size=len(frame), statistics=False)
    return file.getvalue()


def ods(rows):
    file = io.BytesIO()
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="ACME">{"".join(rows)}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return file.getvalue()


def ods_row(*texts, rows=1, columns=1):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"'
    cells = "".join(
        f'{cell} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        if text
        else f"{cell}/>"
        for text in texts
    )
    return f'<table:table-row table:number-rows-repeated="{rows}">{cells}</table:table-row>'


def _repeated(value, dtype=None):
    return parquet(pl.select(headline=pl.lit(value, dtype), id=pl.int_range(20_000)))


def _own_keys():
    return [{"date": "2024-06-14", "ticker": "ACME", "close": 1, f"key{n}": 1} for n in range(15_000)]


def _json(document):
    return json.dumps(document).encode()


EXHAUSTING = {
    "Parquet, one text in every row": (lambda: _repeated(LONG * 3), "cells repeat"),
    "Parquet, one category in every row": (lambda: _repeated(LONG, pl.Enum([LONG])), "cells repeat"),
    "Parquet, one text in every structure": (
        lambda: parquet(pl.select(content=pl.struct(title=pl.lit(LONG), id=pl.int_range(20_000)))),
        "cells repeat",
    ),
    "Parquet, compressed texts": (
        lambda: parquet(pl.select(body=pl.format("{}" + LONG * 10, pl.int_range(500)))),
        "cells repeat",
    ),
    "Parquet, a run of equal rows": (lambda: parquet(pl.select(close=pl.repeat(1, 10**7))), "unpacks to"),
    "Parquet, a run in one list": (lambda: parquet(pl.select(pl.repeat(1, 10**7).implode())), "unpacks to"),
    "JSON, each row with its own key": (lambda: _json(_own_keys()), "same fields"),
    "JSON Lines, each row with its own key": (lambda: b"\n".join(map(_json, _own_keys())), "same fields"),
    "JSON, one long row": (lambda: _json([["date"] * 15_000] + [[1]] * 15_000), "same fields"),
    "JSON, one long column": (
        lambda: _json({"close": dict.fromkeys(range(15_000), 1)} | {f"key{n}": {} for n in range(15_000)}),
        "same fields",
    ),
    "JSON, a long ticker over many rows": (
        lambda: _json({"ticker": LONG * 10, "rows": [{"close": 1}] * 20_000}),
        "cells repeat",
    ),
    "xlsx, one shared string in every row": (lambda: workbook(News=[[LONG]] * 20_000), "cells repeat"),
    "xlsx, a far-off cell": (lambda: workbook(A={0: ["date"], 10**6: [None] * 20 + [1]}), "far-off cell"),
    "xlsx, many sheets with a far-off cell": (
        lambda: workbook(**{f"S{n}": {0: ["date"], 9_000: [None] * 400 + [1]} for n in range(20)}),
        "far-off cell",
    ),
    "ods, a repeated text": (lambda: ods([ods_row(LONG, rows=100_000)]), "cells repeat"),
    "ods, repeated cells": (lambda: ods([ods_row("1", rows=100_000, columns=400)]), "unpacks to"),
    "ods, a far-off cell": (
        lambda: ods([ods_row("date", columns=40), ods_row("", rows=10**6), ods_row("1")]),
        "far-off cell",
    ),
}
