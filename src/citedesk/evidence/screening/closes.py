"""This module reads many stocks' latest closes at once, which is far quicker than one by one."""

from collections.abc import Sequence
from typing import NamedTuple

from citedesk.catalog import make_fact
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.records.evidence import Fact


class Close(NamedTuple):
    """This is a stock's latest close, and whether it is as traded and not adjusted."""

    fact: Fact
    as_traded: bool


def recent_closes(view: AsOf, companies: Sequence[Company]) -> dict[str, Close]:
    """Return, by company id, the closes of those of one exchange's companies that are not stale."""
    calendar = view.calendar(companies[0].exchange)
    first = calendar.session_at(view.cutoff) - MAX_AGE
    grid = price_grid(view, [company.id for company in companies], calendar, first, ["source"])
    sources = dict(grid.bars.select("company", "source").iter_rows())  # the newest bar comes last
    closes = {}
    for column, company in enumerate(companies):
        if grid.live[-1, column]:
            session, as_traded = grid.last - int(grid.age[-1, column]), bool(grid.as_traded[column])
            fact = make_fact(
                "close",
                float(grid.close[-1, column]),
                end=calendar.day(session),
                source=f"{sources[company.id]}{'' if as_traded else ' (adjusted)'}",
                known_at=moment_of(calendar.closes[session]),
                currency=company.currency,
            )
            closes[company.id] = Close(fact, as_traded)
    return closes
