"""This module finds the passages that hold a report's primary financial statements.

Titles alone would mislead, since notes and tables of contents repeat them. So each page or table of figures earns a
point for every usual line of a statement that it has, and a few for the title. A document's best is its statement.
"""

from typing import NamedTuple

import polars as pl


class _Statement(NamedTuple):
    title: str
    lines: tuple[str, ...]
    """These are in their usual order. If the last is missing, the statement may go on overleaf."""


_STATEMENTS = {
    "income": _Statement(
        r"statements? of (consolidated )?(income|operations|earnings|profit|loss|\(loss\))"
        r"|(income|earnings) statements?",
        (
            r"revenue|sales",
            r"cost of|interest income",
            r"administrative|salaries|compensation|operating expenses",
            r"interest|other income|other expense",
            r"before [^\n]{0,50}tax",
            r"net \(?(income|earnings|loss)|profit for the",
            r"basic",
            r"diluted|per [^\n]{0,20}share",
        ),
    ),
    "balance": _Statement(
        r"balance sheets?|statements? of (consolidated )?financial (position|condition)",
        (
            r"cash and",
            r"receivable|loans",
            r"property|premises|goodwill",
            r"total assets",
            r"payable|deposits",
            r"total [^\n]{0,25}liabilities",
            r"common (stock|shares)|share capital|ordinary shares",
            r"retained|reinvested|accumulated (deficit|income)",
        ),
    ),
    "cash_flow": _Statement(
        r"statements? of (consolidated )?cash flows?|cash flows? statements?",
        (
            r"net \(?(income|earnings|loss)|profit (for|before)",
            r"depreciation",
            r"receivable|payable",
            r"operating activities|by operations|from operations",
            r"investing",
            r"proceeds",
            r"financing",
            r"end of|ending balance",
        ),
    ),
}
_NOT_PRIMARY = (
    r"parent company|guarantor|consolidating|index to|selected|summary|quarterly (financial|results)"
)
_FIGURES_IN_A_ROW = r"(?:[,.][0-9]+|[ ($][0-9]{3})[)%]?[ |$(]+[0-9]"
_FEWEST_ROWS, _FEWEST_POINTS, _TITLE_POINTS, _TITLE_REACH = 3, 7, 3, 300


def statement_rows(sheets: pl.DataFrame, statement: str) -> list[int]:
    """Return the numbers of the rows that hold each document's `income`, `balance` or `cash_flow` statement."""
    title, lines = _STATEMENTS[statement]
    text, above = pl.col("text"), pl.col("above")
    points = (
        pl.sum_horizontal(text.str.contains(line) for line in lines).cast(pl.Int32)
        + pl.when(above.str.contains(title)).then(_TITLE_POINTS).otherwise(0)
        - pl.when(above.str.contains(_NOT_PRIMARY)).then(_TITLE_POINTS).otherwise(0)
    )
    ends = text.str.contains(lines[-1])
    overleaf = (
        ~ends & ends.shift(-1) & (pl.col("rows").list.first().shift(-1) <= pl.col("rows").list.last() + 3)
    )
    best = (
        sheets.lazy()
        .with_columns(
            points=points,
            rows=pl.when(overleaf).then(pl.concat_list("rows", pl.col("rows").shift(-1))).otherwise("rows"),
        )
        .filter(pl.col("points") >= _FEWEST_POINTS, pl.col("points") == pl.col("points").max().over("whole"))
        .unique("whole", keep="first")
        .collect()
    )
    return [row for rows in best["rows"].to_list() for row in rows]


def sheets_of(passages: pl.DataFrame) -> pl.DataFrame:
    """Return each page of figures or, where there are no pages, each table, with the words at its top."""
    text = pl.col("text")
    above = pl.concat_str(
        text.shift(1).str.tail(_TITLE_REACH),
        "heading",
        text.str.head(_TITLE_REACH),
        separator="\n",
        ignore_nulls=True,
    )
    table = pl.when(pl.col("page").is_null()).then(pl.struct("kind", "heading").rle_id())
    return (
        passages.lazy()
        .with_row_index("rows")
        .with_columns(above=above, table=table)
        .filter(text.str.count_matches(_FIGURES_IN_A_ROW) >= _FEWEST_ROWS)
        .group_by("whole", "page", "table", maintain_order=True)
        .agg("rows", text.str.join("\n"), pl.col("above").str.join("\n"))
        .with_columns(pl.col("text", "above").str.to_lowercase())
        .collect()
    )
