"""This module says how pressing each kind of reason is, and puts stocks in order by their reasons."""

from collections.abc import Iterable, Mapping
from datetime import date

from citedesk.i18n import Phrase
from citedesk.records.digest import DigestStock, Reason, ReasonCode, ReasonSource

URGENCY: dict[ReasonCode, float] = {
    "condition_met": 70,
    "large_move": 40,
    "desk_changed": 45,
    "guidance": 45,
    "results": 40,
    "over_limit": 40,
    "risk_factor": 35,
    "insider_cluster": 30,
    "news_burst": 25,
    "filing": 20,
    "stale_data": 20,
    "rule_changed": 15,
    "saved_rule_changed": 15,
    "results_due": 10,
}
"""Each kind of reason starts with this urgency. A move gains more by its size."""
BACKGROUND = 0.0
"""A reason with this urgency is worth knowing, but does not by itself take a stock out of the quiet ones."""
_EACH_FURTHER_REASON = 0.1
"""A stock's second reason counts for this share of its urgency, and the third for this share of that."""


def make_reason(
    code: ReasonCode,
    wording: Phrase,
    *,
    day: date | None = None,
    figures: Mapping[str, float] | None = None,
    sources: Iterable[ReasonSource] = (),
    urgency: float | None = None,
) -> Reason:
    """Return a reason that can be shown in any language. Its urgency is that of its code, unless one is given."""
    return Reason(
        code=code,
        text=str(wording),
        wording=wording.stored,
        urgency=round(URGENCY[code] if urgency is None else urgency, 3),
        day=day,
        figures={name: float(value) for name, value in (figures or {}).items()},
        sources=list(sources),
    )


def rank(stocks: Iterable[DigestStock]) -> tuple[list[DigestStock], list[DigestStock]]:
    """Return the stocks that need attention, the most pressing first, and then the quiet ones by ticker.

    Each stock's reasons are put in order, and its urgency is set from them. A quiet stock loses its `closes`.
    """
    pressing, quiet = [], []
    for stock in sorted(stocks, key=lambda stock: stock.ticker):
        reasons = sorted(stock.reasons, key=lambda reason: -reason.urgency)
        urgency = sum(reason.urgency * _EACH_FURTHER_REASON**place for place, reason in enumerate(reasons))
        ranked = stock.model_copy(update={"reasons": reasons, "urgency": round(float(urgency), 3)})
        if urgency > BACKGROUND:
            pressing.append(ranked)
        else:
            quiet.append(ranked.model_copy(update={"closes": []}))
    return sorted(pressing, key=lambda stock: -stock.urgency), quiet
