"""This module holds what was read against the file's own totals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cash import cash_among_positions, label_of
from citedesk.ingest.holdings.entries import Entry
from citedesk.ingest.holdings.kinds import CASH_KINDS, Kind
from citedesk.ingest.holdings.tables import Table
from citedesk.records.portfolio import ANY_DOLLAR

_COUNTED = (Kind.STOCK, Kind.OTHER, Kind.MARGINED, *CASH_KINDS)
_ROUNDING = 0.002
"""A total may differ from its rows by this share of it, or by one unit of money."""
_MOST_TOTALS = 500


def conflicts_with_totals(kinds: Mapping[Entry, Kind], cash_elsewhere: float) -> Iterator[str]:
    """Describe each total that no run of the rows that were read adds up to."""
    entries = [entry for entry, kind in kinds.items() if kind in _COUNTED or kind is Kind.TOTAL]
    counted = [entry for entry in entries if kinds[entry] is not Kind.TOTAL]
    if not counted or any(_amount(entry, kinds) is None for entry in counted):
        return
    runs: list[list[Entry]] = [[]]
    totals = []
    for entry in entries:
        if kinds[entry] is Kind.TOTAL:
            totals.append(entry)
            runs.append([])
        else:
            runs[-1].append(entry)
    for number, total in enumerate(totals[:_MOST_TOTALS]):
        if total.value is None:
            continue
        own = [entry for entry in runs[number] if entry.table is total.table]
        if len({entry.currency_of("value") for entry in (*(own or counted), total)} - {None, ANY_DOLLAR}) > 1:
            continue  # the total is converted, at a rate that the file does not give
        # A total can cover the rows since any earlier total, those under it, its table, its stock or the file.
        sums, since = [], dict.fromkeys(_COUNTED, 0.0)
        for run in reversed(runs[: number + 1]):
            since = {kind: since[kind] + amount for kind, amount in _by_kind(run, kinds).items()}
            sums.append(since)
        in_table = [entry for entry in counted if entry.table is total.table]
        of_stock = [entry for entry in in_table if entry.symbol in total.label.split()]
        sums += [
            _by_kind(rows, kinds) for rows in (own, runs[number + 1], in_table, of_stock, counted) if rows
        ]
        if not any(
            agree(total.value, amount) for parts in sums for amount in _readings(parts, cash_elsewhere)
        ):
            read = sum(_by_kind(own or counted, kinds).values())
            yield (
                f"The total on {total.table.place_of(total.row.line)} is {total.value:,.2f}, but its rows add up "
                f"to {read:,.2f}. A row is missing or counted twice: export the file again, or delete the total "
                "if you changed the rows."
            )


def conflicts_with_lots(kinds: Mapping[Entry, Kind]) -> Iterator[str]:
    """Describe each stock whose marked lots come to more shares than its summary has."""
    lots: dict[str, float] = defaultdict(float)
    held: dict[str, float] = defaultdict(float)
    for entry, kind in kinds.items():
        if kind is Kind.LOT and entry.text("level"):
            lots[entry.symbol] += entry.shares or 0
        elif kind is Kind.STOCK and entry.shares:
            held[entry.symbol] += entry.shares
    for symbol, shares in lots.items():
        if symbol in held and abs(shares) > abs(held[symbol]) * (1 + _ROUNDING):
            yield f"The lots of {symbol} add up to {shares:,.10g} shares, but its summary has {held[symbol]:,.10g}."


def conflicts_between_tables(kinds: Mapping[Entry, Kind]) -> Iterator[str]:
    """Describe each stock that two tables list, where they cannot be two accounts."""
    first_seen: dict[tuple[str, str], Entry] = {}
    for entry in (entry for entry, kind in kinds.items() if kind is Kind.STOCK):
        first = first_seen.setdefault((entry.text("account"), entry.symbol), entry)
        if first.table is entry.table:
            continue
        places = f"{first.table.place_of(first.row.line)} and on {entry.table.place_of(entry.row.line)}"
        is_repeated = first.shares == entry.shares and first.table.sheet is entry.table.sheet
        if len({first.text("date"), entry.text("date")} - {""}) > 1:
            yield f"{entry.symbol} has different dates on {places}. Keep only the latest table."
        elif is_repeated and first.table.headings != entry.table.headings:
            yield f"{entry.symbol} has the same shares on {places}, in tables of different kinds. Keep one of them."
        elif is_repeated and entry.text("account"):
            yield f"{entry.symbol} has the same shares in the same account on {places}. Keep one of the tables."


def conflicts_with_summary(
    tables: Sequence[Table], kinds: Mapping[Entry, Kind], base: str | None
) -> Iterator[str]:
    """Describe a summary by asset class whose stocks are worth something other than the stocks listed."""
    stated = [
        table.numbers([table.text(row, "value")], table.heading("value"))[0] or 0
        for table in tables
        if {"asset_class", "value"} <= table.places.keys() and "ticker" not in table.places
        for row in table.rows
        if words.STOCKS_LABEL.fullmatch(label_of(row))
    ]
    stocks = [
        entry
        for entry, kind in kinds.items()
        if kind in _COUNTED and words.STOCKS_LABEL.fullmatch(entry.text("asset_class"))
    ]
    if sum(stated) and Kind.STOCK not in kinds.values() and not stocks:
        yield (
            f"The summary has stocks worth {sum(stated):,.2f}, but the file lists none. "
            "Export it again with its open positions."
        )
    currencies = {entry.currency_of("value") for entry in stocks} | {base}
    if stated and stocks and len(currencies) == 1 and all(entry.worth is not None for entry in stocks):
        listed = sum(entry.worth or 0 for entry in stocks)
        if not agree(sum(stated), listed):
            yield (
                f"The summary has stocks worth {sum(stated):,.2f}, but those listed are worth {listed:,.2f}. "
                "Export the file again."
            )


def agree(stated: float, computed: float) -> bool:
    """Return whether two amounts of money are the same but for rounding."""
    return math.isclose(stated, computed, rel_tol=_ROUNDING, abs_tol=1)


def _amount(entry: Entry, kinds: Mapping[Entry, Kind]) -> float | None:
    if entry.value is None and kinds[entry] in CASH_KINDS and entry.weight is None:
        return cash_among_positions(entry, kinds[entry]).amount
    return entry.worth


def _by_kind(entries: Sequence[Entry], kinds: Mapping[Entry, Kind]) -> dict[Kind, float]:
    sums = dict.fromkeys(_COUNTED, 0.0)
    for entry in entries:
        sums[kinds[entry]] += _amount(entry, kinds) or 0
    return sums


def _readings(sums: Mapping[Kind, float], cash_elsewhere: float) -> list[float]:
    """Return what a total of these rows can be: with or without the cash, or the cash alone."""
    everything, cash = sum(sums.values()), sum(sums[kind] for kind in CASH_KINDS)
    left_out = (0, -cash_elsewhere, cash, cash - sums[Kind.SWEEP], sums[Kind.PENDING], sums[Kind.MARGINED])
    return [cash, *(everything - part for part in left_out)]
