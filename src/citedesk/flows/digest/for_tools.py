"""This module gives the `digest` tool its digests. Nothing is journalled, so no user's next period is moved."""

from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.records.digest import Digest
from citedesk.runtime.context import Runtime
from citedesk.settings.workspace import Settings
from citedesk.tools.clock import DigestRequest


def digest_for_tool(runtime: Runtime, settings: Settings, market: AsOf, request: DigestRequest) -> Digest:
    """Return a digest that sees no further than `market`, which is the view of the tool's clock.

    It has no saved rule's views, since a model reads it.
    """
    from citedesk.flows.digest.compiling import compile_digest  # it would slow a server's start
    from citedesk.flows.digest.subject import subject_of_name, subject_of_tickers

    if request.watchlist is None:
        subject = subject_of_tickers(request.tickers, settings)
    elif request.tickers is None:
        subject = subject_of_name(runtime, request.watchlist)
    else:
        raise CitedeskError("bad_arguments", "Give tickers or a watchlist, and not both.")
    return compile_digest(runtime.journal, market, settings, subject, request.as_of, request.since).digest
