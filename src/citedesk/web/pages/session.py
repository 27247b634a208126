"""These routes sign a reader in and out, and remember their language and theme."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from citedesk.web.addresses import own_page
from citedesk.web.context import FormFields, PageDependency
from citedesk.web.credentials import SESSION_COOKIE, same

router = APIRouter()
_CHOICES = {"lang": ("en", "es"), "theme": ("auto", "light", "dark")}


@router.get("/login")
def login(request: Request, page: PageDependency, next: str = "/", unsent: bool = False) -> Response:
    """Ask for the token. `unsent` says that the reader was led here by a form, which was not acted on."""
    if request.app.state.keys.admits(request):
        return RedirectResponse(own_page(next), 303)
    return page("layout/login.html", wrong=False, unsent=unsent, next=own_page(next))


@router.post("/login")
def sign_in(request: Request, page: PageDependency, fields: FormFields) -> Response:
    """Trade the token for a cookie, and go on to the page that was wanted."""
    keys, wanted = request.app.state.keys, own_page(fields.get("next", ""))
    if not same(fields.get("token", "").strip(), keys.token or ""):
        here = f"/login?{urlencode({'next': wanted})}"
        return page("layout/login.html", 401, wrong=True, unsent=False, next=wanted, here=here)
    response = RedirectResponse(wanted, 303)
    response.set_cookie(
        SESSION_COOKIE, keys.session, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
    return response


@router.post("/logout")
def sign_out(_: FormFields) -> Response:
    """Take the cookie back from this browser."""
    response = RedirectResponse("/login", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.post("/preferences")
def prefer(fields: FormFields) -> Response:
    """Remember the reader's language or theme."""
    response = RedirectResponse(own_page(fields.get("back", "")), 303)
    for name, choices in _CHOICES.items():
        if fields.get(name) in choices:
            response.set_cookie(name, fields[name], max_age=10**8, samesite="lax")
    return response
