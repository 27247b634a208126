"""This module lists the companies that had prices by a date."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, PriceGrid, price_grid
from citedesk.market.symbols import normalize
from citedesk.records.company import CompanyList, LatestPrice, ListedCompany
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import listed_tickers

_MOST_NEAR = 5


def list_companies(
    runtime: Runtime,
    as_of: When,
    *,
    text: str | None,
    sector: str | None,
    tickers: Sequence[str] | None,
    skip: int,
    limit: int,
) -> CompanyList:
    """Return one page of the companies that pass the filters. Only that page's prices are read."""
    if skip < 0 or limit < 1:
        raise CitedeskError("bad_option", "Give a `skip` of 0 or more, and a `limit` of 1 or more.")
    market = runtime.present()
    view = market.on(None, as_of)
    named = {ticker: view.find(ticker) for ticker in listed_tickers(tickers) or []}
    if tickers is None:
        matches = list(view.listed.values())
    else:
        matches = list({company.id: company for company in named.values() if company}.values())
    if sector:
        matches = [company for company in matches if (company.sector or "").casefold() == sector.casefold()]
    matches = _matching(view, matches, (text or "").strip())
    near = view.search(text, _MOST_NEAR) if text and not sector and not matches else []
    return CompanyList(
        as_of=view.cutoff.date(),
        listed=len(view.listed),
        matched=len(matches),
        companies=_with_prices(market, view, matches[skip : skip + limit], as_of),
        sectors=sorted({company.sector for company in view.listed.values() if company.sector}),
        near=[described(view, company, None) for company in near],
        unknown=[ticker for ticker, company in named.items() if company is None],
    )


def described(view: AsOf, company: Company, price: LatestPrice | None) -> ListedCompany:
    """Return who a company was at the view's cutoff."""
    return ListedCompany(
        ticker=view.symbol(company),
        name=company.name_on(view.day_of(company)),
        sector=company.sector,
        industry=company.industry,
        kind="fund" if company.seems_fund else company.kind,
        exchange=company.exchange,
        currency=company.currency,
        price=price,
    )


def latest_price(grid: PriceGrid, column: int) -> LatestPrice | None:
    """Return a company's last close in the grid, with that session's move."""
    rows = np.flatnonzero(grid.age[:, column] == 0)
    if not len(rows):
        return None
    row, change = int(rows[-1]), None
    doubts = grid.bars.filter(row=row, column=column)["doubt"]
    if row - 1 in rows and doubts[0] not in HISTORY_RESTARTS:
        change = round(100 * float(grid.value[row, column] / grid.value[row - 1, column] - 1), 6)
    return LatestPrice(
        day=grid.calendar.day(grid.first + row),
        close=float(grid.close[row, column]),
        change=change,
        is_stale=not grid.live[-1, column],
    )


def _matching(view: AsOf, companies: list[Company], text: str) -> list[Company]:
    """Return those whose symbol, name, sector or industry has the text, with the symbol itself first."""
    symbols = {
        company.id: view.symbol(company) if company.has_dated_symbols else company.id for company in companies
    }
    if text:
        wanted, symbol = _plain(text), normalize(text)

        def has_text(company: Company) -> bool:
            words = (symbols[company.id], company.name, company.sector, company.industry)
            return symbols[company.id] == symbol or wanted in _plain(" ".join(filter(None, words)))

        found = filter(has_text, companies)
        return sorted(found, key=lambda company: (symbols[company.id] != symbol, symbols[company.id]))
    return sorted(companies, key=lambda company: symbols[company.id])


def _plain(text: str) -> str:
    """Return a text without capitals or accents."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return text.casefold()


def _with_prices(market: AsOf, view: AsOf, companies: list[Company], as_of: When) -> list[ListedCompany]:
    """Describe the companies, each with its price at its own exchange's close."""
    prices: dict[str, LatestPrice] = {}
    for exchange in {company.exchange for company in companies}:
        keys = sorted(company.id for company in companies if company.exchange == exchange)
        there, calendar = market.on(keys[0], as_of), market.calendar(exchange)
        grid = price_grid(there, keys, calendar, calendar.session_at(there.cutoff) - MAX_AGE - 1)
        for column, key in enumerate(keys):
            if (price := latest_price(grid, column)) and not price.is_stale:
                prices[key] = price
    return [described(view, company, prices.get(company.id)) for company in companies]
