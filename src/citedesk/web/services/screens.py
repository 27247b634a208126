"""A screen reads every stock, which can take many seconds, so the app runs it beside its requests."""

import threading
from concurrent.futures import Future
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.screen import Screen
from citedesk.records.watchlists import Watchlist
from citedesk.web.services.store_cache import StoreCache
from citedesk.workspace.api import Workspace

_MOST_RUNNING_OR_WAITING = 3
_Formula = Annotated[str, Field(max_length=1_000)]


class ScreenQuery(BaseModel):
    """This is what a screen asks. With nothing filled in, every stock matches."""

    condition: _Formula = Field("", description="Such as `pe_ratio < 20 and revenue_growth > 5`.")
    sort: _Formula = Field("", description="A fact or a formula. Figures run from the largest.")
    ascending: bool = Field(False, description="Run from the smallest instead.")
    columns: _Formula = Field("", description="More facts or formulas to show, with commas between them.")
    watchlist: str = Field(
        "", max_length=100, description="The name of a watchlist, to screen only its stocks."
    )


class Screens:
    """One screen runs at a time, and a few more may wait for it."""

    def __init__(self, workspace: Workspace, cache: StoreCache) -> None:
        self._workspace, self._cache = workspace, cache
        self._one_at_a_time = threading.Lock()
        self._places = threading.BoundedSemaphore(_MOST_RUNNING_OR_WAITING)

    def under_way(self, query: ScreenQuery, when: date | None) -> Future[Screen]:
        """Start the screen, unless the same one has been started since the store last changed.

        It changes nothing, so it needs no job: after a restart, asking again starts it again.
        """
        watchlist = self._workspace.watchlists.get(query.watchlist) if query.watchlist else None
        moment = when or f"{datetime.now(UTC):%Y-%m-%d %H}"
        asked = query.model_dump_json(include=set(ScreenQuery.model_fields))
        key = "screen", asked, moment, tuple(watchlist.tickers) if watchlist else None
        return self._cache.get(key, lambda: self._start(query, when, watchlist))

    def _start(self, query: ScreenQuery, when: date | None, watchlist: Watchlist | None) -> Future[Screen]:
        if not self._places.acquire(blocking=False):
            raise CitedeskError("busy", Phrase("Other screens are still running. Try again in a minute."))
        future = Future[Screen]()

        def settle() -> None:
            try:
                with self._one_at_a_time:
                    future.set_result(self._screen(query, when, watchlist))
            except Exception as error:  # whoever waits for the screen is told
                future.set_exception(error)
            finally:
                self._places.release()

        threading.Thread(
            target=settle, daemon=True
        ).start()  # a pool's thread would hold up the server's exit
        return future

    def _screen(self, query: ScreenQuery, when: date | None, watchlist: Watchlist | None) -> Screen:
        found = self._workspace.screen(
            query.condition.strip() or None,
            when,
            sort=query.sort.strip() or None,
            descending=False if query.ascending else None,
            columns=query.columns,
            watchlist=Path(watchlist.file) if watchlist else None,  # a bare name could also be a file's
        )
        return found.model_copy(update={"watchlist": watchlist.name if watchlist else None})
