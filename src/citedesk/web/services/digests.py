"""This module quotes a digest's notes, and starts the tasks that keep a digest or send one."""

import hashlib
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.lab import Quote
from citedesk.records.watchlists import ALL_WATCHLISTS
from citedesk.web.services.previews import Wanted
from citedesk.web.services.requests import Request, Work
from citedesk.web.services.service import Service
from citedesk.web.services.tasks import Task
from citedesk.web.services.watchlists import checked_subject
from citedesk.web.services.work import Order, model_settings

MOST_NOTES = 30
DestinationNames = Annotated[
    list[Annotated[str, Field(max_length=100)]],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    Field(max_length=20, description="Name some of those that `GET /api/v1/destinations` lists."),
]


class DigestPlan(Request):
    """This is what one digest and a schedule of them both say."""

    watchlist: str | None = Field(
        None,
        max_length=200,
        description="Give a watchlist's name, or `*` for all. The default is every stock.",
    )
    analyze: int = Field(
        0, ge=0, le=MOST_NOTES, description="The desk writes notes on this many of the most pressing stocks."
    )
    model: str | None = Field(
        None, max_length=200, description="Name one of those that `GET /api/v1/models` lists."
    )
    max_cost: float | None = Field(
        None, gt=0, le=10**6, description="It can lower the server's cap, and never raise it."
    )
    lang: Literal["en", "es"] | None = None
    to: DestinationNames = []


class DigestRequest(DigestPlan):
    """This asks for a digest to be kept, and perhaps sent."""

    as_of: date | None = Field(None, gt=date(1950, 1, 1), lt=date(2060, 12, 31))


class SendRequest(Request):
    """This asks for a kept digest to be sent."""

    to: DestinationNames


class ShownDestination(BaseModel):
    """A destination is shown by its name and its kinds of service, and never by its address."""

    name: str
    services: list[str]


class NotesQuote(BaseModel):
    """This says which stocks would get a note, and what that would take."""

    tickers: list[str]
    quote: Quote | None
    """There is none if no stock needs attention."""
    max_cost: float | None
    """This is the cap that would hold: the lowest of the request's, the provider's and the server's."""


def destinations(service: Service) -> list[ShownDestination]:
    """List the server's destinations that can be used."""
    usable = [one for one in service.workspace.destinations() if one.services and not one.problems]
    return [ShownDestination(name=one.name, services=one.services) for one in usable]


def check_destinations(service: Service, names: Sequence[str]) -> None:
    """Refuse anything but the names of the server's destinations. It may be an address, so it is not repeated."""
    if names and not set(names) <= {one.name for one in destinations(service)}:
        raise CitedeskError(
            "no_destination", Phrase("This server has no such destination. Pick one of those that it lists.")
        )


def settings_for(service: Service, plan: DigestPlan) -> dict[str, Any]:
    """Return the language, and for notes the model and the caps, under the rule that all work follows."""
    settings: dict[str, Any] = {"lang": plan.lang}
    if plan.analyze:
        work = Work.model_validate(plan.model_dump(include={"model", "max_cost"}))
        settings |= model_settings(service.workspace, work)
    return {name: value for name, value in settings.items() if value is not None}


def quote_notes(service: Service, request: DigestRequest) -> NotesQuote:
    """Say what a digest's notes would take. No model is called, and nothing is kept."""
    settings = settings_for(service, request)
    digest = service.previews.current(
        Wanted(checked_subject(service, request.watchlist), request.as_of)
    ).digest
    tickers = [stock.ticker for stock in digest.stocks[: request.analyze] if stock.close is not None]
    quote = service.workspace.quote_flow("analyze", tickers, digest.cutoff, **settings) if tickers else None
    return NotesQuote(tickers=tickers, quote=quote, max_cost=settings.get("max_cost"))


def keep(service: Service, request: DigestRequest) -> Task:
    """Start the task that makes a digest, keeps it, and sends it if that was asked."""
    watchlist = checked_subject(service, request.watchlist)
    check_destinations(service, request.to)
    order = Order(Work.model_validate({}), [], settings_for(service, request))
    arguments = request.model_dump(mode="json", include={"as_of", "analyze", "to"})
    arguments |= {"watchlist": watchlist, "settings": order.arguments()["settings"]}
    title = "" if watchlist in (None, ALL_WATCHLISTS) else str(watchlist)
    key = f"digest:{hashlib.sha256(repr(request).encode()).hexdigest()}"
    return service.tasks.start("digest", title, arguments, key, order.caps)


def send(service: Service, run: str, request: SendRequest) -> Task:
    """Start the task that sends a kept digest. An address that has it already is skipped."""
    summary = service.runs.summary(run)
    if summary.kind != "digest" or summary.outcome != "published":
        raise CitedeskError("not_sendable", Phrase("That is not a finished digest, so it cannot be sent."))
    if not request.to:
        raise CitedeskError("no_destination", Phrase("Pick where to send it."))
    check_destinations(service, request.to)
    key = f"delivery:{summary.run_id}:{','.join(request.to)}"
    return service.tasks.start("delivery", str(summary.as_of), {"run": summary.run_id, "to": request.to}, key)
