"""This module holds what the formats agree on about a table's layout."""

import re

from citedesk.records.note import Table


def is_key_figures(table: Table) -> bool:
    """Say whether a table is one bare row, which reads better as labelled figures than as a grid."""
    return len(table.rows) == 1 and not table.title and not table.notes


def runs_through_time(table: Table) -> bool:
    """Say whether a table has a column for each of several periods, of which the last is the latest."""
    years = [re.search(r"\d{4}", name) for name in table.columns[1:]]
    found = [year[0] for year in years if year]
    return len(found) == len(years) > 2 and found == sorted(found)
