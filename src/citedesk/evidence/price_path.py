"""This module picks the few past closes and moves from which a writer can tell the price's path."""

from datetime import date
from itertools import pairwise

from citedesk.records.evidence import Evidence, Fact

_MONTHS = 6


def notable_closes(evidence: Evidence) -> dict[str, Fact]:
    """Return the latest month-end closes, and the highest and lowest of the chart, under ids like `close_d20250430`."""
    closes, today = evidence.closes, evidence.facts["close"]
    days = sorted(closes)
    month_ends = [day for day, after in pairwise(days) if day.month != after.month]
    labels: dict[date, str] = dict.fromkeys(month_ends[-_MONTHS:], "Close at the month's end")
    if len(days) > 1:
        labels[max(days, key=closes.__getitem__)] = "Closing high of the chart"
        labels[min(days, key=closes.__getitem__)] = "Closing low of the chart"
    facts = (
        today.model_copy(
            update={"id": f"close_d{day:%Y%m%d}", "label": label, "value": closes[day], "period": str(day)}
        )
        for day, label in sorted(labels.items())
    )
    return {fact.id: fact for fact in facts}


def move_ids(session: date) -> tuple[str, str]:
    """Return the ids of the stock's and the market's return in a session."""
    return f"move_d{session:%Y%m%d}", f"market_move_d{session:%Y%m%d}"


def event_moves(evidence: Evidence) -> dict[str, Fact]:
    """Return the stock's and the market's return in each event's session, as facts."""
    close, market = evidence.facts["close"], evidence.facts.get("market_return_20d")
    facts = {}
    for event in evidence.events:
        if event.session is None:
            continue
        own_id, market_id = move_ids(event.session)
        moves = (
            (own_id, "Stock price return on the day", event.stock_return, close),
            (market_id, "Market's return on the day", event.market_return, market or close),
        )
        for key, label, value, origin in moves:
            if value is not None:
                changes = {
                    "id": key,
                    "label": label,
                    "value": value,
                    "unit": "%",
                    "period": str(event.session),
                }
                facts[key] = origin.model_copy(update=changes)
    return facts
