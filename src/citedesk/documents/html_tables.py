"""This module reads an HTML table, if it holds data and does not just lay out prose."""

import re
from functools import lru_cache
from itertools import groupby

from lxml import etree

from citedesk.documents.blocks import Block, Paragraph, clean
from citedesk.documents.cells import Cell, Row, is_figure
from citedesk.documents.grids import holds_data, tables_from
from citedesk.documents.html import Element
from citedesk.documents.items import ITEM_NUMBER

_WIDEST_SPAN = 200
_LONGEST_DATA_CELL = 1500
_LONGEST_FOOTER = 150
_IS_MALFORMED = etree.XPath("boolean(td | th | */td[not(parent::tr)] | .//td//td | .//tr//tr)")
_LINE_TAGS = ("br", "div", "p", "li")


def table_blocks(table: Element) -> list[Block] | None:
    """Return what a table holds, or None if its contents should be read as the text around it is."""
    if next(table.iterdescendants("table", "pre"), None) is not None or _IS_MALFORMED(table):
        return None
    rows = _rows(table)
    if len(rows) == 1 and len(rows[0]) > 1 and len(line := _joined(rows[0])) < _LONGEST_FOOTER:
        if is_figure(rows[0][0].text) or is_figure(rows[0][-1].text):
            return [Paragraph(line)]
    if not holds_data(rows) or any(len(cell.text) > _LONGEST_DATA_CELL for row in rows for cell in row):
        return None
    blocks: list[Block] = [Paragraph(title, title) for title in _outside_cells(table)]
    is_contents = sum(1 for row in rows if ITEM_NUMBER.match(row[0].text) and is_figure(row[-1].text)) > 1
    for is_item, run in groupby(rows, lambda row: not is_contents and _is_item_heading(row)):
        if is_item:
            blocks += [Paragraph(_joined(row)) for row in run]
        else:
            blocks += tables_from(list(run))
    return blocks


def _joined(row: Row) -> str:
    return " ".join(cell.text for cell in row)


def _is_item_heading(row: Row) -> bool:
    return len(row) <= 2 and bool(ITEM_NUMBER.match(row[0].text)) and not is_figure(row[-1].text)


def _outside_cells(table: Element) -> list[str]:
    """Return a table's caption, and any other text outside its cells, which a browser shows above it."""
    etree.strip_elements(table, "td", "th", with_tail=False)
    text = _cell_text(table)
    return [text] if text else []


def _rows(table: Element) -> list[Row]:
    """Return the cells that have text, each with the columns that it spans."""
    for line in table.iter(*_LINE_TAGS):
        line.text = " " + (line.text or "")
        line.tail = " " + (line.tail or "")
    rows = []
    last_rows_and_widths: dict[int, tuple[int, int]] = {}
    for number, row in enumerate(table.iter("tr")):
        cells = []
        column = 0
        for cell in row.iter("td", "th"):
            while column in last_rows_and_widths and last_rows_and_widths[column][0] >= number:
                column += last_rows_and_widths[column][1]
            width = _span(cell.get("colspan"))
            if (height := _span(cell.get("rowspan"))) > 1 and column < _WIDEST_SPAN:
                last_rows_and_widths[column] = (number + height - 1, width)
            if (len(cell) or cell.text) and (text := _cell_text(cell)):
                cells.append(Cell(text, column, column + width))
            column += width
        if cells:
            rows.append(cells)
    return rows


@lru_cache(maxsize=256)
def _span(attribute: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", attribute or "")
    return min(max(int(digits[1]), 1), _WIDEST_SPAN) if digits else 1


def _cell_text(cell: Element) -> str:
    return clean(etree.tostring(cell, method="text", encoding=str, with_tail=False))
