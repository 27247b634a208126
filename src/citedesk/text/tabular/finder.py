"""This module finds a text's tables, and reads each with its caption and the notes around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from citedesk.text.figures import MONEY
from citedesk.text.language import Dialect
from citedesk.text.periods import NO_PERIOD, Period
from citedesk.text.tabular.blocks import Block, split_blocks, split_row
from citedesk.text.tabular.body import clean, read_cells
from citedesk.text.tabular.cells import Cell, Table
from citedesk.text.tabular.columns import find_columns
from citedesk.text.tabular.delimited import Line, delimited_runs
from citedesk.text.tabular.notes import Note, currency_in, notes_in_prose, read_note
from citedesk.text.tabular.plain import plain_runs
from citedesk.text.tabular.rows import Row
from citedesk.text.tabular.times import is_time, period_of, period_of_label, years_in

_LINE = re.compile(r"^.*$", re.M)
_MAY_HOLD_TABLE = re.compile(r"[|\t]|[\d)%€—xMBK\"-][ \r\u00a0]{0,200}$|,(?!\d{3},)-?[\d.]{1,20},", re.M)
_SENTENCE_START = re.compile(r"[a-z)\d]{2}\.\s+(?=[A-Z])")
_FIGURE_IN_LABEL = re.compile(r"\d")
_LONE_RETURN = re.compile(r"\r(?!\r?\n)")
_FULL_WIDTH = re.compile("[！-～]")
_TO_ASCII = ord("！") - ord("!")
_CAPTION = 300
_JUST_BELOW = 200


def find_tables(text: str, dialect: Dialect) -> list[Table]:
    """Return the tables of a text in order. They do not overlap."""
    # Each stand-in is one character long, so that positions in the text hold.
    text = _FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - _TO_ASCII), _LONE_RETURN.sub("\n", text))
    if "\n" not in text or not _MAY_HOLD_TABLE.search(text):
        return []
    runs = list(_runs([Line(line.start(), line[0]) for line in _LINE.finditer(text)], dialect))
    if not runs:
        return []
    gaps = zip(
        [0, *(rows[-1].end for rows in runs)], [*(rows[0].start for rows in runs), len(text)], strict=True
    )
    notes = [found for start, end in gaps for found in notes_in_prose(text, start, end)]
    places = [place for place, _ in notes]
    tables: list[Table] = []
    priced = False
    for index, rows in enumerate(runs):
        floor = tables[-1].end if tables else 0
        ceiling = runs[index + 1][0].start if index + 1 < len(runs) else len(text) + _CAPTION
        caption = _caption(text, floor, rows[0].start)
        at = bisect_right(places, rows[0].start)
        note = notes[at - 1][1] if at else None
        has_own = at > 0 and places[at - 1] > floor
        reach = min(rows[-1].end + _JUST_BELOW, ceiling - _CAPTION // 3)
        if not has_own and at < len(places) and places[at] < reach:
            note = notes[at][1]
        elif not has_own and priced and not _shows_currency(rows):
            note = None  # The note was for tables of money, and this one counts something else.
        priced = priced or _shows_currency(rows)
        for block in split_blocks(rows):
            table, note = _read_block(block, caption, note)
            if (
                rows[0].width or len(table.cells) > 1
            ):  # One number under some lines of text is a page's number.
                tables.append(table)
    return tables


def _runs(lines: list[Line], dialect: Dialect) -> Iterator[list[Row]]:
    position = 0
    for first, last, rows in delimited_runs(lines, dialect):
        yield from plain_runs(lines[position:first], dialect)
        yield rows
        position = last
    yield from plain_runs(lines[position:], dialect)


def _shows_currency(rows: list[Row]) -> bool:
    return any(currency_in(piece.text) for row in rows for piece in row.pieces)


def _caption(text: str, floor: int, start: int) -> str:
    """Return the short lines above a table, or the last sentence of the paragraph above it."""
    lines: list[str] = []
    for line in reversed(text[max(floor, start - _CAPTION) : start].split("\n")):
        line = line.strip(" \t\r#*|-\u200b")
        if not line:
            continue
        if lines and (line.endswith(".") or len(lines) == 4):
            break
        sentence = _SENTENCE_START.split(line)[-1]
        lines.append(sentence)
        if sentence != line:
            break
    return " ".join(reversed(lines))


def _read_block(block: Block, caption: str, note: Note | None) -> tuple[Table, Note | None]:
    """Return a block's table, and the note that holds for it and for any table run on from it."""
    rows = block.headings + block.body
    columns = find_columns(block)
    own = next((found for text in reversed(columns.shared) if (found := read_note(text))), None)
    note = own or note
    cells = read_cells(block.body, columns, note, _shared_period(columns.shared, caption))
    if _lists_pages(cells):
        cells = []
    units = (cell.figure.unit for cell in cells if cell.figure.unit in MONEY)
    currency = next(units, "") or currency_in(" ".join(columns.shared)) or (note.currency if note else "")
    titles = [clean(text) for text in columns.shared if not is_time(text) and not read_note(text)]
    caption = " ".join([caption, *titles]).strip()[-_CAPTION:]
    return Table(rows[0].start, rows[-1].end, caption, currency, cells, list(_prose(block))), note


def _lists_pages(cells: list[Cell]) -> bool:
    """Return whether the cells are the page numbers of a table of contents."""
    if len(cells) < 6 or any(cell.column or cell.heading or cell.figure.unit for cell in cells):
        return False
    pages = [cell.figure.value / cell.figure.scale for cell in cells]
    return pages == sorted(pages) and pages[-1] < 500 and all(page.is_integer() for page in pages)


def _shared_period(shared: list[str], caption: str) -> Period:
    """Return the time of the whole table, as far as its headings or else its caption name just one."""
    period = NO_PERIOD.union(*(period_of_label(text) for text in shared)) or period_of_label(caption)
    if len(years_in(period)) > 1 or (len(years_in(period_of(caption))) > 1 and not shared):
        period -= years_in(period)
    names = [name for name, _ in period]
    return frozenset(pair for pair in period if names.count(pair[0]) == 1)


def _prose(block: Block) -> Iterator[tuple[int, int]]:
    """Yield the spans of the pieces that are no value and no date, and yet hold a figure or a sentence."""
    for row in block.headings + block.body:
        labels = len(split_row(row)[0])
        for index, piece in enumerate(row.pieces):
            if (
                (piece.figure and index >= labels)
                or piece.is_year
                or piece.text == "-0-"
                or is_time(piece.text)
            ):
                continue
            if _FIGURE_IN_LABEL.search(clean(piece.text)) or piece.text.count(" ") > (3 if index else 20):
                yield piece.start, piece.end
