"""These routes describe companies."""

from citedesk.web.api.routing import api_router

router = api_router()
