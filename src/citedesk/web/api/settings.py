"""These routes say which keys, models and sources work."""

from citedesk.records.setup import SetupCheck, SetupStatus
from citedesk.web.api.routing import api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.services.checks import CheckRequest, current_checks, current_setup, start_check
from citedesk.web.services.tasks import Task

router = api_router()


@router.get("/settings")
def settings(service: ServiceDependency) -> SetupStatus:
    """Say which keys, models, sources, destinations and extras are set up. No key or address is given."""
    return current_setup(service.workspace)


@router.get("/settings/checks")
def checks(service: ServiceDependency) -> list[SetupCheck]:
    """Give the latest check of the workspace, the sources and each model."""
    return current_checks(service)


@router.post("/settings/checks", status_code=202)
def check_setup(asked: CheckRequest, service: ServiceDependency) -> Task:
    """Start a check. A model's is capped at its `check_calls` and `check_cost_usd`."""
    return start_check(service, asked)
