"""This module does, just after a start, the work that the first pages would otherwise wait for."""

from contextlib import suppress

from fastapi import FastAPI

from citedesk.errors import CitedeskError
from citedesk.present.pages import compile_templates
from citedesk.web.as_of import latest_date
from citedesk.web.services.adding_data import past_imports
from citedesk.web.services.checks import current_setup
from citedesk.web.services.service import Service
from citedesk.web.services.stocks import stocks_by_ticker
from citedesk.web.services.stored_data import counts_on, last_price_day
from citedesk.web.services.watchlists import all_watchlists


def warm_up(app: FastAPI) -> None:
    """Fill the caches, starting with those that every page reads."""
    service: Service = app.state.service
    lang = service.workspace.settings.lang
    compile_templates(["home/home.html", "app.html", "data/data.html"], lang, package="citedesk.web")
    with suppress(CitedeskError):  # the page that needs it will say what is wrong
        latest = latest_date(last_price_day(service))
        past_imports(service)
        stocks_by_ticker(service)
        all_watchlists(service)
        counts_on(service, latest.when)
        current_setup(service.workspace)  # a model's price loads its provider's library
    compile_templates(["note.html"], lang, package="citedesk.web")
    app.openapi()
