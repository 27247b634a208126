"""This function looks up a company's financial history. It calls no model and leaves no run."""

from citedesk.evidence.financials import financials_of
from citedesk.market.cutoff import When
from citedesk.records.financials import Financials
from citedesk.runtime.context import Runtime


def show_financials(runtime: Runtime, ticker: str, as_of: When) -> Financials:
    """Return a company's statements as they were known on a date."""
    return financials_of(runtime.present().on(ticker, as_of), ticker)
