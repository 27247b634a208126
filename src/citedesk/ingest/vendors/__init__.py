"""This package has a module for each vendor, which asks for its data and reads its replies, saved or live."""

from typing import Any

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import RawTable
from citedesk.ingest.vendors import (
    alphavantage,
    edgar,
    feeds,
    finnhub,
    fred,
    nested_statements,
    social,
    yahoo,
)
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.source import Source

SOURCES: tuple[type[Source], ...] = (
    finnhub.Finnhub,
    yahoo.Yahoo,
    alphavantage.AlphaVantage,
    edgar.Edgar,
    social.StockTwits,
    feeds.Feeds,
    fred.Fred,
)
"""The sources are tried in this order for each kind of data."""


def read_reply(document: Any, context: ImportContext) -> list[RawTable] | None:
    """Return the tables in a vendor's JSON reply, or None if the document is not from a known vendor."""
    try:
        for read in (yahoo.read, alphavantage.read, edgar.read, fred.read, social.read):
            if isinstance(document, dict) and (tables := read(document, context)) is not None:
                return tables
        return nested_statements.read(document)
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        message = f"it starts like a vendor's reply, but is not a whole one ({error!r}). Download it again."
        raise CitedeskError("bad_file", message) from error
