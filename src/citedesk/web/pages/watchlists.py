"""These routes take the forms of the home page that edit watchlists."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.web.addresses import own_page
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.pages.home_page import RefusedEdit, home_address, home_page
from citedesk.web.services.service import Service
from citedesk.web.services.stocks import meanings, tickers_in
from citedesk.web.services.watchlists import MOST_TICKERS, in_the_apps_words, watchlist_named

router = APIRouter(prefix="/watchlists")


@router.get("")
@router.get("/{name}")
def show(name: str = "") -> Response:
    """Go to a watchlist's digest."""
    return RedirectResponse(home_address(name), 303)


@router.post("")
def create(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Make a watchlist, with any stocks that were typed."""
    name = fields.get("name", "")
    if watchlist_named(service, name):
        problem = Phrase("There is already a watchlist with that name. Give this one another.")
        return home_page(service, page, "", refused=RefusedEdit("create", fields, problem))
    if refused := _put_on(service, name, "create", fields):
        return home_page(service, page, "", refused=refused)
    return _back(page, name, fields)


@router.post("/{name}/add")
def add(
    name: str,
    service: ServiceDependency,
    page: PageDependency,
    fields: FormFields,
) -> Response:
    """Add stocks to a watchlist, which is made if need be."""
    form = "add" if watchlist_named(service, name) else "create"
    if not tickers_in(fields.get("tickers", "")):
        refused: RefusedEdit | None = RefusedEdit(
            form, fields | {"name": name}, Phrase("Type a ticker, or a company's name.")
        )
    else:
        refused = _put_on(service, name, form, fields | {"name": name})
    if refused:
        return home_page(service, page, name, refused=refused)
    return _back(page, name, fields)


@router.post("/{name}/remove")
def remove(name: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Take stocks off a watchlist."""
    with in_the_apps_words():
        service.workspace.watchlists.remove(name, tickers_in(fields.get("tickers", "")))
    return _back(page, name, fields)


@router.post("/{name}/delete")
def delete(name: str, service: ServiceDependency, _: FormFields) -> Response:
    """Delete a watchlist. Its digests stay."""
    with in_the_apps_words():
        service.workspace.watchlists.delete(name)
    return RedirectResponse("/", 303)


def _put_on(service: Service, name: str, form: str, fields: dict[str, str]) -> RefusedEdit | None:
    """Add what was typed, unless it may be a company's name: then ask. The answer comes in `picked`."""
    typed = fields.get("picked") or fields.get("tickers", "")
    tickers = tickers_in(typed)
    try:
        if len(tickers) > MOST_TICKERS:
            raise CitedeskError(
                "bad_option", Phrase("Add at most {count:,} stocks at once.", count=MOST_TICKERS)
            )
        if not fields.get("picked") and (meant := meanings(service, typed)):
            return RefusedEdit(form, fields, meant=tuple(meant))
        with in_the_apps_words():
            service.workspace.watchlists.add(name, tickers)
    except CitedeskError as error:
        return RefusedEdit(form, fields, error)
    return None


def _back(page: Page, name: str, fields: dict[str, str]) -> Response:
    """Go back to the page that the form named, or else to the watchlist, ready for its next stock."""
    if fields.get("back"):
        return RedirectResponse(own_page(fields["back"]), 303)
    return RedirectResponse(f"{page.as_of.link(home_address(name))}#watchlist", 303)
