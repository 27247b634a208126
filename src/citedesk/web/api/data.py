"""These routes say what the store holds, and check a text against it."""

from typing import Annotated

from fastapi import Query

from citedesk.records.checks import TextCheck
from citedesk.records.evidence import Evidence
from citedesk.records.imports import Coverage
from citedesk.web.api.routing import Name, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.services.requests import Request, Ticker
from citedesk.web.services.stored_data import counts_on, flaws_on

router = api_router()


class Text(Request):
    """This is a text to check, with its source, a ticker, or both."""

    text: str
    source: str | None = None
    ticker: Ticker | None = None
    as_of: str | None = None


@router.get("/data", tags=["data"])
def data(
    service: ServiceDependency,
    as_of: Name = None,
    limit: Annotated[int | None, Query(ge=1, le=500, description="The default is every ticker.")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Coverage:
    """Say what the store holds, and its flaws. The totals are those of all its tickers, whatever the `limit`."""
    counts = counts_on(service, as_of)
    tickers = list(counts.tickers)[offset:][:limit]
    return Coverage(
        tables=counts.tables,
        tickers={ticker: counts.tickers[ticker] for ticker in tickers},
        flaws=flaws_on(service, tickers, as_of) if tickers else [],
    )


@router.get("/evidence/{ticker}", tags=["data"])
def evidence(ticker: Ticker, service: ServiceDependency, as_of: Name = None) -> Evidence:
    """Get what a model would see of a stock."""
    return service.workspace.evidence(ticker, as_of)


@router.post("/check", tags=["data"])
def check(text: Text, service: ServiceDependency) -> TextCheck:
    """Audit a text's figures, against a source text or a stock's data."""
    return service.workspace.check(text.text, text.source, ticker=text.ticker, as_of=text.as_of)
