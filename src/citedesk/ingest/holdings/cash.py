"""This module finds the cash, which is among the positions or in a section of its own, and counts it once."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cells import currency_code, currency_in, is_empty, is_number, without_currency
from citedesk.ingest.holdings.entries import Entry
from citedesk.ingest.holdings.headings import activity_headings
from citedesk.ingest.holdings.kinds import Kind
from citedesk.ingest.holdings.options import bad_holdings
from citedesk.ingest.holdings.sheets import Row
from citedesk.ingest.holdings.tables import Table, lists_securities

_YEAR_FIRST = re.compile(r"\d{4}-?\d\d-?\d\d")


@dataclass(frozen=True, eq=False)
class CashRow:
    """A cash row is one amount of cash, and where the file gives it."""

    table: Table
    row: Row
    amount: float
    currency: str | None
    base_amount: float | None = None
    """This is the amount in the account's own currency, where the row gives that too."""
    is_closing: bool = False
    """The row is a cash report's closing balance, which says more than a summary of the account does."""
    is_base_summary: bool = False
    """The row adds up the other currencies' rows in the account's own currency."""


def cash_among_positions(entry: Entry, kind: Kind) -> CashRow:
    """Return the cash that a row of a table of positions gives."""
    table, row = entry.table, entry.row
    in_label = currency_in(entry.label.upper() if len(entry.label) == len("USD") else entry.label)
    if entry.value is not None:
        amount = entry.value
        currency = entry.currency_of("value")
        if entry.shares and in_label and not math.isclose(entry.shares, entry.value) and entry.shares != 1:
            amount, currency = entry.shares, in_label  # the value is this foreign cash, converted
    elif entry.shares is not None:
        amount = entry.shares if in_label and entry.shares != 1 else entry.shares * (entry.price or 1)
        currency = in_label or entry.currency_of("shares")
    elif entry.cost is not None:
        amount, currency = entry.cost, entry.currency_of("cost")
    else:
        return _stray_amount(entry, kind)
    entry.check_cells()
    if kind is Kind.SWEEP and words.SWEEP_FUND.fullmatch(entry.symbol):
        currency = currency or "USD"
    return CashRow(table, row, amount, currency or in_label, entry.base_value)


def _stray_amount(entry: Entry, kind: Kind) -> CashRow:
    """Return the lone amount of a row that does not keep to the table's columns."""
    table, row = entry.table, entry.row
    account = entry.text("account")
    cells = [cell for cell in _parts_of(row) if is_number(cell) and cell != account]
    out_of_line = (
        kind is Kind.PENDING
        or len(row.cells) < len(table.headings)
        or ":" in entry.label
        or is_number(entry.text("name"))
        or is_number(entry.text("ticker"))
    )
    if len(cells) == 1 and out_of_line and (amount := table.numbers(cells, entry.label)[0]) is not None:
        return CashRow(table, row, amount, currency_in(f"{entry.label} {cells[0]}"))
    if not cells and kind is Kind.PENDING:
        return CashRow(table, row, 0, None)
    entry.check_cells()
    raise entry.error("the cash has no amount. Put it under the shares or the market value.")


def cash_in_sections(tables: list[Table]) -> list[CashRow]:
    """Return the cash that tables other than those of positions give. A cash report comes before a summary."""
    found = [cash for table in tables if not lists_securities(table) for cash in _cash_in(table)]
    return [cash for cash in found if cash.is_closing] or found


def labelled_amount(table: Table, row: Row) -> tuple[float, str] | None:
    """Return the amount, and its cell, in a row of a summary such as `Cash, 1200`."""
    cell = table.text(row, "value") or table.text(row, "total")
    if not is_number(cell):
        cells = [cell for cell in _parts_of(row) if is_number(cell)]
        if len(cells) > 1:
            raise bad_holdings(
                f"{table.place_of(row.line)} has several amounts for {label_of(row)[:40]!r}. Keep the present one."
            )
        cell = cells[0] if cells else ""
    amount = table.numbers([cell], label_of(row))[0]
    return None if amount is None else (amount, cell)


def label_of(row: Row) -> str:
    """Return the first words of a row, without any currency."""
    wording = (without_currency(cell).strip(" :()") for cell in _parts_of(row) if not is_number(cell))
    return next(filter(None, wording), "")


def _parts_of(row: Row) -> list[str]:
    filled = [cell for cell in row.cells if not is_empty(cell)]
    return [part.strip() for part in filled[0].split(":")] if len(filled) == 1 else filled


def _cash_in(table: Table) -> Iterator[CashRow]:
    closing_column = bool(words.CLOSING_CASH.fullmatch(table.heading("cash")))
    if activity_headings(table.headings) and not closing_column:
        return
    labelled = [row for row in table.rows if words.CASH_BALANCE.fullmatch(label_of(row))]
    if len(labelled) > 1:
        labelled = [row for row in labelled if not words.TOTAL_WORD.search(label_of(row))] or labelled
    for row in labelled:
        if found := labelled_amount(table, row):
            yield _cash_row(table, row, *found, bool(words.CLOSING_CASH.fullmatch(label_of(row))))
    if labelled:
        return
    only_balances = {"currency", "value"} <= table.places.keys() <= {"currency", "value", "amount", "account"}
    if "cash" in table.places or (
        only_balances and len(list(filter(None, table.headings))) <= len(table.places)
    ):
        field = "cash" if "cash" in table.places else "value"
        rows = [row for row in _latest_rows(table) if not words.TOTAL_WORD.search(label_of(row))]
        cells = [table.text(row, field) for row in rows]
        for row, cell, amount in zip(rows, cells, table.numbers(cells, table.heading(field)), strict=True):
            if amount is not None:
                yield _cash_row(table, row, amount, cell, closing_column)


def _latest_rows(table: Table) -> list[Row]:
    """Return the rows of a table's last day, since it may give a balance for each day."""
    days = {table.text(row, "date") for row in table.rows} - {""}
    if len(days) <= 1:
        return table.rows
    if not all(map(_YEAR_FIRST.fullmatch, days)):
        raise bad_holdings(
            f"the table on {table.place_of(table.line)} has cash on several dates. Keep the last."
        )
    return [row for row in table.rows if table.text(row, "date") == max(days)]


def _cash_row(table: Table, row: Row, amount: float, cell: str, is_closing: bool) -> CashRow:
    if any(map(words.BASE_SUMMARY.match, row.cells)) or table.text(row, "level") == "BaseCurrency":
        return CashRow(table, row, amount, None, is_closing=is_closing, is_base_summary=True)
    named = currency_code(table.text(row, "currency")) or currency_in(
        f"{' '.join(_parts_of(row)[:2])} {cell}"
    )
    return CashRow(table, row, amount, named, is_closing=is_closing)
