"""This module holds what the formats agree on about a table's layout."""

import re
from collections.abc import Iterator
from itertools import groupby

from citedesk.records.note import Table

_RULE_OF_A_TABLE = re.compile(r"[|:\s-]+")


def is_key_figures(table: Table) -> bool:
    """Say whether a table is one bare row, which reads better as labelled figures than as a grid."""
    return len(table.rows) == 1 and not table.title and not table.notes


def runs_through_time(table: Table) -> bool:
    """Say whether a table has a column for each of several periods, of which the last is the latest."""
    years = [re.search(r"\d{4}", name) for name in table.columns[1:]]
    found = [year[0] for year in years if year]
    return len(found) == len(years) > 2 and found == sorted(found)


def parts_of(passage: str) -> Iterator[str | list[list[str]]]:
    """Yield a passage's paragraphs as text, and each of its tables as rows of cells."""
    lines = filter(None, map(str.strip, passage.splitlines()))
    for is_table, run in groupby(lines, lambda line: line.startswith("|") and line.endswith("|")):
        if is_table:
            rows = [line for line in run if not _RULE_OF_A_TABLE.fullmatch(line)]
            yield [[cell.strip() for cell in row[1:-1].split("|")] for row in rows]
        else:
            yield from run
