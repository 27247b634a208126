"""This module finds a block's columns, puts each value in one, and puts the headings over them."""

import re
from collections import Counter
from dataclasses import dataclass, field

from citedesk.text.tabular.blocks import Block, split_row
from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.rows import Piece, Row
from citedesk.text.tabular.spans import groupings, spread_lowest
from citedesk.text.tabular.times import CHANGE, is_time, period_of, years_in
from citedesk.text.tabular.units import Measure, wording_of

_UNIFORM = (Measure.AMOUNT, Measure.PERCENTAGE, Measure.RATE, Measure.RATIO)
_MOST_HEADING_ROWS = 12
_MOST_COLUMNS = 200
_ONLY_A_NOTE = re.compile(r"\(|(?:dollars? |[$€£] ?)?(?:amounts )?(?:in|en) ", re.I)
_PART_OF_CHANGE = re.compile(r"[$%€£]|amount|percent(?:age)?|dollars?", re.I)


@dataclass(slots=True)
class Columns:
    """These are a block's columns of values."""

    count: int
    extents: list[tuple[int, int]] = field(default_factory=list)
    """These give each column's left and right, where the layout keeps positions."""
    headings: list[list[str]] = field(default_factory=list)
    """These are each column's headings from the top down."""
    shared: list[str] = field(default_factory=list)
    """These are the headings that stand over the whole table, or in its corner."""

    def place(self, values: list[Piece]) -> list[int | None]:
        """Return the column of each of a row's values, or None for each if that cannot be told."""
        if len(values) == self.count:
            return list(range(self.count))
        if self.extents:
            return [self.under(piece) for piece in values]
        for wanted in (_is_level, _is_dated):
            kept: list[int | None] = [i for i, texts in enumerate(self.headings) if wanted(texts)]
            if len(kept) == len(values) > 1:
                return kept  # The row leaves out its changes, or its reference to a note.
        return [None] * len(values)

    def under(self, piece: Piece) -> int | None:
        """Return the one column that a piece overlaps."""
        found = [
            i for i, (left, right) in enumerate(self.extents) if left < piece.right and piece.left < right
        ]
        return found[0] if len(found) == 1 else None


def _is_level(headings: list[str]) -> bool:
    return not any(CHANGE.search(text) or text.lower() in ("note", "notes", "nota") for text in headings)


def _is_dated(headings: list[str]) -> bool:
    return _is_level(headings) and not any("%" in text for text in headings)


def find_columns(block: Block) -> Columns:
    """Return the columns of a block with their headings."""
    filled = [(row, values) for row in block.body if (values := split_row(row)[1])]
    counts = Counter(len(values) for _, values in filled)
    if not counts or max(counts) > _MOST_COLUMNS:
        return Columns(0)
    rows = block.headings[-_MOST_HEADING_ROWS:]
    extents = _extents(filled, max(counts))
    columns = Columns(len(extents) or _count(counts, rows), extents)
    columns.headings = [[] for _ in range(columns.count)]
    width = filled[0][0].width
    full = next((values for _, values in filled if len(values) == columns.count), [])
    units = [piece.figure.unit if piece.figure else "" for piece in full]
    for index, row in reversed(list(enumerate(rows))):
        above = [piece.text for piece in rows[index - 1].pieces] if index else []
        placed = bool(extents) and row.width == width and (width > 0 or row.aligned)
        _add_headings(columns, row, placed, above, units)
    _share_lone_note(columns, {row.pieces[-1].text for row in rows if _has_one_heading(row)})
    return columns


def _has_one_heading(row: Row) -> bool:
    return len(row.pieces) == 1 or (len(row.pieces) == 2 and row.pieces[0].left == 0)


def _share_lone_note(columns: Columns, alone: set[str]) -> None:
    """Give the whole table the one note that stands over a column, unless it is that column's own.

    `alone` has the headings that have a row to themselves.
    """
    notes = [(texts, text, note) for texts in columns.headings for text in texts if (note := read_note(text))]
    if len(notes) != 1:
        return
    texts, text, note = notes[0]
    measures = [wording_of(" ".join(each), column=True).measure for each in columns.headings]
    uniform = all(measure in _UNIFORM for measure in measures)
    if not _ONLY_A_NOTE.match(text):
        # "Payments due by period (in millions)" is a title if it stands above a full row of headings.
        spans = uniform and text in alone and text != texts[-1] and all(columns.headings)
    elif uniform or text not in alone or note.shares_only:
        spans = uniform
    else:
        under = wording_of(" ".join(each for each in texts if each != text), column=True).measure
        may_be_own = under in (Measure.SHARES, Measure.COUNT) or texts is columns.headings[-1]
        spans = bool(note.currency or note.exceptions) or not may_be_own
    if spans:
        texts.remove(text)
        columns.shared.append(text)


def _count(counts: Counter[int], headings: list[Row]) -> int:
    """Return the number of columns. A stray row with more values than there are headings does not set it."""
    common, most = counts.most_common(1)[0][0], max(counts)
    dated = max((sum(is_time(piece.text) for piece in row.pieces) for row in headings), default=0)
    headed = any(len(row.pieces) > most or len(row.pieces) == most > common + 1 for row in headings)
    headed = headed or any(
        len(row.pieces) == most and not _may_be_corner(row.pieces[0].text) for row in headings
    )
    if counts[most] * 5 < counts[common] and not headed and dated < most:
        most = common
    named = [
        sum(bool(is_time(piece.text) and years_in(period_of(piece.text))) for piece in row.pieces)
        for row in headings
    ]
    for count in named:
        widest = all(len(row.pieces) <= count + 1 for row in headings)
        changes = any(CHANGE.search(piece.text) for row in headings for piece in row.pieces)
        if counts[count] > counts[most] and widest and not changes and count > 1:
            return count
    return min(max([most, *named]), _MOST_COLUMNS)


def _may_be_corner(text: str) -> bool:
    return bool(_ONLY_A_NOTE.match(text)) or wording_of(text, column=True).measure is Measure.AMOUNT


def _extents(filled: list[tuple[Row, list[Piece]]], most: int) -> list[tuple[int, int]]:
    """Return where each column lies, if every row keeps to the same positions."""
    widths = {row.width for row, _ in filled}
    if len(widths) != 1 or (widths == {0} and not all(row.aligned for row, _ in filled)):
        return []
    extents: list[tuple[int, int]] = []
    for left, right in sorted({(piece.left, piece.right) for _, values in filled for piece in values}):
        if extents and left < extents[-1][1]:
            extents[-1] = (extents[-1][0], max(right, extents[-1][1]))
        else:
            extents.append((left, right))
    tidy = widths != {0} and not any(piece.joined for _, values in filled for piece in values)
    return extents if len(extents) == most or (tidy and most < len(extents) <= _MOST_COLUMNS) else []


def _add_headings(columns: Columns, row: Row, placed: bool, above: list[str], units: list[str]) -> None:
    """Put one row of headings over those that the columns have.

    `above` is the next row up, and `units` are those that the body's first full row prints.
    """
    pieces = row.pieces
    if placed:
        corner = [piece for piece in pieces if piece.right <= columns.extents[0][0] and piece.left == 0]
        if row.width:
            corner = [piece for piece in pieces if piece.right <= columns.extents[0][0]]
            if len(pieces) - bool(pieces[0].left == 0) == columns.count:
                corner = [piece for piece in corner if piece.left == 0]
    else:
        corner = pieces[: _count_corner(pieces, columns)]
    columns.shared[:0] = [piece.text for piece in corner]
    pieces = pieces[len(corner) :]
    notes = [piece for piece in pieces if _ONLY_A_NOTE.match(piece.text) and read_note(piece.text)]
    if not placed and len(notes) == 1 and len(pieces) < columns.count:
        columns.shared.append(notes[0].text)
        return
    texts = [piece.text for piece in pieces]
    if not texts:
        return
    spread: list[str] | None
    if len(texts) == columns.count:
        spread = texts
    elif placed:
        spread = _spread_by_position(pieces, columns)
    elif not any(columns.headings) and len(texts) > 1:
        spread = spread_lowest(texts, columns.count, above, units)
    else:
        spread = _spread(texts, columns)
    if spread is None:
        if len(set(texts)) == 1:
            columns.shared.insert(0, texts[0])
        return
    if len(texts) < columns.count and any(
        years_in(period_of(text)) and text in below
        for text, below in zip(spread, columns.headings, strict=True)
    ):
        # The same dates came twice, so these are two halves of one row, and neither spans anything.
        columns.headings = [[] for _ in spread]
        return
    for headings, text in zip(columns.headings, spread, strict=True):
        if text:
            headings.insert(0, text)


def _count_corner(pieces: list[Piece], columns: Columns) -> int:
    """Return how many of a ragged row's first headings stand over the labels."""
    first = pieces[0].text
    if len(pieces) > columns.count:
        return len(pieces) - columns.count
    if len(pieces) == 1 or pieces[0].left > 0:
        return 0
    if read_note(first) and not read_note(pieces[1].text) and not years_in(period_of(first)):
        return int(first.startswith("(") or len(pieces) < columns.count or is_time(pieces[1].text))
    dated = all(years_in(period_of(piece.text)) for piece in pieces[1:])
    return int(dated and not years_in(period_of(first)) and len(pieces) < columns.count)


def _spread(texts: list[str], columns: Columns) -> list[str] | None:
    """Return the heading of each column, where a row has fewer headings than there are columns."""
    count = columns.count
    below = [" ".join(headings) for headings in columns.headings]
    if len(texts) == 1:
        return None
    for sizes in groupings(columns.headings) if any(below) else []:
        if len(sizes) == len(texts):
            return [text for text, size in zip(texts, sizes, strict=True) for _ in range(size)]
    dated = [index for index, text in enumerate(below) if is_time(text)]
    if len(dated) == len(texts) and all(is_time(text) for text in texts):
        above = dict(zip(dated, texts, strict=True))
        return [above.get(index, "") for index in range(count)]
    if count % len(texts) == 0 and all(is_time(text) for text in texts) and len(dated) in (0, count):
        return [text for text in texts for _ in range(count // len(texts))]
    return None


def _spread_by_position(pieces: list[Piece], columns: Columns) -> list[str] | None:
    """Return the heading of each column, where a heading's place shows roughly what it spans."""
    texts = [piece.text for piece in pieces]
    places = [columns.under(piece) for piece in pieces]
    below = [" ".join(headings) for headings in columns.headings]
    if len(texts) == 1:
        own = places[0] is not None and not is_time(texts[0])
        if own and read_note(texts[0]):
            return [texts[0] if i == places[0] else "" for i in range(columns.count)]
        if not own or (is_time(below[places[0] or 0]) and not CHANGE.search(texts[0])):
            return None
    for sizes in groupings(columns.headings) if any(below) else []:
        owners = [index for index, size in enumerate(sizes) for _ in range(size)]
        if len(sizes) == len(texts) and all(at is None or owners[at] == i for i, at in enumerate(places)):
            return [texts[owner] for owner in owners]
    if None in places:
        return _spread(texts, columns)
    spread = [""] * columns.count
    for place, text in zip(places, texts, strict=True):
        spread[place or 0] = text
    size, rest = divmod(columns.count, len(texts))
    if not rest and not any(below) and is_time(texts[0]) and places == list(range(0, columns.count, size)):
        return [text for text in texts for _ in range(size)]  # Each is followed by as many blank cells.
    for index in range(1, columns.count):
        before = spread[index - 1]
        spans = is_time(before) or (CHANGE.search(before) and _PART_OF_CHANGE.fullmatch(below[index]))
        if (
            not spread[index]
            and spans
            and below[index]
            and places[0] == 0
            and not CHANGE.search(below[index])
        ):
            spread[index] = before
    return spread
