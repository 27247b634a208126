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

_FIRST_TEMPLATES = ("app.html", "pieces.html", "layout/header.html", "layout/footer.html")
_HOME_AND_DATA_TEMPLATES = (
    "home/home.html",
    "data/data.html",
    "macros/watchlist.html",
    "home/home_digest.html",
    "home/home_side.html",
    "macros/imports.html",
    "data/first_run.html",
    "macros/schedule.html",
    "macros/under_way.html",
    "macros/task_pieces.html",
)
_NOTE_TEMPLATES = (
    "note.html note.css note_blocks.html note_popovers.html run/run_bar.html run/run_resume.html "
    "run/run_review.html macros/resume_form.html macros/review.html macros/proposal.html macros/lists.html"
).split()


def warm_up(app: FastAPI) -> None:
    """Fill the caches, starting with those that every page reads."""
    service: Service = app.state.service
    lang = service.workspace.settings.lang
    compile_templates((*_FIRST_TEMPLATES, *_HOME_AND_DATA_TEMPLATES), lang, package="citedesk.web")
    with suppress(CitedeskError):  # the page that needs it will say what is wrong
        latest = latest_date(last_price_day(service))
        past_imports(service)
        stocks_by_ticker(service)
        all_watchlists(service)
        counts_on(service, latest.when)
        current_setup(service.workspace)  # a model's price loads its provider's library
    compile_templates(_NOTE_TEMPLATES, lang, package="citedesk.web")
    app.openapi()
