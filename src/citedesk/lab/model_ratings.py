"""This module collects a real model's ratings, and works out what they would have earned."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from citedesk.evidence.memory import Lesson, lesson_facts
from citedesk.journal.decision_cache import CachedDecision
from citedesk.lab.alpha import market_of
from citedesk.lab.batches import DESK, ONE_CALL, DecisionBatch, DeskSetup, Schedule
from citedesk.lab.books import hold_on
from citedesk.lab.comparisons import difference
from citedesk.lab.lost_decisions import Losses
from citedesk.lab.tracks import Track, annual_sharpe, performance, track
from citedesk.market.calendar import moment_of
from citedesk.market.prices import Floats, Mask
from citedesk.records.lab import Comparison, Decided, Holdout, ModelReport, ModelRow, Performance
from citedesk.risk.engine import Weights, book
from citedesk.signals.rule import TOP_RATING, Sides

PENDING, ABANDONED, LOST = 9, 8, 7
_COMPARED = ("blind", "pack", "screen", "memory", "depth")
_IMMATERIAL = {
    "preset",
    "start",
    "end",
    "holdout",
    "seed",
    "limits",
    "screen_margin",
    "retry_abandoned",
    "scheduler",
    "batch",
    "detach",
}


class Ratings:
    """Ratings are runs × dates × stocks, for the desk and the one call. A stock that is not sent is a hold."""

    def __init__(self, schedule: Schedule, setup: DeskSetup) -> None:
        self._settings = setup.sampling | schedule.options.model_dump(mode="json", exclude=_IMMATERIAL)
        self._schedule, self._panel, self._options = schedule, schedule.panel, schedule.options
        waiting = np.repeat(
            np.where(schedule.sent, PENDING, 0).astype(np.int8)[None], self._options.model_runs, axis=0
        )
        self.values = {name: waiting.copy() for name in (DESK, ONE_CALL)}
        self._costs = {name: np.zeros(waiting.shape) for name in self.values}
        self.losses = {name: Losses() for name in self.values}
        self._faulty_periods = np.zeros(len(schedule.sent), dtype=bool)

    def add(self, strategy: str, batch: DecisionBatch, decisions: Sequence[CachedDecision]) -> None:
        """Take in a finished batch."""
        cells = batch.run, batch.row, batch.columns
        self.values[strategy][cells] = [_value_of(decision) for decision in decisions]
        self.losses[strategy].add(decisions)
        self._faulty_periods[batch.row] |= any(decision.fault for decision in decisions)
        self._costs[strategy][cells] = [np.nan if d.cost_usd is None else d.cost_usd for d in decisions]

    def with_lessons(self, batch: DecisionBatch) -> DecisionBatch:
        """Give each stock the outcomes of this run's last decisions on it, all of which are known by now."""
        panel, ratings = self._panel, self.values[DESK][batch.run]
        rows, calendar = range(batch.row - 1, -1, -1), panel.grid.calendar

        def lessons(column: int) -> Iterator[Lesson]:
            for row in (
                r for r in rows if self._schedule.sent[r, column] and abs(ratings[r, column]) <= TOP_RATING
            ):
                returns, (start, end) = panel.close_returns[row], panel.sessions[row : row + 2]
                excess = 100 * (returns[column] - returns[panel.live[row]].mean())
                yield Lesson(
                    int(ratings[row, column]),
                    int(end - start),
                    excess,
                    calendar.day(start),
                    moment_of(calendar.closes[end]),
                )

        stocks = [
            stock.model_copy(update={"facts": stock.facts | lesson_facts(lessons(column))})
            for stock, column in zip(batch.stocks, batch.columns, strict=True)
        ]
        return batch._replace(stocks=stocks)

    @property
    def finished(self) -> Mask:
        """Mark the periods up to the first that lacks a decision. If too many were lost, a lost one is lacking."""
        pending = np.any([(values == PENDING).any(axis=(0, 2)) for values in self.values.values()], axis=0)
        if any(losses.too_many for losses in self.losses.values()):
            pending |= self._faulty_periods
        return np.asarray(np.cumsum(pending) == 0)

    def books(self, run: int = 0) -> Iterator[tuple[str, Weights]]:
        """Yield each strategy's weights in one run."""
        for name in self.values:
            sides = np.vstack([self._held(name, run), np.zeros_like(self._panel.live[-1:], dtype=np.int8)])
            yield name, book(hold_on(sides, sides, self._panel.live, self._options), self._options.long_only)

    def tracks(self) -> dict[str, list[Track]]:
        """Return each strategy's returns in each run. The model's cost is charged like a fee."""
        found: dict[str, list[Track]] = {name: [] for name in self.values}
        for run in range(self._options.model_runs):
            for name, weights in self.books(run):
                traded = track(weights, self._panel.returns, self._options)
                fees = np.nansum(self._costs[name][run], axis=1) / self._options.capital
                found[name].append(replace(traded, fees=traded.fees + fees).until_ruin(self._options.cost_bp))
        return found

    def decided(self, run_id: str, model: str, net_pct: float | None) -> Decided:
        """Return what later backtests need to compare themselves with this one."""
        return Decided(
            run_id=run_id,
            model=model,
            settings=self._settings,
            days=self._panel.days[:-1],
            tickers=list(self._panel.grid.companies),
            ratings=base64.b64encode(zlib.compress(self._known(self.values[DESK][0]).tobytes())).decode(),
            net_pct=net_pct,
        )

    def report(
        self, name: str, others: dict[str, list[Track]], cutoff: date | None, earlier: Sequence[Decided]
    ) -> ModelReport:
        """Score the periods that were finished, beside the rule and the market."""
        options, done = self._options, self.finished
        tracks = self.tracks() | {key: others[key] for key in ("rule", "market")}
        days, market = np.array(self._panel.days[:-1]), market_of(self._panel, options).returns

        def over(periods: Mask) -> dict[str, Performance]:
            enough = periods.sum() > 1
            return {
                k: performance([t.part(periods) for t in runs], options, market[periods])
                for k, runs in tracks.items()
                if enough
            }

        def net(key: str) -> Floats:
            return np.asarray(np.mean([t.part(done).net(options.cost_bp) for t in tracks[key]], axis=0))

        unseen = days > cutoff if cutoff else None
        gaps = {
            key: difference(net(DESK), net(key), options.periods_a_year, options.seed)
            for key in ("rule", ONE_CALL)
            if done.sum() > 1
        }
        return ModelReport(
            name=name,
            depth=options.depth,
            runs=options.model_runs,
            periods=int(done.sum()),
            periods_planned=len(done),
            strategies=over(done),
            rows=[self._row(key, [t.part(done) for t in tracks[key]]) for key in self.values],
            desk_minus=gaps,
            training_cutoff=cutoff,
            periods_remembered=None if unseen is None else int((done & ~unseen).sum()),
            hindsight=Holdout(start=cutoff, before=over(done & ~unseen), after=over(done & unseen))
            if cutoff and unseen is not None
            else None,
            comparisons=list(
                {c.differs: c for other in earlier if (c := self._compare(name, other))}.values()
            ),
        )

    def _sides(self, strategy: str) -> Sides:
        values = self.values[strategy]
        return np.asarray(np.sign(values) * (np.abs(values) <= TOP_RATING), dtype=np.int8)

    def _held(self, strategy: str, run: int) -> Sides:
        """A lost decision is no decision to leave a stock, so the one before it stands."""
        sides, lost = self._sides(strategy)[run], self.values[strategy][run] == LOST
        for row in np.flatnonzero(lost[1:].any(axis=1)) + 1:
            sides[row, lost[row]] = sides[row - 1, lost[row]]
        return np.asarray(sides)

    def _known(self, values: Sides) -> Sides:
        return np.where(self._schedule.eligible, values, PENDING).astype(np.int8)

    def _row(self, strategy: str, tracks: Sequence[Track]) -> ModelRow:
        values, sides, sent = self.values[strategy], self._sides(strategy), self._schedule.sent
        valid = (np.abs(values) <= TOP_RATING) & sent
        both, cost = valid[1:] & valid[:-1], self._costs[strategy].sum()
        ratios = [annual_sharpe(one.net(self._options.cost_bp), self._options) for one in tracks]
        return ModelRow(
            strategy=strategy,
            buys=int((sides > 0).sum()),
            holds=int((valid & (sides == 0)).sum()),
            sells=int((sides < 0).sum()),
            abandoned=int((values == ABANDONED).sum()),
            lost=self.losses[strategy].lost,
            short_of_a_role=self.losses[strategy].short_of_a_role,
            not_reached=int((values == PENDING).sum()),
            screened_out=int((self._schedule.eligible & ~sent).sum()) * len(values),
            cost_usd=None if np.isnan(cost) else round(float(cost), 6),
            sharpe_net_min=min(ratios),
            sharpe_net_max=max(ratios),
            changed_decisions=float((sides[1:] != sides[:-1])[both].mean()) if both.any() else None,
        )

    def _compare(self, model: str, other: Decided) -> Comparison | None:
        """Compare with an earlier backtest of the model that differs in one of `_COMPARED`, and in nothing else."""
        recorded = {"depth": "quick"} | other.settings  # one that recorded no depth was quick
        differs = [key for key, value in self._settings.items() if recorded.get(key, value) != value]
        if other.model != model or len(differs) != 1 or differs[0] not in _COMPARED:
            return None
        theirs = np.frombuffer(zlib.decompress(base64.b64decode(other.ratings)), dtype=np.int8)
        _, my_rows, rows = np.intersect1d(
            np.array(self._panel.days[:-1]), np.array(other.days), return_indices=True
        )
        _, my_columns, columns = np.intersect1d(
            self._panel.grid.companies, other.tickers, return_indices=True
        )
        theirs = theirs.reshape(len(other.days), -1)[np.ix_(rows, columns)]
        mine = self._known(self.values[DESK][0])[np.ix_(my_rows, my_columns)]
        shared = (np.abs(mine) <= TOP_RATING) & (np.abs(theirs) <= TOP_RATING)
        if not shared.any():
            return None
        whole = other.days == self._panel.days[:-1] and other.tickers == list(self._panel.grid.companies)
        return Comparison(
            run_id=other.run_id,
            differs=f"{differs[0]} = {str(recorded.get(differs[0])).lower()}",
            setting=differs[0],
            decisions=int(shared.sum()),
            same_action=float((np.sign(mine) == np.sign(theirs))[shared].mean()),
            net_pct=other.net_pct if whole else None,
        )


def _value_of(decision: CachedDecision) -> int:
    if decision.rating is not None:
        return decision.rating
    return LOST if decision.fault else ABANDONED
