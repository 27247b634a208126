"""This module finds the tables that have no delimiter: columns set with spaces, and PDF text with a cell a line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from citedesk.text.language import Dialect
from citedesk.text.tabular.blocks import has_values, split_row
from citedesk.text.tabular.delimited import Line
from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.plain_headings import heading_rows, with_named_columns
from citedesk.text.tabular.plain_rows import FOOTNOTE_MARK, LIST_OR_STEP, LONGEST_LINE, is_prose, plain_rows
from citedesk.text.tabular.rows import Row
from citedesk.text.tabular.times import is_time

_GAP = re.compile(r"\S+(?: \S+)*")
_MOST_LINES_BETWEEN = 40


def plain_runs(lines: list[Line], dialect: Dialect) -> Iterator[list[Row]]:
    """Yield the rows of each table among lines that have no delimiter."""
    run: list[Row] = []
    waiting: list[Row] = []
    for row in plain_rows(lines, dialect):
        if not has_values(row, in_body=True) or (not run and not has_values(row, in_body=False)):
            waiting.append(row)
            continue
        if not run and len(row.pieces) == 2 and FOOTNOTE_MARK.fullmatch(row.pieces[1].text):
            waiting.append(replace(row, pieces=row.pieces[:1]))
            continue
        above = _lines_above(waiting)
        width = len(split_row(row)[1])
        headed = heading_rows(above, width, dialect)
        if run and (len(above) < len(waiting) or (len(above) > 6 and headed == above)):
            yield from _accepted(run)
            run = []
        if not run:
            headed = with_named_columns(headed if headed != above else above[-width - 1 :], width)
        run += [*headed, row]
        waiting = []
    yield from _accepted(run)


def _lines_above(waiting: list[Row]) -> list[Row]:
    """Return the last of the lines without values that may be part of a table."""
    above: list[Row] = []
    long_lines = 0
    for row in reversed(waiting[-_MOST_LINES_BETWEEN:]):
        text = row.pieces[0].text
        length = sum(len(part) for part in _GAP.findall(text[:LONGEST_LINE]))
        long_lines = long_lines + 1 if length > 100 else 0
        leads_in = text.endswith(":") and length > 60 and bool(re.search(r"follow|below|siguiente", text))
        leads_in = leads_in or "he following table" in text
        if is_prose(text) or leads_in or long_lines > 2 or LIST_OR_STEP.match(text):
            break
        above.append(row)
    return above[::-1]


def _accepted(run: list[Row]) -> Iterator[list[Row]]:
    """Yield the run if it is regular enough to be a table, without a page number at its end."""
    while run and (not has_values(run[-1], in_body=True) or _is_page_number(run[-1])):
        run.pop()
    body = [(row, *split_row(row)) for row in run if has_values(row, in_body=True)]
    labelled = [(row, label[0], values) for row, label, values in body if label]
    headings = [piece.text for row in run if not has_values(row, in_body=True) for piece in row.pieces]
    dated = sum(is_time(text) for text in headings)
    announced = dated > 0 or any(read_note(text[:LONGEST_LINE]) for text in headings)
    summed = any(label.is_year or label.text.lower().startswith("total") for _, label, _ in labelled)
    wide = sum(len(values) > 1 for _, _, values in labelled)
    set_out = sum(row.aligned or values[0].start - row.start > values[0].left for row, _, values in labelled)
    between = sum(row.start > body[0][0].start for row in run) - len(body) if body else 0
    if not wide and between > 2 * len(labelled):
        return  # A few numbers are strewn among lines of text, as on a cover page.
    regular = wide > 1 or (wide > 0 and dated > 1) or set_out > 3
    if regular or ((announced or summed) and (set_out > 1 or len(labelled) > 2)):
        yield list(_with_totals_apart(_without_page_numbers(_without_marks(run))))


def _without_marks(run: list[Row]) -> list[Row]:
    """Return the rows without each "(1)" after a label that makes its row one value too long."""
    widths, marked = set(), {}
    for index, row in enumerate(run):
        values = split_row(row)[1]
        if not has_values(row, in_body=True):
            widths.add(sum(is_time(piece.text) for piece in row.pieces))
        elif len(values) > 2 and FOOTNOTE_MARK.fullmatch(values[0].text):
            marked[index] = values
        else:
            widths.add(len(values))
    rows = list(run)
    for index, values in marked.items():
        if len(values) - 1 in widths and len(values) not in widths:
            rows[index] = replace(
                run[index], pieces=[piece for piece in run[index].pieces if piece is not values[0]]
            )
    return rows


def _with_totals_apart(run: list[Row]) -> Iterator[Row]:
    """Yield the rows, parting a total that has no label from the row that it ran on from."""
    counts = Counter(len(split_row(row)[1]) for row in run if has_values(row, in_body=True))
    usual = counts.most_common(1)[0][0] if counts else 0
    for row in run:
        label, values = split_row(row)
        if (
            len(values) == 2 * usual > 2
            and row.end - row.start > values[-1].right + 2 * usual
            and counts[usual] > 2 * counts[2 * usual]
        ):
            yield Row(row.start, values[usual - 1].end, label + values[:usual])
            yield Row(values[usual].start, row.end, values[usual:])
        else:
            yield row


def _is_page_number(row: Row) -> bool:
    return len(row.pieces) == 1 and row.pieces[0].text.isdecimal() and len(row.pieces[0].text) < 4


def _without_page_numbers(run: list[Row]) -> list[Row]:
    """Return the rows without the page number that a page's last row takes for one more value."""
    counts = [len(split_row(row)[1]) for row in run if has_values(row, in_body=True)]
    usual = max(counts[:-1], default=0)
    last = run[-1].pieces[-1]
    on_own_line = last.start - run[-1].start > last.left
    if usual and on_own_line and counts[-1] == usual + 1 and last.text.isdecimal() and len(last.text) < 4:
        run[-1] = replace(run[-1], pieces=run[-1].pieces[:-1], end=run[-1].pieces[-2].end)
    return [row for row in run if not _is_page_number(row)]
