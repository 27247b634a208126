"""This module tells a table's headings from its body, and parts tables that were run together."""

import re
from dataclasses import dataclass, field, replace

from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.rows import Piece, Row
from citedesk.text.tabular.times import CHANGE, is_time

_SPAN = re.compile(r"\d\d?\s(?:months|weeks|meses)", re.I)
_YEAR_LABEL = re.compile(
    r"(?:fiscal\s)?years?|fiscal|período|periodo|año|ejercicio|item|metric|concepto", re.I
)
_ROW_OF_DATES = re.compile(r"(?:maturity|expiry|expiration|grant|issue|vesting) dates?|maturity", re.I)


@dataclass(slots=True)
class Block:
    """A block is one set of headings with the rows beneath it."""

    headings: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)


def split_row(row: Row) -> tuple[list[Piece], list[Piece]]:
    """Return the pieces that label a row of the body, and the rest from its first value on."""
    pieces = row.pieces
    first = 1 if pieces[0].is_year and len(pieces) > 1 else 0
    while first < len(pieces) and not pieces[first].is_value:
        first += 1
    return pieces[:first], pieces[first:]


def names_years(row: Row, *, in_body: bool) -> bool:
    """Return whether a row's numbers are years that head columns, and not amounts such as 2019."""
    numbers = [piece for piece in row.pieces if piece.figure]
    if not numbers or not all(piece.is_year for piece in numbers):
        return False
    if len(numbers) == 1 and any(piece.is_value and not piece.figure for piece in row.pieces):
        return False
    label = row.pieces[0]
    if label.is_year or is_time(label.text) or read_note(label.text) or _YEAR_LABEL.fullmatch(label.text):
        return True
    years = sorted({int(piece.text[:4]) for piece in numbers})
    if len(years) == 1:
        return not in_body
    return years[-1] - years[0] < (len(years) if in_body else 6 * len(years))


def has_values(row: Row, *, in_body: bool) -> bool:
    """Return whether a row belongs to the body by its numbers or its dashes."""
    values = split_row(row)[1]
    if not values or names_years(row, in_body=in_body):
        return False
    if in_body:
        return True
    # Among headings, "$000" is a scale, and "12 months" a span.
    return not all(_may_head(piece) for piece in values)


def _may_head(piece: Piece) -> bool:
    if not piece.is_value or piece.is_year or _SPAN.fullmatch(piece.text):
        return True
    return piece.text.endswith(("000", "000)")) and not (piece.figure and piece.figure.value)


def split_blocks(rows: list[Row]) -> list[Block]:
    """Return the blocks of a run of rows. A row of headings after the body starts another."""
    blocks = [Block()]
    waiting: list[Row] = []
    for row in rows:
        block = blocks[-1]
        if not has_values(row, in_body=bool(block.body)):
            waiting.append(_as_heading(row))
            continue
        count = _count_headings(waiting, first=not block.body)
        if count and block.body:
            block = Block()
            blocks.append(block)
        block.headings += waiting[:count]
        block.body += [*waiting[count:], row]
        waiting = []
    blocks[-1].body += waiting
    return blocks


def _count_headings(rows: list[Row], *, first: bool) -> int:
    """Return how many of the rows without values that stand above a row with values are column headings."""
    count = 0
    for index, row in enumerate(rows, 1):
        texts = [piece.text for piece in row.pieces]
        if not first and _ROW_OF_DATES.fullmatch(texts[0]) and any(map(is_time, texts[1:])):
            break
        if first:
            heads = len(texts) > 1 or row.pieces[0].left > 0 < row.width or _is_note_or_time(texts[0], count)
        else:
            dated = sum(is_time(text) for text in texts)
            unlabelled = row.width > 0 and row.pieces[0].left > 0
            short = all(len(text) < 80 for text in texts)
            heads = len(texts) > 1 and short and (dated > 1 or unlabelled or _names_columns(texts, dated))
            heads = heads or (count == index - 1 > 0 and (len(texts) > 1 or bool(read_note(texts[0]))))
            heads = heads or (dated == 1 and unlabelled)
        if heads:
            count = index
    return count


def _is_note_or_time(text: str, headings: int) -> bool:
    if is_time(text):
        return not headings
    return bool(read_note(text)) and (text.startswith("(") or len(text) < 25)


def _names_columns(texts: list[str], dated: int) -> bool:
    if read_note(texts[0]) or any(CHANGE.search(text) for text in texts[1:]):
        return True
    return len(texts) > 2 and not dated and not any(char.isdigit() for text in texts[1:] for char in text[:1])


def _as_heading(row: Row) -> Row:
    return replace(row, pieces=[replace(piece, figure=None, is_value=False) for piece in row.pieces])
