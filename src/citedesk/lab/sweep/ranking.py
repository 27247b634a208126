"""This module tests every point of a grid, and ranks them on the dates before any that are held out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from citedesk.i18n import Phrase
from citedesk.lab.alpha import market_of
from citedesk.lab.backtest import Experiment
from citedesk.lab.judging import Judgement, judged_periods
from citedesk.lab.panel import Panel
from citedesk.lab.statistics import overfit_probability
from citedesk.lab.subject import first_judged, judge, side_trials
from citedesk.lab.sweep.grid import Grid, Point
from citedesk.lab.tracks import Track
from citedesk.market.prices import Floats, Mask
from citedesk.records.lab import Performance, Trial
from citedesk.settings.backtest import BacktestOptions


@dataclass(frozen=True, eq=False)
class TestedPoint:
    """This is what one point earned. It holds nothing as large as a panel."""

    point: Point
    trial: Trial
    side_trials: list[Trial]
    """These are of the user's other signals, each of which is another look at the data."""
    performance: Performance
    days: list[date]
    tested: Mask
    """This marks the periods that its figures rest on."""
    track: Track
    after_beta: Floats
    """This is each period's net return, less its beta times the market's."""
    is_assumed: bool
    """It has the least favourable of the grid's costs and fills."""

    @property
    def is_candidate(self) -> bool:
        """Say whether it can be the best. Staying in cash beats a loss, but is no strategy."""
        return self.is_assumed and bool(self.performance.turnover or self.performance.net_pct)

    @property
    def merit(self) -> tuple[bool, bool, float]:
        """Return what the points are ranked by."""
        return self.is_assumed, self.is_candidate, self.trial.sharpe


@dataclass(frozen=True, eq=False)
class Ranking:
    """A ranking has a grid's points with the best first, and the experiment of the best."""

    grid: Grid
    points: list[TestedPoint]
    experiment: Experiment

    @property
    def trials(self) -> list[Trial]:
        """Return one trial for each distinct series of returns."""
        tried = (trial for one in self.points for trial in (one.trial, *one.side_trials))
        return list({trial.fingerprint: trial for trial in tried}.values())

    def judgement(self, earlier: Sequence[Trial] = ()) -> Judgement:
        """Judge the best, against every point and the earlier trials."""
        judged = judge(self.experiment, [*earlier, *self.trials], who=Phrase("The best point"))
        return replace(judged, confidence=judged.confidence.model_copy(update={"pbo": self._pbo()}))

    def _pbo(self) -> float | None:
        """Only the candidates compete, since a cheaper cost would win on both halves and hide the luck."""
        rivals = list({one.trial.fingerprint: one for one in self.points if one.is_candidate}.values())
        return overfit_probability(_on_common_periods(rivals)) if rivals else None


def rank_points(
    grid: Grid,
    load_panel: Callable[[BacktestOptions], Panel],
    build: Callable[[Panel, Point], Experiment],
    advance: Callable[[float], None] = lambda _: None,
) -> Ranking:
    """Test each point. Of equal points, the one that was tested first ranks higher."""
    points, best, assumed = list[TestedPoint](), None, grid.assumed
    for group in grid.by_panel():
        for point, experiment in _experiments(grid.by_signal(group), load_panel(group[0].options), build):
            tested = _test(point, experiment, is_assumed=assumed.items() <= point.values.items())
            if best is None or tested.merit > best[0].merit:
                best = tested, experiment
            points.append(tested)
            advance(len(points) / len(grid.points))
    assert best is not None
    return Ranking(grid, sorted(points, key=lambda one: one.merit, reverse=True), best[1])


def _experiments(
    groups: list[list[Point]], panel: Panel, build: Callable[[Panel, Point], Experiment]
) -> Iterator[tuple[Point, Experiment]]:
    """Yield each point's experiment. Those of one group share whatever does not depend on their options."""
    for group in groups:
        shared = build(panel, group[0])
        for point in group:
            yield point, shared.with_options(point.options)


def _test(point: Point, experiment: Experiment, *, is_assumed: bool) -> TestedPoint:
    panel, options, judged = experiment.panel, point.options, judge(experiment)
    track = experiment.track_of(experiment.subject)
    exposed = (judged.performance.beta or 0) * market_of(panel, options).returns
    return TestedPoint(
        point=point,
        trial=judged.trial,
        side_trials=side_trials(experiment),
        performance=judged.performance,
        days=panel.days,
        tested=judged_periods(panel, options, first_judged(experiment)),
        track=track,
        after_beta=track.net(options.cost_bp) - exposed,
        is_assumed=is_assumed,
    )


def _on_common_periods(points: Sequence[TestedPoint]) -> Floats:
    """Return the tested returns as periods × points. If `every` varies, they are summed into the longest."""
    decided = [np.array(one.days[:-1], dtype="datetime64[D]")[one.tested] for one in points]
    starts = min(decided, key=len)
    columns = []
    for one, days in zip(points, decided, strict=True):
        period = np.searchsorted(starts, days, side="right")
        columns.append(np.bincount(period, one.after_beta[one.tested], minlength=len(starts) + 1)[1:])
    return np.column_stack(columns).astype(np.float64)
