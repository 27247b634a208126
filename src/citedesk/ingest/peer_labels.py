"""This module chooses the peers to fetch, and files them under their stock's industry."""

from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import RawTable
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.source import Industry
from citedesk.market.asof import AsOf


def stored_peers(view: AsOf, ticker: str) -> list[str]:
    """Return the symbols of the store's other companies that have the stock's industry or its SIC code."""
    own = view.owner(ticker)
    return [
        view.symbol(other)
        for other in view.listed.values()
        if other.id != own.id
        and other.is_business
        and ((own.industry and own.industry == other.industry) or (own.sic and own.sic == other.sic))
    ]


def stage_industry(staging: Staging, view: AsOf, tickers: list[str], industry: Industry) -> None:
    """Give these companies the industry and its sector. Whatever the store already calls them stands."""
    rows = [
        {
            "ticker": ticker,
            "industry": view.owner(ticker).industry or industry.name,
            "sector": view.owner(ticker).sector or industry.sector,
        }
        for ticker in tickers
    ]
    staging.add(RawTable.of_records(rows, kind="companies"), "peers", ImportOptions())
