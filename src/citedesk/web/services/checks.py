"""This module reads the set-up and starts its checks, for the settings page and its JSON."""

from functools import lru_cache

from pydantic import Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.setup import CheckSubject, SetupCheck, SetupStatus, check_key
from citedesk.settings.models import Caps
from citedesk.web.services.requests import Request
from citedesk.web.services.service import Service
from citedesk.web.services.tasks import Task
from citedesk.workspace.api import Workspace


class CheckRequest(Request):
    """This asks for a check. That of the `workspace` contacts nobody, and that of a `model` is paid for."""

    subject: CheckSubject
    provider: str | None = Field(
        None, max_length=200, description="For a model, name one of the `[providers]` instead of the default."
    )


def current_setup(workspace: Workspace) -> SetupStatus:
    """Return the set-up. Of what it depends on, only the SEC's contact can change while the server runs."""
    return _kept_setup(workspace, workspace.variable("CITEDESK_SEC_CONTACT") is not None)


@lru_cache(maxsize=1)
def _kept_setup(workspace: Workspace, _has_contact: bool) -> SetupStatus:
    return workspace.setup_status()


def current_checks(service: Service) -> list[SetupCheck]:
    """List the latest checks, without any of a model that has since been replaced."""
    models = {status.provider: status.model for status in current_setup(service.workspace).models}
    checks = service.workspace.latest_checks()
    return [check for check in checks if check.model in (None, models.get(check.provider))]


def start_check(service: Service, asked: CheckRequest) -> Task:
    """Start a check in the background, under the caps that the page gave for it."""
    provider, caps, title = None, Caps(max_calls=0), ""
    if asked.subject == "model":
        models = {status.provider: status for status in current_setup(service.workspace).models}
        model = models.get(asked.provider)
        if model is None:
            raise CitedeskError("unknown_model", Phrase("This server offers no model of that name."))
        if model.problem:
            raise model.problem.as_error()
        if not model.prices:
            raise CitedeskError("bad_option", Phrase("No model is called, so there is none to check."))
        provider, caps, title = model.provider, Caps(model.check_calls, model.check_cost_usd), model.model
    arguments = {"subject": asked.subject, "provider": provider}
    return service.tasks.start("checkup", title, arguments, check_key(asked.subject, provider), caps)
