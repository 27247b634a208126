"""This module computes facts from one company's statements, as filed by the cutoff."""

from collections.abc import Container
from dataclasses import dataclass, field
from datetime import timedelta

import polars as pl

from citedesk.catalog import FURTHER_FACTS
from citedesk.evidence import ratios
from citedesk.evidence.conflicts import doubts_amounts, withhold_doubtful_margins, withhold_doubtful_value
from citedesk.evidence.flags import add_flags
from citedesk.evidence.gaps import gap
from citedesk.evidence.lenders import lender_reason
from citedesk.evidence.measures import Measure
from citedesk.evidence.section import Section
from citedesk.evidence.share_count import add_count_gap
from citedesk.evidence.statements import QUARTERLY, Statements, statements_of
from citedesk.evidence.valuation import Quote, add_enterprise_value, add_market_value, add_yields
from citedesk.evidence.worksheet import MISSING, Worksheet
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import ACTIONS
from citedesk.market.statement_items import BALANCES
from citedesk.records.evidence import Fact
from citedesk.records.exhibits import Flag
from citedesk.signals.periods import span_of

_OLD_AFTER = timedelta(days=200)
_YEARS_READ = 4
"""These years hold all that the facts and the flags need."""
_NOT_FOR_LENDERS = (
    "gross_margin",
    "operating_cash_flow_ttm",
    "free_cash_flow_ttm",
    "net_debt",
    "enterprise_value",
    "return_on_capital",
)
_UNREAD_FOR_LENDERS = ("depreciation_ttm", "capex_ttm", "cash", "long_term_investments", "debt")
"""These serve only the ratios that a lender does not get."""
_EXPECTED = ("gross_margin", "tax_rate", "free_cash_flow_ttm", "cash", "debt")
"""A gap says when these are missing. Many companies have no R&D, buybacks or dividends to report."""
_OF_ONE_PERIOD = frozenset(
    "revenue_growth net_income_growth operating_margin net_margin gross_margin operating_income_growth "
    "operating_margin_year_ago eps_growth research_share".split()
)
"""These are a quarter's, unless the statements are annual."""


@dataclass
class Fundamentals:
    """This holds what one company's statements say at a cutoff, set against its close."""

    company: Company
    statements: Statements
    quote: Quote
    dividends: pl.DataFrame = field(default_factory=pl.DataFrame)
    """These are its rows of the actions table."""
    sheet: Worksheet = field(default_factory=Worksheet)
    flags: list[Flag] = field(default_factory=list)
    lender: str | None = None
    """If it is a bank or an insurer, this is the code of the gap that says so."""
    absent: str | None = None
    """If it has no statements, this is the code of the gap that says why."""


def fundamentals_of(
    view: AsOf, company: Company, close: Measure, as_traded: bool, sound_values: Container[str] = ()
) -> Fundamentals:
    """Work out the latest figures, their ratios, the valuation and the flags.

    The companies in `sound_values` have already had their market value checked against their filings.
    """
    found = main_fundamentals(view, company, close, as_traded, sound_values)
    add_further_ratios(found, view)
    add_company_flags(found)
    return found


def main_fundamentals(
    view: AsOf, company: Company, close: Measure, as_traded: bool, sound_values: Container[str]
) -> Fundamentals:
    """Work out the latest figures and the price's multiples. The two later steps change none of them."""
    statements = statements_of(view, company, _YEARS_READ)
    actions = view.rows(ACTIONS, [company.id])
    splits = actions.filter(kind="split").select("known_at", "value").rows()
    found = Fundamentals(company, statements, Quote(close, as_traded, company.shares_each, splits))
    sheet = found.sheet
    if statements.is_empty or not company.is_business:
        if statements.is_empty:
            sheet.add_gap("no_statements")
        if not company.is_business:
            sheet.add_gap("not_a_company")
        found.absent = sheet.gaps[-1].code
        return found

    found.dividends = actions.filter(kind="dividend")
    add_latest(sheet, statements, found.quote)
    add_market_value(sheet, statements, found.quote)
    _add_latest_dividend(sheet, view, found.dividends, company.currency)
    _add_gaps_and_guards(found, view, value_is_sound=company.id in sound_values)
    return found


def add_further_ratios(found: Fundamentals, view: AsOf) -> None:
    """Add the other margins, the totals, the returns, the enterprise value and the yields."""
    if found.absent:
        return
    sheet, statements = found.sheet, found.statements
    found.lender = lender_reason(view, found.company, statements)
    withhold_for_lender(sheet, found.lender)
    ratios.add_operating_ratios(sheet, statements)
    ratios.add_totals(sheet, statements)
    ratios.add_returns(sheet, statements)
    add_enterprise_value(sheet, found.quote.close)
    add_yields(sheet, found.quote, found.dividends)


def add_company_flags(found: Fundamentals) -> None:
    """Add the flags and the facts that they cite, once the further ratios are there."""
    if not found.absent and not doubts_amounts(found.sheet):
        found.flags = add_flags(found.sheet, found.statements, found.quote.close)


def add_latest(sheet: Worksheet, statements: Statements, quote: Quote) -> None:
    """Add the newest statement's main figures, with twelve-month totals, growth and margins."""
    for item in (*QUARTERLY, *BALANCES):
        sheet.put(item, statements.current(item, "quarter"))
    eps = sheet.measures.get("eps_diluted")
    if eps and any(known_at > eps.known_at for known_at, _ in quote.splits):
        sheet.put(
            "eps_diluted", statements.at(eps.known_at).current("eps_diluted", "quarter") or eps
        )  # as filed
    for item in ("revenue", "net_income"):
        ratios.add_growth(sheet, statements, f"{item}_growth", item)
        sheet.put(f"{item}_ttm", statements.trailing_year(item))
    ratios.add_margin(sheet, statements, "operating_margin", "operating_income")
    ratios.add_margin(sheet, statements, "net_margin", "net_income")


def withhold_for_lender(sheet: Worksheet, reason: str | None) -> None:
    """Keep out the measures that mean nothing for a bank or an insurer, if `reason` says that it is one."""
    if reason:
        sheet.withhold(reason, *_NOT_FOR_LENDERS, *_UNREAD_FOR_LENDERS)


def add_statement_facts(
    main: Section,
    further: Section,
    view: AsOf,
    company: Company,
    close: Fact,
    as_traded: bool,
    sound_values: Container[str],
) -> list[Flag]:
    """Add the facts and gaps, and return the flags. `further` takes what follows everything else in the evidence."""
    found = fundamentals_of(view, company, Measure.of_fact(close), as_traded, sound_values)
    sheet = found.sheet
    for key, measure in sheet.measures.items():
        (further if key in FURTHER_FACTS else main).facts[key] = statement_fact(measure)
    main.gaps += sheet.gaps
    if found.absent:
        return []
    if found.lender:
        further.gaps.append(gap(found.lender, "fundamental", facts=", ".join(_NOT_FOR_LENDERS)))
    further.gaps += [withheld for withheld in sheet.gaps_for_withheld() if withheld.code != found.lender]
    if lacking := [
        key for key in _EXPECTED if key not in sheet.measures and sheet.reason_for(key).code == MISSING
    ]:
        further.add_gap(MISSING, facts=", ".join(lacking))
    return found.flags


def statement_fact(measure: Measure) -> Fact:
    """Return a measure as a fact, whose name says so if it is a year's and not a quarter's."""
    fact = measure.as_fact()
    if measure.id in _OF_ONE_PERIOD and span_of(measure.start, measure.end) == "year":
        return fact.model_copy(update={"span": "year", "label": f"{fact.label}, annual"})
    return fact


def _add_latest_dividend(sheet: Worksheet, view: AsOf, dividends: pl.DataFrame, currency: str) -> None:
    for row in dividends.tail(1).iter_rows(named=True):
        if row["known_at"] > view.cutoff - timedelta(days=366):
            amount, day = row["paid"] or row["value"], row["day"]
            sheet.put("dividend", Measure("", amount, currency, day, day, row["source"], row["known_at"]))


def _add_gaps_and_guards(found: Fundamentals, view: AsOf, *, value_is_sound: bool) -> None:
    """Say what the statements lack, and withhold the figures that others contradict."""
    sheet, statements = found.sheet, found.statements
    annual = statements.span == "year"
    if annual:
        sheet.add_gap("annual_only")
    flows = ("revenue_ttm",) if annual else QUARTERLY
    wanted = (*flows, *BALANCES, "revenue_growth", "net_income_ttm", "shares_diluted")
    if absent := [key for key in wanted if key not in sheet.measures]:
        sheet.add_gap("missing_items", facts=", ".join(absent))
    withhold_doubtful_margins(sheet)
    if found.quote.as_traded and statements.shares() and not value_is_sound:
        withhold_doubtful_value(sheet, view, found.company)
    add_count_gap(sheet, statements, found.quote.close.end)
    if any(measure.assumed for measure in sheet.measures.values()):
        sheet.add_gap("assumed_filing")
    if view.cutoff.date() - statements.newest > _OLD_AFTER:
        sheet.add_gap("old_statements", day=statements.newest)
