"""These functions screen the universe or a watchlist. None of this calls a model or leaves a run."""

from collections.abc import Mapping
from typing import Any

from citedesk.evidence.economy import macro_facts
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.screening.population import Population
from citedesk.evidence.screening.query import Query
from citedesk.evidence.screening.query import ScreenRequest as ScreenRequest
from citedesk.evidence.screening.screener import Screener
from citedesk.evidence.screening.vocabulary import Vocabulary
from citedesk.flows import watchlists
from citedesk.ingest.watchlist_folder import checked_name
from citedesk.market.cutoff import When
from citedesk.records.screen import Screen, ScreenFact
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override


def screen(
    runtime: Runtime,
    request: ScreenRequest,
    as_of: When,
    watchlist: watchlists.NameOrPath | None,
    save: str | None,
    overrides: Mapping[str, Any],
) -> Screen:
    """Run a screen. With `save`, the watchlist of that name is made to hold the stocks that are returned."""
    settings, market = override(runtime.settings, overrides), runtime.present()
    query = Query(request, market.on(None, as_of))
    saved_as = None if save is None else checked_name(save)
    name, tickers = (None, None) if watchlist is None else watchlists.resolve(runtime, watchlist)

    def gatherer_for(ticker: str) -> EvidenceGatherer:
        return EvidenceGatherer(market.on(ticker, as_of), settings)

    result = Screener(query, Population(market, gatherer_for, settings, tickers)).run(name)
    if saved_as is None:
        return result
    saved = watchlists.save(runtime, saved_as, [stock.ticker for stock in result.stocks])
    return result.model_copy(update={"saved": saved})


def facts(runtime: Runtime, as_of: When) -> list[ScreenFact]:
    """Return every fact that a screen on that date can name."""
    return list(Vocabulary(macro_facts(runtime.present().on(None, as_of))).facts.values())
