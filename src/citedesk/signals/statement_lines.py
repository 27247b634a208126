"""This module defines a statement's line, and works out one line from others."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from citedesk.text.formatting import whole_currency


class StatementLine(NamedTuple):
    """A statement line is one item, such as revenue, for one period."""

    metric: str
    period_start: date
    period_end: date
    known_at: datetime
    value: float
    currency: str | None
    assumed: bool
    source: str


class DerivedLine(StatementLine):
    """This is a line that was worked out from others, and became known when the last of them did."""

    __slots__ = ()


def lines_of(statements: pl.DataFrame) -> Iterator[StatementLine]:
    """Return the rows of the statements table as lines."""
    return map(StatementLine._make, statements.select(StatementLine._fields).iter_rows())


def naming_all(source: str, others: Iterable[str]) -> str:
    """Return a source, followed by any other files that a figure draws on. A source starts with its file's name."""
    files = dict.fromkeys(other.partition(", ")[0] for other in others)
    rest = [file for file in files if file not in source]
    return f"{source}, with {' and '.join(rest)}" if rest else source


def combine(
    metric: str, start: date, end: date, value: float, operands: Collection[StatementLine], how: str
) -> DerivedLine | None:
    """Return a line that was worked out from `operands`, or None if they are in different currencies."""
    currencies = {line.currency for line in operands if line.currency}
    if len(currencies) > 1:
        return None
    last = max(operands, key=attrgetter("known_at"))
    assumed = any(line.assumed for line in operands)
    currency = next(iter(currencies), None)
    source = f"{naming_all(last.source, [line.source for line in operands])}, {how}"
    return DerivedLine(metric, start, end, last.known_at, round(value, 8), currency, assumed, source)


def conversion(statement_currency: str | None, price_currency: str) -> float | None:
    """Return the factor from a price's currency to the statements', or None if it takes an exchange rate."""
    major, factor = whole_currency(price_currency)
    if statement_currency == price_currency:
        return 1.0
    return factor if (statement_currency or major).upper() == major else None
