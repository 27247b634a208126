"""This module puts the home page together. It calls no model, and writes nothing."""

from datetime import date
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import Response

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.digest.links import AppLinks
from citedesk.present.digest.words import kept_title
from citedesk.records.digest import KeptDigest
from citedesk.records.watchlists import ALL_WATCHLISTS
from citedesk.web.context import Page
from citedesk.web.pages.digests import digest_markup
from citedesk.web.pages.schedules import schedule_wording
from citedesk.web.services.previews import Wanted
from citedesk.web.services.schedules import all_schedules
from citedesk.web.services.service import Service
from citedesk.web.services.stocks import Meaning, stocks_by_ticker
from citedesk.web.services.watchlists import all_watchlists, checked_subject, watchlist_named
from citedesk.web.wording.problems import Problem

_PATIENCE_SECONDS = 0.08
_TICKERS_A_PAGE, _MOST_LISTED, _MOST_FETCHED = 40, 4, 100


class RefusedEdit(NamedTuple):
    """This is a form that comes back as it was filled in."""

    form: str
    """It is `create` or `add`."""
    fields: dict[str, str]
    problem: Problem | None = None
    meant: tuple[Meaning, ...] = ()
    """The reader typed companies' names in place of tickers, and may have meant one of these."""


def home_address(name: str | None) -> str:
    """Return the address of a watchlist's digest."""
    return f"/?{urlencode({'list': name})}" if name and name != ALL_WATCHLISTS else "/"


def home_page(
    service: Service,
    page: Page,
    name: str,
    *,
    skip: int = 0,
    refused: RefusedEdit | None = None,
) -> Response:
    """Show the watchlist of that name. With no name it shows them all or, if there are none, every stock."""
    lists, stocks = all_watchlists(service), stocks_by_ticker(service)
    if not stocks and not lists and not refused:
        return page("home/home_empty.html", going=service.tasks.going()[:_MOST_LISTED])
    named = watchlist_named(service, name)
    chosen = named or (lists[0] if len(lists) == 1 else None)
    subject = chosen.name if chosen else (ALL_WATCHLISTS if lists else None)
    covered = [chosen] if chosen else lists
    tickers = list(dict.fromkeys(ticker for one in covered for ticker in one.tickers))
    kept = service.workspace.kept_digests(limit=_MOST_LISTED, until=page.as_of.until)
    return page(
        "home/home.html",
        400 if refused and refused.problem else 200,
        under="/",
        here=page.as_of.link(home_address(subject)),
        lists=lists,
        chosen=chosen,
        is_missing=bool(name) and name != ALL_WATCHLISTS and not named and not refused,
        subject=subject,
        unknown=list(dict.fromkeys(ticker for one in covered for ticker in one.unknown)),
        to_fetch=tickers if len(tickers) <= _MOST_FETCHED else [],
        skip=skip,
        tickers_a_page=_TICKERS_A_PAGE,
        refused=refused,
        home_address=home_address,
        schedules=all_schedules(service),
        going=service.tasks.going(),
        kept=kept,
        kept_title=kept_title,
        kept_already=_kept_copy(kept, subject, page.as_of.day),
        **schedule_wording(page.lang),
        digest=_digest(service, page, subject) if stocks else None,
    )


def _kept_copy(kept: list[KeptDigest], subject: str | None, day: date) -> KeptDigest | None:
    """Return a kept digest of this watchlist and day. One with no watchlist may be of any stocks."""
    wanted = (subject, day, "published")
    return next((one for one in kept if subject and (one.watchlist, one.as_of, one.outcome) == wanted), None)


class _ShownDigest(NamedTuple):
    markup: str | None = None
    problem: Problem | None = None
    is_current: bool = True


def _digest(service: Service, page: Page, subject: str | None) -> _ShownDigest:
    try:
        wanted = Wanted(checked_subject(service, subject), page.as_of.when)
    except CitedeskError as error:
        return _ShownDigest(problem=error)
    worked_out, is_current = service.previews.latest(wanted, _PATIENCE_SECONDS)
    if worked_out and worked_out.error and is_current:
        return _ShownDigest(problem=_why_there_is_none(worked_out.error))
    if not worked_out or not worked_out.preview:
        return _ShownDigest(is_current=False)
    preview, look = worked_out.preview, (page.lang, page.as_of.pinned)
    if look not in worked_out.markup:
        links = AppLinks(preview.digest.as_of, page.as_of.pinned, preview.last_notes)
        worked_out.markup[look] = digest_markup(preview.digest, page.lang, links)
    return _ShownDigest(worked_out.markup[look], is_current=is_current)


def _why_there_is_none(error: CitedeskError) -> Problem:
    if error.code in ("unknown_ticker", "no_data"):
        return Phrase(
            "None of these stocks has a price by this date. Pick a later date, or get their prices."
        )
    return error
