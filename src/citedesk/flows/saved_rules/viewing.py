"""This module finds the saved rule's view that goes beside each decision."""

from collections.abc import Sequence
from datetime import datetime

from citedesk.evidence.saved_rule import rankings_of, view_in_training
from citedesk.flows.saved_rules.choosing import rule_at, rules_in_use
from citedesk.market.asof import AsOf
from citedesk.records.evidence import Evidence
from citedesk.records.saved_rules import SavedRule, SavedRuleView
from citedesk.runtime.context import Runtime
from citedesk.settings.workspace import Settings


def views_of(runtime: Runtime, settings: Settings, stocks: Sequence[Evidence]) -> list[SavedRuleView | None]:
    """Return a view of each stock at its own cutoff, or None for each if no saved rule is in use."""
    rules = rules_in_use(runtime, settings)
    if not rules:
        return [None for _ in stocks]
    market = runtime.present()
    views: dict[datetime, dict[str, SavedRuleView]] = {}
    for cutoff in {stock.cutoff for stock in stocks}:
        tickers = [stock.ticker for stock in stocks if stock.cutoff == cutoff]
        views[cutoff] = _views_at(market.at(cutoff), rules, tickers)
    return [views[stock.cutoff][stock.ticker] for stock in stocks]


def _views_at(view: AsOf, rules: Sequence[SavedRule], tickers: Sequence[str]) -> dict[str, SavedRuleView]:
    saved = rule_at(rules, view.cutoff)
    if saved is None:
        first_to_apply = min(rules, key=lambda one: one.rule.trained_until)
        return dict.fromkeys(tickers, view_in_training(first_to_apply))
    companies = {ticker: view.company(ticker) for ticker in tickers}
    rankings = rankings_of(saved, view, companies.values(), [view.cutoff])
    return {ticker: rankings[one.id].view_of(one.id, view.cutoff) for ticker, one in companies.items()}
