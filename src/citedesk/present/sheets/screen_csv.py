"""This module writes a screen as a CSV file, with a line for each stock."""

import csv
import io

from citedesk.present.sheets.cells import csv_number, csv_text
from citedesk.records.screen import Screen, ScreenCell, ScreenFact
from citedesk.text.formatting import AT_LEAST


def screen_csv(screen: Screen) -> bytes:
    """Return the file. A column whose unit can differ from stock to stock is followed by one that gives it."""
    with_units = {column.id for column in screen.columns if _unit_varies(column, screen)}
    headings = ["ticker", "name", "as_of"]
    for column in screen.columns:
        headings += [column.id, f"{column.id} unit"] if column.id in with_units else [column.id]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(csv_text, headings))
    for stock in screen.stocks:
        line = [csv_text(stock.ticker), csv_text(stock.name or ""), str(stock.as_of)]
        for column in screen.columns:
            cell = stock.values.get(column.id)
            line.append(_written(cell))
            if column.id in with_units:
                line.append(csv_text(cell.unit) if cell else "")
        writer.writerow(line)
    return text.getvalue().encode("utf-8-sig")  # or Excel garbles the accents


def _unit_varies(column: ScreenFact, screen: Screen) -> bool:
    cells = (stock.values.get(column.id) for stock in screen.stocks)
    return column.unit == "money" or any(cell and cell.unit == AT_LEAST for cell in cells)


def _written(cell: ScreenCell | None) -> str:
    if cell is None:
        return ""
    return csv_text(cell.value) if isinstance(cell.value, str) else csv_number(cell.value)
