"""These records describe the watchlists that a workspace keeps."""

from citedesk.records.base import Record

ALL_WATCHLISTS = "*"
"""Where a digest or a schedule takes a watchlist, this stands for the stocks of them all."""


class WatchlistName(str):
    """Where a name or a path is taken, this is never read as a path. So it is safe for what a web page sends."""


class Watchlist(Record):
    """A watchlist is a named list of tickers, kept as a text file that a person can edit."""

    name: str
    file: str
    tickers: list[str]
    unknown: list[str] = []
    """These tickers have no prices in the store. They stay on the list, since a fetch may bring them."""
    problem: str | None = None
    """In a list of all watchlists, this says why one's file cannot be read. It then has no tickers."""


class WatchlistChange(Watchlist):
    """This is a watchlist as a change has left it."""

    created: bool = False
    added: list[str] = []
    removed: list[str] = []
    unchanged: list[str] = []
    """These were to be added and were there already, or were to be removed and were not there."""
