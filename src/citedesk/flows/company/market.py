"""This module follows the market that a stock is measured against, without ranking that market's stocks."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property

import polars as pl

from citedesk.evidence.moves import Moves, daily_moves
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import PRICES
from citedesk.market.symbols import BENCHMARKS
from citedesk.market.universe import candidates
from citedesk.settings.signals import SignalOptions
from citedesk.signals.scores import FEWEST_PEERS

WORTH = pl.col("close") * pl.col("split_factor") * pl.col("dividend_factor")
"""The ratio of two bars' worths is the return between them, with dividends."""
WORTH_COLUMNS = ("close", "split_factor", "dividend_factor")


class StockMarket:
    """The market is the benchmark in the settings, or else the mean of the universe, or else the exchange's index."""

    def __init__(self, view: AsOf, company: Company, options: SignalOptions) -> None:
        self._view, self._company, self._options = view, company, options
        self._calendar = view.calendar(company.exchange)

    def daily_moves(self) -> Moves:
        """Return the market's return in each recent session, as a note's events have it."""
        view, calendar, members = self._view, self._calendar, self._members
        if members:
            grid = price_grid(view, members, calendar, calendar.session_at(view.cutoff) - MAX_AGE)
            members = [key for key, is_live in zip(members, grid.live[-1], strict=True) if is_live]
        if len(members) < FEWEST_PEERS:
            members = [self._benchmark.id] if self._benchmark else []
        return daily_moves(view, calendar, members)

    def returns(self, starts: Collection[datetime], end: datetime) -> dict[datetime, tuple[float, str]]:
        """Return the market's return in percent from each of some closes to a later one, with the market's name.

        As in the track record, a delisted stock counts at its last close, and most must have one at the end.
        """
        found = {}
        benchmark, own = self._benchmark, self._company
        # An index that closes at other times, or in another currency, cannot be set against the stock.
        if (
            benchmark
            and benchmark != own
            and (benchmark.exchange, benchmark.currency) == (own.exchange, own.currency)
        ):
            for start, change, _ in self._mean_returns([benchmark.id], starts, end):
                found[start] = change, self._view.symbol(benchmark)
        for start, change, stocks in self._mean_returns(self._members, starts, end):
            if stocks >= FEWEST_PEERS:
                found[start] = change, f"mean of {stocks} stocks"
        return found

    def _mean_returns(
        self, companies: list[str], starts: Collection[datetime], end: datetime
    ) -> list[tuple[datetime, float, int]]:
        """Return each start that has enough prices, with the companies' mean return from it and their number."""
        if not companies or not starts:
            return []
        view = self._view.at(end)
        last = view.latest_rows(PRICES, WORTH_COLUMNS).select(
            "company", last=WORTH, is_whole=pl.col("known_at") == end
        )
        return (
            view.rows_known_at(PRICES, starts, WORTH_COLUMNS)
            .filter(pl.col("company").is_in(companies))
            .join(last, on="company")
            .group_by("known_at")
            .agg(change=100 * (pl.col("last") / WORTH - 1).mean(), stocks=pl.len(), whole=pl.sum("is_whole"))
            .filter(2 * pl.col("whole") > pl.col("stocks"))
            .select("known_at", pl.col("change").round(6), "stocks")
            .rows()
        )

    @cached_property
    def _members(self) -> list[str]:
        if self._options.benchmark:
            return []
        return candidates(self._view, self._company.exchange, self._options.universe, None)

    @cached_property
    def _benchmark(self) -> Company | None:
        return self._view.find(self._options.benchmark or BENCHMARKS.get(self._calendar.name, ""))
