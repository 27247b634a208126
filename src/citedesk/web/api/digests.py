"""These routes give digests and watchlists."""

from citedesk.web.api.routing import api_router

router = api_router()
