"""This module puts a file's tables together as one book, with a record of all that it passes over."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cash import CashRow, cash_among_positions, cash_in_sections
from citedesk.ingest.holdings.cells import currency_code, currency_in
from citedesk.ingest.holdings.entries import MOST_AS_FRACTIONS, Entry, read_entries
from citedesk.ingest.holdings.kinds import CASH_KINDS, Kind, classify
from citedesk.ingest.holdings.options import ReadingOptions, bad_holdings
from citedesk.ingest.holdings.sheets import Sheet
from citedesk.ingest.holdings.tables import (
    Table,
    find_tables,
    lists_securities,
    position_tables,
    sign_of_history,
)
from citedesk.ingest.holdings.totals import (
    agree,
    conflicts_between_tables,
    conflicts_with_lots,
    conflicts_with_summary,
    conflicts_with_totals,
)
from citedesk.market.symbols import normalize
from citedesk.records.portfolio import ANY_DOLLAR, Balance, Holdings, Position, Skipped
from citedesk.text.formatting import whole_currency

_REASONS = {
    Kind.OTHER: "not a stock: only its value counts",
    Kind.MARGINED: "a contract on margin: its stated value is not the account's money",
    Kind.TOTAL: "a total",
    Kind.LOT: "a lot of a position that another row sums up",
    Kind.LINKED: "a linked account, whose positions are listed by themselves",
    Kind.SPENDABLE: "a part of the cash that another row gives",
    Kind.EMPTY: "nothing is held",
    Kind.TEXT: "text with no amount",
}
_MOST_NOTES = 10


def holdings_in(sheets: Sequence[Sheet], source: str, options: ReadingOptions) -> Holdings:
    """Return the holdings in the sheets. Several tables of positions are several accounts, and are added up."""
    tables = [table for sheet in sheets for table in find_tables(sheet, options)]
    _check_options(tables, options)
    listing = position_tables(tables)
    if not listing:
        raise _no_positions(tables)
    rest = [table for table in tables if table not in listing]
    kinds = {entry: kind for table in listing for entry, kind in classify(read_entries(table)).items()}
    stocks, others = ([entry for entry in kinds if kinds[entry] is kind] for kind in (Kind.STOCK, Kind.OTHER))
    apart = cash_in_sections(rest)
    by_weight = any(
        entry.shares is None and entry.value is None and entry.weight is not None for entry in stocks
    )
    sheet_count = len({table.sheet.name for table in listing})
    if by_weight and len(listing) > 1:
        raise bad_holdings("several of its tables hold positions, and weights cannot be added up. Keep one.")
    positions = [_position(entry, by_weight) for entry in stocks]
    base = _base_currency(tables, kinds)
    conflicts = [
        *conflicts_with_lots(kinds),
        *conflicts_between_tables(kinds),
        *conflicts_with_summary(rest, kinds, base),
    ]
    cash: list[CashRow] = []
    if not by_weight:
        cash, repeated = _cash_counted_once(kinds, apart)
        elsewhere = sum(row.amount for row in _parts(cash) if row in apart)
        conflicts += [*repeated, *conflicts_with_totals(kinds, elsewhere)]
    cash_balances = _summed(Balance(currency=row.currency or base, amount=row.amount) for row in _parts(cash))
    other_balances = [] if by_weight else _summed(_worth(entry, base) for entry in others)
    if not positions and not other_balances and not any(balance.amount for balance in cash_balances):
        raise bad_holdings("it lists no position and no cash.")

    notes = [f"{entry.label[:40]} is not a stock: only its value counts." for entry in others[:_MOST_NOTES]]
    if sheet_count > 1:
        notes.append(f"{sheet_count} sheets are added up.")
    if Kind.MARGINED in kinds.values():
        notes.append(Phrase("Futures and other contracts on margin are left out of the book and its limits."))
    if not cash and not by_weight:
        notes.append(Phrase("The holdings list no cash, so there is taken to be none."))
    skipped = [entry.skipped(_REASONS[kind]) for entry, kind in kinds.items() if kind in _REASONS]
    skipped += [record for table in rest for record in _passed_over(table, cash)]
    named = {base, *(balance.currency for balance in (*cash_balances, *other_balances))}
    named |= {currency for position in positions for currency in (position.currency, position.value_currency)}
    stated_cash = _stated_cash(cash)
    return Holdings(
        positions=positions,
        by_weight=by_weight,
        cash=sum(balance.amount for balance in cash_balances) if stated_cash is None else stated_cash,
        other=sum(balance.amount for balance in other_balances),
        currency=base,
        cash_balances=cash_balances,
        other_balances=other_balances,
        stated_cash=None if stated_cash is None else Balance(currency=base, amount=stated_cash),
        currencies=sorted({whole_currency(code)[0] for code in named if code and code != ANY_DOLLAR}),
        source=source,
        notes=notes,
        skipped=sorted(skipped, key=lambda record: (record.sheet, record.line)),
        conflicts=conflicts,
    )


def _check_options(tables: Sequence[Table], options: ReadingOptions) -> None:
    """Refuse a `--map` that matches nothing, since the file would then be read as if it had not been given."""
    if not options.headings and not options.must_match:
        return
    cells = {cell.upper() for table in tables for row in table.rows for cell in row.cells}
    cells |= {heading.upper() for table in tables for heading in table.headings}
    for field, heading in options.headings.items():
        if heading and heading.upper() not in cells:
            raise bad_holdings(f"it has no column {heading[:40]!r} for {field}. Check --map.")
    for key in options.must_match:
        if key.strip().upper() not in cells:
            raise bad_holdings(
                f"{key[:40]!r} in --map is neither a symbol in the file nor a field. The usual fields are ticker, "
                "shares, price, value, weight, cost, average_cost and currency."
            )


def _no_positions(tables: Sequence[Table]) -> CitedeskError:
    """Return the error that says why a file has no table of positions."""
    for table in tables:
        if table.places.keys() & {"ticker", "isin", "shares"} and (sign := sign_of_history(table)):
            return bad_holdings(f"{sign}, as a history would. Export the positions now held.")
    return bad_holdings(
        "it needs a ticker column, and one of shares, weight or market value. Export the open positions, or "
        "name the columns, as in --map ticker=Code --map shares=Units."
    )


def _position(entry: Entry, by_weight: bool) -> Position:
    entry.check_cells()
    ticker, label = normalize(entry.symbol), entry.label[:40]
    if ticker is None:
        raise entry.error(
            f'{label!r} is not a ticker. Give it one, as in --map "{label}=TICKER", or count it as CASH.'
        )
    if by_weight:
        if entry.weight is None:
            raise entry.error(f"{ticker} has no weight. Fill it in.")
        if abs(entry.weight) > MOST_AS_FRACTIONS:
            raise entry.error(
                f"{ticker} would be {entry.weight:.0%} of the book. Write every weight the same way."
            )
    elif entry.shares is None and entry.value is None:
        raise entry.error(f"{ticker} has no shares. Fill it in.")
    cost, cost_field = entry.cost, "cost"
    cost_is_total = bool(words.TOTAL_COST_HEADING.search(entry.table.heading("cost")))
    if entry.average_cost and entry.shares:
        cost, cost_field, cost_is_total = entry.average_cost * entry.shares, "average_cost", True
    return Position(
        ticker=ticker,
        shares=entry.shares,
        weight=entry.weight if by_weight else None,
        value=entry.value,
        cost=cost,
        cost_is_total=cost_is_total,
        name=entry.text("name") or None,
        line=entry.row.line,
        price=entry.price,
        currency=entry.currency_of("price"),
        value_currency=entry.currency_of("value"),
        cost_currency=entry.currency_of(cost_field),
    )


def _worth(entry: Entry, base: str | None) -> Balance:
    """Return the value of what is no stock, in the account's currency where the file gives that."""
    entry.check_cells()
    if entry.base_value is not None and base:
        return Balance(currency=base, amount=entry.base_value)
    if entry.value is None:
        raise entry.error(f"{entry.label[:40]!r} is not a stock, and has no market value. Fill that in.")
    if entry.rate and base:
        return Balance(currency=base, amount=entry.value * entry.rate)
    return Balance(currency=entry.currency_of("value"), amount=entry.value)


def _base_currency(tables: Sequence[Table], entries: Iterable[Entry]) -> str | None:
    """Return the account's own currency, if the file says or shows which that is."""
    for table in tables:
        for row in table.rows:
            for label, cell in pairwise(row.cells):
                if words.BASE_CURRENCY.fullmatch(label.rstrip(":")) and currency_code(cell):
                    return currency_code(cell)
    for table in tables:
        named = currency_in(table.heading("base_value")) or currency_in(table.heading("value"))
        if named and named != ANY_DOLLAR:
            return whole_currency(named)[0]
    return next((entry.currency_of("price") for entry in entries if entry.rate == 1), None)


def _cash_counted_once(kinds: Mapping[Entry, Kind], apart: list[CashRow]) -> tuple[list[CashRow], list[str]]:
    """Return the rows of cash that count, and a conflict if a section disagrees with the positions' own cash."""
    among = [cash_among_positions(entry, kind) for entry, kind in kinds.items() if kind in CASH_KINDS]
    listed, stated = sum(row.amount for row in among), sum(row.amount for row in _parts(apart))
    if not apart or (among and agree(stated, listed)):
        return among, []
    if Kind.CASH not in kinds.values():  # a money-market fund is held beside the cash
        return among + apart, []
    place = apart[0].table.place_of(apart[0].row.line)
    return among, [
        f"The cash is {listed:,.2f} among the positions, but {stated:,.2f} on {place}. Keep one of them."
    ]


def _parts(cash: Sequence[CashRow]) -> list[CashRow]:
    """Return the rows without those that only add up the others of their table."""
    itemised = {row.table for row in cash if not row.is_base_summary}
    return [row for row in cash if not row.is_base_summary or row.table not in itemised]


def _stated_cash(cash: Sequence[CashRow]) -> float | None:
    """Return all the cash in the account's currency, if the file itself converts it."""
    summarised = {row.table for row in cash if row.is_base_summary}
    amounts = [
        row.amount if row.is_base_summary else row.base_amount
        for row in cash
        if row.is_base_summary or row.table not in summarised
    ]
    return math.fsum(filter(None, amounts)) if amounts and None not in amounts else None


def _summed(balances: Iterable[Balance]) -> list[Balance]:
    amounts = defaultdict(list)
    for balance in balances:
        amounts[balance.currency].append(balance.amount)
    return [Balance(currency=currency, amount=math.fsum(parts)) for currency, parts in amounts.items()]


def _passed_over(table: Table, cash: Sequence[CashRow]) -> Iterator[Skipped]:
    used = {row.row.line for row in cash if row.table is table}
    unused = [row for row in table.rows if row.line not in used]
    if not table.headings and not table.section:
        yield from (table.skipped_row(row, "outside the tables") for row in unused)
    elif used:
        if unused:
            yield table.skipped_whole("only the cash is taken from this table", len(unused))
    elif lists_securities(table) and (sign := sign_of_history(table)):
        yield table.skipped_whole(f"a history, since {sign}", len(unused))
    else:
        yield table.skipped_whole("not a table of positions", len(unused))
