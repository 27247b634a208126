"""A simple oracle, which finds a sentence's figures in a table. It shares no code with the checker."""

import re
from itertools import permutations
from typing import NamedTuple

from benchmarks.checker_natural.figures import NUMBER, SCALES, YEAR, figures_in

SCALE_NOTES = {
    "thousand": r"thousands|in thousand|['’$£€(] ?000|000s",
    "million": r"millions|in million|[$€£] ?['’]?m(?:illion)?\b|(?:USD|EUR|RMB) ?m(?:illion)?\b",
    "billion": r"billions|[$€£] ?b(?:n|illion)\b",
}
_CELL = re.compile(rf"(?:Up|Down)?[-−–+($€£\s]*({NUMBER})[\s)%]*(?:pts)?")
_COMMON_WORDS = {"and", "the", "for", "from", "net", "other", "total", "with", "year", "per", "end", "ended"}
_COUNT_IN_WORDS = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|half|double\w*|nil|zero)\b"
    r"(?!(?: and \w+)?[- ](?:month|week))",
    re.I,
)


class Cell(NamedTuple):
    row: int
    column: int
    value: float
    """A cell's sign is not read, since brackets as often mark an expense as a fall."""
    is_percent: bool
    year: str | None


class Match(NamedTuple):
    """A figure is a cell, or the change to that cell from another in its row."""

    cell: Cell
    base: Cell | None = None


class Table:
    """This is a source of one table with pipes between its cells, and the lines that introduce it."""

    def __init__(self, source):
        lines = [line for line in source.splitlines() if line.startswith("|") and "---" not in line]
        rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
        scales = [scale for scale, note in SCALE_NOTES.items() if re.search(note, source, re.I)]
        self.scale = scales[0] if len(scales) == 1 else None
        self.years = set(YEAR.findall(source))
        self.labels = [_words(row[0]) for row in rows]
        self.cells, self._changes = [], []
        column_years = {}
        for index, row in enumerate(rows):
            in_row = []
            for column, text in enumerate(row[1:], 1):
                if years := YEAR.findall(text):
                    column_years[column] = years[0] if len(years) == 1 else None
                elif found := _CELL.fullmatch(text):
                    value = float(found[1].replace(",", ""))
                    in_row.append(Cell(index, column, value, "%" in text, column_years.get(column)))
            self.cells += in_row
            self._changes += [Match(*pair) for pair in permutations(in_row, 2) if _is_change(*pair)]

    def matches(self, figure):
        """Return every cell, and every change along a row, that the figure is a rounding of."""
        found = [Match(cell) for cell in self.cells if self._is_cell(figure, cell)]
        for cell, base in self._changes:
            change = cell.value - base.value
            if figure.is_percent and not cell.is_percent:
                is_match = base.value > 0 and figure.is_rounding_of(100 * change / base.value)
            else:
                is_match = self._is_cell(figure, cell._replace(value=change))
            if is_match:
                found.append(Match(cell, base))
        return found

    def divisors(self, figure):
        """Return what a cell may be divided by to give the figure. A table that states no scale may have any."""
        if not figure.scale:
            return [1, 1 / SCALES[self.scale]] if self.scale and figure.value >= 1000 else [1]
        scales = [SCALES[self.scale]] if self.scale else [1, 1e3, 1e6]
        return [SCALES[figure.scale] / scale for scale in scales]

    def words_shared(self, row, sentence):
        return len(self.labels[row] & _words(sentence))

    def _is_cell(self, figure, cell):
        if cell.is_percent and not figure.is_percent and (figure.currency or figure.scale):
            return False
        return any(figure.is_rounding_of(cell.value / divisor) for divisor in self.divisors(figure))


def support(sentence, table):
    """Return where the table has each of the sentence's figures, or nothing if it does not have them all.

    A short figure is easily in a table by chance. So one figure must have three significant digits, and each must
    be long, or be in a row that the sentence names or that another of its figures is in.
    """
    figures = figures_in(sentence)
    if not any(figure.significant_digits >= 3 for figure in figures) or _COUNT_IN_WORDS.search(sentence):
        return {}
    if table.years and not table.years.issuperset(YEAR.findall(sentence)):
        return {}
    candidates = {figure: table.matches(figure) for figure in figures}
    found = {}
    for figure, matches in candidates.items():
        rows_of_others = {
            match.cell.row
            for other in figures
            if other.number != figure.number and max(other.significant_digits, figure.significant_digits) >= 3
            for match in candidates[other]
        }
        found[figure] = [
            match
            for match in matches
            if match.cell.row in rows_of_others or _stands_alone(figure, match, sentence, table)
        ]
    return found if all(found.values()) else {}


def _stands_alone(figure, match, sentence, table):
    shared, label = table.words_shared(match.cell.row, sentence), table.labels[match.cell.row]
    if figure.significant_digits >= 4:
        return True
    if figure.significant_digits == 3:
        return shared > 0 or (not label and match.base is None)
    return figure.significant_digits == 2 and shared > len(label) / 2


def _is_change(cell, base):
    """Say whether two cells of a row are the same measure, a year apart."""
    if cell.is_percent != base.is_percent or not cell.year or not base.year:
        return False
    return int(cell.year) - int(base.year) == 1 and abs(cell.column - base.column) <= 3


def _words(text):
    return {
        word.rstrip("s")[:6] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in _COMMON_WORDS
    }
