"""A screen reads every stock, which can take many seconds, so the app runs it beside its requests."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.screen import Screen
from citedesk.web.services.service import Service

_ONE_AT_A_TIME = threading.Lock()
_RUNNING_OR_WAITING = threading.BoundedSemaphore(3)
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


def screen_under_way(service: Service, query: ScreenQuery, when: date | None) -> Future[Screen]:
    """Start the screen, unless the same one has been started since the store last changed.

    It changes nothing, so it needs no job: after a restart, asking again starts it again.
    """
    watchlist = service.workspace.watchlists.get(query.watchlist) if query.watchlist else None

    def run() -> Screen:
        found = service.workspace.screen(
            query.condition.strip() or None,
            when,
            sort=query.sort.strip() or None,
            descending=False if query.ascending else None,
            columns=query.columns,
            watchlist=Path(watchlist.file) if watchlist else None,  # a bare name could also be a file's
        )
        return found.model_copy(update={"watchlist": watchlist.name if watchlist else None})

    def start() -> Future[Screen]:
        if not _RUNNING_OR_WAITING.acquire(blocking=False):
            raise CitedeskError("busy", Phrase("Other screens are still running. Try again in a minute."))
        future = Future[Screen]()
        threading.Thread(target=_settle, args=(future, run), daemon=True).start()
        return future

    moment = when or f"{datetime.now(UTC):%Y-%m-%d %H}"
    asked = query.model_dump_json(include=set(ScreenQuery.model_fields))
    key = "screen", asked, moment, tuple(watchlist.tickers) if watchlist else None
    return service.cache.get(key, start)


def _settle(future: Future[Screen], run: Callable[[], Screen]) -> None:
    try:
        with _ONE_AT_A_TIME:
            future.set_result(run())
    except Exception as error:  # whoever waits for the screen is told
        future.set_exception(error)
    finally:
        _RUNNING_OR_WAITING.release()
