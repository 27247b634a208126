"""This module holds what the user says about how a holdings file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from citedesk.errors import CitedeskError
from citedesk.ingest.holdings.vocabulary import FIELD_ALIASES, HEADINGS


@dataclass(frozen=True)
class ReadingOptions:
    """These options settle what a file leaves open."""

    decimal: str | None = None
    headings: Mapping[str, str] = field(default_factory=dict)
    """This gives a field its heading, or an empty one to leave the field out."""
    tickers: Mapping[str, str] = field(default_factory=dict)
    """This gives a ticker to a row's symbol, ISIN or name in capitals. An empty one means that it is no stock."""
    must_match: tuple[str, ...] = ()
    """These keys of `tickers` were given for this very file, so one that matches no row is a mistake."""

    @classmethod
    def of(cls, decimal: str | None, columns: Mapping[str, str], tickers: Mapping[str, str]) -> Self:
        """Sort the pairs of `--map` into those that name a field, and those that give a row its ticker."""
        headings, own_tickers = {}, {}
        for key, value in columns.items():
            name = key.strip().lower()
            name = FIELD_ALIASES.get(name, name)
            if name in HEADINGS:
                headings[name] = value.strip()
            else:
                own_tickers[key] = value
        every_ticker = {
            key.strip().upper(): value.strip() for key, value in {**tickers, **own_tickers}.items()
        }
        return cls(decimal, headings, every_ticker, tuple(own_tickers))


def bad_holdings(message: str) -> CitedeskError:
    """Return the error for a file that cannot be read as holdings."""
    return CitedeskError("bad_holdings", message)
