"""This module says what a route is handed, and how it answers with a page."""

from functools import cached_property
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, label_language
from citedesk.present.pages import render
from citedesk.records.evidence import action_of
from citedesk.web.addresses import page_to_return_to
from citedesk.web.as_of import AsOfDate, as_of_date, check_day
from citedesk.web.navigation import navigation_at
from citedesk.web.services.adding_data import sample_import
from citedesk.web.services.service import Service
from citedesk.web.services.stored_data import last_price_day
from citedesk.web.wording.problems import Problem, in_app_terms

MOST_COUNTED = 100


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _form(request: Request) -> dict[str, str]:
    """Return the fields of one of this server's own forms."""
    fields = {name: value for name, value in (await request.form()).items() if isinstance(value, str)}
    if not request.app.state.forms.accepts(request, fields.pop("csrf", "")):
        raise CitedeskError(
            "bad_origin", Phrase("This form is out of date, or is not from this server. Reload its page.")
        )
    return fields


class Page:
    """Calling a page renders a template in the reader's language and theme."""

    def __init__(self, request: Request) -> None:
        self.request = request
        asked = request.cookies.get("lang") or request.headers.get("accept-language")
        self.lang = label_language((asked or request.app.state.service.workspace.settings.lang)[:10])

    @cached_property
    def as_of(self) -> AsOfDate:
        """Return the date that governs the page. A bad one in the address is refused."""
        check_day(self.request.query_params.get("as_of", ""))
        return self._header_date

    @cached_property
    def _header_date(self) -> AsOfDate:
        return as_of_date(self.request, last_price_day(self.request.app.state.service))

    def problem(self, error: Problem) -> str:
        """Say what went wrong, in the reader's language and the app's terms. Templates call this `explain`."""
        return in_app_terms(error, self.lang, self.request.app.state.service.workspace.home)

    def __call__(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        """The value `under` names another path whose tab the page belongs to."""
        state = self.request.app.state
        if not state.keys.admits(self.request):
            return self.without_header(template, status, **values)
        waiting = state.service.runs.count_waiting(limit=MOST_COUNTED) + len(state.service.tasks.questions())
        header = {
            "admitted": True,
            "can_sign_out": bool(state.keys.token),
            "waiting": waiting,
            "has_sample": sample_import(state.service) is not None,
            "navigation": navigation_at(values.pop("under", self.request.scope["path"])),
            "as_of": self._header_date,
        }
        return self.without_header(template, status, **header | values)

    def without_header(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        """Render a template with nothing that is read from the workspace."""
        theme = self.request.cookies.get("theme")
        shared = {
            "layout": "app.html",
            "path": self.request.scope["path"],
            "here": page_to_return_to(self.request),
            "csrf": self.request.app.state.forms.value_for(self.request),
            "theme": theme if theme in ("light", "dark") else "auto",
            "admitted": False,
            "can_sign_out": False,
            "explain": self.problem,
            "upload_limit_mb": self.request.app.state.service.workspace.settings.max_upload_mb,
            "query": "",
            "action_of": action_of,
            "run": None,
            "reviewer": unquote(self.request.cookies.get("reviewer", "")),
        }
        return HTMLResponse(render(template, self.lang, package="citedesk.web", **shared | values), status)


ServiceDependency = Annotated[Service, Depends(_service)]
FormFields = Annotated[dict[str, str], Depends(_form)]
PageDependency = Annotated[Page, Depends()]
