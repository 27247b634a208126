"""This module finds the tables that have no delimiter: columns set with spaces, and PDF text with a cell a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citedesk.text.language import Dialect
from citedesk.text.tabular.blocks import has_values, split_row
from citedesk.text.tabular.delimited import Line
from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.plain_headings import heading_rows
from citedesk.text.tabular.rows import NOTHING, SYMBOL, Piece, Row, read_piece
from citedesk.text.tabular.times import MONTH, is_time

_TOKEN = re.compile(r"[^\s\u200b]+")
_VALUE_TOKEN = re.compile(
    rf"(?:{SYMBOL}|[-−–+(]){{0,3}}(?:\d(?:[\d.,]{{0,24}}\d)?|\.\d{{1,9}})(?:[)%€x*]|[MBK]|bn|m){{0,3}}(?:\(\w\))?\$?"
    rf"|\$?(?:{NOTHING})%?"
)
_OPENER = re.compile(rf"\(?(?:{SYMBOL})\(?|\(")
_CLOSERS = frozenset({")", "%", ")%", "%)", "pts", "bps", "years"})
_LAST_CHARACTERS = frozenset("0123456789)%$€£-–—−*xMBKmnAal(s.")
_LEADS_TO_NUMBER = re.compile(
    rf"(?:^|[\s(])(?:{MONTH}|notes?|item|level|tier|page|class|series|phase|fiscal|due|fy|q[1-4]|topic|no\.|table"
    rf"|{MONTH}\s?\d\d?,?|of|and|or|to|at|in|through|than|de|del|y|en)\Z",
    re.I,
)
_SENTENCE_GOES_ON = re.compile(
    r"(?:[=+×÷/*≈]|\b(?:is|was|were|are|be|by|from|the|a|with|for|about|approximately|totall?ed|reached|rose|fell"
    r"|grew|es|fue|son|un))\Z"
)
_LIST_OR_STEP = re.compile(r"\s*(?:[-*•+>]\s|\d\d?[.)]\s|[Ss]tep\s\d)|[^=]{0,200}=")
_LEADER = re.compile(r"(?:\s?\.){3,}\s*\Z")
_SENTENCE_END = re.compile(r"[a-z)%\d]{2}[.?!]\Z")
_GAP = re.compile(r"\S+(?: \S+)*")
_LONGEST_LINE = 400
_LONGEST_LABEL = 220
_MOST_LINES_BETWEEN = 40


def plain_runs(lines: list[Line], dialect: Dialect) -> Iterator[list[Row]]:
    """Yield the rows of each table among lines that have no delimiter."""
    lines = [
        line for line in lines if line.text.strip(" \t\r\u00a0\u200b-=_") or len(line.text.strip()) in (1, 2)
    ]
    tails = [_values_at_end(line, dialect) for line in lines]
    if not any(tails):
        return
    run: list[Row] = []
    waiting: list[Row] = []
    for row in _rows(lines, tails, dialect):
        if not has_values(row, in_body=True) or (not run and not has_values(row, in_body=False)):
            waiting.append(row)
            continue
        above = _lines_above(waiting)
        width = len(split_row(row)[1])
        headed = heading_rows(above, width, dialect)
        if run and (len(above) < len(waiting) or (len(above) > 6 and headed == above)):
            yield from _accepted(run)
            run = []
        if not run and headed == above:
            headed = above[-2:]
        run += [*headed, row]
        waiting = []
    yield from _accepted(run)


def _values_at_end(line: Line, dialect: Dialect) -> list[Piece]:
    """Return the values that end a line. The numbers in "June 30, 2024" and "Note 5" are not among them."""
    text = line.text.rstrip()
    if not text or text[-1] not in _LAST_CHARACTERS or len(text) > _LONGEST_LINE:
        return []
    last = text.rsplit(None, 1)[-1]
    if not (_VALUE_TOKEN.fullmatch(last) or last in _CLOSERS or _OPENER.fullmatch(last)):
        return []
    spans: list[tuple[int, int]] = []
    closing = 0
    for token in reversed(list(_TOKEN.finditer(text))):
        word, (start, end) = token[0], token.span()
        if word in _CLOSERS or (word == "€" and not spans):
            closing = closing or end
        elif _OPENER.fullmatch(word):
            if spans and not closing:
                spans[-1] = (start, spans[-1][1])
        elif _VALUE_TOKEN.fullmatch(word):
            spans.append((start, closing or end - word.endswith("$")))
            closing = 0
        else:
            break
    spans.reverse()
    while spans and _belongs_to_label(text, *spans[0]):
        del spans[0]
    pieces = []
    for start, end in spans:
        piece = read_piece(" ".join(text[start:end].split()), line.start + start, line.start + end, dialect)
        if not piece.is_value:
            return []
        piece.left, piece.right = start, end
        pieces.append(piece)
    return pieces


def _belongs_to_label(text: str, start: int, end: int) -> bool:
    before = text[:start].rstrip()
    if not before or start - len(before) > 1:
        return False
    return bool(_LEADS_TO_NUMBER.search(before[-24:])) or bool(
        re.fullmatch(r"\([1-9]\)", text[start:end]) and text[end : end + 3].strip().startswith("$")
    )


def _rows(lines: list[Line], tails: list[list[Piece]], dialect: Dialect) -> Iterator[Row]:
    """Yield a row for each line, except that lines of values alone go to the label above them."""
    row: Row | None = None
    open_ended = False
    symbol: Line | None = None
    for line, values in zip(lines, tails, strict=True):
        text = line.text.strip()
        if _OPENER.fullmatch(text) and row:
            symbol = line
            continue
        if text in _CLOSERS and row and row.pieces[-1].is_value and not row.pieces[-1].is_year:
            last = row.pieces[-1]
            whole = read_piece(
                f"{last.text}{text}", last.start, line.start + len(line.text.rstrip()), dialect
            )
            row.pieces[-1], row.end = whole if whole.is_value else last, line.end
            continue
        if symbol and values and not line.text[: values[0].left].strip():
            opener = symbol.text.split()[-1]
            whole = read_piece(f"{opener}{values[0].text}", values[0].start, values[0].end, dialect)
            values[0] = whole if whole.is_value else values[0]
        symbol = line if values and text.endswith("$") else None
        following = _row(line, values)
        bare = bool(values) and following.pieces[0] is values[0]
        if row and bare and open_ended and _continues(row, values):
            row.pieces += values
            row.end, row.aligned = line.end, False
            continue
        if row:
            yield row
        row = following
        open_ended = not values or (bare and len(values) == 1) or bool(symbol)
    if row:
        yield row


def _continues(row: Row, values: list[Piece]) -> bool:
    """Return whether a line of values alone belongs to the row above. Years that head columns do not."""
    last = row.pieces[-1]
    if values[0].is_year:
        return False
    if last.is_value:
        return len(values) <= 2 or last.is_year
    return not _is_prose(last.text) and not _LIST_OR_STEP.match(last.text)


def _row(line: Line, values: list[Piece]) -> Row:
    label = line.text[: values[0].left] if values else line.text
    stripped = _LEADER.sub("", label[-_LONGEST_LINE:]).strip() if values else label.strip()
    if values and stripped:
        worked = _LIST_OR_STEP.match(label) or _SENTENCE_GOES_ON.search(stripped[-20:])
        if worked or (stripped.endswith(":") and len(values) == 1 and not label.endswith("  ")):
            return _row(line, [])
    aligned = bool(values) and "  " in line.text[max(values[0].left - 2, 0) : values[-1].right]
    if not stripped and values:
        return Row(line.start, line.end, list(values), aligned=aligned)
    left = len(label) - len(label.lstrip())
    start = line.start + left
    piece = Piece(start, start + len(stripped), stripped, left=left, right=left + len(stripped))
    return Row(line.start, line.end, [piece, *values], aligned=aligned)


def _is_prose(text: str) -> bool:
    if len(text) > _LONGEST_LABEL:
        return True
    return bool(_SENTENCE_END.search(text[-3:])) and text.count(" ") > 3


def _lines_above(waiting: list[Row]) -> list[Row]:
    """Return the last of the lines without values that may be part of a table."""
    above: list[Row] = []
    long_lines = 0
    for row in reversed(waiting[-_MOST_LINES_BETWEEN:]):
        text = row.pieces[0].text
        length = sum(len(part) for part in _GAP.findall(text[:_LONGEST_LINE]))
        long_lines = long_lines + 1 if length > 100 else 0
        leads_in = text.endswith(":") and length > 60 and bool(re.search(r"follow|below|siguiente", text))
        if _is_prose(text) or leads_in or long_lines > 2 or _LIST_OR_STEP.match(text):
            break
        above.append(row)
    return above[::-1]


def _accepted(run: list[Row]) -> Iterator[list[Row]]:
    """Yield the run if it is regular enough to be a table, without a page number at its end."""
    while run and (not has_values(run[-1], in_body=True) or _is_page_number(run[-1])):
        run = run[:-1]
    body = [(row, split_row(row)) for row in run if has_values(row, in_body=True)]
    labelled = [(row, values) for row, (label, values) in body if label]
    texts = [piece.text for row in run if not has_values(row, in_body=True) for piece in row.pieces]
    dated = sum(is_time(text) for text in texts)
    announced = dated > 0 or any(read_note(text[:_LONGEST_LINE]) for text in texts)
    wide = sum(len(values) > 1 for _, values in labelled)
    set_out = sum(row.aligned or values[0].start - row.start > values[0].left for row, values in labelled)
    if wide > 1 or (wide and dated > 1) or (announced and (set_out > 1 or len(labelled) > 2)) or set_out > 3:
        yield _without_page_numbers(run)


def _is_page_number(row: Row) -> bool:
    return len(row.pieces) == 1 and row.pieces[0].text.isdecimal() and len(row.pieces[0].text) < 4


def _without_page_numbers(run: list[Row]) -> list[Row]:
    """Return the rows without the page number that a page's last row takes for one more value."""
    counts = [len(split_row(row)[1]) for row in run]
    usual = max(counts[:-1], default=0)
    last = run[-1].pieces[-1]
    if usual and counts[-1] == usual + 1 and last.text.isdecimal() and len(last.text) < 4:
        run[-1] = replace(run[-1], pieces=run[-1].pieces[:-1], end=run[-1].pieces[-2].end)
    return [row for row in run if not _is_page_number(row)]
