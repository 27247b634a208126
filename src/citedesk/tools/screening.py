"""This tool filters and sorts stocks. Its docstring is sent to models, so a change to it changes a prompt."""

import json
from typing import Annotated

from pydantic import Field

from citedesk.evidence.screening.population import Population
from citedesk.evidence.screening.query import Query, ScreenRequest
from citedesk.evidence.screening.screener import Screener
from citedesk.records.screen import Screen
from citedesk.tools.builtin import WatchlistName, When
from citedesk.tools.clock import Clock
from citedesk.tools.registry import LONGEST_RESULT, tool

_MOST_NAMED, _MOST_REASONS = 10, 3
_ROOM_FOR_A_NOTE = 500
_Condition = Annotated[
    str | None,
    Field(
        max_length=1_000,
        description='Such as: pe_ratio < 20 and revenue_growth > 10 and market_cap > 2B and sector == "Energy"',
    ),
]
_Formula = Annotated[str, Field(max_length=200)]


@tool(type="mixed", read_only=True, timeout=180)
def screen(
    clock: Clock,
    condition: _Condition = None,
    sort: _Formula | None = None,
    descending: bool | None = None,
    columns: Annotated[tuple[_Formula, ...], Field(max_length=8)] = (),
    limit: Annotated[int, Field(ge=1, le=25)] = 10,
    watchlist: WatchlistName = None,
    as_of: When = None,
) -> Screen:
    """Filter and sort all stocks, or a watchlist, by fact ids or formulas. 10 means 10%. Largest come first."""
    query = Query(ScreenRequest(condition, sort, descending, columns, limit), clock.view(None, as_of))
    name, tickers = clock.watchlist(watchlist) if watchlist else (None, None)
    population = Population(
        clock.now(), lambda ticker: clock.gatherer(clock.view(ticker, as_of)), clock.options, tickers
    )
    return _shortened(Screener(query, population).run(name))


def _shortened(whole: Screen) -> Screen:
    """Cut the lists of tickers, and then the rows, to what a result can hold. The counts stay whole."""
    left_out = [
        group.model_copy(
            update={
                "tickers": group.tickers[:_MOST_NAMED],
                "reasons": dict(list(group.reasons.items())[:_MOST_REASONS]),
            }
        )
        for group in whole.left_out[:_MOST_NAMED]
    ]
    notes = whole.notes[:_MOST_NAMED]
    if len(whole.unpriced) > _MOST_NAMED:
        notes.append(f"{len(whole.unpriced)} stocks have no recent price. Only the first are named.")
    short = whole.model_copy(
        update={"left_out": left_out, "unpriced": whole.unpriced[:_MOST_NAMED], "notes": notes}
    )
    while short.stocks and len(json.dumps(short.model_dump(mode="json"))) > LONGEST_RESULT - _ROOM_FOR_A_NOTE:
        short = short.model_copy(update={"stocks": short.stocks[:-1]})
    if len(short.stocks) < len(whole.stocks):
        return short.model_copy(
            update={"notes": [*notes, "Not every row fits. Use fewer facts to get more rows."]}
        )
    return short
