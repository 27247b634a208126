"""This module says what each row of a table of positions is: a stock, cash, a total, a lot or only text."""

import math
import re
from collections import defaultdict
from enum import Enum, auto

from citedesk.ingest.holdings import vocabulary as words
from citedesk.ingest.holdings.cells import is_number, without_currency
from citedesk.ingest.holdings.entries import Entry
from citedesk.market.symbols import normalize

_PLAIN_TICKER = re.compile(r"[A-Z]{1,5}(?:[-./][A-Z]{1,3})?|[a-z]{1,5}")
_DATE = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}")
_COST_ROUNDING = 5e-4
_HIGHEST_RATE = 2
"""Beside a currency's code, a price below this is an exchange rate and not a share's."""


class Kind(Enum):
    """A row of a table of positions is one of these."""

    STOCK = auto()
    CASH = auto()
    SWEEP = auto()
    """A money-market fund that holds the account's cash counts as cash."""
    PENDING = auto()
    """Trades that have not settled have already changed the shares, so their money counts as cash."""
    OTHER = auto()
    """An option, a bond or a fund with no ticker counts only at its value."""
    MARGINED = auto()
    TOTAL = auto()
    LOT = auto()
    LINKED = auto()
    SPENDABLE = auto()
    """A row such as "Cash available to trade" repeats some of the cash."""
    EMPTY = auto()
    TEXT = auto()


CASH_KINDS = (Kind.CASH, Kind.SWEEP, Kind.PENDING)


def classify(entries: list[Entry]) -> dict[Entry, Kind]:
    """Return the kind of each row of one table."""
    kinds: dict[Entry, Kind] = {}
    above: list[Entry] = []
    for entry in entries:
        kinds[entry] = _kind_of(entry, above)
        if kinds[entry] is Kind.TOTAL:
            above = []
        elif entry.has_amount:
            above.append(entry)
    for lot in [*_lots_under_a_summary(entries, kinds), *_lots_beside_a_summary(kinds)]:
        kinds[lot] = Kind.LOT
    cash = [entry for entry, kind in kinds.items() if kind is Kind.CASH]
    spendable = [entry for entry in cash if words.SPENDABLE.search(entry.label)]
    for entry in spendable if len(spendable) < len(cash) else spendable[1:]:
        kinds[entry] = Kind.SPENDABLE
    if Kind.CASH not in kinds.values() and Kind.SWEEP not in kinds.values():
        # "Total Cash" is the cash itself where no row gives its parts.
        totals = [entry for entry, kind in kinds.items() if kind is Kind.TOTAL]
        for entry in [entry for entry in totals if words.CASH_BALANCE.fullmatch(entry.label)][:1]:
            kinds[entry] = Kind.CASH
    return kinds


def _kind_of(entry: Entry, above: list[Entry]) -> Kind:
    if entry.declared_no_stock:
        return Kind.OTHER
    if _is_total(entry, above):
        return Kind.TOTAL
    if cash := _kind_of_cash(entry):
        return cash if _gives_an_amount(entry) else Kind.TEXT
    if not entry.has_amount:
        return Kind.STOCK if _lacks_its_amount(entry) else Kind.TEXT
    if not entry.shares and not entry.value and not entry.weight and not normalize(entry.symbol):
        return Kind.EMPTY
    if words.LINKED_ACCOUNT.fullmatch(entry.label):
        return Kind.LINKED
    classes = [entry.text("asset_class"), entry.text("type")]
    if any(map(words.MARGINED_CLASS.fullmatch, classes)) or entry.symbol.startswith("/"):
        return Kind.MARGINED
    if any(map(words.DERIVATIVE_CLASS.search, classes)) or entry.multiplier not in (None, 0, 1):
        return Kind.OTHER
    # A fund of bonds has a ticker and trades as a stock does.
    if any(map(words.BOND_CLASS.search, classes)) and not _PLAIN_TICKER.fullmatch(entry.symbol):
        return Kind.OTHER
    if words.OPTION_SYMBOL.fullmatch(entry.symbol) or words.CUSIP.fullmatch(entry.symbol):
        return Kind.OTHER
    if not normalize(entry.symbol) and entry.shares and entry.value is not None:
        return Kind.OTHER
    return Kind.STOCK


def _gives_an_amount(entry: Entry) -> bool:
    """Return whether a row that speaks of cash gives some, readably or not, and is not just a title or small print."""
    if any(map(is_number, entry.row.cells)):
        return True
    label, _, rest = entry.label.partition(":")
    has_cell = entry.text("value") or entry.text("shares") or rest
    return bool(has_cell and words.CASH_BALANCE.fullmatch(label))


def _lacks_its_amount(entry: Entry) -> bool:
    """Return whether a row with no amount is a position all the same, which must then be refused."""
    if _PLAIN_TICKER.fullmatch(entry.symbol) or entry.price is not None or entry.cost is not None:
        return True
    return bool(normalize(entry.symbol)) and entry.symbol.isupper() and bool(entry.text("shares"))


def _is_total(entry: Entry, above: list[Entry]) -> bool:
    if entry.row.line in entry.table.total_lines:
        return True
    if not words.TOTAL_WORD.search(entry.label):
        says_total = any(map(words.TOTAL_WORD.match, entry.row.cells))
        return says_total and not entry.symbol and not entry.shares
    if not entry.shares and not (_has_company_name(entry) and "shares" not in entry.table.places):
        return True
    if entry.price is not None:
        return False
    if not normalize(entry.symbol):
        return True
    # SUM and TOTAL are tickers too.
    if not entry.symbol.isupper() and not _has_company_name(entry):
        return True
    amount = "shares" if entry.value is None else "value"
    sums_the_rest = _adds_up(getattr(entry, amount), [getattr(other, amount) for other in above])
    if entry.symbol.isupper():
        repeats_one_row = entry.value is not None and _adds_up(
            entry.shares, [other.shares for other in above]
        )
        return sums_the_rest and not _has_company_name(entry) and (len(above) > 1 or repeats_one_row)
    return sums_the_rest


def _kind_of_cash(entry: Entry) -> Kind | None:
    label, name, price = entry.label.lstrip("$"), entry.text("name"), entry.unit_price
    if words.PENDING.fullmatch(label):
        return Kind.PENDING
    at_par = price is not None and math.isclose(price, 1, abs_tol=0.005)
    if words.SWEEP_FUND.fullmatch(label) and (price is None or at_par or label.endswith("*")):
        return Kind.SWEEP
    is_code = label.upper().removeprefix("CUR:") in words.CASH_CODES
    if is_code and price is not None and price < _HIGHEST_RATE and not _has_company_name(entry):
        return Kind.CASH
    is_word = words.CASH_WORD.fullmatch(without_currency(label.upper()).strip(" -_.:()"))
    is_phrase = words.CASH_WORD.search(label) and not normalize(entry.symbol)
    if entry.shares not in (None, 0, 1) and price is not None and not at_par:
        # Only foreign cash has both a count and a price of its own.
        return Kind.CASH if is_word and label != without_currency(label) else None
    if is_code or is_word:
        counted = entry.shares is not None or "shares" not in entry.table.places
        return None if _has_company_name(entry) and counted and not at_par else Kind.CASH
    if is_phrase:
        return Kind.CASH
    described_as_cash = words.CASH_WORD.search(f"{name} {entry.text('asset_class')}")
    if described_as_cash and at_par:
        return Kind.SWEEP
    if described_as_cash and entry.shares is None and "shares" in entry.table.places and entry.value:
        return Kind.CASH
    return None


def _has_company_name(entry: Entry) -> bool:
    name = without_currency(entry.text("name"))
    if not name or is_number(name) or name.casefold() == entry.symbol.casefold():
        return False
    return not words.CASH_WORD.search(name) and not words.CURRENCY_NAME.fullmatch(name)


def _lots_under_a_summary(entries: list[Entry], kinds: dict[Entry, Kind]) -> list[Entry]:
    """Return the rows with no ticker, or a date in its place, whose shares make up the position above them."""
    runs: dict[Entry, list[Entry]] = defaultdict(list)
    summary = None
    for entry in entries:
        unnamed = not entry.symbol or _DATE.fullmatch(entry.symbol)
        if summary and unnamed and entry.shares and kinds[entry] in (Kind.STOCK, Kind.OTHER):
            runs[summary].append(entry)
        else:
            summary = entry if kinds[entry] is Kind.STOCK else None
    return [
        lot
        for top, lots in runs.items()
        if _adds_up(top.shares, [lot.shares for lot in lots])
        for lot in lots
    ]


def _lots_beside_a_summary(kinds: dict[Entry, Kind]) -> list[Entry]:
    """Return the rows of a security that another of its rows, in the same account, sums up."""
    groups = defaultdict(list)
    for entry, kind in kinds.items():
        if entry.symbol and kind not in (Kind.TOTAL, Kind.TEXT):
            groups[entry.text("account"), entry.symbol].append(entry)
    found = []
    for group in groups.values():
        marked = [entry for entry in group if words.LOT_LEVEL.fullmatch(entry.text("level"))]
        if marked and len(marked) < len(group):
            found += marked
        elif not marked and len(group) > 1:
            found += _unmarked_lots(group[0], group[1:]) or _unmarked_lots(group[-1], group[:-1])
    return found


def _unmarked_lots(summary: Entry, lots: list[Entry]) -> list[Entry]:
    """Return the lots if they add up to the summary, and their dates or their costs bear that out."""
    if not _adds_up(summary.shares, [lot.shares for lot in lots]):
        return []
    dated = [entry for entry in (summary, *lots) if _DATE.match(entry.text("acquired"))]
    if summary in dated or (len(lots) == 1 and not dated):
        return []
    costs = [_cost_of(entry) for entry in (summary, *lots)]
    if None not in costs:
        return lots if _adds_up(costs[0], costs[1:], _COST_ROUNDING) else []
    if dated == lots and len(lots) > 1:
        return lots
    raise summary.error(
        f"the shares of {summary.label[:40]} equal those of its other rows, so it may be their summary. "
        "Keep one row for the stock."
    )


def _cost_of(entry: Entry) -> float | None:
    if entry.average_cost is not None and entry.shares is not None:
        return entry.average_cost * entry.shares
    return entry.cost


def _adds_up(total: float | None, parts: list[float | None], rounding: float = 1e-5) -> bool:
    return (
        total is not None and bool(parts) and math.isclose(total, sum(filter(None, parts)), rel_tol=rounding)
    )
