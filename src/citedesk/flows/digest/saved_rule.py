"""This module adds a saved rule's view to a digest's stocks, and a reason where that view has changed."""

from collections.abc import Mapping
from datetime import date, datetime

from citedesk.evidence.attention import make_reason
from citedesk.evidence.attention.urgency import BACKGROUND
from citedesk.evidence.saved_rule import rankings_of
from citedesk.flows.digest.calls import CALLS
from citedesk.flows.digest.subject import Covered
from citedesk.i18n import Phrase
from citedesk.present.saved_rule import SIGNAL_NAMES
from citedesk.records.digest import DigestRule, DigestStock, Reason, ReasonSource
from citedesk.records.evidence import SIDES
from citedesk.records.saved_rules import SavedRule, SavedRuleView

_REVERSAL = SIDES["buy"] - SIDES["sell"]


def with_saved_rule(
    saved: SavedRule, covered: Covered, since: datetime, stocks: Mapping[str, DigestStock]
) -> tuple[dict[str, DigestStock], DigestRule]:
    """Return the stocks with the view of a rule that was trained before the cutoff, and what to say of that rule.

    If the period began within its training, it had no view then, so none has changed.
    """
    view = covered.view
    start = min(max(since, saved.rule.trained_until), view.cutoff)
    rankings = rankings_of(saved, view, covered.companies.values(), [start, view.cutoff])
    viewed, outside = {}, []
    for ticker, stock in stocks.items():
        company = covered.companies[ticker]
        before, now = (rankings[company.id].view_of(company.id, moment) for moment in (start, view.cutoff))
        reasons = list(stock.reasons)
        if change := _change(before, now, view.day_of(company), view.cutoff):
            reasons.append(change)
        if now.action and not now.in_universe:
            outside.append(ticker)
        viewed[ticker] = stock.model_copy(update={"saved_rule": now.action, "reasons": reasons})
    about = DigestRule(
        name=saved.name,
        trained_until=saved.rule.trained_until,
        backtest=saved.result_known_at(view.cutoff),
        outside_universe=sorted(outside),
    )
    return viewed, about


def _change(before: SavedRuleView, now: SavedRuleView, today: date, cutoff: datetime) -> Reason | None:
    """Ranks flip from week to week, so a change is pressing only if a rule that showed an edge has changed sides."""
    if before.action is None or now.action is None or before.action == now.action:
        return None
    direction = SIDES[now.action] - SIDES[before.action]
    pushes = {
        name: direction * signal.gain_bp * (signal.score - before.signals[name].score)
        for name, signal in now.signals.items()
    }
    mover = max(pushes, key=lambda name: pushes[name])
    then, gain = before.expected_gain_bp or 0.0, now.expected_gain_bp or 0.0
    line = Phrase(
        "The saved rule went from {before} to {now} (expected gain {then:+z.0f} to {gain:+z.0f} basis points), "
        "mainly on {signal}.",
        before=CALLS[before.action],
        now=CALLS[now.action],
        then=then,
        gain=gain,
        signal=SIGNAL_NAMES[mover],
    )
    has_edge = now.backtest is not None and now.backtest.finding == "edge"
    is_pressing = abs(direction) == _REVERSAL and has_edge and now.in_universe
    return make_reason(
        "saved_rule_changed",
        line,
        day=today,
        figures={"expected_gain_bp_before": then, "expected_gain_bp": gain},
        sources=[ReasonSource(kind="rule", title=str(Phrase("The saved rule's scores")), known_at=cutoff)],
        urgency=None if is_pressing else BACKGROUND,
    )
