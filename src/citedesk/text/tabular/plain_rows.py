"""This module cuts lines that have no delimiter into rows: a label, and the values that follow it."""

import re
from collections.abc import Iterator

from citedesk.text.language import Dialect
from citedesk.text.tabular.blocks import has_values, split_row
from citedesk.text.tabular.delimited import Line
from citedesk.text.tabular.rows import NOTHING, SYMBOL, Piece, Row, read_piece
from citedesk.text.tabular.times import MONTH, YEAR, is_time

_TOKEN = re.compile(r"[^\s\u200b]+")
_VALUE_TOKEN = re.compile(
    rf"(?:{SYMBOL}|[-−–+(]){{0,3}}(?:\d(?:[\d.,]{{0,24}}\d)?|\.\d{{1,9}})[-−]?(?:[)%€x*]|[MBK]|bn|m){{0,3}}(?:\(\w\))?\$?"
    rf"|\$?(?:{NOTHING})%?"
)
_OPENER = re.compile(rf"\(?(?:{SYMBOL})\(?|\(")
_CLOSERS = frozenset({")", "%", ")%", "%)", "pts", "bps", "years"})
_LAST_CHARACTERS = frozenset("0123456789)%$€£-–—−*xMBKmnAal(s.")
_LEADS_TO_NUMBER = re.compile(
    rf"(?:^|[\s(—–-])(?:{MONTH}|fiscal|due|fy|q[1-4]|topic|no\."
    rf"|{MONTH}\s?\d\d?,?|of|and|or|to|at|in|through|than|de|del|y|en"
    r"|after|within|over|vs\.?|versus)\Z",
    re.I,
)
_NUMBERED = re.compile(r"\b(?:note|item|level|tier|page|class|series|phase|step|paso|table) \d\d?\Z", re.I)
_SENTENCE_GOES_ON = re.compile(
    r"(?:[=+×÷/*≈]|,\s-?[\d.]{1,16},|\b(?:is|was|were|are|be|by|from|the|a|with|for|about|approximately|totall?ed|reached|rose|fell"
    r"|grew|es|fue|son|un))\Z"
)
LIST_OR_STEP = re.compile(
    r"\s*(?:[-*•+>]\s|\d\d?[.)]\s|[Ss]tep\s\d)|[^=]{0,200}(?:=|[\d)]\s[+×÷/*]\s[$(]?\d)"
)
_LEADER = re.compile(r"(?:\s?\.){3,}\s*\Z")
_SENTENCE_END = re.compile(r"[a-z)%\d]{2}[.?!]\Z")
FOOTNOTE_MARK = re.compile(r"\([1-9]\)")
LONGEST_LINE = 400
_LONGEST_LABEL = 220
_MOST_COLUMNS = 20


def plain_rows(lines: list[Line], dialect: Dialect) -> Iterator[Row]:
    """Yield the rows of these lines, or nothing if no line ends in a value."""
    lines = [
        line for line in lines if line.text.strip(" \t\r\u00a0\u200b-=_") or len(line.text.strip()) in (1, 2)
    ]
    tails = [_values_at_end(line, dialect) for line in lines]
    if not any(tails):
        return
    yield from _rows(lines, tails, dialect)


def _values_at_end(line: Line, dialect: Dialect) -> list[Piece]:
    """Return the values that end a line. The numbers in "June 30, 2024" and "Note 5" are not among them."""
    text = line.text.rstrip()
    if not text or text[-1] not in _LAST_CHARACTERS or len(text) > LONGEST_LINE:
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
    if before.lower().endswith(("year", "año")) and re.fullmatch(YEAR, text[start:end]):
        return True
    if _NUMBERED.search(text, max(start - 10, 0), end):
        return True
    return bool(_LEADS_TO_NUMBER.search(before[-24:])) or bool(
        FOOTNOTE_MARK.fullmatch(text, start, end) and text[end : end + 3].strip().startswith("$")
    )


def _rows(lines: list[Line], tails: list[list[Piece]], dialect: Dialect) -> Iterator[Row]:
    """Yield a row for each line, except that lines of values alone go to the label above them."""
    row: Row | None = None
    open_ended = False
    usual = years = 0  # These count the values of the last row, and the years that have just gone by.
    symbol: Line | None = None
    for index, (line, values) in enumerate(zip(lines, tails, strict=True)):
        text = line.text.strip()
        if _ends_label(line, values, lines[index + 1 : index + 2], tails[index + 1 : index + 2]):
            values = []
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
        is_amount = bool(
            row
            and bare
            and values[0].is_year
            and _fills_row(row, usual, tails[index : index + usual + 1], lines[index : index + usual + 1])
        )
        if row and bare and open_ended and _continues(row, values, is_amount):
            row.pieces += values
            row.end, row.aligned = line.end, False
            continue
        if row:
            yield row
            years = years + 1 if len(row.pieces) == 1 and row.pieces[0].is_year else 0
            if years > 1 or has_values(row, in_body=True):
                usual = min(years or len(split_row(row)[1]), _MOST_COLUMNS)
        row = following
        open_ended = not values or (bare and len(values) == 1) or bool(symbol)
    if row:
        yield row


def _ends_label(
    line: Line, values: list[Piece], next_lines: list[Line], next_values: list[list[Piece]]
) -> bool:
    """Return whether a line's one number is the end of a label, such as a footnote mark, whose values follow."""
    if len(values) != 1 or not next_lines or values[0].is_year or line.text.rstrip().endswith("$"):
        return False
    label, following = line.text[: values[0].left], next_lines[0].text
    if not label.strip() or label.endswith("  "):
        return False
    if _OPENER.fullmatch(following.strip()):
        return True
    return any(not following[: piece.left].strip() and not piece.is_year for piece in next_values[0][:1])


def _fills_row(row: Row, usual: int, tails: list[list[Piece]], lines: list[Line]) -> bool:
    """Return whether the year on the first of these lines is an amount, because the row is short without it."""
    label, values = split_row(row)
    if not label or is_time(label[0].text) or len(values) >= usual or usual < 2:
        return False
    bare = [
        bool(tail) and not line.text[: tail[0].left].strip() for tail, line in zip(tails, lines, strict=True)
    ]
    missing = usual - len(values)
    others = [*values, *(piece for tail in tails[1:missing] for piece in tail)]
    return (
        all(bare[:missing])
        and not any(bare[missing : missing + 1])
        and not all(piece.is_year for piece in others)
    )


def _continues(row: Row, values: list[Piece], is_amount: bool) -> bool:
    """Return whether a line of values alone belongs to the row above. Years that head columns do not."""
    last = row.pieces[-1]
    if values[0].is_year and not is_amount:
        return False
    if last.is_value:
        return len(values) <= 2 or last.is_year
    return not is_prose(last.text) and not LIST_OR_STEP.match(last.text)


def _row(line: Line, values: list[Piece]) -> Row:
    label = line.text[: values[0].left] if values else line.text
    stripped = _LEADER.sub("", label[-LONGEST_LINE:]).strip() if values else label.strip()
    if values and stripped:
        worked = LIST_OR_STEP.match(label) or _SENTENCE_GOES_ON.search(stripped[-20:])
        if worked or (stripped.endswith(":") and len(values) == 1 and not label.endswith("  ")):
            return _row(line, [])
    aligned = bool(values) and "  " in line.text[max(values[0].left - 2, 0) : values[-1].right]
    if not stripped and values:
        return Row(line.start, line.end, list(values), aligned=aligned)
    left = len(label) - len(label.lstrip())
    start = line.start + left
    piece = Piece(start, start + len(stripped), stripped, left=left, right=left + len(stripped))
    return Row(line.start, line.end, [piece, *values], aligned=aligned)


def is_prose(text: str) -> bool:
    """Say whether a line is a sentence, and not a row's label."""
    if len(text) > _LONGEST_LABEL:
        return True
    return bool(_SENTENCE_END.search(text[-3:])) and text.count(" ") > 3
