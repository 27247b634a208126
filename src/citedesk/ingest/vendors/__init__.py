"""A file for each vendor: reading its replies, whether saved or live, and asking it for them."""

from typing import Any

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import RawTable
from citedesk.ingest.vendors import alphavantage, edgar, feeds, finnhub, fred, social, yahoo
from citedesk.ingest.vendors.clues import Clues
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
"""In the order that they are tried for a kind of data."""


def read_reply(document: Any, clues: Clues) -> list[RawTable] | None:
    """None if it is no vendor's."""
    if not isinstance(document, dict):
        return None
    try:
        for read in (yahoo.read, alphavantage.read, edgar.read, fred.read, social.read):
            if (tables := read(document, clues)) is not None:
                return tables
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        message = f"it starts like a vendor's reply, but is not a whole one ({error!r}). Download it again."
        raise CitedeskError("bad_file", message) from error
    return None
