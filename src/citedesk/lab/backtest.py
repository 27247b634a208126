"""This module runs one backtest, with every strategy on the same panel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.lab.baselines import timing_weights
from citedesk.lab.books import limited, rule_sides, score_sides, signal_sides
from citedesk.lab.odds import DeskSetting
from citedesk.lab.panel import Panel
from citedesk.lab.scoring import Track, track
from citedesk.lab.simulation import SimulatedRuns, simulate
from citedesk.market.calendar import Indices
from citedesk.market.prices import Floats, Mask
from citedesk.records.evidence import ANALYSTS
from citedesk.risk.engine import Weights, book
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.portfolio import Limits
from citedesk.signals.rule import Sides
from citedesk.signals.scores import FEWEST_PEERS

if TYPE_CHECKING:
    from citedesk.lab.real import Ratings

DESK, UNFILTERED, CUSTOM = "desk", "desk_unfiltered", "custom"
_MOST_LEVERAGE = 10


@dataclass(frozen=True, eq=False)
class Experiment:
    """An experiment is a panel and the options to test it with, and perhaps a user's own signal or weights."""

    panel: Panel
    options: BacktestOptions
    signal: Floats | None = None
    weights: Floats | None = None
    advance: Callable[[float], None] = lambda _: None
    limits: Limits | None = None
    real: "Ratings | None" = None
    """These are a real model's ratings, if it finished every period."""

    def __post_init__(self) -> None:
        if self.weights is not None and np.nansum(np.abs(self.weights), axis=1).max() > _MOST_LEVERAGE:
            raise CitedeskError(
                "bad_strategy", f"The weights add up to over {_MOST_LEVERAGE}. Write 0.5 for 50%."
            )
        if self.weights is not None and self.options.long_only and (self.weights < 0).any():
            raise CitedeskError(
                "bad_strategy", "Some weights are negative. Remove them, or leave out long_only."
            )
        if self.options.holdout and not 2 <= self.in_sample.sum() <= len(self.in_sample) - 2:
            days = self.panel.days
            raise CitedeskError("bad_option", f"--holdout must fall well within {days[0]} to {days[-1]}.")

    @property
    def subject(self) -> str:
        """Return the name of the strategy that the verdict is about."""
        return "rule" if self.signal is None and self.weights is None else CUSTOM

    def books(self) -> Iterator[tuple[str, Weights]]:
        """Yield each strategy's weights one at a time, as they are large. The desk's are those of its first run."""
        yield from self._fixed_books()
        for name, runs in self._desk_strategies.items():
            yield name, book(self._in_panel_order(runs.first_sides), self.options.long_only)
        if self.real:
            yield from self.real.books()

    @cached_property
    def tracks(self) -> dict[str, list[Track]]:
        """Return what each strategy earned, with one track for each of its runs."""
        fixed = {
            name: [track(weights, self.panel.returns, self.options)] for name, weights in self._fixed_books()
        }
        simulated = {name: runs.tracks for name, runs in self._desk_strategies.items()}
        return fixed | simulated | (self.real.tracks() if self.real else {})

    def returns_table(self) -> pl.DataFrame:
        """Return a row for each strategy and period, dated by its decision."""
        days, frames = self.panel.days, []
        for name, (first, *_) in self.tracks.items():
            columns = {"gross": first.gross, "net": self.net(name), "turnover": first.turnover}
            frames.append(pl.DataFrame({"date": days[:-1], "until": days[1:], "strategy": name, **columns}))
        return pl.concat(frames)

    def weights_table(self) -> pl.DataFrame:
        """Return a row for each position, under the symbol that the stock had when the backtest ended."""
        view, days, frames = self.panel.view, pl.Series(self.panel.days), []
        companies = [view.listed[key] for key in self.panel.grid.companies]
        # An earlier holder of a reused symbol keeps its id, which tells the two apart.
        tickers = pl.Series([view.symbol(c) if view.find(view.symbol(c)) is c else c.id for c in companies])
        for name, weights in self.books():
            row, column = np.nonzero(weights)
            held = {"ticker": tickers.gather(column), "weight": weights[row, column]}
            frames.append(
                pl.DataFrame(
                    {"date": days.gather(row), "strategy": pl.repeat(name, len(row), eager=True), **held}
                )
            )
        return pl.concat(frames)

    def signals(self) -> Iterator[tuple[str, Floats]]:
        """Yield each signal's name and its values, as dates × stocks."""
        for place, name in enumerate(ANALYSTS):
            yield name, self.panel.scores.values[..., place]
        if self.signal is not None:
            yield CUSTOM, self.signal

    def _fixed_books(self) -> Iterator[tuple[str, Weights]]:
        panel, scores, options = self.panel, self.panel.scores, self.options
        yield "market", book(panel.live.astype(np.int8), long_only=True)

        def extremes(values: Floats, has_data: Mask) -> Weights:
            eligible = panel.live & (has_data | (options.rank_missing & has_data.any(axis=1, keepdims=True)))
            order = self._by_first_symbol
            sides = score_sides(values[:, order], eligible[:, order], scores.own_history)
            return book(self._in_panel_order(sides), options.long_only)

        for place, name in enumerate(ANALYSTS):
            yield name, extremes(scores.values[..., place], scores.has_data[..., place])
        seats = scores.seated[:, None, :]
        yield "linear", extremes((scores.values * seats).sum(axis=2), np.any(scores.has_data & seats, axis=2))
        rule = book(rule_sides(scores.values, scores.seated, panel.live, options), options.long_only)
        yield "rule", rule
        if self.limits:
            yield "rule_limited", limited(rule, panel, self.limits, options.capital)
        if self.signal is not None:
            yield (
                CUSTOM,
                book(
                    self._in_panel_order(signal_sides(self.signal[:, self._by_first_symbol])),
                    options.long_only,
                ),
            )
        elif self.weights is not None:
            yield CUSTOM, np.nan_to_num(self.weights)
        if len(panel.grid.companies) < FEWEST_PEERS:
            yield from timing_weights(panel).items()

    @cached_property
    def _by_first_symbol(self) -> Indices | slice:
        """Return the order of columns that breaks ties and draws noise, which no later symbol can change."""
        first = [self.panel.view.listed[key].tenures[0].symbol for key in self.panel.grid.companies]
        # The course ranks stocks without data in the order of today's symbols, which is the panel's own.
        if first == sorted(first) or self.options.rank_missing:
            return slice(None)  # a slice spares copying the panel
        return np.argsort(first, kind="stable")

    def _in_panel_order(self, sides: Sides) -> Sides:
        restored = np.empty_like(sides)
        restored[:, self._by_first_symbol] = sides
        return restored

    @cached_property
    def desk(self) -> dict[DeskSetting, SimulatedRuns]:
        """Return the simulated desk's runs under each of its settings."""
        panel, rounds = self.panel, self.options.rounds
        settings = [DeskSetting(count, filtered=True) for count in dict.fromkeys(rounds)]
        settings.append(DeskSetting(rounds[0], filtered=False))
        scores, order = panel.scores, self._by_first_symbol
        values, live, returns = scores.values[:, order], panel.live[:, order], panel.returns[:, order]
        return simulate(values, scores.seated, live, returns, settings, self.options, self.advance)

    @property
    def _desk_strategies(self) -> dict[str, SimulatedRuns]:
        rounds = self.options.rounds[0]
        return {
            DESK: self.desk[DeskSetting(rounds, filtered=True)],
            UNFILTERED: self.desk[DeskSetting(rounds, filtered=False)],
        }

    @cached_property
    def in_sample(self) -> Mask:
        """Mark the periods before any that are held out."""
        return np.array(
            [not self.options.holdout or day < self.options.holdout for day in self.panel.days[:-1]]
        )

    def net(self, name: str) -> Floats:
        """Return a strategy's net returns in its first run."""
        return self.tracks[name][0].net(self.options.cost_bp)
