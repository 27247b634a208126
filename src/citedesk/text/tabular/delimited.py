"""This module cuts into rows the tables whose cells are divided by pipes, tabs, commas or semicolons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citedesk.text.language import Dialect
from citedesk.text.tabular.rows import SYMBOL, Piece, Row, read_piece

_PADDING = ' \t\r\u00a0\u200b\u2003\u2002\ufeff*_`"'
_RULE = re.compile(r"[\s|:+=]*(?:[-=]{3}|:-|-:|-\s?\|\s?-+\s?\|?\s*$)[-\s|:+=]*")
_OPENER = re.compile(rf"\(?\s?(?:{SYMBOL})\s?\(?|\(")
_CLOSERS = frozenset({")", "%", ")%", "%)", ") %", "x", "pts", "bps", "pp", ")pts", ")bps", "years"})
_CELLS = {
    "|": re.compile(r"\|((?:\\\||[^|])*)"),
    "\t": re.compile(r"\t([^\t]*)"),
    ";": re.compile(r';("[^"]{0,500}"|[^;]*)'),
    ",": re.compile(r',("[^"]{0,500}"|[^,]*)'),
}
_QUOTED = re.compile(r'"[^"]{0,500}"')
_GROUPED = re.compile(r"(?<![\d.])\d{1,3},\d{3}(?!\d)")
_TIGHT_COMMA = re.compile(r'(?:^|\D|\d{4}|\.\d{1,9}),["\w$(,-]')
_LIST_ITEM = re.compile(r"\s*(?:[-*•·]|\(?\w{1,2}[.)])\t")


@dataclass(frozen=True, slots=True)
class Line:
    """A line is a line of the text without its line break."""

    start: int
    text: str

    @property
    def end(self) -> int:
        """Return the position after its text."""
        return self.start + len(self.text)


def delimited_runs(lines: list[Line], dialect: Dialect) -> Iterator[tuple[int, int, list[Row]]]:
    """Yield the first line, the line past the last, and the rows of each run of lines with one delimiter."""
    marks = [_delimiter(line.text) for line in lines]
    first = 0
    while first < len(lines):
        mark, last = marks[first], first + 1
        while mark and (following := _next_line(lines, marks, last, mark)):
            last = following + 1
        if mark and last - first > 1:
            found = (_row(line, mark, dialect) for line in lines[first:last])
            rows = [row for row in found if row.pieces]
            if rows and _is_table(rows, lines[first:last], mark):
                yield first, last, rows
        first = last


def _delimiter(line: str) -> str:
    if "|" in line:
        return "|"
    if "\t" in line.rstrip(" \r"):
        return "" if _LIST_ITEM.match(line) or line.count("\t") == line.startswith("\t") else "\t"
    if ";" in line and "; " not in line and not line.rstrip().endswith(";"):
        return ";"
    if "," in line and (", " not in line or '"' in line):
        bare = _QUOTED.sub('"', line)
        if ", " not in bare and _TIGHT_COMMA.search(bare):
            return ","
    return ""


def _next_line(lines: list[Line], marks: list[str], index: int, mark: str) -> int | None:
    """Return the run's next line. An empty row, or a heading such as "Revenues:", may stand between two rows."""
    if marks[index : index + 1] == [mark]:
        return index
    if marks[index + 1 : index + 2] != [mark]:
        return None
    text = lines[index].text.strip()
    if not text:
        same_width = lines[index - 1].text.count(mark) == lines[index + 1].text.count(mark)
        double_spaced = marks[index + 2 : index + 3] != [mark]
        return index + 1 if same_width and (mark != "|" or double_spaced) else None
    return index + 1 if mark != "|" and len(text) < 80 and not text.endswith(".") else None


def _is_table(rows: list[Row], lines: list[Line], mark: str) -> bool:
    if mark == "|" and (lines[0].text.lstrip().startswith("|") or _RULE.fullmatch(lines[1].text)):
        return True
    if mark in ",;" and len({row.width for row in rows if len(row.pieces) > 1}) != 1:
        return False
    if mark == "," and all(_GROUPED.search(line.text) and '"' not in line.text for line in lines):
        return False
    return sum(any(piece.is_value for piece in row.pieces[1:]) for row in rows) * 3 >= len(rows)


def _row(line: Line, mark: str, dialect: Dialect) -> Row:
    if _RULE.fullmatch(line.text) and ("---" in line.text or ":" in line.text or " " not in line.text):
        return Row(line.start, line.end, [])
    # The delimiter put in front lets an empty first cell be found like any other.
    text = mark + line.text
    spans = [cell.span(1) for cell in _CELLS[mark].finditer(text)]
    if mark == "|":
        if line.text.lstrip().startswith("|"):
            spans = spans[1:]
        if line.text.rstrip().endswith("|"):
            spans = spans[:-1]
    cells = []
    for slot, (start, end) in enumerate(spans):
        if content := text[start:end].strip(_PADDING):
            start = line.start + text.index(content, start) - 1
            cells.append(Piece(start, start + len(content), content, left=slot, right=slot + 1))
        elif text[start:end].strip() == "*":
            cells.append(Piece(line.start + start - 1, line.start + end - 1, "*", left=slot, right=slot + 1))
    return Row(line.start, line.end, _joined(cells, dialect), width=len(spans))


def _joined(cells: list[Piece], dialect: Dialect) -> list[Piece]:
    """Return the cells read, with each "$", "(", ")" and "%" that has a cell of its own joined to its number."""
    pieces: list[Piece] = []
    for cell in cells:
        piece = read_piece(cell.text, cell.start, cell.end, dialect)
        piece.left, piece.right = cell.left, cell.right
        while pieces and (whole := _join(pieces[-1], piece, dialect)):
            pieces.pop()
            piece = whole
        pieces.append(piece)
    if any(piece.figure and not piece.is_year for piece in pieces):
        return [piece for piece in pieces if piece.text not in _CLOSERS and not _OPENER.fullmatch(piece.text)]
    return pieces


def _join(one: Piece, other: Piece, dialect: Dialect) -> Piece | None:
    if one.is_value and not one.is_year and other.text in _CLOSERS:
        kept = one
    elif other.is_value and not one.is_value and _OPENER.fullmatch(one.text):
        kept = other
    else:
        return None
    whole = read_piece(f"{one.text} {other.text}", one.start, other.end, dialect)
    whole.left, whole.right, whole.joined = kept.left, kept.right, True
    return whole if whole.is_value else None
