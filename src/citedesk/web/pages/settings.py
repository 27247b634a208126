"""These pages show how the server is set up, and its JSON API."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from citedesk.i18n import translate
from citedesk.records.proofs import Finding
from citedesk.web.context import FormFields, PageDependency, ServiceDependency
from citedesk.web.pages.api_reference import PREFIX, operations_by_area
from citedesk.web.services.checks import CheckRequest, current_checks, current_setup, start_check
from citedesk.web.wording.problems import finding_in_app_terms

router = APIRouter()


@router.get("/settings")
def settings(service: ServiceDependency, page: PageDependency) -> Response:
    """Show the set-up, and the latest result of each check. Nobody is contacted."""

    def remark(finding: Finding) -> str:
        return finding_in_app_terms(translate(finding.wording, page.lang), service.workspace.home)

    checks = current_checks(service)
    return page(
        "setup/settings.html",
        setup=current_setup(service.workspace),
        checks={(check.subject, check.provider): check for check in checks},
        checking=any(check.finished_at is None for check in checks),
        remark=remark,
    )


@router.post("/settings/checks")
def check(service: ServiceDependency, fields: FormFields) -> Response:
    """Start a check, and go back to its part of the page."""
    asked = CheckRequest.model_validate(fields)
    start_check(service, asked)
    return RedirectResponse(f"/settings#{asked.subject}", 303)


@router.get("/api")
def reference(page: PageDependency, request: Request) -> Response:
    """Describe the JSON API."""
    return page("setup/api.html", areas=operations_by_area(request.app.openapi()), prefix=PREFIX)
