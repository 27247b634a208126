"""These routes sign a reader in, and remember their language and theme."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from citedesk.web.context import FormFields, PageDependency
from citedesk.web.security import SESSION_COOKIE, own_page, same

router = APIRouter()
_CHOICES = {"lang": ("en", "es"), "theme": ("auto", "light", "dark")}


@router.get("/login")
def login(page: PageDependency) -> Response:
    """Ask for the token."""
    return page("login.html", wrong=False)


@router.post("/login")
def sign_in(request: Request, page: PageDependency, fields: FormFields) -> Response:
    """Trade the token for a cookie."""
    keys = request.app.state.keys
    if not same(fields.get("token", "").strip(), keys.token or ""):
        return page("login.html", 401, wrong=True)
    response = RedirectResponse("/", 303)
    response.set_cookie(
        SESSION_COOKIE, keys.session, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
    return response


@router.post("/preferences")
def prefer(fields: FormFields) -> Response:
    """Remember the reader's language or theme."""
    response = RedirectResponse(own_page(fields.get("back", "")), 303)
    for name, choices in _CHOICES.items():
        if fields.get(name) in choices:
            response.set_cookie(name, fields[name], max_age=10**8, samesite="lax")
    return response
