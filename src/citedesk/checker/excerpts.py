"""This module cuts a source into excerpts that stand alone: sentences, and facts and table rows put into words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from citedesk.catalog import CATALOG
from citedesk.checker.sources import Item
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_day, format_value, one_line
from citedesk.text.language import dialect_of, sentences
from citedesk.text.tabular import Cell, Table, find_tables

_LONGEST = 600
_SCALES = {1e3: " thousand", 1e6: " million", 1e9: " billion"}


@dataclass(frozen=True)
class Excerpt:
    """An excerpt is one sentence, table row or fact of a source."""

    source: str
    text: str
    label: str = ""
    """This says what a fact or a row measures."""


def excerpts_of(item: Item) -> Iterator[Excerpt]:
    """Yield an item's excerpts in order."""
    if item.fact:
        yield Excerpt(item.id, one_line(_fact_in_words(item.fact, item), _LONGEST), item.fact.label)
        return
    position = 0
    for table in find_tables(item.text, dialect_of(item.text)):
        if not table.cells:
            continue
        yield from _prose(item, position, table.start)
        for _, row in groupby(table.cells, lambda cell: cell.row):
            cells = list(row)
            yield Excerpt(item.id, one_line(_row_in_words(cells, table), _LONGEST), cells[0].label)
        for start, end in table.prose:
            yield from _prose(item, start, end)
        position = table.end
    yield from _prose(item, position, len(item.text))


def _prose(item: Item, first: int, last: int) -> Iterator[Excerpt]:
    """Yield sentences. A long one comes in pieces, so that none of it is lost."""
    text = item.text[first:last]
    for start, end in sentences(text):
        sentence, at = one_line(text[start:end]), 0
        while at < len(sentence):
            cut = at + _LONGEST
            if cut < len(sentence):
                cut = max(sentence.rfind(" ", at, cut), at + _LONGEST // 2)
            yield Excerpt(item.id, sentence[at:cut].strip())
            at = cut


def _row_in_words(cells: list[Cell], table: Table) -> str:
    subject = ": ".join(filter(None, [cells[0].section.rstrip(": "), cells[0].label])) or table.caption
    values = [f"{_amount(cell)} for {cell.heading}" if cell.heading else _amount(cell) for cell in cells]
    return f"{subject} was {', and '.join(values)}."


def _amount(cell: Cell) -> str:
    """A sign is said in words, since brackets mark an expense as often as a loss."""
    figure = cell.figure
    scale = figure.scale if figure.scale in _SCALES else 1
    number = f"{figure.value / scale:,.4f}".rstrip("0").rstrip(".")
    amount = number + _SCALES.get(scale, "")
    if figure.unit in ("$", "€", "£", "¥"):
        amount = figure.unit + amount
    elif figure.unit:
        amount += "%" if figure.unit == "%" else f" {figure.unit}"
    return f"{amount} (deducted or negative)" if figure.sign < 0 else amount


def _fact_in_words(fact: Fact, item: Item) -> str:
    symbol, _, name = item.company.partition(" ")
    owner = f"For {name} ({symbol}), " if name else f"For {symbol}, " if symbol else ""
    value = format_value(abs(fact.value), fact.unit)
    if fact.id in CATALOG and CATALOG[fact.id].change and fact.value:
        value = f"{'a rise' if fact.value > 0 else 'a fall'} of {value}"
    elif fact.value < 0:
        value = f"negative, at -{value}"
    return f"{owner}{fact.label} was {value} {_period_in_words(fact, item.period_name)}."


def _period_in_words(fact: Fact, name: str) -> str:
    first, _, _ = fact.period.rpartition("/")
    last = format_day(fact.period_end)
    if not first:
        return f"on {last}"
    if name:
        return f"in {name}, which ended on {last}"
    return f"from {format_day(date.fromisoformat(first))} to {last}"
