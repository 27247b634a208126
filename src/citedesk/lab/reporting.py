"""This module reports what can be concluded from an experiment."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from citedesk.lab import verdict
from citedesk.lab.backtest import DESK, UNFILTERED, Experiment
from citedesk.lab.baselines import TIMING_RULES
from citedesk.lab.books import rule_sides
from citedesk.lab.left_out import left_out
from citedesk.lab.odds import DeskSetting
from citedesk.lab.scoring import Track, annual_sharpe, performance, return_ranks, signal_quality, track
from citedesk.lab.simulation import calls_a_decision, read_once
from citedesk.market.prices import Floats
from citedesk.records.evidence import ANALYSTS
from citedesk.records.lab import Backtest, DeskRow, HitRate, Holdout, Trial
from citedesk.risk.engine import book
from citedesk.signals.rule import apply_rule

COSTS_BP = (0, 5, 10, 20, 30, 50)
_DISAGREEMENT = {"low": (-1, 0.6), "medium": (0.6, 1.1), "high": (1.1, np.inf)}


def trial_of(experiment: Experiment) -> Trial:
    """Return what the journal keeps of this backtest, so that later ones on the same data count it."""
    active, days = _active_returns(experiment), experiment.panel.days
    return Trial(
        fingerprint=hashlib.sha256((active.round(10) + 0.0).tobytes()).hexdigest()[:16],
        sharpe=annual_sharpe(active, experiment.options),
        start=days[0],
        end=days[-1],
        tickers=list(experiment.panel.grid.companies),
    )


def report_on(experiment: Experiment, run_id: str, earlier: Sequence[Trial]) -> Backtest:
    """Return the backtest's result. The `earlier` trials on the same data raise the bar for an edge."""
    panel, options, tracks, this = (
        experiment.panel,
        experiment.options,
        experiment.tracks,
        trial_of(experiment),
    )
    others = {
        t.fingerprint: t.sharpe for t in earlier if t.overlaps(this) and t.fingerprint != this.fingerprint
    }
    strategies = {name: performance(runs, options) for name, runs in tracks.items()}
    holdout = _holdout(experiment)
    rivals = np.column_stack(
        [experiment.net(name)[experiment.in_sample] for name in tracks if name not in ("market", UNFILTERED)]
    )
    certainty = verdict.confidence(
        _active_returns(experiment), list(others.values()), rivals, options.periods_a_year
    )
    desk = np.mean([run.net(options.cost_bp) for run in tracks[DESK]], axis=0)
    gap = verdict.difference(desk, experiment.net("rule"), options.periods_a_year, options.seed)
    result = (holdout.before if holdout else strategies)[experiment.subject]
    ranked = return_ranks(panel.close_returns, panel.live)
    return Backtest(
        run_id=run_id,
        start=this.start,
        end=this.end,
        decision_dates=len(panel.sessions),
        stocks=int(panel.live.any(axis=0).sum()),
        delisted=panel.departed,
        made_up=panel.made_up,
        subject=experiment.subject,
        verdict=verdict.judge(
            experiment.subject,
            result,
            certainty,
            holdout.after[experiment.subject] if holdout else None,
            gap,
            panel.departed,
            [*panel.price_warnings, *left_out(panel, options)],
        ),
        signals={
            name: signal_quality(np.nan_to_num(values), panel.live, ranked)
            for name, values in experiment.signals()
        },
        strategies=strategies,
        simulated_desk=[_desk_row(experiment, rounds) for rounds in dict.fromkeys(options.rounds)],
        hit_rates=list(_hit_rates(experiment)),
        costs={name: {bp: _yearly(experiment, runs, bp) for bp in COSTS_BP} for name, runs in tracks.items()},
        analysts_add_pct=_leave_one_out(experiment, strategies["rule"].net_pct),
        confidence=certainty,
        desk_minus_rule=gap,
        holdout=holdout,
        parameters={name: text for name, (text, _) in TIMING_RULES.items() if name in tracks},
        settings=options.model_dump(mode="json"),
    )


def _yearly(experiment: Experiment, runs: Sequence[Track], cost_bp: float) -> float:
    return float(np.mean([run.net(cost_bp) for run in runs])) * experiment.options.periods_a_year * 100


def _active_returns(experiment: Experiment) -> Floats:
    """Return the subject's net returns less its usual share of the market's: being long in a boom is no
    edge.
    """
    own = experiment.tracks[experiment.subject][0].part(experiment.in_sample)
    market = experiment.tracks["market"][0].gross[experiment.in_sample]
    return np.asarray(own.net(experiment.options.cost_bp) - own.exposure.mean() * market)


def _holdout(experiment: Experiment) -> Holdout | None:
    if experiment.options.holdout is None:
        return None
    before, after = (
        {
            name: performance([run.part(periods) for run in runs], experiment.options)
            for name, runs in experiment.tracks.items()
        }
        for periods in (experiment.in_sample, ~experiment.in_sample)
    )
    return Holdout(start=experiment.options.holdout, before=before, after=after)


def _desk_row(experiment: Experiment, rounds: int) -> DeskRow:
    runs, options = experiment.desk[DeskSetting(rounds, filtered=True)], experiment.options
    ratios = np.array([annual_sharpe(run.net(options.cost_bp), options) for run in runs.tracks])
    return DeskRow(
        rounds=rounds,
        runs=options.runs,
        sharpe_net_mean=ratios.mean(),
        sharpe_net_std=ratios.std(ddof=1) if options.runs > 1 else None,
        sharpe_net_min=ratios.min(),
        sharpe_net_max=ratios.max(),
        net_pct=_yearly(experiment, runs.tracks, options.cost_bp),
        changed_decisions=runs.changed,
        calls=calls_a_decision(rounds, options.risk_rounds) * int(experiment.panel.live[:-1].sum()),
    )


def _hit_rates(experiment: Experiment) -> Iterator[HitRate]:
    """Yield hit rates before the risk filter, which is what they put to the test. The desk's are of one
    round.
    """
    panel, live, scores = experiment.panel, experiment.panel.live[:-1], experiment.panel.scores.values[:-1]
    mean = (panel.returns * live).sum(axis=1, keepdims=True) / np.maximum(live.sum(axis=1, keepdims=True), 1)
    outcome = np.sign(np.where(live.sum(axis=1, keepdims=True) > 1, panel.returns - mean, panel.returns))
    unfiltered = experiment.options.model_copy(update={"max_disagreement": np.inf})
    for name in ("rule", DESK):
        readings = (
            read_once(scores, np.random.default_rng(experiment.options.seed)) if name == DESK else scores
        )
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


def _leave_one_out(experiment: Experiment, with_all: float) -> dict[str, float]:
    """Return what each analyst adds to the rule's yearly net return."""
    panel, options, adds = experiment.panel, experiment.options, dict[str, float]()
    for place, name in enumerate(ANALYSTS):
        if panel.scores.seated[:, place].any():
            others = panel.scores.seated & (np.arange(len(ANALYSTS)) != place)
            weights = book(rule_sides(panel.scores.values, others, panel.live, options), options.long_only)
            adds[name] = with_all - _yearly(
                experiment, [track(weights, panel.returns, options)], options.cost_bp
            )
    return adds
