"""This module tells of the moves that the last digest could not see, because their prices came after it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from citedesk.evidence.attention import survey
from citedesk.flows.digest.period import Period
from citedesk.flows.digest.subject import Covered
from citedesk.journal import Journal
from citedesk.records.digest import DigestStock
from citedesk.settings.workspace import Settings


def last_price_days(stocks: Iterable[DigestStock]) -> dict[str, str]:
    """Return the day on which each stale stock's prices end, as a digest stores it for the next."""
    return {
        stock.ticker: reason.day.isoformat()
        for stock in stocks
        for reason in stock.reasons
        if reason.day and "sessions_behind" in reason.figures
    }


def with_missed_moves(
    journal: Journal, covered: Covered, period: Period, settings: Settings, stocks: Mapping[str, DigestStock]
) -> dict[str, DigestStock]:
    """Return the stocks, each with its large moves between the last price that the last digest had and its cutoff."""
    if not period.follows_previous:
        return dict(stocks)
    ended_before = (journal.document(period.previous or "", "told") or {}).get("prices_end", {})
    ended_now = last_price_days(stocks.values())
    by_last_close = defaultdict(list)
    for ticker, day in ended_before.items():
        if ticker in stocks and ended_now.get(ticker) != day:
            calendar = covered.view.calendar(covered.companies[ticker].exchange)
            by_last_close[calendar.close_on(date.fromisoformat(day))].append(ticker)

    then, completed = covered.view.at(period.since), dict(stocks)
    for last_close, tickers in by_last_close.items():
        known_then = [ticker for ticker in tickers if then.find(ticker)]
        for earlier in survey(then, known_then, last_close, settings):
            missed = [reason for reason in earlier.reasons if reason.code == "large_move"]
            if stock := stocks.get(earlier.ticker):
                completed[stock.ticker] = stock.model_copy(update={"reasons": [*stock.reasons, *missed]})
    return completed
