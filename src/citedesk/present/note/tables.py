"""This module holds what the formats agree on about a table's layout."""

from citedesk.records.note import Table


def is_key_figures(table: Table) -> bool:
    """Say whether a table is one bare row, which reads better as labelled figures than as a grid."""
    return len(table.rows) == 1 and not table.title and not table.notes
