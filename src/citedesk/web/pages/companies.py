"""These pages list, screen and compare the companies, and show each."""

import re
from concurrent.futures import wait
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.company import words
from citedesk.present.company.price_chart import RANGES, PriceChart, RangeName
from citedesk.present.company.statements import StatementTables
from citedesk.present.sheets.screen_csv import screen_csv
from citedesk.records.finding import FoundCompany
from citedesk.web.context import Page, PageDependency, ServiceDependency
from citedesk.web.downloads import download, financials_download
from citedesk.web.parameters import MOST_COMPARED, Skip, Words
from citedesk.web.services.screens import ScreenQuery
from citedesk.web.services.service import Service

router = APIRouter()
PAGE_SIZE = 50
_SECONDS_WAITED = 2


class ScreenPageQuery(ScreenQuery):
    """This is a screen, with the part of its result that is wanted."""

    skip: Skip = 0
    csv: bool = False


@router.get("/companies")
def companies(
    service: ServiceDependency, page: PageDependency, q: Words = "", sector: Words = "", skip: Skip = 0
) -> Response:
    """List the companies, a page at a time."""
    found = service.workspace.companies(q, page.as_of.when, sector=sector, skip=skip, limit=PAGE_SIZE)
    is_empty = not found.listed and service.workspace.last_price_day is None
    near = [] if found.matched or sector else _named_like(service, page, q) or found.near
    shown = {"text": q, "sector": sector, "skip": skip, "is_empty": is_empty, "near": near}
    return _show(page, "company/companies.html", 200, found=found, **shown)


@router.get("/companies/compare")
def compare(service: ServiceDependency, page: PageDependency, request: Request) -> Response:
    """Set the named stocks side by side, or one beside its peers."""
    typed = " ".join(request.query_params.getlist("tickers"))
    tickers = list(dict.fromkeys(re.findall(r"[^\s,;]+", typed)))
    shown: dict[str, Any] = {"typed": typed, "comparison": None, "left_out": [], "problem": None}
    if len(tickers) > MOST_COMPARED:
        problem = Phrase("Compare up to {count} stocks at a time.", count=MOST_COMPARED)
        return _show(page, "company/compare_companies.html", 400, **shown | {"problem": problem})
    if tickers:
        found = service.workspace.companies(as_of=page.as_of.when, tickers=tickers)
        priced = [company.ticker for company in found.companies if company.price]
        shown["left_out"] = found.unknown + [
            company.ticker for company in found.companies if not company.price
        ]
        # They keep the order in which they were typed.
        priced.sort(key=lambda ticker: typed.upper().find(ticker))
        if priced:
            shown["comparison"] = service.workspace.compare(priced, page.as_of.when)
    return _show(page, "company/compare_companies.html", **shown)


@router.get("/companies/screen")
def screen(
    service: ServiceDependency,
    page: PageDependency,
    request: Request,
    query: Annotated[ScreenPageQuery, Query()],
) -> Response:
    """Show a screen's form and, once it has run, its result. Until then the page reloads by itself."""
    when = page.as_of.when
    shown: dict[str, Any] = {
        "asked": query,
        "facts": service.workspace.screen_facts(when),
        "watchlists": service.workspace.watchlists.list(),
        "result": None,
        "problem": None,
        "is_running": False,
    }
    if "condition" not in request.query_params:
        return _show(page, "company/screen.html", **shown)
    try:
        future = service.screens.under_way(query, when)
        if not wait([future], _SECONDS_WAITED).done:
            waiting = _show(page, "company/screen.html", **shown | {"is_running": True})
            waiting.headers["Refresh"] = str(_SECONDS_WAITED)
            return waiting
        result = future.result()
    except CitedeskError as error:
        return _show(page, "company/screen.html", 400, **shown | {"problem": error})
    if query.csv:
        return download(screen_csv(result), f"screen-{result.as_of}", "csv")
    return _show(page, "company/screen.html", 200, **shown | {"result": result})


@router.get("/companies/{ticker}/financials.csv")
def download_financials(ticker: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Download the statements as the API gives them, on the header's date."""
    return financials_download(service.workspace.financials(ticker, page.as_of.when))


@router.get("/companies/{ticker:path}")
def company(
    ticker: str,
    service: ServiceDependency,
    page: PageDependency,
    range_name: Annotated[RangeName, Query(alias="range")] = "6m",
) -> Response:
    """Show a company. Its peers take as long again, so the page fetches them afterwards."""
    if not ticker:
        return RedirectResponse(page.as_of.link("/companies"))
    try:
        found = service.workspace.company(ticker, page.as_of.when)
    except CitedeskError as error:
        if error.code != "unknown_ticker":
            raise
        return _unknown(service, page, ticker[:40])
    return _show(
        page,
        "company/company.html",
        company=found,
        ranges=RANGES,
        range_name=range_name,
        plot=PriceChart(found, range_name, page.lang) if len(found.closes) > 1 else None,
        statements=StatementTables(found, page.lang),
        watchlists=service.workspace.watchlists.list(),
    )


def _unknown(service: Service, page: Page, ticker: str) -> Response:
    found = service.workspace.companies(ticker, page.as_of.when, limit=5)
    near = _named_like(service, page, ticker) or found.companies or found.near
    return _show(page, "company/company_unknown.html", 404, ticker=ticker, near=near)


def _named_like(service: Service, page: Page, text: str) -> list[FoundCompany]:
    """Return the companies that a search finds, which has those with filings and no prices too."""
    return service.workspace.find(text, None, page.as_of.when).companies if text.strip() else []


def _show(page: Page, template: str, status: int = 200, **values: Any) -> Response:
    return page(template, status, words=words, page_size=PAGE_SIZE, **values)
