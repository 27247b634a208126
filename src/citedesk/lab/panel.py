"""This module lays out the market as a backtest needs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.lab.converted_returns import converted_returns, has_rate, in_currency, returns_of
from citedesk.lab.membership import Membership, RateGap, describe_gap, rate_gaps, wanted, without
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Indices, Times, stamp
from citedesk.market.doubts import describe_doubt
from citedesk.market.identity import Company
from citedesk.market.joint_calendar import JointCalendar
from citedesk.market.prices import BARS_AT_ONCE, Floats, Mask, PriceGrid, price_grid
from citedesk.market.schema import FEATURES, PRICES
from citedesk.records.evidence import MADE_UP
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.scores import Scores, score
from citedesk.signals.timeline import Timeline

_MOST_NAMED = 10
_FOR_RETURNS = ("open", "dividend_factor")
MOST_CELLS = 20_000_000
"""A panel has at most this many decision dates × stocks."""


@dataclass(frozen=True, eq=False)
class Panel:
    """A panel is the decision dates, the scores on them, and the returns that followed."""

    view: AsOf
    scores: Scores
    sessions: Indices
    returns: Floats
    """Returns run from each decision's fill to the next one's, dividends included. The last date has none."""
    close_returns: Floats
    """These run from close to close, which is what an information coefficient is measured on."""
    fills_known: Times | None = None
    """Where returns are converted, this is when each decision's fill had become known, as dates × stocks."""
    currency: str | None = None
    """Both kinds of return are in this currency. It is None where nothing is converted."""
    rate_gaps: tuple[RateGap, ...] = ()
    """These companies were left out for lack of exchange rates."""

    @property
    def grid(self) -> PriceGrid:
        """Return the prices of every session, each in its stock's own currency."""
        return self.scores.grid

    def prices_in_base(self, fields: Sequence[str] = ()) -> PriceGrid:
        """Return a grid like `grid` with these further `fields`, and with prices in `currency` if there is one."""
        grid = price_grid(self.view, self.grid.companies, self.grid.calendar, self.grid.first, fields)
        return in_currency(self.view, grid, self.currency) if self.currency else grid

    def benchmark_returns(self, company: Company, fill: str) -> Floats | None:
        """Return a company's returns between the stocks' fills, or None if its prices or rates miss a decision."""
        if self.currency:
            return returns_of(self.view, company, self.currency, self.scores.timeline.cutoffs, fill)
        grid = price_grid(self.view, [company.id], self.grid.calendar, self.grid.first, _FOR_RETURNS)
        live = grid.live[self.rows]
        if not live.all():
            return None
        returns, _ = _own_returns(grid, self.rows, live, fill)
        return returns[:, 0]

    @property
    def live(self) -> Mask:
        """Mark the stocks that are trading on each decision date."""
        return self.scores.inputs.live

    @property
    def rows(self) -> Indices:
        """Return each decision's row in the grid."""
        return self.sessions - self.grid.first

    @property
    def days(self) -> list[date]:
        """Return the decision dates."""
        return list(self.grid.calendar.days[self.sessions].tolist())

    @property
    def made_up(self) -> bool:
        """Say whether the prices are the sample market's."""
        sources = self.view.rows(PRICES, self.grid.companies[:1], columns=["source"])["source"]
        return any(source.startswith(MADE_UP) for source in sources.unique())

    @property
    def price_warnings(self) -> list[Phrase]:
        """Name the stocks whose prices are in doubt during the test, for each kind of doubt."""
        tested = self.grid.doubts().filter(pl.col("row") > self.rows[0])
        warnings = []
        for (doubt,), days in tested.sort("doubt", "company", "day").group_by("doubt", maintain_order=True):
            stocks = days["company"].unique(maintain_order=True).to_list()
            about = describe_doubt(str(doubt), days["day"][0])
            warnings.append(Phrase("{ticker}: {doubt}", ticker=stocks[0], doubt=about))
            if len(stocks) > 1:
                others = ", ".join(stocks[1 : _MOST_NAMED + 1])
                warnings.append(
                    Phrase(
                        "{count:,} more have prices like those, among them {tickers}.",
                        count=len(stocks) - 1,
                        tickers=others,
                    )
                )
        return warnings

    @property
    def departed(self) -> int:
        """Count the stocks whose prices stop before everyone's do. The end of the data is no delisting."""
        return int((self.live.any(axis=0) & ~self.live[-1]).sum())


def build_panel(market: AsOf, options: BacktestOptions, *, one_exchange: bool = False) -> Panel:
    """Score the universe on each decision date, and measure the returns between them.

    With `one_exchange`, as a real model needs, the default universe is that of the largest exchange.
    """
    members = wanted(market, options, one_exchange=one_exchange)
    sessions = _decision_sessions(members, options)
    gaps = rate_gaps(members, members.calendar.closes[sessions[0]])
    if sum(len(gap.companies) for gap in gaps) == len(members.companies):
        raise CitedeskError("no_rate", " ".join(describe_gap(members.view, gap) for gap in gaps))
    if gaps:
        members = without(market, members, gaps, options)
        sessions = _decision_sessions(members, options)
    view, companies, calendar, currency = members.view, members.companies, members.calendar, members.currency
    if len(sessions) * len(companies) > MOST_CELLS:
        message = f"That is over {MOST_CELLS:,} stock-dates. Shorten the span, or decide less often."
        raise CitedeskError("too_large", message)
    timeline = Timeline.at(calendar, calendar.closes[sessions])
    if options.every == "weekly":  # the data may end in mid-week, and an item belongs to one decision
        timeline.starts[1:] = timeline.cutoffs[:-1]
    view = view.at(calendar.close_on(calendar.day(sessions[-1])))
    scores = score(
        view, companies, calendar, timeline, options, _FOR_RETURNS, converting=currency is not None
    )
    if currency is None:
        returns = _own_returns(scores.grid, sessions - scores.grid.first, scores.inputs.live, options.fill)
        return Panel(view, scores, sessions, *returns, rate_gaps=tuple(gaps))
    scores.leave_out(~has_rate(view, companies, currency, timeline.cutoffs))
    converted = converted_returns(view, scores, currency, options.fill)
    return Panel(view, scores, sessions, *converted, currency, tuple(gaps))


def _own_returns(grid: PriceGrid, rows: Indices, live: Mask, fill: str) -> tuple[Floats, Floats]:
    """Return one exchange's returns from fill to fill and from close to close, in the stocks' own currency."""
    worth = _total_return_index(grid)
    last = worth[-1].copy()
    # A position in a halted stock can only be left where it next trades, and bears the gap.
    fills = closes = np.where(live, worth[rows], _next_price(grid, worth, rows, last))
    if fill == "next_open":
        for bars in grid.bars.iter_slices(BARS_AT_ONCE):
            at_open = (bars["open"] / bars["close"]).fill_null(1.0)
            worth[bars["row"].to_numpy(), bars["column"].to_numpy()] *= at_open.to_numpy()
        fills = _next_price(grid, worth, rows, last)
    return _changes(fills), _changes(closes)


def _total_return_index(grid: PriceGrid) -> Floats:
    """Return what a share bought at the start is worth with its dividends reinvested. A delisted one stays flat."""
    worth = grid.factor("dividend_factor")
    worth *= grid.value
    return worth


def _next_price(grid: PriceGrid, prices: Floats, rows: Indices, last: Floats) -> Floats:
    """Return the price of the first bar after each of these rows, or `last` for a stock that has no later one."""
    found, upcoming, until = np.empty((len(rows), prices.shape[1])), last, len(prices)
    for place in reversed(range(len(rows))):
        for row in reversed(range(rows[place] + 1, until)):
            upcoming = np.where(grid.age[row] == 0, prices[row], upcoming)
        found[place], until = upcoming, rows[place] + 1
    return found


def _changes(levels: Floats) -> Floats:
    return np.nan_to_num(levels[1:] / levels[:-1] - 1)


def _decision_sessions(members: Membership, options: BacktestOptions) -> Indices:
    """Return the last session of each period, and the data's last. A features table, if any, sets the span."""
    view, companies, calendar = members.view, members.companies, members.calendar
    spans = [span for table in (PRICES, FEATURES) if (span := view.span(table, companies))]
    sessions = np.empty(0, dtype=np.intp)
    if spans:
        begins = max(start for start, _ in spans)
        first = calendar.session_at(begins)
        if isinstance(calendar, JointCalendar):  # the first bar can close before its day's last exchange does
            first = int(np.searchsorted(calendar.closes, stamp(begins)))
        last = calendar.session_at(min(end for _, end in spans))
        if options.start:
            first = max(first, int(np.searchsorted(calendar.days, np.datetime64(options.start))))
        every = calendar.period_ends(options.every)
        if (
            options.every == "daily"
        ):  # one exchange's days, so that a year has as many as annual figures assume
            every = np.searchsorted(calendar.days, members.home.days)
        sessions = np.append(every[(every >= first) & (every < last)], last)
    if len(sessions) < 3:
        have = (
            Phrase(
                "Prices run from {first} to {last}.",
                first=spans[0][0].strftime("%Y-%m-%d"),
                last=spans[0][1].strftime("%Y-%m-%d"),
            )
            if spans
            else Phrase("No prices fall in it.")
        )
        raise CitedeskError(
            "too_short",
            f"The span holds under three {options.every} decisions. {have}",
            in_app=Phrase("The span is too short for three decisions. {prices}", prices=have),
        )
    return sessions
