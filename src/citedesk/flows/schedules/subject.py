"""This module says which stocks a schedule is about. Watchlists and holdings are read afresh each time."""

from collections import Counter
from datetime import datetime
from typing import cast

from citedesk.flows.digest.subject import cover, subject_of
from citedesk.ingest.watchlist_folder import is_name
from citedesk.market.schema import PRICES
from citedesk.records.schedules import SchedulePlan
from citedesk.records.watchlists import WatchlistName
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override

USUAL_EXCHANGE = "XNYS"


def watchlist_of(plan: SchedulePlan) -> str | None:
    """A plan keeps a file by its full path, so a name is never taken for a file of the folder that it runs in."""
    if plan.watchlist and is_name(plan.watchlist):
        return WatchlistName(plan.watchlist)
    return plan.watchlist


def tickers_of(runtime: Runtime, plan: SchedulePlan) -> list[str]:
    """Return the stocks that a plan covers."""
    settings = override(runtime.settings, plan.settings)
    subject = subject_of(runtime, settings, plan.tickers or None, watchlist_of(plan), plan.holdings)
    if subject.kind != "universe":
        positions = subject.holdings.positions if subject.holdings else []
        return list(dict.fromkeys([*subject.tickers, *(position.ticker for position in positions)]))
    # Before a fetch every price may be old, so this is the universe of the latest prices, and not of today.
    market = runtime.present()
    latest = cast(datetime | None, market.rows(PRICES, columns=["close"])["known_at"].max())
    return list(settings.universe or cover(market, subject, latest, settings).companies)


def main_exchange(runtime: Runtime, tickers: list[str]) -> str:
    """Return the exchange on which most of these stocks trade."""
    market = runtime.present()
    counts = Counter(market.owner(ticker).exchange for ticker in tickers)
    return counts.most_common(1)[0][0] if counts else USUAL_EXCHANGE
