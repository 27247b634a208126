"""This module finds the tables in a sheet, and says which of them list positions."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import shorten

from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cells import currency_code, is_empty, is_number, mark_of, numbers_in
from citedesk.ingest.holdings.headings import activity_headings, has_valuation, match_headings
from citedesk.ingest.holdings.options import ReadingOptions, bad_holdings
from citedesk.ingest.holdings.sheets import Row, Sheet
from citedesk.records.portfolio import Skipped

AMOUNTS = ("shares", "value", "weight")
"""A position is given by one of these fields."""
_NUMERIC = (*AMOUNTS, "price", "base_value", "cost", "average_cost", "total", "cash")
_ROW_KINDS = ("header", "data", "total", "subtotal", "notes")
_LONGEST_EXCERPT = 60


@dataclass(eq=False)
class Table:
    """A table is a header and the rows under it. Rows that stand under no header make a table with none."""

    sheet: Sheet
    options: ReadingOptions
    line: int
    headings: list[str] = field(default_factory=list)
    section: str = ""
    """This is the name that a statement puts at the start of each of the table's lines."""
    rows: list[Row] = field(default_factory=list)
    total_lines: set[int] = field(default_factory=set)
    """The statement itself marks these lines as totals."""

    @cached_property
    def places(self) -> dict[str, int]:
        """Return each field's column. Use it only once the table has all its rows."""
        places = match_headings(self.headings, self.options.headings)
        value = places.get("value")
        unnamed = [place for place, heading in enumerate(self.headings) if not heading]
        if value is not None and unnamed and "currency" not in places:
            # One heading can span two columns: a currency and an amount, in either order.
            beside = value + 1 if value + 1 in unnamed else unnamed[0]
            if self._holds_currencies(value):
                places |= {"currency": value, "value": beside}
            elif self._holds_currencies(beside):
                places["currency"] = beside
        if "amount" in places:
            places.setdefault("shares" if "value" in places else "value", places["amount"])
        return places

    def heading(self, name: str) -> str:
        """Return a field's heading as the file wrote it."""
        return self.headings[self.places[name]] if name in self.places else ""

    def text(self, row: Row, name: str) -> str:
        """Return a row's cell for a field, which is empty if it says nothing."""
        cell = row.cell(self.places.get(name))
        return "" if is_empty(cell) else cell

    def numbers(self, cells: list[str], heading: str) -> list[float | None]:
        """Return the numbers in cells of one column. Its own decimal mark comes before its neighbours'."""
        if not any(cells):
            return [None] * len(cells)
        mark = self.options.decimal or self.sheet.decimal or mark_of(cells) or self._usual_mark
        return numbers_in(cells, mark, heading)

    def place_of(self, line: int) -> str:
        """Return a line's place in words, for a message."""
        return f"line {line} of sheet {self.sheet.name!r}" if self.sheet.name else f"line {line}"

    def skipped_row(self, row: Row, reason: str, label: str = "") -> Skipped:
        """Return the record of one row that is passed over."""
        text = label or " ".join(cell for cell in row.cells if not is_empty(cell))
        return Skipped(
            line=row.line,
            sheet=self.sheet.name,
            text=shorten(text, _LONGEST_EXCERPT, placeholder="…"),
            reason=reason,
        )

    def skipped_whole(self, reason: str, rows: int) -> Skipped:
        """Return the record of this table's being passed over."""
        text = shorten(
            self.section or ", ".join(filter(None, self.headings)), _LONGEST_EXCERPT, placeholder="…"
        )
        return Skipped(line=self.line, sheet=self.sheet.name, text=text, reason=reason, rows=rows)

    @cached_property
    def _usual_mark(self) -> str | None:
        """Return the mark that the table's amounts show, or else the one that commas between cells imply."""
        amounts = [self.places[name] for name in _NUMERIC if name in self.places]
        mark = mark_of(row.cell(place) for row in self.rows for place in amounts)
        if mark or self.sheet.delimiter != ",":
            return mark
        has_commas = any("," in cell and is_number(cell) for row in self.rows for cell in row.cells)
        return None if has_commas and words.COMMA_DECIMAL_HEADINGS.search(" ".join(self.headings)) else "."

    def _holds_currencies(self, place: int) -> bool:
        cells = [row.cell(place) for row in self.rows]
        return any(map(currency_code, cells)) and not any(map(is_number, cells))


def find_tables(sheet: Sheet, options: ReadingOptions) -> list[Table]:
    """Return a sheet's tables, which between them have every row that is not blank."""
    loose = Table(sheet, options, line=1)
    tables, current, after_gap = [loose], loose, False
    sections: dict[str, Table] = {}
    framed = any(row.cell(0) == words.FRAMING[0] for row in sheet.rows[:3])
    sectioned = any(row.cell(1).lower() == "data" or row.cell(0).lower() == "data" for row in sheet.rows)
    sectioned = sectioned and any(_section_of(row)[1] == "header" for row in sheet.rows)
    for row in sheet.rows:
        if not any(row.cells):
            after_gap = True
            continue
        section, kind = _section_of(row) if sectioned else ("", "")
        if framed and row.cell(0) in words.FRAMING:
            loose.rows.append(row)
        elif kind:
            key = section.casefold()
            if kind == "header" or key not in sections:
                sections[key] = Table(
                    sheet, options, row.line, row.cells[2:] if kind == "header" else [], section
                )
                tables.append(sections[key])
            if kind != "header":
                sections[key].rows.append(Row(row.line, row.cells[2:]))
            if kind in ("total", "subtotal"):
                sections[key].total_lines.add(row.line)
        elif _is_header(row, current, after_gap):
            if current.rows and len(list(filter(None, current.rows[-1].cells))) == 1 and current is not loose:
                loose.rows.append(current.rows.pop())  # the new table's title
            current = Table(sheet, options, row.line, row.cells)
            tables.append(current)
        else:
            current.rows.append(row)
        after_gap = False
    return [table for table in tables if table.rows or table.headings]


def lists_securities(table: Table) -> bool:
    """Return whether the table has a column that identifies securities, and one that says how much of each."""
    fields = table.places.keys()
    return not fields.isdisjoint(("ticker", "isin")) and not fields.isdisjoint(AMOUNTS)


def sign_of_history(table: Table) -> str | None:
    """Return what shows that a table lists events and not positions, or None if nothing does."""
    valued = has_valuation(table.headings)
    mapped = {heading.casefold() for heading in table.options.headings.values()}
    events = [heading for heading in activity_headings(table.headings) if heading.casefold() not in mapped]
    if "average_cost" in table.places:  # a list of lots says when each was bought, and for what fee
        events = [heading for heading in events if not words.LOT_HEADING.fullmatch(heading)]
    if events and not valued:
        return f"it has a column {events[0]!r}"
    dates = defaultdict(set)
    for row in table.rows:
        action = f"{table.text(row, 'type')} {table.text(row, 'side')}".strip()
        if words.SALE.search(action) or (words.OTHER_EVENT.search(action) and not valued):
            return f"{table.place_of(row.line)} says {action[:30]!r}"
        security = table.text(row, "ticker") or table.text(row, "isin")
        if security and table.text(row, "date"):
            dates[security].add(table.text(row, "date"))
    if any(len(days) > 1 for days in dates.values()):
        return "it has a stock on several dates"
    has_negatives = any(table.text(row, "shares").startswith(("-", "(")) for row in table.rows)
    if has_negatives and not valued and len(set().union(*dates.values())) > 1:
        return "it has several dates, and negative shares"
    return None


def position_tables(tables: list[Table]) -> list[Table]:
    """Return the tables that list what is held."""
    candidates = [table for table in tables if lists_securities(table)]
    named = [table for table in candidates if words.POSITIONS_SECTION.fullmatch(table.section)]
    found = [table for table in named or candidates if not sign_of_history(table)]
    for table in found:
        if "price" in table.places and "shares" not in table.places and table.heading("amount"):
            heading = table.heading("amount")
            raise bad_holdings(
                f"{heading!r} could be shares or money. Pass --map shares={heading} or --map value={heading}."
            )
    if found and not named:  # a pension plan's funds can have names and no tickers
        plans = [table for table in tables if table.places.keys() >= {"name", "shares", "value"}]
        found += [table for table in plans if table not in candidates and not sign_of_history(table)]
    return [table for table in tables if table in found]


def _section_of(row: Row) -> tuple[str, str]:
    """Return a statement line's section and kind, which are its first two cells in either order."""
    first, second = row.cell(0), row.cell(1)
    if second.lower() in _ROW_KINDS:
        return first, second.lower()
    if first.lower() in ("header", "data"):
        return second, first.lower()
    return "", ""


def _is_header(row: Row, current: Table, after_gap: bool) -> bool:
    filled = [cell for cell in row.cells if not is_empty(cell)]
    if len(filled) < 2:
        return False
    given = current.options.headings
    places, numbers = match_headings(row.cells, given), len(list(filter(is_number, filled)))
    named = len(places) + len(activity_headings(filled))
    if numbers:  # a header can have a year or two among its headings
        return "ticker" in places and named > numbers + 1 and not places.keys().isdisjoint(AMOUNTS)
    if named >= 2:
        return True
    # After a gap, words where the amounts should be start a table that has no known heading.
    above = match_headings(current.headings, given)
    amounts = [row.cell(above[name]) for name in AMOUNTS if name in above]
    if not after_gap or len(filled) < 3 or row.cell(above.get("ticker")).isupper():
        return False
    return any(not is_empty(cell) for cell in amounts) and not any(char.isdigit() for char in "".join(filled))
