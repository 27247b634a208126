"""These routes give digests and watchlists."""

from typing import Literal

from pydantic import BaseModel

from citedesk.records.digest import DigestPreview, KeptDigest
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Before, Day, Words
from citedesk.web.services import digests
from citedesk.web.services.digests import DigestRequest, NotesQuote, SendRequest, ShownDestination
from citedesk.web.services.previews import Wanted
from citedesk.web.services.tasks import Task
from citedesk.web.services.watchlists import (
    ShownWatchlist,
    Tickers,
    all_watchlists,
    checked_subject,
    in_the_apps_words,
)

router = api_router()

_PATIENCE_SECONDS = 5.0


class PreviewAnswer(BaseModel):
    """While the state is `working` there is no preview. Ask again."""

    state: Literal["ready", "working"]
    preview: DigestPreview | None = None


@router.get("/digests/preview", tags=["digests"])
def preview_digest(service: ServiceDependency, watchlist: Words = "", as_of: Day = None) -> PreviewAnswer:
    """Get the digest of a watchlist, of `*` for all of them, or else of every stock. Nothing is kept or spent."""
    wanted = Wanted(checked_subject(service, watchlist or None), as_of)
    worked_out, is_current = service.previews.latest(wanted, _PATIENCE_SECONDS)
    if worked_out is None or not is_current:
        return PreviewAnswer(state="working")
    if worked_out.error:
        raise worked_out.error.with_traceback(None)
    return PreviewAnswer(state="ready", preview=worked_out.preview)


@router.get("/digests", tags=["digests"])
def list_digests(
    service: ServiceDependency, limit: Limit = 50, before: Before = None, as_of: Day = None
) -> list[KeptDigest]:
    """List the digests that were kept, newest first. Each is a run, which `/api/v1/runs` gives and downloads."""
    return service.workspace.kept_digests(limit=limit, before=before, until=as_of)


@router.post("/digests/quote", tags=["digests"])
def quote_digest(request: DigestRequest, service: ServiceDependency) -> NotesQuote:
    """Say what a digest's notes would take. No model is called."""
    return digests.quote_notes(service, request)


@router.post("/digests", status_code=202, tags=["digests"])
def keep_digest(request: DigestRequest, service: ServiceDependency) -> Task:
    """Make a digest and keep it. The next digest of its watchlist starts where this one ends."""
    return digests.keep(service, request)


@router.post("/digests/{run_id}/send", status_code=202, tags=["digests"])
def send_digest(run_id: str, request: SendRequest, service: ServiceDependency) -> Task:
    """Send a kept digest. An address that has it already is skipped."""
    return digests.send(service, run_id, request)


@router.get("/destinations", tags=["digests"])
def list_destinations(service: ServiceDependency) -> list[ShownDestination]:
    """List where this server can send a digest. No address is shown."""
    return digests.destinations(service)


@router.get("/watchlists", tags=["watchlists"])
def list_watchlists(service: ServiceDependency) -> list[ShownWatchlist]:
    """List the watchlists."""
    return all_watchlists(service)


@router.get("/watchlists/{name}", tags=["watchlists"])
def get_watchlist(name: str, service: ServiceDependency) -> ShownWatchlist:
    """Get one watchlist."""
    with in_the_apps_words():
        return ShownWatchlist.of(service.workspace.watchlists.get(name))


@router.post("/watchlists/{name}/add", tags=["watchlists"])
def add_to_watchlist(name: str, request: Tickers, service: ServiceDependency) -> ShownWatchlist:
    """Add stocks to a watchlist, which is made if need be. Those with no prices are kept, and named in `unknown`."""
    with in_the_apps_words():
        return ShownWatchlist.of(service.workspace.watchlists.add(name, request.tickers))


@router.post("/watchlists/{name}/remove", tags=["watchlists"])
def remove_from_watchlist(name: str, request: Tickers, service: ServiceDependency) -> ShownWatchlist:
    """Take stocks off a watchlist."""
    with in_the_apps_words():
        return ShownWatchlist.of(service.workspace.watchlists.remove(name, request.tickers))


@router.delete("/watchlists/{name}", tags=["watchlists"])
def delete_watchlist(name: str, service: ServiceDependency) -> ShownWatchlist:
    """Delete a watchlist, and get it as it was."""
    with in_the_apps_words():
        return ShownWatchlist.of(service.workspace.watchlists.delete(name))
