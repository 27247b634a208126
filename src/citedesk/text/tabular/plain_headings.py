"""This module recovers the rows of headings above a table that has no delimiter."""

import re
from itertools import groupby

from citedesk.text.language import Dialect
from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.rows import MARKS, Piece, Row, read_piece
from citedesk.text.tabular.times import CHANGE, MONTH, YEAR, is_time, period_of, years_in

_SPACED = re.compile(r"\S+(?:\s\S+)*")
_ONE_HEADING = re.compile(
    rf"""(?:(?:\w+(?:-\w+)?[\s-](?:months|weeks)|(?:fiscal\s)?(?:years?|quarters?))\s?ended
            (?:\s?{MONTH}\s?\d\d?(?!\d),?)?
      | (?:\d\d?\s(?:de\s)?{MONTH}(?:\sde)?\s{YEAR}|{MONTH}\s?\d\d?(?!\d),?(?:\s?{YEAR})?|{MONTH}\s{YEAR})
      | (?:[qt][1-4]|[1-4][qt]|h[12])(?:\s?(?:fy)?\s?['’]?(?:{YEAR}|\d\d))?|(?:fy|fiscal)\s?(?:{YEAR}|\d\d)
      | \d\d?/\d\d?/\d{{2,4}}|{YEAR}-\d\d-\d\d
      | {YEAR}(?:\s(?:vs\.?|versus|to)\s{YEAR})?[ae]?
      | (?:[$%]\s?|percent(?:age)?\s)?(?:change|variación|var\.|growth)(?:\s%(?!\s?change))?
      | amount | (?<=\s)[$%](?=\s|\Z) | %\sof\s(?:net\s|total\s)?[a-z]+ | total
    )(?!\w){MARKS}""",
    re.X | re.I,
)
_LONGEST = 400


def heading_rows(lines: list[Row], width: int, dialect: Dialect) -> list[Row]:
    """Return the lines above a row of `width` values, with headings cut apart or gathered into rows.

    Lines that hold no heading come back as they are.
    """
    cut = [_cut(line, width, dialect) for line in _with_changes_joined(lines)]
    marked = [index for index, row in enumerate(cut) if _is_heading(row)]
    if not marked:
        return lines
    first, last = marked[0], marked[-1] + 1
    rows: list[Row] = []
    for shape, group in groupby(_with_dates_joined(cut[first:last]), _shape):
        members = list(group)
        if shape and len(members) > 1:
            pieces = [piece for member in members for piece in member.pieces]
            rows.append(Row(members[0].start, members[-1].end, pieces))
        else:
            rows += members
    for row in rows:
        if not row.aligned:
            for piece in row.pieces:
                piece.left = 0
    return rows + _with_changes_joined(lines)[last:]


def _with_changes_joined(lines: list[Row]) -> list[Row]:
    """Return the lines with each "%" joined to the "Change" below it."""
    joined: list[Row] = []
    for line in lines:
        lower = line.pieces[0]
        if joined and joined[-1].pieces[0].text in ("%", "$", "Percent") and _is_change(lower.text):
            upper = joined.pop().pieces[0]
            line = Row(upper.start, line.end, [Piece(upper.start, lower.end, f"{upper.text} {lower.text}")])
        joined.append(line)
    return joined


def with_named_columns(rows: list[Row], width: int) -> list[Row]:
    """Return the rows with the last lines made one row of headings, if there is just one for each column."""
    lowest = rows[-1].pieces if rows else []
    sections = int(len(lowest) == 1 and (lowest[0].text.endswith(":") or is_time(lowest[0].text)))
    last = first = len(rows) - sections
    while first and _may_name_column(rows[first - 1]):
        first -= 1
    dated = any(len(row.pieces) >= width for row in rows[:first])
    if width < 3 or dated or last - first != width:
        return rows
    names = Row(rows[first].start, rows[last - 1].end, [row.pieces[0] for row in rows[first:last]])
    names.pieces[0].left = 0
    return [*rows[:first], names, *rows[last:]]


def _may_name_column(row: Row) -> bool:
    text = row.pieces[0].text
    return (
        len(row.pieces) == 1
        and len(text) < 80
        and not (is_time(text) or _is_note(text) or text.endswith(":"))
    )


def _cut(line: Row, width: int, dialect: Dialect) -> Row:
    """Return a line cut into headings: at wide gaps, or else where one date ends and the next begins."""
    head, *years = line.pieces
    if head.is_value or len(head.text) > _LONGEST:
        return line
    spans = [match.span() for match in _SPACED.finditer(head.text)]
    aligned = len(spans) > 1 or line.aligned or head.left > 8
    if len(spans) == 1 and width > 1:
        found = [match.span() for match in _ONE_HEADING.finditer(head.text)]
        between = _ONE_HEADING.sub("", head.text[found[0][0] :]) if found else ""
        if len(found) + len(years) > 1 and found and not between.strip():
            corner = head.text[: found[0][0]].rstrip()
            spans = [(0, len(corner)), *found] if corner else found
    if len(spans) == 1 and not aligned:
        return line
    pieces = []
    for start, end in spans:
        piece = read_piece(head.text[start:end], head.start + start, head.start + end, dialect)
        piece.left, piece.right = head.left + start, head.left + end
        pieces.append(piece)
    return Row(line.start, line.end, pieces + years, aligned=aligned)


def _is_heading(row: Row) -> bool:
    text = row.pieces[0].text
    return len(row.pieces) > 1 or is_time(text) or _is_change(text) or _is_note(text)


def _is_note(text: str) -> bool:
    return len(text) < 150 and bool(read_note(text)) and (text.startswith("(") or len(text) < 25)


def _is_change(text: str) -> bool:
    return len(text) < 20 and bool(CHANGE.search(text)) and bool(_ONE_HEADING.fullmatch(text))


def _shape(row: Row) -> str:
    """Return the kind of heading that has this line to itself. Neighbours of one kind are one row of headings."""
    text = row.pieces[-1].text
    if len(row.pieces) > 1 and not (len(row.pieces) == 2 and row.pieces[0].is_year):
        return ""
    if _is_change(text) or (is_time(text) and years_in(period_of(text))):
        return "column"
    if is_time(text):
        return "span" if any(name == "span" for name, _ in period_of(text)) else "day"
    return ""


def _with_dates_joined(rows: list[Row]) -> list[Row]:
    """Return the rows with each "June 30," joined to the "2024" below, if days and years take turns."""
    shapes = [_shape(row) for row in rows]
    years = [index for index, row in enumerate(rows) if _is_year_line(row)]
    if len(years) < 2 or not all(index and shapes[index - 1] in ("day", "span") for index in years):
        return rows
    joined: list[Row] = []
    for index, row in enumerate(rows):
        if index in years:
            day, year = joined.pop().pieces[0], row.pieces[0]
            joined.append(Row(day.start, year.end, [Piece(day.start, year.end, f"{day.text} {year.text}")]))
            joined += [Row(piece.start, piece.end, [piece]) for piece in row.pieces[1:]]
        else:
            joined.append(row)
    return joined


def _is_year_line(row: Row) -> bool:
    """Return whether a line is one year, perhaps with the "% Change" of the next column run on."""
    return row.pieces[0].is_year and all(_is_change(piece.text) for piece in row.pieces[1:])
