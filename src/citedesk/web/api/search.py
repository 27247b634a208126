"""These routes find companies, passages and reports."""

from citedesk.web.api.routing import api_router

router = api_router()
