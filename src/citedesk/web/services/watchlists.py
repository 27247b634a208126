"""This module gives the workspace's watchlists as the app shows them."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.watchlists import ALL_WATCHLISTS, Watchlist
from citedesk.text.paths import without_folders
from citedesk.web.services.requests import Request, Ticker
from citedesk.web.services.service import Service

MOST_TICKERS = 5_000
_REFUSALS = {
    "bad_name": Phrase(
        "That cannot name a watchlist. Start with a letter or a digit, and use up to 60 letters, digits, "
        "spaces and dashes."
    ),
    "not_found": Phrase("There is no such watchlist. It may have been deleted."),
}


class Tickers(Request):
    """This names some stocks."""

    tickers: list[Ticker] = Field(max_length=MOST_TICKERS)


class ShownWatchlist(BaseModel):
    """This is a watchlist, with nothing of where the server keeps it."""

    name: str
    tickers: list[str]
    unknown: list[str]
    """These tickers have no prices. They stay on the list, since a fetch may bring them."""
    problem: str | None
    """This says why its file cannot be read."""

    @classmethod
    def of(cls, kept: Watchlist) -> "ShownWatchlist":
        """Return a watchlist as the app shows it."""
        problem = without_folders(kept.problem) if kept.problem else None
        return cls(name=kept.name, tickers=kept.tickers, unknown=kept.unknown, problem=problem)


def all_watchlists(service: Service) -> list[ShownWatchlist]:
    """List the watchlists. Looking up thousands of tickers is slow, so the answer is kept until one changes."""
    watchlists = service.workspace.watchlists
    return service.cache.get(
        ("watchlists", watchlists.version), lambda: [ShownWatchlist.of(one) for one in watchlists.list()]
    )


def watchlist_named(service: Service, name: str) -> ShownWatchlist | None:
    """Return the watchlist with a name, in capitals or not, if there is one."""
    wanted = " ".join(name.split()).casefold()
    return next((one for one in all_watchlists(service) if one.name.casefold() == wanted), None)


def checked_subject(service: Service, name: str | None) -> str | None:
    """Return a watchlist's own spelling of its name. One that is not there, or has no stocks, is refused."""
    if name is None:
        return None
    if name == ALL_WATCHLISTS:
        lists = all_watchlists(service)
    elif found := watchlist_named(service, name):
        name, lists = found.name, [found]
    else:
        raise no_such_watchlist()
    for one in lists:
        if one.problem:
            raise CitedeskError("bad_file", one.problem)
    if not any(one.tickers for one in lists):
        raise CitedeskError(
            "empty_watchlist", Phrase("That watchlist is empty. Add some stocks to it first.")
        )
    return name


def no_such_watchlist() -> CitedeskError:
    """Return the error for a name that no watchlist has."""
    return CitedeskError("not_found", _REFUSALS["not_found"])


@contextmanager
def in_the_apps_words() -> Iterator[None]:
    """Reword what an edit of a watchlist refuses, so that it names no command and no folder."""
    try:
        yield
    except CitedeskError as error:
        message = _REFUSALS.get(error.code, error.message)
        if error.code == "bad_file":
            message = without_folders(message)
        raise CitedeskError(error.code, message) from None
