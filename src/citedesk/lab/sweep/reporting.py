"""This module reports what can be concluded from a ranked grid."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import polars as pl

from citedesk.i18n import Phrase
from citedesk.lab.alpha import market_of
from citedesk.lab.judging import span_of
from citedesk.lab.left_out import left_out
from citedesk.lab.sweep.ranking import Ranking
from citedesk.lab.sweep.surroundings import surroundings
from citedesk.lab.tracks import performance
from citedesk.lab.verdict import completed, data_warnings
from citedesk.records.lab import Performance, Trial
from citedesk.records.sweep import Sweep, SweepRow


def report_on_sweep(ranking: Ranking, run_id: str, earlier: Sequence[Trial]) -> Sweep:
    """Return the sweep's result. The `earlier` trials on the same data raise the bar for an edge."""
    grid, best, rows = ranking.grid, ranking.points[0], list(_rows(ranking))
    panel, options, judgement = ranking.experiment.panel, best.point.options, ranking.judgement(earlier)
    warnings = [*panel.price_warnings, *left_out(panel, options), *data_warnings([], [], panel.departed)]
    tested_from, tested_until = span_of(panel, best.tested)
    choices = {name: values for name, values in grid.values.items() if name not in grid.assumed}
    return Sweep(
        run_id=run_id,
        subject=ranking.experiment.subject,
        verdict=completed(judgement.verdict, more=None, desk=Phrase.joined("", []), warnings=warnings),
        best=best.point.values,
        pbo=judgement.confidence.pbo,
        start=best.days[0],
        end=best.days[-1],
        tested_from=tested_from,
        tested_until=tested_until,
        stocks=int(panel.live.any(axis=0).sum()),
        made_up=panel.made_up,
        grid=grid.values,
        rows=rows,
        skipped=grid.skipped,
        distinct=sum(row.same_as is None for row in rows),
        assumed=grid.assumed,
        surroundings=surroundings(rows, choices),
        confidence=judgement.confidence,
        holdout=options.holdout,
        held_out=_held_out(ranking),
        leak_checks=judgement.leak_checks,
        set_aside=judgement.set_aside,
        settings=options.model_dump(mode="json"),
    )


def returns_table(ranking: Ranking) -> pl.DataFrame:
    """Return a row for each point and period, dated by its decision."""
    frames = []
    for place, one in enumerate(ranking.points, start=1):
        columns = {
            "point": np.full(len(one.tested), place),
            "date": one.days[:-1],
            "until": one.days[1:],
            "gross": one.track.gross,
            "net": one.track.net(one.point.options.cost_bp),
            "after_beta": one.after_beta,
            "turnover": one.track.turnover,
            "tested": one.tested,
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames).with_columns(
        held_out=pl.col("date") >= (ranking.experiment.options.holdout or date.max)
    )


def _rows(ranking: Ranking) -> Iterator[SweepRow]:
    first_with = dict[str, int]()
    for place, one in enumerate(ranking.points, start=1):
        first = first_with.setdefault(one.trial.fingerprint, place)
        yield SweepRow(
            point=place,
            settings=one.point.values,
            performance=one.performance,
            alpha_sharpe=one.trial.sharpe,
            same_as=None if first == place else first,
            candidate=one.is_candidate,
            likely_leak=one.trial.leak,
        )


def _held_out(ranking: Ranking) -> Performance | None:
    experiment = ranking.experiment
    if experiment.options.holdout is None:
        return None
    periods, market = ~experiment.in_sample, market_of(experiment.panel, experiment.options)
    return performance([ranking.points[0].track.part(periods)], experiment.options, market.returns[periods])
