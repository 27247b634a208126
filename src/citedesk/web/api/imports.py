"""These routes add data to the store, and take it back."""

from citedesk.web.api.routing import api_router

router = api_router()
