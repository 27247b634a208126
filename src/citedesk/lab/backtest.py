"""This module runs one backtest, with every strategy on the same panel, and reports what can be concluded."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.lab import verdict
from citedesk.lab.baselines import TIMING_RULES, timing_weights
from citedesk.lab.books import limited, rule_sides, score_sides, signal_sides
from citedesk.lab.left_out import left_out
from citedesk.lab.odds import DeskSetting
from citedesk.lab.panel import Panel
from citedesk.lab.scoring import Track, annual_sharpe, performance, return_ranks, signal_quality, track
from citedesk.lab.simulation import SimulatedRuns, calls_a_decision, read_once, simulate
from citedesk.market.calendar import Indices
from citedesk.market.prices import Floats, Mask
from citedesk.records.evidence import ANALYSTS
from citedesk.records.lab import Backtest, DeskRow, HitRate, Holdout, Trial
from citedesk.risk.engine import Weights, book
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.portfolio import Limits
from citedesk.signals.rule import Sides, apply_rule
from citedesk.signals.scores import FEWEST_PEERS

if TYPE_CHECKING:
    from citedesk.lab.real import Ratings

COSTS_BP = (0, 5, 10, 20, 30, 50)
DESK, UNFILTERED, CUSTOM = "desk", "desk_unfiltered", "custom"
_MOST_LEVERAGE = 10
_DISAGREEMENT = {"low": (-1, 0.6), "medium": (0.6, 1.1), "high": (1.1, np.inf)}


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
        if self.options.holdout and not 2 <= self._in_sample.sum() <= len(self._in_sample) - 2:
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

    def trial(self) -> Trial:
        """Return what the journal keeps of this backtest, so that later ones on the same data count it."""
        active, days = self._active_returns(), self.panel.days
        return Trial(
            fingerprint=hashlib.sha256((active.round(10) + 0.0).tobytes()).hexdigest()[:16],
            sharpe=annual_sharpe(active, self.options),
            start=days[0],
            end=days[-1],
            tickers=list(self.panel.grid.companies),
        )

    def report(self, run_id: str, earlier: Sequence[Trial]) -> Backtest:
        """Return the backtest's result. The `earlier` trials on the same data raise the bar for an edge."""
        panel, options, tracks, this = self.panel, self.options, self.tracks, self.trial()
        others = {
            t.fingerprint: t.sharpe for t in earlier if t.overlaps(this) and t.fingerprint != this.fingerprint
        }
        strategies = {name: performance(runs, options) for name, runs in tracks.items()}
        holdout = self._holdout()
        rivals = np.column_stack(
            [self._net(name)[self._in_sample] for name in tracks if name not in ("market", UNFILTERED)]
        )
        certainty = verdict.confidence(
            self._active_returns(), list(others.values()), rivals, options.periods_a_year
        )
        desk = np.mean([run.net(options.cost_bp) for run in tracks[DESK]], axis=0)
        gap = verdict.difference(desk, self._net("rule"), options.periods_a_year, options.seed)
        result = (holdout.before if holdout else strategies)[self.subject]
        ranked = return_ranks(panel.close_returns, panel.live)
        return Backtest(
            run_id=run_id,
            start=this.start,
            end=this.end,
            decision_dates=len(panel.sessions),
            stocks=int(panel.live.any(axis=0).sum()),
            delisted=panel.departed,
            made_up=panel.made_up,
            subject=self.subject,
            verdict=verdict.judge(
                self.subject,
                result,
                certainty,
                holdout.after[self.subject] if holdout else None,
                gap,
                panel.departed,
                [*panel.price_warnings, *left_out(panel, options)],
            ),
            signals={
                name: signal_quality(np.nan_to_num(values), panel.live, ranked)
                for name, values in self._signals()
            },
            strategies=strategies,
            simulated_desk=[self._desk_row(rounds) for rounds in dict.fromkeys(options.rounds)],
            hit_rates=list(self._hit_rates()),
            costs={name: {bp: self._yearly(runs, bp) for bp in COSTS_BP} for name, runs in tracks.items()},
            analysts_add_pct=self._leave_one_out(strategies["rule"].net_pct),
            confidence=certainty,
            desk_minus_rule=gap,
            holdout=holdout,
            parameters={name: text for name, (text, _) in TIMING_RULES.items() if name in tracks},
            settings=options.model_dump(mode="json"),
        )

    def returns_table(self) -> pl.DataFrame:
        """Return a row for each strategy and period, dated by its decision."""
        days, frames = self.panel.days, []
        for name, (first, *_) in self.tracks.items():
            columns = {"gross": first.gross, "net": self._net(name), "turnover": first.turnover}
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

    def _signals(self) -> Iterator[tuple[str, Floats]]:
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
    def _desk(self) -> dict[DeskSetting, SimulatedRuns]:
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
            DESK: self._desk[DeskSetting(rounds, filtered=True)],
            UNFILTERED: self._desk[DeskSetting(rounds, filtered=False)],
        }

    @cached_property
    def _in_sample(self) -> Mask:
        return np.array(
            [not self.options.holdout or day < self.options.holdout for day in self.panel.days[:-1]]
        )

    def _net(self, name: str) -> Floats:
        return self.tracks[name][0].net(self.options.cost_bp)

    def _yearly(self, runs: Sequence[Track], cost_bp: float) -> float:
        return float(np.mean([run.net(cost_bp) for run in runs])) * self.options.periods_a_year * 100

    def _active_returns(self) -> Floats:
        """Return the subject's net returns less its usual share of the market's: being long in a boom is no
        edge.
        """
        own = self.tracks[self.subject][0].part(self._in_sample)
        market = self.tracks["market"][0].gross[self._in_sample]
        return np.asarray(own.net(self.options.cost_bp) - own.exposure.mean() * market)

    def _holdout(self) -> Holdout | None:
        if self.options.holdout is None:
            return None
        before, after = (
            {
                name: performance([run.part(periods) for run in runs], self.options)
                for name, runs in self.tracks.items()
            }
            for periods in (self._in_sample, ~self._in_sample)
        )
        return Holdout(start=self.options.holdout, before=before, after=after)

    def _desk_row(self, rounds: int) -> DeskRow:
        runs, options = self._desk[DeskSetting(rounds, filtered=True)], self.options
        ratios = np.array([annual_sharpe(run.net(options.cost_bp), options) for run in runs.tracks])
        return DeskRow(
            rounds=rounds,
            runs=options.runs,
            sharpe_net_mean=ratios.mean(),
            sharpe_net_std=ratios.std(ddof=1) if options.runs > 1 else None,
            sharpe_net_min=ratios.min(),
            sharpe_net_max=ratios.max(),
            net_pct=self._yearly(runs.tracks, options.cost_bp),
            changed_decisions=runs.changed,
            calls=calls_a_decision(rounds, options.risk_rounds) * int(self.panel.live[:-1].sum()),
        )

    def _hit_rates(self) -> Iterator[HitRate]:
        """Yield hit rates before the risk filter, which is what they put to the test. The desk's are of one
        round.
        """
        panel, live, scores = self.panel, self.panel.live[:-1], self.panel.scores.values[:-1]
        mean = (panel.returns * live).sum(axis=1, keepdims=True) / np.maximum(
            live.sum(axis=1, keepdims=True), 1
        )
        outcome = np.sign(np.where(live.sum(axis=1, keepdims=True) > 1, panel.returns - mean, panel.returns))
        unfiltered = self.options.model_copy(update={"max_disagreement": np.inf})
        for name in ("rule", DESK):
            readings = read_once(scores, np.random.default_rng(self.options.seed)) if name == DESK else scores
            views = apply_rule(readings, panel.scores.seated[:-1], unfiltered)
            for level, (low, high) in _DISAGREEMENT.items():
                taken = (views.sides != 0) & (views.disagreement > low) & (views.disagreement <= high)
                hits = views.sides[taken] == outcome[taken]
                yield HitRate(
                    strategy=name,
                    disagreement=level,
                    positions=len(hits),
                    hit_rate=hits.mean() if len(hits) else None,
                )

    def _leave_one_out(self, with_all: float) -> dict[str, float]:
        """Return what each analyst adds to the rule's yearly net return."""
        panel, options, adds = self.panel, self.options, dict[str, float]()
        for place, name in enumerate(ANALYSTS):
            if panel.scores.seated[:, place].any():
                others = panel.scores.seated & (np.arange(len(ANALYSTS)) != place)
                weights = book(
                    rule_sides(panel.scores.values, others, panel.live, options), options.long_only
                )
                adds[name] = with_all - self._yearly(
                    [track(weights, panel.returns, options)], options.cost_bp
                )
        return adds
