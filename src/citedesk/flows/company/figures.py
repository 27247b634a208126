"""This module works out what one company's own prices and statements say."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property

from citedesk.catalog import CATALOG
from citedesk.evidence.comparing import COMPARED, profile_of
from citedesk.evidence.exhibits.assembly import YEARS_READ, statement_tables
from citedesk.evidence.exhibits.table import exhibits_of
from citedesk.evidence.fundamental import Fundamentals, main_fundamentals, statement_fact
from citedesk.evidence.lenders import lender_reason
from citedesk.evidence.measures import Measure
from citedesk.evidence.section import Section
from citedesk.evidence.share_count import later_count
from citedesk.evidence.statements import statements_of
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.flows.company.listing import latest_price
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import price_grid
from citedesk.market.schema import PRICES
from citedesk.records.company import KeyFigure
from citedesk.records.evidence import MADE_UP, Fact, Gap
from citedesk.records.exhibits import Exhibit

_YEARS_CHARTED = 5
_MOST_KEY_FIGURES = 6
_KEY_FIGURES = (
    *("market_cap", "pe_ratio", "revenue_growth", "operating_margin", "dividend_yield", "return_12m"),
    *("return_on_equity", "pb_ratio", "net_margin", "return_3m", "return_20d"),
)
"""The later ones stand in for those that a company lacks, as a bank or a fund does."""
_NO_DOUBT = ("short_history", "missing_items", "no_statements", "not_a_company", "cash_alone", "old_close")
"""These gaps only say that something is absent, which an overview shows by itself."""
_PERIOD_IN_AN_ID = re.compile(r"_[a-z]+\d\w*$")
_OPERANDS = {
    "dividends_per_share_ttm": Phrase("Dividends per share"),
    "net_income": Phrase("Net income"),
    "operating_income": Phrase("Operating income"),
    "revenue": Phrase("Revenue"),
}
"""The catalogue names the other operands."""


class OwnFigures:
    """These figures need no other company's data. The company may have no recent price, or none at all."""

    def __init__(self, view: AsOf, company: Company) -> None:
        self._view, self._company = view, company
        calendar = view.calendar(company.exchange)
        span = view.span(PRICES, [company.id])
        self._sessions = _YEARS_CHARTED * calendar.year
        last = calendar.session_at(span[1] if span else view.cutoff)
        self._grid = price_grid(view, [company.id], calendar, last - self._sessions, FIELDS)
        self.price = latest_price(self._grid, 0)
        self._is_live = self.price is not None and not self.price.is_stale
        self._price_section = Section("technical", company.currency)

    @property
    def is_made_up(self) -> bool:
        """Say whether the prices are the sample market's."""
        return self.price is not None and str(self._grid.bars["source"][-1]).startswith(MADE_UP)

    @cached_property
    def closes(self) -> dict[date, float]:
        """Return up to five years of closes, which end with the last one however old it is."""
        if self.price is None:
            return {}
        return PriceFacts(self._price_section, self._grid).closes(len(self._grid.age))

    @cached_property
    def fundamentals(self) -> Fundamentals:
        """Return what the statements say. Without a recent price, nothing is valued."""
        view, company = self._view, self._company
        if self._is_live:
            return profile_of(view, company).found
        today = view.day_of(company)
        no_price = Measure("close", float("nan"), company.currency, today, today, "", view.cutoff)
        found = main_fundamentals(view, company, no_price, as_traded=False, sound_values=())
        found.sheet.gaps[:] = [gap for gap in found.sheet.gaps if gap.code != "valuation_adjusted"]
        if not found.absent:
            found.lender = lender_reason(view, company, found.statements)
        return found

    def key_figures(self) -> list[KeyFigure]:
        """Return the few figures that sum the company up."""
        measures = self.fundamentals.sheet.measures
        found = [_key_figure(measures[key], COMPARED[key]) for key in _KEY_FIGURES if key in measures]
        return found[:_MOST_KEY_FIGURES]

    def value_at_later_count(self) -> KeyFigure | None:
        """Return the market value at a filing's later count of shares, if that was too doubtful to be used."""
        measures, statements = self.fundamentals.sheet.measures, self.fundamentals.statements
        worth, used, count = measures.get("market_cap"), statements.shares(), later_count(statements)
        if not (worth and used and count) or "shares_outstanding" in measures or used.value <= 0:
            return None
        value, operands = worth.value * count.value / used.value, (statements.measure(count),)
        return _key_figure(worth._replace(value=value, formula="", operands=operands), COMPARED[worth.id])

    def exhibits(self) -> list[Exhibit]:
        """Return a research note's tables of the quarters, the years and the parts of the company."""
        if self.fundamentals.absent:
            return []
        statements = statements_of(self._view, self._company, YEARS_READ)
        return exhibits_of(statement_tables(replace(self.fundamentals, statements=statements)))

    def doubts(self) -> list[Gap]:
        """Return what is doubtful about the prices and the statements."""
        if self._recent_prices is None:
            return [gap for gap in self.fundamentals.sheet.gaps if gap.code not in _NO_DOUBT]
        gaps = [*self._price_section.gaps, *self.fundamentals.sheet.gaps]
        return list({gap.message: gap for gap in gaps if gap.code not in (*_NO_DOUBT, "no_range")}.values())

    def facts(self, wanted: set[str]) -> dict[str, Fact]:
        """Return those of the wanted facts that the prices and the statements give, as a note would have them."""
        if self._recent_prices and not wanted <= self._price_section.facts.keys():
            self._recent_prices.add_indicators()
        measures = self.fundamentals.sheet.measures
        filed = {key: statement_fact(measures[key]) for key in wanted & measures.keys()}
        return filed | self._price_section.facts

    @cached_property
    def _recent_prices(self) -> PriceFacts | None:
        """Read the same sessions as a note does, since a smoothed indicator depends on where they begin."""
        if not self._is_live:
            return None
        grid = self._grid
        recent = price_grid(self._view, grid.companies, grid.calendar, grid.last - HISTORY, FIELDS)
        prices = PriceFacts(self._price_section, recent)
        prices.add_returns()
        return prices


def _key_figure(measure: Measure, name: str) -> KeyFigure:
    """Return a measure with the figures that it was worked out from, down to those that were read."""
    return KeyFigure(
        id=measure.id,
        label=str(name),
        value=round(measure.value, 6),
        unit=measure.unit,
        period=measure.period,
        source=measure.source,
        known_at=measure.known_at,
        assumed=measure.assumed,
        formula=measure.formula,
        operands=[_key_figure(operand, _name_of(operand)) for operand in measure.operands],
    )


def _name_of(operand: Measure) -> str:
    item = _PERIOD_IN_AN_ID.sub("", operand.id)
    if item in _OPERANDS:
        return _OPERANDS[item]
    return CATALOG[item].name if item in CATALOG else item.replace("_", " ").capitalize()
