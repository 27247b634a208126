"""These routes describe, compare and screen companies."""

from datetime import date
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from citedesk.records.company import CompanyList, CompanyOverview
from citedesk.records.comparison import StockComparison
from citedesk.records.financials import Financials
from citedesk.records.screen import Screen, ScreenFact
from citedesk.web.api.routing import Limit, Name, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.downloads import financials_download
from citedesk.web.parameters import MOST_COMPARED, Skip, Words
from citedesk.web.services.requests import Ticker
from citedesk.web.services.screens import ScreenQuery

router = api_router()


class DatedScreenQuery(ScreenQuery):
    """This is a screen on a date, which is today unless it is given."""

    as_of: date | None = Field(None, gt=date(1951, 1, 1), lt=date(2060, 12, 31))


@router.get("/companies", tags=["companies"])
def companies(
    service: ServiceDependency,
    q: Words = "",
    sector: Words = "",
    as_of: Name = None,
    skip: Skip = 0,
    limit: Limit = 50,
) -> CompanyList:
    """List the companies that have prices. `q` is part of a symbol, a name, a sector or an industry."""
    return service.workspace.companies(q, as_of, sector=sector, skip=skip, limit=limit)


@router.get("/companies/{ticker}", tags=["companies"])
def company(ticker: Ticker, service: ServiceDependency, as_of: Name = None) -> CompanyOverview:
    """Get a company's price, events, statements, documents, past calls and watched conditions."""
    return service.workspace.company(ticker, as_of)


@router.get(
    "/companies/{ticker}/financials",
    tags=["companies"],
    response_model=Financials,
    responses={200: {"content": {"text/csv": {}}}},
)
def financials(
    ticker: Ticker, service: ServiceDependency, as_of: Name = None, format: Literal["json", "csv"] = "json"
) -> Financials | Response:
    """Get every row of a company's statements, with its source."""
    found = service.workspace.financials(ticker, as_of)
    return found if format == "json" else financials_download(found)


@router.get("/comparison", tags=["companies"])
def comparison(
    service: ServiceDependency,
    tickers: Annotated[list[Ticker], Query(min_length=1, max_length=MOST_COMPARED)],
    as_of: Name = None,
) -> StockComparison:
    """Set several stocks side by side, or one beside its peers."""
    return service.workspace.compare(tickers, as_of)


@router.get("/screen", tags=["companies"])
def screen(service: ServiceDependency, query: Annotated[DatedScreenQuery, Query()]) -> Screen:
    """Filter and sort the stocks by any of their facts. With thousands of stocks, the answer takes many seconds."""
    return service.screens.under_way(query, query.as_of).result()


@router.get("/screen/facts", tags=["companies"])
def screen_facts(service: ServiceDependency, as_of: Name = None) -> list[ScreenFact]:
    """List the facts that a screen can use."""
    return service.workspace.screen_facts(as_of)
