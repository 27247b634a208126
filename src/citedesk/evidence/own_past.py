"""This module places each multiple among its own values at earlier month-ends, as each was known then."""

import statistics
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from citedesk.catalog import MULTIPLES
from citedesk.evidence import ratios
from citedesk.evidence.conflicts import withhold_doubtful_margins
from citedesk.evidence.fundamental import Fundamentals, add_latest, withhold_for_lender
from citedesk.evidence.measures import Measure
from citedesk.evidence.one_offs import OneOff, find_one_offs
from citedesk.evidence.valuation import add_enterprise_value, add_market_value
from citedesk.evidence.worksheet import Worksheet
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import STATEMENTS
from citedesk.signals.timeline import Timeline
from citedesk.signals.value_checks import check_values

_MOST_MONTHS, _FEWEST_MONTHS = 60, 12
_TOTAL_LASTS = timedelta(days=500)

_SPOILT_BY = {
    "pe_ratio": ("tax", "non_operating", "impairment", "margin"),
    "ev_to_ebit": ("impairment", "margin"),
    "ev_to_ebitda": ("impairment", "margin"),
}
"""These causes of a one-off change the base of each multiple."""


@dataclass(frozen=True)
class OwnPast:
    """This holds each multiple's values by the day of the month's last session."""

    values: dict[str, dict[date, float]]
    has_one_offs: bool
    """Some months were adjusted for a one-off, or left out because of one."""


def add_own_past(found: Fundamentals, view: AsOf) -> OwnPast:
    """Add the median, range and percentile of each multiple's last five years, and return the values behind them."""
    sheet = found.sheet
    past: dict[str, dict[date, float]] = {key: {} for key in MULTIPLES if key in sheet.measures}
    months = list(_month_ends(found, view)) if past else []
    one_offs = find_one_offs(found.statements, earlier_years=_MOST_MONTHS // 12) if months else []
    spoilt = set()
    for day, then in months:
        for key, values in past.items():
            if (figure := then.measures.get(key)) and day - figure.operands[1].end <= _TOTAL_LASTS:
                value = _without_one_offs(figure, one_offs)
                if value != figure.value:
                    spoilt.add(key)
                if value is not None:
                    values[day] = float(f"{value:.5g}")
    for key in list(past):
        if len(past[key]) >= _FEWEST_MONTHS:
            _add_place(sheet, key, past[key])
        else:
            sheet.withhold("short_past", f"{key}_median")
            del past[key]
    if past:
        key = max(past, key=lambda name: len(past[name]))
        count = sheet.measures[f"{key}_median"]._replace(value=len(past[key]), unit="count", formula="")
        sheet.put("own_past_months", count)
    return OwnPast(past, bool(spoilt & past.keys()))


def comparable_today(key: str, known: Container[str]) -> str:
    """Return the id of today's figure that a multiple's past is like. For the P/E, that is without one-offs."""
    return "pe_ratio_usual" if key == "pe_ratio" and "pe_ratio_usual" in known else key


def _without_one_offs(multiple: Measure, one_offs: list[OneOff]) -> float | None:
    """Return a month's multiple without the one-offs in its twelve months, or None if their size is not known."""
    worth, base = multiple.operands
    inside = [
        one_off
        for one_off in one_offs
        if one_off.cause in _SPOILT_BY.get(multiple.id, ()) and base.start < one_off.actual.end <= base.end
    ]
    if not inside:
        return multiple.value
    effects = [one_off.effect.value for one_off in inside if one_off.effect]
    if multiple.id != "pe_ratio" or len(effects) < len(inside) or base.value <= sum(effects):
        return None
    return worth.value / (base.value - sum(effects))


def _add_place(sheet: Worksheet, key: str, past: dict[date, float]) -> None:
    now = sheet.measures[comparable_today(key, sheet.measures)]
    values, series = list(past.values()), f"{key}_past"
    source = f"{len(values)} month-ends, each as known then"
    summary = now._replace(start=min(past), end=max(past), source=source, assumed=False, operands=())
    sheet.put(f"{key}_median", summary._replace(value=statistics.median(values), formula=f"median({series})"))
    sheet.put(f"{key}_low", summary._replace(value=min(values), formula=f"min({series})"))
    sheet.put(f"{key}_high", summary._replace(value=max(values), formula=f"max({series})"))
    lower = 100 * len([value for value in values if value < now.value]) / len(values)
    formula = f"percent_below({series}, {{0}})"
    sheet.put(f"{key}_percentile", summary._replace(value=lower, unit="%", formula=formula, operands=(now,)))


def _month_ends(found: Fundamentals, view: AsOf) -> Iterator[tuple[date, Worksheet]]:
    """Yield the valuation at each earlier month's last close that is as traded, and that the filings bear out."""
    company, calendar = found.company, view.calendar(found.company.exchange)
    months = calendar.days[: calendar.session_at(view.cutoff) + 1].astype("datetime64[M]")
    sessions = np.flatnonzero(months[:-1] != months[1:])[-_MOST_MONTHS:]
    if not len(sessions):
        return
    grid = price_grid(view, [company.id], calendar, int(sessions[0]) - calendar.year - MAX_AGE)
    restarts = [row for _, row, _, doubt in grid.doubts().iter_rows() if doubt in HISTORY_RESTARTS]
    rows = sessions - grid.first
    rows = rows[rows >= max(restarts, default=0)]
    rows = rows[grid.live[rows, 0] & grid.as_traded_at(rows)[:, 0]]
    if len(rows) < _FEWEST_MONTHS:
        return
    doubtful = check_values(view, grid, Timeline.at(calendar, calendar.closes[grid.first + rows])).withheld[
        :, 0
    ]
    filings = view.rows(STATEMENTS, [company.id], columns=["day"])["known_at"].unique().sort().to_list()
    filed_before, statements, latest = 0, found.statements, Worksheet()
    for row in rows[~doubtful].tolist():
        day, moment = calendar.day(grid.first + row), moment_of(calendar.closes[grid.first + row])
        filed = bisect_right(filings, moment)
        if not filed:
            continue
        traded_at = moment_of(calendar.closes[grid.first + row - int(grid.age[row, 0])])
        close = found.quote.close._replace(
            value=float(grid.close[row, 0]), start=day, end=day, known_at=traded_at
        )
        quote = replace(
            found.quote, close=close, splits=[split for split in found.quote.splits if split[0] <= moment]
        )
        if filed != filed_before:  # the statements are read again only after a filing
            filed_before, statements, latest = filed, found.statements.at(filings[filed - 1]), Worksheet()
            add_latest(latest, statements, quote)
            withhold_for_lender(latest, found.lender)
            ratios.add_totals(latest, statements)
        sheet = latest.copy()
        add_market_value(sheet, statements, quote)
        withhold_doubtful_margins(sheet)
        add_enterprise_value(sheet, close)
        yield day, sheet
