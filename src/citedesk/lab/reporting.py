"""This module reports what can be concluded from an experiment."""

from collections.abc import Iterator, Sequence

import numpy as np

from citedesk.lab.alpha import market_of
from citedesk.lab.backtest import DESK, UNFILTERED, Experiment
from citedesk.lab.baselines import TIMING_RULES
from citedesk.lab.books import rule_sides
from citedesk.lab.comparisons import about_the_desk, about_the_fit, difference
from citedesk.lab.factors import loadings
from citedesk.lab.judging import judged_periods, span_of
from citedesk.lab.leaks import OwnInputs, built_in_qualities, check_inputs
from citedesk.lab.left_out import left_out
from citedesk.lab.odds import DeskSetting
from citedesk.lab.signal_quality import return_ranks, signal_quality
from citedesk.lab.signal_studies import study_signals
from citedesk.lab.simulation import calls_a_decision, read_once
from citedesk.lab.subject import first_judged, judge
from citedesk.lab.tracks import Track, annual_sharpe, performance, track
from citedesk.lab.verdict import completed, data_warnings
from citedesk.market.prices import Mask
from citedesk.records.evidence import ANALYSTS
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
from citedesk.risk.engine import book
from citedesk.signals.rule import apply_rule

COSTS_BP = (0, 5, 10, 20, 30, 50)
_DISAGREEMENT = {"low": (-1, 0.6), "medium": (0.6, 1.1), "high": (1.1, np.inf)}


def report_on(experiment: Experiment, run_id: str, earlier: Sequence[Trial]) -> Backtest:
    """Return the backtest's result. The `earlier` trials on the same data raise the bar for an edge."""
    panel, options, tracks = experiment.panel, experiment.options, experiment.tracks
    year, subject, fit = options.periods_a_year, experiment.subject, experiment.fit
    periods = judged_periods(panel, options, first_judged(experiment))
    strategies = _performances(experiment, np.ones_like(periods))
    rivals = np.column_stack([experiment.net(name) for name in tracks if name not in ("market", UNFILTERED)])
    judgement = judge(experiment, earlier, rivals)
    desk = np.mean([run.net(options.cost_bp) for run in tracks[DESK]], axis=0)
    net, rule = experiment.net(subject)[periods], experiment.net("rule")
    gap = difference(desk, rule, year, options.seed)
    traded = judgement.performance.turnover > 0
    fit_gap = difference(net, rule[periods], year, options.seed) if fit and traded else None
    beside = {name: values for name, values in experiment.own_signals.items() if name != subject and not fit}
    other_checks = check_inputs(OwnInputs(beside), panel, options)
    leaky = list(dict.fromkeys(check.of for check in other_checks if check.flagged))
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
            more=about_the_fit(fit_gap, span_of(panel, periods), len(net), year)
            if fit_gap and not judgement.verdict.likely_leak
            else None,
            desk=about_the_desk(gap, len(periods), year, in_parts=not periods.all()),
            warnings=[
                *panel.price_warnings,
                *left_out(panel, options),
                *data_warnings(ruined, leaky, panel.departed),
            ],
        ),
        signals=_signal_qualities(experiment),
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
        leak_checks=[*judgement.leak_checks, *other_checks],
        set_aside=judgement.set_aside,
        fit=fit,
        studies=study_signals(experiment),
        parameters={name: text for name, (text, _) in TIMING_RULES.items() if name in tracks},
        settings=options.model_dump(mode="json"),
    )


def _signal_qualities(experiment: Experiment) -> dict[str, SignalQuality]:
    panel, qualities = experiment.panel, built_in_qualities(experiment.panel)
    if experiment.own_signals:
        ranked = return_ranks(panel.close_returns, panel.live)
        for name, values in experiment.own_signals.items():
            qualities[name] = signal_quality(np.nan_to_num(values), panel.live, ranked)
    return qualities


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
