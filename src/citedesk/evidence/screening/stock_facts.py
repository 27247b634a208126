"""This module gives one stock's facts on demand. Each comes from the code that puts it in the evidence."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from citedesk.catalog import FURTHER_FACTS, MULTIPLES, STATED, topic_of
from citedesk.errors import CitedeskError
from citedesk.evidence import fundamental
from citedesk.evidence.economy import MACRO_PREFIX
from citedesk.evidence.exhibits.assembly import YEARS_READ
from citedesk.evidence.gaps import COUNT_GAPS, WITHHELD_BECAUSE
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.evidence.insiders import add_insider_facts
from citedesk.evidence.measures import Measure
from citedesk.evidence.memory import remembered
from citedesk.evidence.own_past import add_own_past
from citedesk.evidence.screening.closes import Close
from citedesk.evidence.section import Section
from citedesk.evidence.stated import add_stated_facts
from citedesk.evidence.statements import statements_of
from citedesk.evidence.technical import FIELDS, HISTORY, PriceFacts
from citedesk.evidence.texts import gather_news, gather_posts
from citedesk.market.doubts import JUMP
from citedesk.market.identity import Company
from citedesk.market.prices import PriceGrid, price_grid
from citedesk.records.evidence import ANALYSTS, Fact
from citedesk.settings.signals import SignalOptions

_RETURNS = ("return_20d", "volatility_20d")
_RANKED = ("market_return_20d", "book_to_price", "sue", "days_since_report")
_FROM_FLAGS = ("one_off_", "net_income_ttm_usual", "pe_ratio_usual", "cash_conversion")
_OWN_PAST = {f"{key}_{end}": key for key in MULTIPLES for end in ("median", "low", "high", "percentile")}
_OWN_PAST["own_past_months"] = ""
_STATED_ENDINGS = ("_announced", "_guidance", "_guidance_high", "_to_date")
_NEEDS_RANGE = ("atr_14", "vwma_20", "mfi_14")
_WARNINGS = ("old_statements", "unrecorded_split", JUMP, *COUNT_GAPS)


class Lack(NamedTuple):
    """This names a fact, or a part of a formula, that has no value for a stock, and says why."""

    fact: str
    reason: str


class StockFacts:
    """A group of facts is worked out when one of them is first asked for. The stock has a recent price."""

    def __init__(
        self, gatherer: EvidenceGatherer, company: Company, close: Close, options: SignalOptions
    ) -> None:
        self.company, self.view = company, gatherer.view
        self.ticker, self.today = self.view.symbol(company), self.view.day_of(company)
        self._gatherer, self._close, self._options = gatherer, close, options
        self._technical = Section("technical", company.currency)
        self._warnings: list[str] = []

    @property
    def warnings(self) -> list[str]:
        """Return the doubts about the data that has been read so far."""
        return [gap.message for gap in self._technical.gaps if gap.code in _WARNINGS] + self._warnings

    def text(self, key: str) -> str | Lack:
        """Return one of the text facts."""
        company = self.company
        if key == "rule":
            return self._gatherer.ranking_of(company).rule(company).action or Lack(
                key, "No analyst has any data."
            )
        texts = {"ticker": self.ticker, "name": company.name_on(self.today)}
        found = texts[key] if key in texts else getattr(company, key)
        return found or Lack(key, f"No companies table that was imported or fetched gives its {key}.")

    def fact(self, key: str) -> Fact | Lack:
        """Return a fact. As in the evidence, a table that cannot be read costs only the facts that it gives."""
        try:
            found = self._find(key)
        except CitedeskError as error:
            found = f"Its data could not be read: {error}"
        return found if isinstance(found, Fact) else Lack(key, found)

    def _find(self, key: str) -> Fact | str:
        """Return a fact, or the reason that there is none."""
        if key.startswith(MACRO_PREFIX):
            return self._gatherer.economy.get(key, "The series had not been released.")
        if key in _RANKED or key.startswith("score_"):
            return self._ranked.get(key, "There is too little data of its kind, or too few stocks.")
        match topic_of(key):
            case "technical":
                return self._from_prices(key)
            case "news":
                return self._news.get(key, "There were no stories in the seven days before the cutoff.")
            case "sentiment":
                return self._posts.get(key, "There were no posts in the seven days before the cutoff.")
            case "memory":
                return self._outcomes.get(key, "Too few earlier decisions on it have been scored.")
        if key.startswith("insider_"):
            return self._insiders.get(key, "No insider's trade is known from the last 90 days.")
        if key.startswith(STATED) and key.endswith(_STATED_ENDINGS):
            return self._stated.get(key, "`citedesk extract` has read no such figure in the last 120 days.")
        return self._from_statements(key)

    def _from_prices(self, key: str) -> Fact | str:
        if key == "close":
            return self._close.fact
        facts = self._returns if key in _RETURNS else self._indicators
        if key in _NEEDS_RANGE and "bollinger_middle" in facts:
            return facts.get(key, "The prices lack highs, lows or volume.")
        return facts.get(key, str(WITHHELD_BECAUSE["short_prices"]))

    def _from_statements(self, key: str) -> Fact | str:
        if key in _OWN_PAST:
            found = self._with_own_past
        elif key.startswith(_FROM_FLAGS):
            found = self._with_flags
        else:
            found = self._with_ratios if key in FURTHER_FACTS else self._main
        sheet = found.sheet
        if key in sheet.measures:
            return fundamental.statement_fact(sheet.measures[key])
        if found.absent:
            return str(sheet.explain(found.absent))
        if key in _OWN_PAST:
            multiple = _OWN_PAST[key] or MULTIPLES[0]
            return str(
                sheet.explain("short_past" if multiple in sheet.measures else sheet.reason_for(multiple).code)
            )
        if key.startswith(_FROM_FLAGS) and key not in sheet.reasons:
            return "Only a company with the flag that cites this fact has it."
        if key == "dividend":
            return "No dividend is known from the last year."
        return str(sheet.explain(sheet.reason_for(key).code))

    @cached_property
    def _grid(self) -> PriceGrid:
        calendar = self.view.calendar(self.company.exchange)
        first = calendar.session_at(self.view.cutoff) - HISTORY
        return price_grid(self.view, [self.company.id], calendar, first, FIELDS)

    @cached_property
    def _prices(self) -> PriceFacts:
        return PriceFacts(self._technical, self._grid)

    @cached_property
    def _returns(self) -> dict[str, Fact]:
        self._prices.add_returns()
        return self._technical.facts

    @cached_property
    def _indicators(self) -> dict[str, Fact]:
        facts = self._returns  # they bring the doubts about the prices
        self._prices.add_indicators()
        return facts

    @cached_property
    def _ranked(self) -> dict[str, Fact]:
        ranking = self._gatherer.ranking_of(self.company)
        sections = {topic: Section(topic, self.company.currency) for topic in ANALYSTS}
        ranking.add_market_return(sections["technical"])
        ranking.add_scores(self.company, sections)
        return {key: fact for section in sections.values() for key, fact in section.facts.items()}

    @cached_property
    def _main(self) -> fundamental.Fundamentals:
        close, as_traded = Measure.of_fact(self._close.fact), self._close.as_traded
        sound_values = self._gatherer.sound_values(self.company)
        found = fundamental.main_fundamentals(self.view, self.company, close, as_traded, sound_values)
        self._warnings += [gap.message for gap in found.sheet.gaps if gap.code in _WARNINGS]
        return found

    @cached_property
    def _with_ratios(self) -> fundamental.Fundamentals:
        fundamental.add_further_ratios(self._main, self.view)
        return self._main

    @cached_property
    def _with_flags(self) -> fundamental.Fundamentals:
        fundamental.add_company_flags(self._with_ratios)
        return self._main

    @cached_property
    def _with_own_past(self) -> fundamental.Fundamentals:
        view = self.view.forgiving()
        found = replace(self._with_flags, statements=statements_of(view, self.company, YEARS_READ))
        add_own_past(found, view)
        return found

    @cached_property
    def _stated(self) -> dict[str, Fact]:
        section = Section("fundamental", self.company.currency)
        add_stated_facts(section, self.view, self.company)
        return section.facts

    @cached_property
    def _insiders(self) -> dict[str, Fact]:
        section = Section("fundamental", self.company.currency)
        add_insider_facts(section, self.view, self.company, self.today)
        return section.facts

    @cached_property
    def _news(self) -> dict[str, Fact]:
        section = Section("news", self.company.currency)
        gather_news(section, self.view, self.company, self.today, self._options)
        return section.facts

    @cached_property
    def _posts(self) -> dict[str, Fact]:
        section = Section("sentiment", self.company.currency)
        gather_posts(section, self.view, self.company, self.today, self._options)
        return section.facts

    @cached_property
    def _outcomes(self) -> dict[str, Fact]:
        return remembered(self.view.forgiving(), self.company) if self._options.memory else {}
