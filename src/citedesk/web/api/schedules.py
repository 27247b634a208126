"""These routes set and show schedules."""

from citedesk.web.api.routing import api_router

router = api_router()
