"""This module works out the few facts that a stock's conditions watch, without gathering all its evidence."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from citedesk.evidence.fundamental import add_statement_facts
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.section import Section
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.market.identity import Company
from citedesk.market.prices import price_grid
from citedesk.records.evidence import Fact


class Figures(NamedTuple):
    """These are facts as a note at the cutoff would have them, with the closes restated for splits."""

    facts: dict[str, Fact]
    closes: dict[date, float]


def figures_now(
    gatherer: EvidenceGatherer, company: Company, watched: Collection[Fact], first_day: date
) -> Figures | None:
    """Return today's values of the watched facts and the closes since `first_day`, or None for a stale stock."""
    view, calendar = gatherer.view, gatherer.view.calendar(company.exchange)
    last = calendar.session_at(view.cutoff)
    sessions = max(HISTORY, last - calendar.session_at(calendar.close_on(first_day)))
    grid = price_grid(view, [company.id], calendar, last - sessions, FIELDS)
    if not grid.live[-1, 0]:
        return None
    section = Section("technical", company.currency)
    prices, facts = PriceFacts(section, grid), section.facts
    prices.add_returns()

    def missing(topic: str) -> bool:
        return any(fact.topic == topic and fact.id not in facts for fact in watched)

    if missing("technical"):
        prices.add_indicators()
    if missing("fundamental"):
        filed = Section("fundamental", company.currency)
        add_statement_facts(
            filed, filed, view.forgiving(), company, facts["close"], bool(grid.as_traded[0]), ()
        )
        facts |= filed.facts
    if any(fact.id not in facts for fact in watched):  # such as the tone of the news, or insiders' trades
        facts = gatherer.evidence(view.symbol(company)).facts
    return Figures(facts, prices.closes(sessions + 1))
