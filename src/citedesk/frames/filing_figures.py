"""This module works out what one company's statements say, once for each filing.

The figures come from the code that puts them in the evidence. None of them depends on a price.
"""

import math
from bisect import bisect_right
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from citedesk.evidence import ratios
from citedesk.evidence.conflicts import withhold_doubtful_margins
from citedesk.evidence.fundamental import add_latest
from citedesk.evidence.lenders import lender_reason
from citedesk.evidence.measures import Measure
from citedesk.evidence.statements import Statements
from citedesk.evidence.valuation import Quote, add_market_value
from citedesk.evidence.worksheet import MISSING, Worksheet
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import Floats
from citedesk.market.schema import STATEMENTS
from citedesk.signals.financial_history import history_of
from citedesk.text.formatting import whole_currency

MAIN_RATIOS = ("revenue_growth", "net_income_growth", "operating_margin", "net_margin")
OPERATING_RATIOS = (
    *("operating_income_growth", "eps_growth", "gross_margin"),
    *("research_share", "tax_rate", "share_count_change"),
)
RETURNS = ("return_on_equity", "return_on_capital")
MAIN_AMOUNTS = ("revenue_ttm", "net_income_ttm", "assets", "liabilities", "equity")
FURTHER_AMOUNTS = (
    *("operating_income_ttm", "ebitda_ttm", "operating_cash_flow_ttm", "capex_ttm", "free_cash_flow_ttm"),
    *("buybacks_ttm", "dividends_paid_ttm", "cash", "debt", "net_debt"),
)
_AMOUNTS = (*MAIN_AMOUNTS, *FURTHER_AMOUNTS)
_FIGURES = (*MAIN_RATIOS, *OPERATING_RATIOS, *RETURNS, *_AMOUNTS)
_COLUMNS = (
    *_FIGURES,
    *(f"comparable_{name}" for name in _AMOUNTS),  # these are the ones in the market value's currency
    *("has_statements", "has_count", "lacks_debt", "lender"),
    *("value_per_price", "counted_at", "count_ends"),
)
_YEARS_READ = timedelta(days=4 * 365)
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


def filing_figures(
    view: AsOf,
    company: Company,
    splits: list[tuple[datetime, float]],
    cutoffs: Sequence[datetime],
    wanted: Collection[str],
) -> dict[str, Floats]:
    """Return each figure at each cutoff, with NaN where there is none. Only those `wanted` are sure to be there."""
    found = np.full((len(cutoffs), len(_COLUMNS)), np.nan)
    filings = view.rows(STATEMENTS, [company.id], columns=["period_end"]).select(
        "known_at", pl.col("period_end").cum_max()
    )
    newest = dict(filings.unique("known_at", keep="last", maintain_order=True).iter_rows())
    filed = list(newest)
    changes = sorted([*filed, *(moment for moment, _ in splits), *_renamings(view, company)])
    history, currency = history_of(view, company), whole_currency(company.currency)[0]
    for _, group in groupby(range(len(cutoffs)), lambda place: bisect_right(changes, cutoffs[place])):
        places = list(group)
        then = view.at(cutoffs[places[0]])
        count = bisect_right(filed, then.cutoff)
        as_it_was = then.owner(then.symbol(company)) if company.has_dated_symbols else company
        if not count or not as_it_was.is_business:
            continue
        oldest = min(newest[filed[count - 1]], then.cutoff.date()) - _YEARS_READ
        statements = Statements(history.at(then.cutoff, oldest), currency)
        if statements.is_empty:
            continue
        known_splits = [split for split in splits if split[0] <= then.cutoff]
        figures = _figures(statements, as_it_was, known_splits, wanted)
        found[places] = [figures.get(name, math.nan) for name in _COLUMNS]
        if "lender" in wanted:
            moments = [cutoffs[place] for place in places]
            found[places, _COLUMNS.index("lender")] = _is_lender(view, as_it_was, statements, moments)
    return dict(zip(_COLUMNS, found.T, strict=True))


def _renamings(view: AsOf, company: Company) -> list[datetime]:
    """Return when each new symbol began, since the company's sector and type may change with it."""
    zone = ZoneInfo(view.calendar(company.exchange).zone)
    return [datetime.combine(one.since, time.min, zone) for one in company.tenures if one.since > date.min]


def _is_lender(view: AsOf, company: Company, statements: Statements, moments: list[datetime]) -> list[bool]:
    """A company that no table describes is judged by its stories too, which change between filings."""
    if company.sic or company.industry or company.sector:
        moments = moments[:1]
    return [lender_reason(view.at(moment), company, statements) is not None for moment in moments]


def _figures(
    statements: Statements, company: Company, splits: list[tuple[datetime, float]], wanted: Collection[str]
) -> dict[str, float]:
    # A close of 1 from long ago gives the market value for each unit of price, before any later split.
    close = Measure("close", 1.0, company.currency, _LONG_AGO.date(), _LONG_AGO.date(), "", _LONG_AGO)
    sheet, quote = Worksheet(), Quote(close, True, company.shares_each, splits)
    add_latest(sheet, statements, quote)
    add_market_value(sheet, statements, quote)
    withhold_doubtful_margins(sheet)
    if any(name in wanted for name in (*OPERATING_RATIOS, "return_on_capital")):
        ratios.add_operating_ratios(sheet, statements)
    if any(name in wanted for name in (*FURTHER_AMOUNTS, "return_on_capital")):
        ratios.add_totals(sheet, statements)
    ratios.add_returns(sheet, statements)

    measures = sheet.measures
    figures = {name: measures[name].value for name in _FIGURES if name in measures}
    figures["has_statements"], figures["has_count"] = True, statements.shares() is not None
    figures["lacks_debt"] = "debt" not in measures and sheet.reason_for("debt").code == MISSING
    if value := measures.get("market_cap"):
        _, count = value.operands
        figures["value_per_price"], figures["counted_at"] = value.value, count.known_at.timestamp()
        figures["count_ends"] = (measures["shares_diluted"].end - date(1970, 1, 1)).days
        for name in _AMOUNTS:
            if name in measures and measures[name].unit == value.unit:
                figures[f"comparable_{name}"] = measures[name].value
    return figures
