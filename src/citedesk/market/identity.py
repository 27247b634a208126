"""This module says which company a symbol means, and which symbol a company had on a date."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import Any

import polars as pl

from citedesk.market.funds import looks_like_fund
from citedesk.market.schema import NAME
from citedesk.market.symbols import currency_of, listing_of

_RECEIPT = re.compile(r"\b(?:AD[RS]s?|GDRs?|(?i:deposit[ao]ry))\b")


@dataclass(frozen=True)
class Tenure:
    """A tenure is a symbol's time with one company, from `since` up to but not including `until`."""

    symbol: str
    since: date = date.min
    until: date = date.max
    name: str | None = None
    """This is the company's name under this symbol, if the user gave one."""

    def overlaps(self, other: "Tenure") -> bool:
        """Return whether the two tenures have a day in common."""
        return self.since < other.until and other.since < self.until


@dataclass(frozen=True)
class Company:
    """A company keeps one identity through changes of symbol and name."""

    id: str
    """The id is its current symbol. That may date from after a cutoff, so prompts use `symbol_on`."""
    name: str | None
    """A view gives the name, sector and type that the company had at its cutoff."""
    sector: str | None
    exchange: str
    currency: str
    kind: str
    shares_each: float | None
    """One quoted share stands for this many ordinary shares. It is None for a receipt of unknown ratio."""
    tenures: tuple[Tenure, ...]
    """These run oldest first. Where changes carry no dates, the current symbol is last."""
    seems_fund: bool = False
    """No table gives its type, and its name or symbol is a fund's."""
    industry: str | None = None
    sic: int | None = None
    """This is the code of its industry in the Standard Industrial Classification, which EDGAR uses."""
    cik: int | None = None
    """This is its number at the SEC, which all of its share classes have in common."""

    @property
    def is_business(self) -> bool:
        """Say whether it is a company with statements, and not a fund, an index or a coin."""
        return self.kind == "stock" and not self.seems_fund

    @cached_property
    def has_dated_symbols(self) -> bool:
        """Say whether any of its symbols has a first or a last day."""
        return any((tenure.since, tenure.until) != (date.min, date.max) for tenure in self.tenures)

    def symbol_on(self, day: date) -> str:
        """Return the company's symbol on that day."""
        return self._tenure_on(day).symbol

    def name_on(self, day: date) -> str | None:
        """Return the company's name on that day. A name that came with a later symbol is never given."""
        if not any(tenure.name for tenure in self.tenures):
            return self.name
        later = self.later_tenures(day)
        earlier = (tenure.name for tenure in reversed(self.tenures) if tenure not in later)
        return self._tenure_on(day).name or next(filter(None, earlier), None)

    def later_tenures(self, day: date) -> list[Tenure]:
        """Return the tenures of the symbols that the company took after that day."""
        return [t for t in self.tenures if t.since > day and t is not self._tenure_on(day)]

    def _tenure_on(self, day: date) -> Tenure:
        held = [t for t in self.tenures if t.since <= day < t.until]
        begun = [t for t in self.tenures if t.since <= day]
        return (held or begun or self.tenures[:1])[-1]


class Identity:
    """This resolves symbols by the `companies` and `symbols` tables. Any other symbol is its own company."""

    def __init__(self, companies: pl.DataFrame, symbols: pl.DataFrame) -> None:
        # A directory can list ten thousand companies. Those with one symbol are looked up when asked for.
        linked = pl.col("ref").is_not_null() | pl.col("symbol").is_in(symbols["symbol"].to_list())
        details = {row["symbol"]: row for row in companies.filter(linked).iter_rows(named=True)}
        self._plain = companies.remove(linked)
        self._place = {symbol: place for place, symbol in enumerate(self._plain["symbol"].to_list())}
        self._companies: dict[str, Company] = {}
        self._details: dict[str, dict[str, dict[str, Any]]] = {}
        self._holders: dict[str, list[tuple[date, str]]] = defaultdict(list)
        groups = [
            sorted(group, key=lambda t: (t.until, t.since, t.symbol in details, t.symbol))
            for group in _groups(details, symbols)
        ]
        # The latest holder of a reused symbol goes first, so it gets the plain id and the details.
        for tenures in sorted(groups, key=lambda group: (group[-1].until, group[-1].symbol), reverse=True):
            last = tenures[-1]
            key = f"{last.symbol}~{last.until}" if last.symbol in self._companies else last.symbol
            rows = [details[t.symbol] for t in tenures if t.symbol in details and not self._holders[t.symbol]]
            names = {row["symbol"]: row["name"] for row in rows}
            named = [replace(tenure, name=names.get(tenure.symbol)) for tenure in tenures]
            self._companies[key] = _company(key, named, _combined(rows))
            self._details[key] = {row["symbol"]: row for row in rows}
            for tenure in tenures:
                self._holders[tenure.symbol].append((tenure.until, key))
        for holders in self._holders.values():
            holders.sort()

    def company(self, key: str) -> Company:
        """Return the company with this id."""
        if key not in self._companies:
            row = self._plain.row(self._place[key], named=True) if key in self._place else {}
            self._companies[key] = _company(key, [Tenure(key)], row)
        return self._companies[key]

    def as_it_was(self, company: Company, day: date) -> Company:
        """Return the company as it was on that day.

        A later symbol's details count only where the earlier ones give none, and its name never does. The
        exchange and currency stay, because all of a company's prices are stored under one of each.
        """
        later = {tenure.symbol for tenure in company.later_tenures(day)}
        if not later:
            return company
        rows = sorted(self._details[company.id].values(), key=lambda row: row["symbol"] not in later)
        then = _company(company.id, list(company.tenures), _combined(rows))
        return replace(then, name=company.name_on(day), exchange=company.exchange, currency=company.currency)

    def renamed_after(self, day: date) -> list[Company]:
        """Return the companies that took another symbol after that day."""
        linked = (self._companies[key] for key in self._details)
        return [company for company in linked if company.later_tenures(day)]

    def owner(self, symbol: str, day: date) -> Company:
        """Return the company that held the symbol that day, or else its next holder, or else its last."""
        holders = self._holders.get(symbol) or [(date.max, symbol)]
        return self.company(next((key for until, key in holders if day < until), holders[-1][1]))

    def owners(self, rows: pl.DataFrame, day: pl.Expr) -> pl.Expr:
        """Return an expression for the id of the company that held each row's `symbol` on `day`."""
        symbol = pl.col("symbol")
        held = {name: found for name in rows["symbol"].unique() if (found := self._holders.get(name))}
        last = {name: holders[-1][1] for name, holders in held.items() if holders[-1][1] != name}
        result = symbol.cast(pl.String).replace(last) if last else symbol
        for name, holders in held.items():
            for until, key in reversed(holders[:-1]):
                result = pl.when((symbol == name) & (day < until)).then(pl.lit(key)).otherwise(result)
        return result.cast(NAME)


def replace_later_names(rows: pl.DataFrame, company: Company, day: date, replacement: str) -> pl.DataFrame:
    """Replace the symbols and names that the company took after that day, in the `source` of its rows."""
    words = {word for tenure in company.later_tenures(day) for word in (tenure.symbol, tenure.name) if word}
    words -= {company.symbol_on(day), company.name_on(day) or ""}
    if not words:
        return rows
    pattern = "|".join(map(pl.escape_regex, sorted(words, key=len, reverse=True)))
    own = rows["company"] == company.id
    sources = rows["source"].filter(own).unique().drop_nulls().cast(pl.String)
    hidden = sources.str.replace_all(rf"(?i)(^|[\W_])(?:{pattern})($|[\W_])", "${1}" + replacement + "${2}")
    if hidden.equals(sources):
        return rows
    replaced = pl.col("source").cast(pl.String).replace(sources, hidden).cast(NAME)
    return rows.with_columns(source=pl.when(own).then(replaced).otherwise("source"))


def _combined(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the last value that any of the rows gives for each detail."""
    return {name: value for row in rows for name, value in row.items() if value is not None}


def _company(key: str, tenures: list[Tenure], row: dict[str, Any]) -> Company:
    assumed = listing_of(tenures[-1].symbol)
    receipt = row.get("receipt") or _RECEIPT.search(row.get("name") or "")
    return Company(
        id=key,
        name=row.get("name"),
        sector=row.get("sector"),
        exchange=row.get("exchange") or assumed.exchange,
        currency=row.get("currency") or currency_of(row.get("exchange") or "") or assumed.currency,
        kind=row.get("kind") or assumed.kind,
        shares_each=row.get("adr_ratio") or (None if receipt else 1.0),
        tenures=tuple(tenures),
        seems_fund=not row.get("kind") and looks_like_fund((t.symbol for t in tenures), row.get("name")),
        industry=row.get("industry"),
        sic=row.get("sic"),
        cik=row.get("cik"),
    )


def _groups(details: dict[str, dict[str, Any]], symbols: pl.DataFrame) -> list[list[Tenure]]:
    """Group the tenures by company. Two references that hold one symbol at the same time are one company."""
    held = {
        (ref, symbol): Tenure(symbol, since or date.min, until or date.max)
        for ref, symbol, since, until in symbols.select("ref", "symbol", "since", "until").iter_rows()
    }
    listed = {symbol for _, symbol in held}
    for symbol, row in details.items():
        if symbol not in listed:
            held[row["ref"] or f"${symbol}", symbol] = Tenure(symbol)

    parent = {ref: ref for ref, _ in held}

    def root(ref: str) -> str:
        while parent[ref] != ref:
            ref = parent[ref]
        return ref

    claims = defaultdict(list)
    for (ref, symbol), tenure in held.items():
        claims[symbol].append((ref, tenure))
    for rivals in claims.values():
        for (one, first), (other, second) in combinations(rivals, 2):
            if first.overlaps(second):
                parent[root(one)] = root(other)

    groups: dict[str, dict[str, Tenure]] = defaultdict(dict)
    for (ref, symbol), tenure in held.items():
        seen = groups[root(ref)].get(symbol, tenure)
        groups[root(ref)][symbol] = Tenure(
            symbol, max(seen.since, tenure.since), min(seen.until, tenure.until)
        )
    return [list(group.values()) for group in groups.values()]
