"""This module runs one backtest, with every strategy on the same panel."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.lab.baselines import TIMING_RULES, timing_weights
from citedesk.lab.books import limited, score_sides, sides_from, signal_sides
from citedesk.lab.fitting.history import History, read_history
from citedesk.lab.fitting.strategy import FittedStrategy, fit_strategy
from citedesk.lab.odds import DeskSetting
from citedesk.lab.panel import Panel
from citedesk.lab.simulation import SimulatedRuns, simulate
from citedesk.lab.tracks import Track, track
from citedesk.market.calendar import Indices
from citedesk.market.prices import Floats, Mask
from citedesk.records.evidence import ANALYSTS
from citedesk.records.fitted import Fit
from citedesk.risk.engine import Weights, book
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.portfolio import Limits
from citedesk.signals.rule import RuleResults, Sides, apply_rule
from citedesk.signals.scores import FEWEST_PEERS

if TYPE_CHECKING:
    from citedesk.lab.model_ratings import Ratings

DESK, UNFILTERED, CUSTOM, FITTED = "desk", "desk_unfiltered", "custom", "fitted"
BUILT_IN_STRATEGIES = frozenset(
    {"market", *ANALYSTS, "linear", "rule", "rule_limited", FITTED, DESK, UNFILTERED, *TIMING_RULES}
    | {"model", "model_one_call"}
)
_MOST_LEVERAGE = 10


@dataclass(eq=False)
class _Shared:
    """This holds what experiments on one panel have in common, whatever their options."""

    verdicts: RuleResults | None = None
    history: History | None = None
    is_reused: bool = False
    """The verdicts are large, so they are kept only once a second experiment could use them."""


@dataclass(frozen=True, eq=False)
class Experiment:
    """An experiment is a panel and the options to test it with, and perhaps a user's own signals or weights."""

    panel: Panel
    options: BacktestOptions
    signal: Floats | None = None
    weights: Floats | None = None
    advance: Callable[[float], None] = lambda _: None
    limits: Limits | None = None
    real: "Ratings | None" = None
    """These are a real model's ratings, if it finished every period."""
    named: Mapping[str, Floats] = field(default_factory=dict)
    """These are the user's own signals that have names. The one in `signal` is called `custom`."""
    _shared: _Shared = field(default_factory=_Shared, init=False, repr=False)
    _single_tracks: dict[str, Track] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if CUSTOM in self.named and (self.signal is not None or self.weights is not None):
            raise CitedeskError(
                "bad_option", "Two strategies are named custom. Give your signal another name."
            )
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
        if self.options.fits:
            return FITTED
        return CUSTOM if self.weights is not None else next(iter(self.own_signals), "rule")

    @property
    def own_signals(self) -> dict[str, Floats]:
        """Return all of the user's own signals by name."""
        return ({} if self.signal is None else {CUSTOM: self.signal}) | dict(self.named)

    def with_options(self, options: BacktestOptions) -> "Experiment":
        """Return the experiment under other options, sharing the work that does not depend on them.

        The options that shape the panel, such as its dates, stocks, `every` and `fill`, have to be the same.
        """
        other = replace(self, options=options)
        self._shared.is_reused = True
        object.__setattr__(other, "_shared", self._shared)
        return other

    def track_of(self, name: str) -> Track:
        """Return what the market, the rule, `fitted` or a user's own strategy earned, without running the rest."""
        if "tracks" in self.__dict__:
            return self.tracks[name][0]
        if name in self._single_tracks:
            return self._single_tracks[name]
        if name == "rule" and self._shared.verdicts is None and self._shared.is_reused:
            scores = self.panel.scores
            self._shared.verdicts = apply_rule(scores.values, scores.seated, self.options)
        self._single_tracks[name] = track(self.book_of(name), self.panel.returns, self.options)
        return self._single_tracks[name]

    def book_of(self, name: str) -> Weights:
        """Return the weights of the market, the rule, `fitted` or a user's own strategy."""
        panel, options = self.panel, self.options
        if name == "market":
            return book(panel.live.astype(np.int8), long_only=True)
        if name == "rule":
            verdicts = self._shared.verdicts or apply_rule(panel.scores.values, panel.scores.seated, options)
            return book(sides_from(verdicts, panel.live, options), options.long_only)
        if name == FITTED:
            return self._fitted.positions()
        if name == CUSTOM and self.weights is not None:
            return np.nan_to_num(self.weights)
        sides = signal_sides(self.own_signals[name][:, self._by_first_symbol])
        return book(self._in_panel_order(sides), options.long_only)

    @cached_property
    def fit(self) -> Fit | None:
        """Return what the `fitted` strategy learnt, if there is one."""
        if not self.options.fits:
            return None
        return self._fitted.record(self.track_of(FITTED), self.track_of("rule"))

    @cached_property
    def _fitted(self) -> FittedStrategy:
        if self._shared.history is None:
            self._shared.history = read_history(self.panel, self.own_signals, self.options.fill)
        return fit_strategy(self._shared.history, self.options)

    def check_fit(self) -> None:
        """Raise now, before a run begins or a model is paid, if a fit is asked for and cannot be made."""
        if self.options.fits:
            _ = self._fitted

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
        tickers = pl.Series([view.unique_symbol(view.listed[key]) for key in self.panel.grid.companies])
        for name, weights in self.books():
            ruin = self.tracks[name][0].ruined_at(self.options.cost_bp)
            row, column = np.nonzero(weights if ruin is None else weights[: ruin + 1])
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
        yield from self.own_signals.items()

    def _fixed_books(self) -> Iterator[tuple[str, Weights]]:
        panel, scores, options = self.panel, self.panel.scores, self.options
        yield "market", self.book_of("market")

        def extremes(values: Floats, has_data: Mask) -> Weights:
            eligible = panel.live & (has_data | (options.rank_missing & has_data.any(axis=1, keepdims=True)))
            order = self._by_first_symbol
            sides = score_sides(values[:, order], eligible[:, order], scores.own_history)
            return book(self._in_panel_order(sides), options.long_only)

        for place, name in enumerate(ANALYSTS):
            yield name, extremes(scores.values[..., place], scores.has_data[..., place])
        seats = scores.seated[:, None, :]
        yield "linear", extremes((scores.values * seats).sum(axis=2), np.any(scores.has_data & seats, axis=2))
        rule = self.book_of("rule")
        yield "rule", rule
        if self.limits:
            yield "rule_limited", limited(rule, panel, self.limits, options.capital)
        del rule
        if self.weights is not None:
            yield CUSTOM, self.book_of(CUSTOM)
        for own in self.own_signals:
            yield own, self.book_of(own)
        if options.fits:
            yield FITTED, self.book_of(FITTED)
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
        is_alone = name in ("market", "rule", self.subject, *self.own_signals)
        return (self.track_of(name) if is_alone else self.tracks[name][0]).net(self.options.cost_bp)
