"""This route remembers the as-of date that a reader picks in the header."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import URL

from citedesk.web.addresses import own_page
from citedesk.web.as_of import COOKIE, check_day
from citedesk.web.context import FormFields

router = APIRouter()


@router.post("/as-of")
def choose(fields: FormFields) -> Response:
    """Keep the date until the browser is closed, so that nobody comes back to last month unawares."""
    day = "" if fields.get("latest") else fields.get("day", "")
    check_day(day)
    back = URL(own_page(fields.get("back", ""))).remove_query_params(["as_of", "day", "before"])
    response = RedirectResponse(str(back), 303)
    if day:
        response.set_cookie(COOKIE, day, httponly=True, samesite="lax")
    else:
        response.delete_cookie(COOKIE)
    return response
