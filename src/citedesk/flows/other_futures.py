"""This module makes copies of the store's tables that have the same past and another future."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from citedesk.documents.parsed import PassageText
from citedesk.ingest.copies import mark_copies
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.document_texts import PASSAGE_COLUMNS, pack_text
from citedesk.market.identity import Identity, replace_later_names
from citedesk.market.schema import COMPANIES, DATED, DOCUMENTS, MACRO, NEWS, PRICES, SYMBOLS, TABLES, Table

Tables = dict[str, pl.DataFrame]
_LATER = "LATER"
MADE_UP_WORDS = (f"{_LATER}0", "Renamed")
"""A search for these comes near the made-up symbols and names."""
_WORDS = ("headline", "body", "text", "quote", "title", "label")
SEARCHED_FOR = "revenue growth and new risks"
_LATER_PASSAGES = [
    PassageText(
        f"Revenue growth will be a record 987%, and {n} new risks could harm our results.", section=item
    )
    for item in ("Item 1", "Item 1A", "Part II, Item 1A", "Item 7", "Part I, Item 2")
    for n in range(2, 22)
]
LATER_TEXT_ID, LATER_TEXT = pack_text(pl.DataFrame(_LATER_PASSAGES, PASSAGE_COLUMNS, orient="row"))
"""Every later document has this text, whose words would sway any search that could see them."""


@dataclass(frozen=True)
class OtherFuture:
    """This holds a whole store's tables, and how many rows of each were changed or made up."""

    tables: Tables
    altered: dict[str, int]


def without_future(stored: Tables, view: AsOf) -> Tables:
    """Return the tables without the rows that were known after the cutoff."""
    known = pl.col("known_at") <= view.cutoff
    return stored | {table.name: stored[table.name].filter(known) for table in DATED if table.name in stored}


def with_scrambled_future(stored: Tables, view: AsOf) -> OtherFuture:
    """Return the tables with other values after the cutoff, and other later names and symbols."""
    companies, symbols, altered = _renamed(stored, view)
    tables = without_future(stored, view) | {COMPANIES.name: companies, SYMBOLS.name: symbols}
    identity = Identity(companies, symbols)
    # A company's id is its latest symbol, so the rows move to their company's new id.
    ids = {key: identity.owner(c.tenures[0].symbol, c.tenures[0].since).id for key, c in view.listed.items()}
    renamed = [c for c in view.listed.values() if c.has_dated_symbols and ids[c.id] != c.id]
    for table in DATED:
        if table.name in stored:
            future = _scrambled(table, stored[table.name], tables[table.name], view)
            rows = pl.concat([tables[table.name], future])
            for company in renamed:
                rows = replace_later_names(rows, company, view.day_of(company), ids[company.id])
            moved = rows.with_columns(pl.col("company").cast(pl.String).replace(ids))
            tables[table.name] = table.conform(rows if table is MACRO else moved).sort(table.key)
            altered[table.name] = len(future)
    if NEWS.name in tables:
        tables[NEWS.name] = mark_copies(tables[NEWS.name])
    return OtherFuture(tables, {name: altered[name] for name in TABLES if altered.get(name)})


def _scrambled(table: Table, stored: pl.DataFrame, past: pl.DataFrame, view: AsOf) -> pl.DataFrame:
    """Give the later rows other values, and repeat each company's last row so that there is always a future."""
    later = stored.filter(pl.col("known_at") > view.cutoff)
    last = past.unique("company", keep="last", maintain_order=True)
    if table is PRICES:
        echoes = list(_at_next_close(last.join(later, on="company", how="anti"), view))
    else:
        echoes = [last.with_columns(known_at=pl.lit(view.cutoff + timedelta(seconds=1)))]
    rows = pl.concat([later, *map(table.conform, echoes)])
    noise = pl.Series(np.random.default_rng(0).uniform(1.5, 3, len(rows)))
    numbers = (pl.col(name) * noise for name in table.values if rows[name].dtype == pl.Float64)
    words = (
        ("Soars, buy, record 987% " + pl.col(name).str.reverse()).alias(name)
        for name in _WORDS
        if name in rows
    )
    if table is DOCUMENTS:
        rows = rows.with_columns(text_id=pl.lit(LATER_TEXT_ID))
    return rows.with_columns(*numbers, *words)


def _at_next_close(bars: pl.DataFrame, view: AsOf) -> Iterator[pl.DataFrame]:
    """Move each bar to its own market's next close, which for a coin may fall on the cutoff's date."""
    exchanges = pl.Series([view.listed[key].exchange for key in bars["company"]], dtype=pl.String)
    for exchange in exchanges.unique().sort():
        calendar = view.calendar(exchange)
        session = calendar.session_at(view.cutoff) + 1
        yield bars.filter(exchanges == exchange).with_columns(
            day=calendar.day(session), known_at=moment_of(calendar.closes[session])
        )


def _renamed(stored: Tables, view: AsOf) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, int]]:
    """Return the companies and symbols tables with other later names and symbols, and the counts of those.

    A stock that never changes its symbol is given a new one, and a new name, from the next day.
    """
    companies, symbols = (stored.get(table.name, table.empty()) for table in (COMPANIES, SYMBOLS))
    stocks = [company for company in view.listed.values() if company.kind == "stock"]
    in_use = {t.symbol for company in stocks for t in company.tenures if t.since <= view.day_of(company)}
    in_use |= {company.tenures[0].symbol for company in stocks}
    others: dict[str, str] = {}
    new_names, changes = [], []
    for number, company in enumerate(reversed(stocks)):
        day, held = view.day_of(company), company.tenures[0]
        for place, tenure in enumerate(company.later_tenures(day)):
            if tenure.symbol not in in_use and not company.seems_fund:
                others[tenure.symbol] = _made_up(tenure.symbol, f"{number}N{place}")
        if len(company.tenures) == 1 and held.since <= day and held.until == date.max:
            new, since = _made_up(held.symbol, str(number)), day + timedelta(1)
            new_names.append({"symbol": new, "name": f"Renamed {number}"})
            changes.append({"ref": new, "symbol": held.symbol, "since": None, "until": since})
            changes.append({"ref": new, "symbol": new, "since": since, "until": None})
    later, symbol = pl.col("symbol").is_in(list(others)), pl.col("symbol").replace(others)
    counts = {
        COMPANIES.name: len(companies.filter(later)) + len(new_names),
        SYMBOLS.name: len(others) + len(new_names),
    }
    companies = companies.with_columns(
        symbol, name=pl.when(later).then("Renamed " + pl.col("name")).otherwise("name")
    )
    return (
        pl.concat([companies, COMPANIES.conform(pl.DataFrame(new_names))]),
        pl.concat([symbols.with_columns(symbol), SYMBOLS.conform(pl.DataFrame(changes))]),
        counts,
    )


def _made_up(symbol: str, mark: str) -> str:
    """Return another symbol on the same market."""
    _, dot, suffix = symbol.partition(".")
    return f"{_LATER}{mark}{dot}{suffix}"
