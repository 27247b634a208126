"""This module reads each row of a table of positions into typed values."""

import re
from dataclasses import dataclass

from citedesk.errors import CitedeskError
from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cells import currency_code, currency_in, is_empty, is_number
from citedesk.ingest.holdings.options import bad_holdings
from citedesk.ingest.holdings.sheets import Row
from citedesk.ingest.holdings.tables import Table
from citedesk.records.portfolio import ANY_DOLLAR, Skipped
from citedesk.text.tabular.notes import heading_scale

MOST_AS_FRACTIONS = 2.5
"""Weights that add up to more than this are in percent."""
_NUMBERS = ("shares", "price", "value", "base_value", "weight", "cost", "average_cost", "multiplier", "rate")
_ESSENTIAL = ("shares", "value", "weight")


@dataclass(eq=False)
class Entry:
    """An entry is one row of a table of positions, before it is known to be a stock, cash or a total."""

    table: Table
    row: Row
    symbol: str
    """This is the row's ticker or ISIN, or the ticker that the user gave it."""
    declared_no_stock: bool
    """The user mapped the row to no ticker."""
    shares: float | None
    price: float | None
    value: float | None
    base_value: float | None
    """This is the value in the account's own currency."""
    weight: float | None
    cost: float | None
    average_cost: float | None
    multiplier: float | None
    rate: float | None
    """One of the row's currency is worth this much of the account's."""

    def text(self, name: str) -> str:
        """Return the row's cell for a field."""
        return self.table.text(self.row, name)

    @property
    def label(self) -> str:
        """Return what the row calls itself."""
        wording = (cell for cell in self.row.cells if not is_empty(cell) and not is_number(cell))
        symbol = "" if is_number(self.symbol) and not self.has_amount else self.symbol
        return symbol or self.text("name") or next(wording, "")

    @property
    def has_amount(self) -> bool:
        """Return whether the row says how much is held."""
        return self.shares is not None or self.value is not None or self.weight is not None

    @property
    def unit_price(self) -> float | None:
        """Return the stated price, or else the one that the value implies."""
        if self.price is None and self.shares and self.value is not None:
            return abs(self.value / self.shares)
        return self.price

    @property
    def worth(self) -> float | None:
        """Return the stated value, or else the shares at the stated price."""
        if self.value is None and self.shares is not None and self.price is not None:
            return self.shares * self.price * (self.multiplier or 1)
        return self.value

    def currency_of(self, name: str) -> str | None:
        """Return the currency of one of the row's amounts: from its cell, its heading or the currency column."""
        own = currency_in(self.text(name)) or currency_in(self.table.heading(name))
        if re.search(r"\dp$", self.text(name)):
            own = "GBp"
        if own and own != ANY_DOLLAR:
            return own
        return currency_code(self.text("currency")) or own

    def skipped(self, reason: str) -> Skipped:
        """Return the record of this row's being passed over."""
        return self.table.skipped_row(self.row, reason, self.label if self.has_amount else "")

    def error(self, message: str) -> CitedeskError:
        """Return an error that says where the row is."""
        return bad_holdings(f"on {self.table.place_of(self.row.line)}, {message}")

    def check_cells(self) -> None:
        """Refuse a row that counts if it has too many cells, or an amount that is not a number."""
        headings = self.table.headings
        named = max(place for place, heading in enumerate(headings) if heading) + 1
        named = max(named, *(place + 1 for place in self.table.places.values()))
        spilt = any(self.row.cells[len(headings) :]) or any(map(is_number, self.row.cells[named:]))
        if spilt and self.table.sheet.delimiter:
            place = self.table.place_of(self.row.line)
            raise bad_holdings(f"{place} has a different number of cells from the header. Check its commas.")
        for name in _NUMBERS:
            cell = self.text(name)
            # A word such as "Incomplete" may stand for a cost or a price that the broker does not have.
            matters = name in _ESSENTIAL or any(map(str.isdigit, cell))
            if cell and getattr(self, name) is None and matters:
                cause = f"{cell[:40]!r} in {self.table.heading(name)!r} is not a number"
                raise self.error(f"{cause}. Correct it, or leave it empty.")


def read_entries(table: Table) -> list[Entry]:
    """Return an entry for each of the table's rows."""
    columns = {
        name: table.numbers([table.text(row, name) for row in table.rows], table.heading(name))
        for name in _NUMBERS
    }
    value_scale = heading_scale(table.heading("value")) or 1
    entries = []
    for number, row in enumerate(table.rows):
        symbol = table.text(row, "ticker") or table.text(row, "isin")
        keys = [table.text(row, name).upper() for name in ("isin", "ticker", "name")]
        given = next((table.options.tickers[key] for key in keys if key in table.options.tickers), None)
        amounts = {name: column[number] for name, column in columns.items()}
        if amounts["value"] is not None:
            amounts["value"] *= value_scale
        if any(words.SHORT_SIDE.match(table.text(row, name)) for name in ("side", "type")):
            for name in (*_ESSENTIAL, "base_value"):
                amount = amounts[name]
                amounts[name] = None if amount is None else -abs(amount)
        entries.append(Entry(table, row, given or symbol, given == "", **amounts))
    _weights_as_fractions(table, entries)
    return entries


def _weights_as_fractions(table: Table, entries: list[Entry]) -> None:
    if any("%" in entry.text("weight") for entry in entries):
        return
    said = re.search(r"%|percent|pct", table.heading("weight"), re.I)
    parts = [abs(entry.weight or 0) for entry in entries if not words.TOTAL_WORD.search(entry.label)]
    if said or sum(parts) > MOST_AS_FRACTIONS:
        for entry in entries:
            if entry.weight is not None:
                entry.weight /= 100
