"""This module reads the numbers and the currencies in a holdings file's cells."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.holdings.vocabulary import EMPTY_CELLS
from citedesk.ingest.numbers import decimal_mark, parse_numbers
from citedesk.records.portfolio import ANY_DOLLAR

_SIGNS = {
    "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "HK$": "HKD", "NZ$": "NZD", "S$": "SGD",
    "R$": "BRL", "$": ANY_DOLLAR, "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR",
}  # fmt: skip
_HUNDREDTHS = {
    "GBp": "GBp",
    "GBX": "GBp",
    "GBx": "GBp",
    "pence": "GBp",
    "ZAc": "ZAc",
    "ZAC": "ZAc",
    "ILA": "ILA",
}
_CURRENCY = re.compile(
    "|".join(map(re.escape, _SIGNS)) + r"|(?<![A-Za-z])(?:[A-Z]{2}[A-Za-z]|pence)(?![A-Za-z])"
)
_NUMBER = re.compile(r"[-−–+( ]*[.,]?\d[\d.,'’ ]*(?:E[-+]?\d+)?[ %pKMB]?[-−) ]*", re.I)
_AMBIGUOUS = re.compile(r"\d[.,]\d")


def is_empty(cell: str) -> bool:
    """Return whether a cell is blank, or holds only a mark for nothing, such as `--`."""
    return cell.casefold() in EMPTY_CELLS


def is_number(cell: str) -> bool:
    """Return whether a cell looks like a number, with or without a currency."""
    return bool(_NUMBER.fullmatch(without_currency(cell[:60])))


def currency_in(text: str) -> str | None:
    """Return the first currency that the text names by its code or its sign."""
    return next(filter(None, map(_currency_named, _CURRENCY.findall(text))), None)


def currency_code(cell: str) -> str | None:
    """Return the currency of a cell that holds nothing else."""
    return _currency_named(cell) or _currency_named(cell.upper())


def without_currency(text: str) -> str:
    """Return the text without any currency's code or sign."""
    return _CURRENCY.sub(lambda match: "" if _currency_named(match[0]) else match[0], text).strip()


def mark_of(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that the numbers among the cells show, if they show one."""
    return decimal_mark([pl.Series([without_currency(c) for c in cells if is_number(c)], dtype=pl.String)])


def numbers_in(cells: Sequence[str], mark: str | None, heading: str) -> list[float | None]:
    """Return each cell's number, or None where it has none. With no mark, a number that needs one is refused."""
    if mark is None and (
        open_cells := [cell for cell in cells if is_number(cell) and _AMBIGUOUS.search(cell)]
    ):
        cause = f"{open_cells[0]!r} in {heading!r} could have a decimal or a thousands mark"
        raise CitedeskError("ambiguous_numbers", f"{cause}. Pass --decimal . or --decimal ,")
    texts = [without_currency(cell) if is_number(cell) else None for cell in cells]
    return parse_numbers(pl.Series(texts, dtype=pl.String), mark or ".").to_list()


def _currency_named(word: str) -> str | None:
    return word if word in _codes_in_use() else _SIGNS.get(word) or _HUNDREDTHS.get(word)


@cache
def _codes_in_use() -> frozenset[str]:
    from babel.core import get_global

    # Each territory lists its currencies as (code, start, end, is legal tender).
    lists = get_global("territory_currencies").values()
    codes = {code for currencies in lists for code, _, end, tender in currencies if tender and end is None}
    return frozenset({*codes, "CNH"})
