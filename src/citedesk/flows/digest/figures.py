"""This module works out the few facts that a stock's conditions watch, without gathering all its evidence."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from citedesk.evidence.fundamental import add_statement_facts
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.section import Section
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import price_grid
from citedesk.market.schema import STATEMENTS
from citedesk.records.evidence import Fact

_FROM_STATEMENTS_ALONE = frozenset(
    "revenue revenue_ttm revenue_growth operating_income operating_income_growth net_income net_income_ttm "
    "net_income_growth gross_margin operating_margin net_margin operating_cash_flow_ttm free_cash_flow_ttm "
    "cash debt".split()
)
"""These facts need no price, and change only with a filing."""


class Figures(NamedTuple):
    """These are facts as a note at the cutoff would have them, with the closes restated for splits."""

    facts: dict[str, Fact]
    closes: dict[date, float]
    is_stale: bool = False
    """The stock has no recent price, so there are only the facts that need none."""


def figures_now(
    gatherer: EvidenceGatherer, company: Company, watched: Collection[Fact], close: Fact
) -> Figures:
    """Return today's values of the facts that notes watch. `close` is that of the earliest of those notes."""
    view, calendar = gatherer.view, gatherer.view.calendar(company.exchange)
    last = calendar.session_at(view.cutoff)
    sessions = max(HISTORY, last - calendar.session_at(calendar.close_on(close.period_end)))
    grid = price_grid(view, [company.id], calendar, last - sessions, FIELDS)
    facts = _not_filed_again(view, company, watched)

    def missing(topic: str) -> bool:
        return any(fact.topic == topic and fact.id not in facts for fact in watched)

    if not grid.live[-1, 0]:
        if missing("fundamental"):
            filed = _statement_facts(view, company, close, as_traded=False)
            facts = {key: fact for key, fact in filed.items() if key in _FROM_STATEMENTS_ALONE}
        return Figures(facts, {}, is_stale=True)
    section = Section("technical", company.currency)
    prices = PriceFacts(section, grid)
    prices.add_returns()
    facts |= section.facts
    if missing("technical"):
        prices.add_indicators()
        facts |= section.facts
    if missing("fundamental"):
        facts |= _statement_facts(view, company, facts["close"], as_traded=bool(grid.as_traded[0]))
    if any(fact.id not in facts for fact in watched):  # such as the tone of the news, or insiders' trades
        facts = gatherer.evidence(view.symbol(company)).facts
    return Figures(facts, prices.closes(sessions + 1))


def _not_filed_again(view: AsOf, company: Company, watched: Collection[Fact]) -> dict[str, Fact]:
    """Return the watched facts that no filing can have changed, since reading the statements takes longest."""
    filed = [fact for fact in watched if fact.id in _FROM_STATEMENTS_ALONE]
    if not filed:
        return {}
    latest = view.forgiving().rows(STATEMENTS, [company.id], columns=["day"])["known_at"].max()
    return {fact.id: fact for fact in filed if fact.known_at == latest}


def _statement_facts(view: AsOf, company: Company, close: Fact, *, as_traded: bool) -> dict[str, Fact]:
    section = Section("fundamental", company.currency)
    add_statement_facts(section, section, view.forgiving(), company, close, as_traded, ())
    return section.facts
