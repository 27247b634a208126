"""These routes say which keys, models and sources work."""

from citedesk.web.api.routing import api_router

router = api_router()
