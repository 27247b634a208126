"""This module defines the interface of a live source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, ClassVar, NamedTuple

import polars as pl

from citedesk.ingest.vendors.client import Client


@dataclass(frozen=True)
class Wanted:
    """This is a request to a source for one kind of data on one ticker, over a span of dates."""

    kind: str
    ticker: str
    """This is the ticker. For `macro` it is the series, and for market-wide data it is `MARKET`."""
    since: date
    """This is a little before the end of what the store has from this source, or the start of the history
    needed.
    """
    until: date
    update: bool
    """This is true if the store already has the earlier history."""
    held: frozenset[str] = frozenset()
    """The store already has the text of the filings with these accession numbers."""


class FetchedDocument(NamedTuple):
    """This is a report or an exhibit, as EDGAR sent it."""

    name: str
    content: bytes
    form: str
    known_at: datetime
    accession: str


class FilingIndex(NamedTuple):
    """These are rows for the store's index of filings."""

    rows: pl.DataFrame


class Capped(NamedTuple):
    """This says that the source gave only its latest stories or posts, and held earlier ones back."""

    whole_since: datetime | None = None
    """Nothing is lacking from this moment on. By default it is that of the oldest row given."""


class Remark(NamedTuple):
    """This is something that the user should know about a source's answer."""

    text: str


class Industry(NamedTuple):
    """This is a stock's industry, with its other members, those nearest in size first."""

    name: str
    sector: str | None
    members: list[str]


class NotCovered(Exception):
    """The source turns out not to know the ticker, which is no failure."""


class Source:
    """A source fetches live data. To add one, subclass this, set `name` and `kinds`, and write `fetch`."""

    name: ClassVar[str]
    kinds: ClassVar[tuple[str, ...]]
    url: ClassVar[str] = ""
    """`client.get` joins a path to this address."""
    key: ClassVar[str | None] = None
    """This names the environment variable that holds the key. If that is unset, the source is passed over."""
    requests_per_second: ClassVar[float] = 2
    """The client makes at most this many requests in a second."""
    a_second: ClassVar[float] = 2
    """This is another name for `requests_per_second`. A subclass can set either, and read both."""
    optional: ClassVar[bool] = False
    """An optional source's failure is a note, unless nothing else was asked for."""
    block_lasts: ClassVar[timedelta | None] = None
    """Once the source has blocked a request, later commands leave it alone for this long too."""

    def __init_subclass__(cls, **options: Any) -> None:
        """Give both names of the rate the value from the nearest class that sets one of them."""
        super().__init_subclass__(**options)
        for ancestor in cls.__mro__:
            for name in ("requests_per_second", "a_second"):
                if name in vars(ancestor):
                    cls.requests_per_second = cls.a_second = vars(ancestor)[name]
                    return

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        self.client, self.settings = client, settings

    def covers(self, wanted: Wanted) -> bool:
        """Return whether this source should be asked. By default it always is."""
        return True

    def fetch(self, wanted: Wanted) -> Iterable[Any]:
        """Yield pages: each a list of dicts or a data frame, with the columns that `import` takes.

        `ticker` can be left out. Stories and posts with no date are known from the moment of the fetch.
        If it raises, the next source is tried.
        """
        raise NotImplementedError
