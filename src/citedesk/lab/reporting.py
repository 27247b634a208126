"""This module reports what can be concluded from an experiment."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from citedesk.i18n import Phrase
from citedesk.lab.alpha import market_of
from citedesk.lab.backtest import CUSTOM, DESK, UNFILTERED, Experiment
from citedesk.lab.baselines import TIMING_RULES
from citedesk.lab.books import rule_sides
from citedesk.lab.comparisons import about_the_desk, about_the_fit, difference
from citedesk.lab.factors import loadings
from citedesk.lab.judging import Judgement, judge_track, span_of, tested_periods, trial_of_track
from citedesk.lab.leaks import OwnInputs, check_built_in
from citedesk.lab.left_out import left_out
from citedesk.lab.odds import DeskSetting
from citedesk.lab.scoring import Track, annual_sharpe, performance, return_ranks, signal_quality, track
from citedesk.lab.signal_studies import study_signals
from citedesk.lab.simulation import calls_a_decision, read_once
from citedesk.lab.verdict import completed, data_warnings
from citedesk.market.prices import Floats, Mask
from citedesk.records.evidence import ANALYSTS
from citedesk.records.fitted import Fit
from citedesk.records.lab import (
    Backtest,
    DeskRow,
    HitRate,
    Holdout,
    JudgedPeriod,
    Performance,
    SignalQuality,
    Trial,
)
from citedesk.records.scrutiny import LeakCheck
from citedesk.risk.engine import book
from citedesk.signals.rule import apply_rule

COSTS_BP = (0, 5, 10, 20, 30, 50)
_DISAGREEMENT = {"low": (-1, 0.6), "medium": (0.6, 1.1), "high": (1.1, np.inf)}
_JUDGED: WeakKeyDictionary[Experiment, Trial] = WeakKeyDictionary()
"""A report has worked out its trial already, which for a user's signal takes time."""


def trial_of(experiment: Experiment) -> Trial:
    """Return what the journal keeps of this backtest, so that later ones on the same data count it."""
    if experiment in _JUDGED:
        return _JUDGED[experiment]
    fit = _subjects_fit(experiment)
    return trial_of_track(
        _subjects_track(experiment),
        experiment.panel,
        experiment.options,
        first_traded=fit.first_traded if fit else None,
        settings_tried=fit.settings_tried if fit else 1,
    )


def judge(
    experiment: Experiment,
    others: Sequence[Trial] = (),
    rivals: Floats | None = None,
    *,
    checks: Sequence[LeakCheck] = (),
    who: Phrase | None = None,
) -> Judgement:
    """Judge the experiment's subject alone, without running the desk. The arguments are those of `judge_track`."""
    fit = _subjects_fit(experiment)
    own = {name: values for name, values in experiment.signals() if name not in ANALYSTS}
    judgement = judge_track(
        _subjects_track(experiment),
        experiment.panel,
        experiment.options,
        others,
        subject=experiment.subject,
        first_traded=fit.first_traded if fit else None,
        settings_tried=fit.settings_tried if fit else 1,
        inputs=None if experiment.subject == "rule" else OwnInputs(own, experiment.weights),
        checks=checks,
        rivals=rivals,
        who=who,
    )
    _JUDGED[experiment] = judgement.trial
    return judgement


def report_on(experiment: Experiment, run_id: str, earlier: Sequence[Trial]) -> Backtest:
    """Return the backtest's result. The `earlier` trials on the same data raise the bar for an edge."""
    panel, options, tracks = experiment.panel, experiment.options, experiment.tracks
    year, subject, fit = options.periods_a_year, experiment.subject, _subjects_fit(experiment)
    periods = tested_periods(panel, options, fit.first_traded if fit else None)
    strategies = _performances(experiment, np.ones_like(periods))
    signals = _signal_qualities(experiment)
    built_in = {name: signals[name] for name in options.analysts if subject != CUSTOM}
    rivals = np.column_stack([experiment.net(name) for name in tracks if name not in ("market", UNFILTERED)])
    judgement = judge(experiment, earlier, rivals, checks=list(check_built_in(built_in)))
    desk = np.mean([run.net(options.cost_bp) for run in tracks[DESK]], axis=0)
    net, rule = experiment.net(subject)[periods], experiment.net("rule")
    gap = difference(desk, rule, year, options.seed)
    traded = judgement.performance.turnover > 0
    fit_gap = difference(net, rule[periods], year, options.seed) if fit and traded else None
    ruined = [name for name, earned in strategies.items() if earned.ruined and name != subject]
    return Backtest(
        run_id=run_id,
        start=panel.days[0],
        end=panel.days[-1],
        decision_dates=len(panel.sessions),
        stocks=int(panel.live.any(axis=0).sum()),
        delisted=panel.departed,
        made_up=panel.made_up,
        subject=subject,
        verdict=completed(
            judgement.verdict,
            more=about_the_fit(fit_gap, len(net), year)
            if fit_gap and not judgement.verdict.likely_leak
            else None,
            desk=about_the_desk(gap, len(periods), year, in_parts=not periods.all()),
            warnings=[
                *panel.price_warnings,
                *left_out(panel, options),
                *data_warnings(ruined, panel.departed),
            ],
        ),
        signals=signals,
        strategies=strategies,
        simulated_desk=[_desk_row(experiment, rounds) for rounds in dict.fromkeys(options.rounds)],
        hit_rates=list(_hit_rates(experiment)),
        costs={name: {bp: _yearly(experiment, runs, bp) for bp in COSTS_BP} for name, runs in tracks.items()},
        analysts_add_pct=_leave_one_out(experiment, strategies["rule"].net_pct),
        confidence=judgement.confidence,
        desk_minus_rule=gap,
        holdout=_holdout(experiment),
        tested=_judged_period(experiment, periods),
        fitted_minus_rule=fit_gap,
        factors=loadings(net, market_of(panel, options).returns, panel, periods, year) if traded else None,
        leak_checks=judgement.leak_checks,
        set_aside=judgement.set_aside,
        fit=getattr(experiment, "fit", None),
        studies=study_signals(experiment),
        parameters={name: text for name, (text, _) in TIMING_RULES.items() if name in tracks},
        settings=options.model_dump(mode="json"),
    )


def _subjects_fit(experiment: Experiment) -> Fit | None:
    return experiment.fit if experiment.subject == "fitted" else None


def _subjects_track(experiment: Experiment) -> Track:
    return experiment.tracks[experiment.subject][0]


def _signal_qualities(experiment: Experiment) -> dict[str, SignalQuality]:
    live = experiment.panel.live
    ranked = return_ranks(experiment.panel.close_returns, live)
    return {
        name: signal_quality(np.nan_to_num(values), live, ranked) for name, values in experiment.signals()
    }


def _yearly(experiment: Experiment, runs: Sequence[Track], cost_bp: float) -> float:
    return float(np.mean([run.net(cost_bp) for run in runs])) * experiment.options.periods_a_year * 100


def _performances(experiment: Experiment, periods: Mask, names: Sequence[str] = ()) -> dict[str, Performance]:
    """Return how the named strategies did in these periods, or how all of them did."""
    market = market_of(experiment.panel, experiment.options).returns[periods]
    return {
        name: performance([run.part(periods) for run in experiment.tracks[name]], experiment.options, market)
        for name in names or experiment.tracks
    }


def _judged_period(experiment: Experiment, periods: Mask) -> JudgedPeriod | None:
    if periods.all():
        return None
    start, end = span_of(experiment.panel, periods)
    strategies = _performances(experiment, periods, [experiment.subject, "rule", "market"])
    return JudgedPeriod(start=start, end=end, strategies=strategies)


def _holdout(experiment: Experiment) -> Holdout | None:
    if experiment.options.holdout is None:
        return None
    return Holdout(
        start=experiment.options.holdout,
        before=_performances(experiment, experiment.in_sample),
        after=_performances(experiment, ~experiment.in_sample),
    )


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
