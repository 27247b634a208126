"""This module puts together what is known of one company on a date."""

from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.company.calls import past_calls
from citedesk.flows.company.conditions import watched_conditions
from citedesk.flows.company.figures import OwnFigures
from citedesk.flows.company.listing import described
from citedesk.flows.company.market import StockMarket
from citedesk.flows.company.news import latest_stories, readable_events
from citedesk.flows.documents import list_documents
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, NEWS, STATEMENTS
from citedesk.market.symbols import MARKET
from citedesk.records.company import CompanyOverview
from citedesk.runtime.context import Runtime


def company_overview(runtime: Runtime, ticker: str, as_of: When) -> CompanyOverview:
    """Return the overview. Any part of it may be empty, the prices too."""
    view, settings = runtime.present().on(ticker, as_of), runtime.settings
    company = _known_company(view, ticker)
    own, market = OwnFigures(view, company), StockMarket(view, company, settings)
    documents = list_documents(runtime, ticker, view.cutoff)
    calls, has_earlier_calls = past_calls(runtime.journal, view, company, market)
    conditions = []
    if calls:
        conditions = watched_conditions(runtime.journal, EvidenceGatherer(view, settings), company, own)
    return CompanyOverview(
        **dict(described(view, company, own.price)),
        as_of=view.day_of(company),
        cutoff=view.cutoff,
        is_made_up=own.is_made_up,
        figures=own.key_figures(),
        value_at_later_count=own.value_at_later_count(),
        closes=own.closes,
        events=readable_events(view, company, market, documents),
        stories=latest_stories(view, company, settings),
        exhibits=own.exhibits(),
        flags=own.fundamentals.flags,
        gaps=own.doubts(),
        documents=documents,
        calls=calls,
        has_earlier_calls=has_earlier_calls,
        conditions=conditions,
    )


def _known_company(view: AsOf, ticker: str) -> Company:
    """Return the company if a companies table names it, or if anything about it was known by the cutoff."""
    owner = view.owner(ticker)
    tables = (STATEMENTS, DOCUMENTS, NEWS)
    if owner.name or (owner.id != MARKET and any(view.span(table, [owner.id]) for table in tables)):
        return owner
    return view.company(ticker)
