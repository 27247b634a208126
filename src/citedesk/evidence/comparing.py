"""This module sets companies' growth, margins, valuation and returns side by side."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import polars as pl

from citedesk.catalog import CATALOG
from citedesk.errors import CitedeskError
from citedesk.evidence.fundamental import Fundamentals, fundamentals_of
from citedesk.evidence.gaps import COUNT_GAPS, GAP_MESSAGES
from citedesk.evidence.measures import Measure, growth, median
from citedesk.evidence.peers import choose_peers
from citedesk.evidence.worksheet import MISSING, Worksheet
from citedesk.i18n import Phrase, StoredPhrase
from citedesk.market.asof import AsOf
from citedesk.market.calendar import moment_of
from citedesk.market.doubts import HISTORY_RESTARTS, JUMP
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, PriceGrid, price_grid
from citedesk.records.comparison import ComparedCompany, ComparedFigure, StockComparison
from citedesk.records.exhibits import PeerBasis
from citedesk.settings.signals import EvidenceOptions
from citedesk.text.formatting import format_value

_FROM_STATEMENTS = (
    *("revenue_growth", "eps_growth", "gross_margin", "operating_margin", "net_margin"),
    *(
        "market_cap",
        "pe_ratio",
        "ps_ratio",
        "pb_ratio",
        "ev_to_ebitda",
        "free_cash_flow_yield",
        "dividend_yield",
    ),
    *("return_on_equity", "return_on_capital"),
)
COMPARED = {
    **{key: CATALOG[key].name for key in (*_FROM_STATEMENTS, "return_20d")},
    "return_3m": Phrase("3-month price return"),
    "return_12m": Phrase("12-month price return"),
}
"""These are the measures that are compared, with their names."""
_SPLIT_LIKE = np.log(1.8)
_WARNING_GAPS = ("old_statements", "cash_alone", "debt_taken_as_none", JUMP, "unrecorded_split", *COUNT_GAPS)


@dataclass(frozen=True)
class Profile:
    """A profile is one company's fundamentals, with its share price's returns on the same worksheet."""

    ticker: str
    as_of: date
    cutoff: datetime
    found: Fundamentals

    @property
    def sheet(self) -> Worksheet:
        """Return the company's measures."""
        return self.found.sheet

    @property
    def latest_period(self) -> Measure | None:
        """Return a figure of the period that growth and margins are for."""
        statements = self.found.statements
        return (
            None if self.found.absent else statements.current("revenue") or statements.current("net_income")
        )

    def reason_code(self, key: str) -> str:
        """Return the code of the gap that says why a measure has no figure."""
        if self.found.absent and key in _FROM_STATEMENTS:
            return self.found.absent
        return self.sheet.reason_for(key).code


def profile_of(view: AsOf, company: Company, sound_values: Container[str] = ()) -> Profile:
    """Work out all that is compared of one company, whose latest close must be recent."""
    calendar = view.calendar(company.exchange)
    first = calendar.session_at(view.cutoff) - calendar.year - MAX_AGE
    grid = price_grid(view, [company.id], calendar, first, ["source"])
    if not grid.live[-1, 0]:
        cause = (
            f"{view.symbol(company)} has no close in the {MAX_AGE} sessions before the cutoff, so it is stale"
        )
        raise CitedeskError(
            "stale_data", f"{cause}. Leave it out, pass an earlier --as-of, or get newer prices."
        )
    close = _close(grid, len(grid.age) - 1, company.currency).named("close")
    found = fundamentals_of(view, company, close, bool(grid.as_traded[0]), sound_values)
    spans = {"return_20d": 20, "return_3m": 3 * calendar.month, "return_12m": calendar.year}
    _add_price_returns(found.sheet, grid, close, spans)
    return Profile(view.symbol(company), view.day_of(company), view.cutoff, found)


def medians_of(profiles: Sequence[Profile]) -> dict[str, Measure]:
    """Return the median of each measure that at least two of the companies have, in one unit."""
    medians = {}
    for key in COMPARED:
        figures = [profile.sheet.measures[key] for profile in profiles if key in profile.sheet.measures]
        if len(figures) >= 2 and (middle := median(figures)):
            medians[key] = middle
    return medians


def compare(stocks: Sequence[tuple[AsOf, Company]], options: EvidenceOptions) -> StockComparison:
    """Compare the stocks, each at its own view's cutoff. A single stock is compared with its peers."""
    distinct = list({company.id: (view, company) for view, company in stocks}.values())
    profiles = [profile_of(view, company) for view, company in distinct]
    basis: PeerBasis | None = None
    description, notes, in_median = Phrase("The median is that of all the companies named"), [], profiles
    if len(distinct) == 1:
        view, company = distinct[0]
        group = choose_peers(view, company, options)
        basis, description = group.basis, group.description
        in_median = [profile_of(view, peer) for peer in group.companies]
        profiles = [*profiles, *in_median]
        if group.absent:
            notes.append(GAP_MESSAGES["absent_peers"].format(tickers=", ".join(group.absent)))
        if not in_median:
            description = Phrase("No peers were found")
            notes.append("Name other tickers, or import or fetch more companies.")
    return StockComparison(
        cutoff=max(profile.cutoff for profile in profiles),
        basis=basis,
        description=f"{description}.",
        measures={key: str(name) for key, name in COMPARED.items()},
        companies=[_compared(profile) for profile in profiles],
        median={key: _figure(middle, None) for key, middle in medians_of(in_median).items()},
        notes=notes,
        phrases=_phrases_of(description, profiles),
    )


def _phrases_of(description: str, profiles: Sequence[Profile]) -> list[StoredPhrase]:
    """Return the wordings of the description, the reasons and the warnings that have values in them."""
    phrases = [Phrase.joined("", [description, "."]).stored]
    for profile in profiles:
        phrases += [flag.phrase for flag in profile.found.flags if flag.phrase]
        phrases += [
            StoredPhrase(str(GAP_MESSAGES[gap.code]), dict(gap.details))
            for gap in profile.sheet.gaps
            if gap.details and gap.code != "missing_items"
        ]
    return phrases


def _compared(profile: Profile) -> ComparedCompany:
    sheet, period = profile.sheet, profile.latest_period
    figures = {key: sheet.measures[key] for key in COMPARED if key in sheet.measures}
    withheld = {key: profile.reason_code(key) for key in COMPARED if key not in figures}
    reasons = {code: str(sheet.explain(code)) for code in withheld.values()}
    if MISSING in reasons:
        lacking = dict.fromkeys(
            sheet.reason_for(key).origin for key, code in withheld.items() if code == MISSING
        )
        reasons[MISSING] = GAP_MESSAGES["missing_items"].format(facts=", ".join(lacking))
    sources = [profile.found.quote.close.source, *([period.source] if period else [])]
    return ComparedCompany(
        ticker=profile.ticker,
        name=profile.found.company.name_on(profile.as_of),
        as_of=profile.as_of,
        period=period.period if period else None,
        span=profile.found.statements.span if period else None,
        sources=sources,
        figures={key: _figure(measure, measure.period) for key, measure in figures.items()},
        withheld=withheld,
        reasons=reasons,
        warnings=[
            *(flag.message for flag in profile.found.flags),
            *(gap.message for gap in sheet.gaps if gap.code in _WARNING_GAPS),
        ],
    )


def _figure(measure: Measure, period: str | None) -> ComparedFigure:
    text = format_value(measure.value, measure.unit)
    return ComparedFigure(value=round(measure.value, 6) + 0.0, unit=measure.unit, text=text, period=period)


def _close(grid: PriceGrid, row: int, currency: str) -> Measure:
    """Return the close that stood at a row of the grid, for one of today's shares."""
    session = grid.first + row - int(grid.age[row, 0])
    day, known_at = grid.calendar.day(session), moment_of(grid.calendar.closes[session])
    source = str(grid.bars.filter(pl.col("row") <= row)["source"][-1])
    if not grid.as_traded[0]:
        source += " (adjusted)"
    value = float(grid.value[row, 0] / grid.split_factor[-1, 0])
    return Measure(f"close_d{day:%Y%m%d}", value, currency, day, day, source, known_at)


def _add_price_returns(sheet: Worksheet, grid: PriceGrid, close: Measure, spans: dict[str, int]) -> None:
    """Add the price's return over each number of sessions, unless it would reach across a break in the prices."""
    restarts = grid.doubts().filter(pl.col("doubt").is_in(HISTORY_RESTARTS))["row"]
    first_usable = restarts[-1] if len(restarts) else 0
    for key, sessions in spans.items():
        row = len(grid.age) - 1 - sessions
        if row < first_usable or not grid.live[row, 0]:
            sheet.withhold("short_prices", key)
            continue
        before = _close(grid, row, close.unit)
        change = growth(close, before)
        sheet.put(key, change._replace(start=before.end) if change else None)
    jumps = np.flatnonzero(np.abs(np.diff(np.log(grid.value[first_usable:, 0]))) > _SPLIT_LIKE)
    if len(jumps):
        sheet.add_gap(JUMP, day=grid.calendar.day(grid.first + first_usable + int(jumps[-1]) + 1))
