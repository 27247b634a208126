"""This module writes a report's tables as one long CSV file, with a line for each cell."""

import csv
import io
from collections.abc import Iterator

from citedesk.present.sheets.cells import csv_number, csv_text
from citedesk.present.sheets.contents import Contents, lone_figure
from citedesk.records.note import Figure, Table, plain

_OF_THE_CELL = ("table", "title", "row", "column", "text")
_OF_THE_FIGURE = ("value", "unit", "id", "kind", "label", "period", "source", "known_at", "formula")
_COLUMNS = ("ticker", "as_of", *_OF_THE_CELL, *_OF_THE_FIGURE, "status")


def long_csv(contents: Contents, status: str) -> bytes:
    """Return the file. After the cells come the figures that stand alone in no cell, such as operands."""
    lines = [line for table in contents.tables for line in _lines_of(table, contents)]
    in_a_cell = {line.get("id") for line in lines}
    lines += [_fields_of(figure) for key, figure in contents.figures.items() if key not in in_a_cell]
    on_every_line = {"ticker": contents.ticker, "as_of": str(contents.as_of), "status": status}
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    for line in lines:
        fields = on_every_line | line
        writer.writerow({name: cell if name == "value" else csv_text(cell) for name, cell in fields.items()})
    return text.getvalue().encode("utf-8-sig")  # or Excel garbles the accents


def _lines_of(table: Table, contents: Contents) -> Iterator[dict[str, str]]:
    for row in table.rows:
        for place, (column, cell) in enumerate(zip(table.columns, row.cells, strict=True)):
            where = {"table": table.id, "title": table.title, "row": plain(row.cells[0]), "column": column}
            if (span := lone_figure(cell)) and span.figure:
                yield where | _fields_of(contents.figures[span.figure])
            elif cell and place:  # the first cell's words name the row on every line
                yield where | {"text": plain(cell)}


def _fields_of(figure: Figure) -> dict[str, str]:
    return {
        "value": csv_number(figure.value),
        "unit": figure.unit,
        "id": figure.id,
        "kind": figure.kind,
        "label": figure.label,
        "period": figure.period,
        "source": figure.source,
        "known_at": figure.known_at.isoformat() if figure.known_at else "",
        "formula": figure.formula or "",
    }
