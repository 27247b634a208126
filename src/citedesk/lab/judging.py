"""This module judges one track of returns: its alpha, the search behind it, and any sign of a leak."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from citedesk.i18n import Phrase
from citedesk.lab import statistics
from citedesk.lab.alpha import market_of, strict_alpha
from citedesk.lab.leaks import OwnInputs, check_built_in, check_inputs, check_sharpe
from citedesk.lab.panel import Panel
from citedesk.lab.regression import Regression, regress
from citedesk.lab.tracks import Track, performance
from citedesk.lab.trials import Search, configurations, hurdle, search_behind
from citedesk.lab.verdict import CONFIDENCE, Case, name_of, verdict_on
from citedesk.market.prices import Floats, Mask
from citedesk.records.lab import Confidence, Performance, Trial, Verdict
from citedesk.records.scrutiny import LeakCheck, SetAside
from citedesk.settings.backtest import BacktestOptions


@dataclass(frozen=True, eq=False)
class Judgement:
    """A judgement is a verdict on one track, with the figures that it rests on."""

    verdict: Verdict
    confidence: Confidence
    performance: Performance
    """This covers the tested periods."""
    trial: Trial
    set_aside: list[SetAside]
    leak_checks: list[LeakCheck]


def judged_periods(panel: Panel, options: BacktestOptions, first_traded: date | None = None) -> Mask:
    """Mark the periods that a verdict rests on: from `first_traded`, up to any that are held out.

    If that leaves fewer than two, the strategy has no record yet, and the periods before it traded stand in.
    """
    days = np.array(panel.days[:-1])
    in_sample = days < (options.holdout or date.max)
    periods = in_sample & (days >= (first_traded or date.min))
    return np.asarray(periods if periods.sum() > 1 else in_sample)


def leak_checks(
    track: Track, panel: Panel, options: BacktestOptions, inputs: OwnInputs | None, subject: str
) -> list[LeakCheck]:
    """Return the checks of a track, and of the user's own signals or weights if it rests on any."""
    checks = list(check_built_in(panel, options)) if subject in ("rule", "fitted") else []
    if not inputs:
        return checks
    market = market_of(panel, options)
    gross = regress(track.gross, market.universe)
    overall = check_sharpe(subject, gross.sharpe, len(track.gross), float(market.stocks.mean()), options)
    return [*checks, *check_inputs(inputs, panel, options), overall]


def trial_of_track(
    track: Track,
    panel: Panel,
    options: BacktestOptions,
    *,
    subject: str = "rule",
    first_traded: date | None = None,
    settings_tried: int = 1,
    inputs: OwnInputs | None = None,
) -> Trial:
    """Return what the journal keeps of a track. The arguments are those of `judge_track`."""
    periods, market, days = (
        judged_periods(panel, options, first_traded),
        market_of(panel, options),
        panel.days,
    )
    net = track.net(options.cost_bp)[periods]
    # Release 0.1.0 took its fingerprints of this series, so a backtest that is run again still counts once.
    marked = net - track.exposure[periods].mean() * market.universe[periods]
    return Trial(
        fingerprint=hashlib.sha256((marked.round(10) + 0.0).tobytes()).hexdigest()[:16],
        sharpe=regress(net, market.returns[periods]).sharpe * options.periods_a_year**0.5,
        start=days[0],
        end=days[-1],
        tickers=list(panel.grid.companies),
        count=max(settings_tried, 1),
        leak=any(check.flagged for check in leak_checks(track, panel, options, inputs, subject)),
    )


def judge_track(
    track: Track,
    panel: Panel,
    options: BacktestOptions,
    others: Sequence[Trial] = (),
    *,
    subject: str = "rule",
    first_traded: date | None = None,
    settings_tried: int = 1,
    inputs: OwnInputs | None = None,
    rivals: Floats | None = None,
    who: Phrase | None = None,
) -> Judgement:
    """Say whether a track shows an edge.

    Args:
        track: What the strategy earned in each of the panel's periods.
        panel: The market that it traded.
        options: The costs, the benchmark and any held-out period.
        others: Other trials. Those that share no stock or date with this one, or repeat it, are ignored.
        subject: The strategy's name in the tables.
        first_traded: Decisions before this one are left out.
        settings_tried: The strategy was chosen from this many settings, which are not among the `others`.
        inputs: A user's own signals or weights, which are checked for leaks.
        rivals: The net returns of what the strategy was chosen from, as periods × strategies, for the PBO.
        who: What the sentences call the strategy.
    """
    periods, market, days = (
        judged_periods(panel, options, first_traded),
        market_of(panel, options),
        panel.days,
    )
    checks = leak_checks(track, panel, options, inputs, subject)
    trial = trial_of_track(
        track,
        panel,
        options,
        subject=subject,
        first_traded=first_traded,
        settings_tried=settings_tried,
        inputs=inputs,
    )
    search, year = search_behind(trial, others), options.periods_a_year
    net = track.net(options.cost_bp)[periods]
    if rivals is not None and len(rivals) == len(periods):
        rivals = rivals[periods]
    certainty = _confidence(
        regress(net, market.returns[periods]),
        strict_alpha(net, track.exposure[periods], market, periods, year),
        search,
        year,
    ).model_copy(
        update={
            "pbo": None if rivals is None else statistics.overfit_probability(rivals),
            "benchmark": market.benchmark,
        }
    )
    held_out = np.array(days[:-1]) >= (options.holdout or date.max)
    result = performance([track.part(periods)], options, market.returns[periods])
    ruin = track.ruined_at(options.cost_bp)
    case = Case(
        who=who or name_of(subject),
        result=result,
        certainty=certainty,
        span=None if periods.all() else span_of(panel, periods),
        held_out=performance([track.part(held_out)], options) if held_out.any() else None,
        held_out_from=options.holdout,
        ruined_on=None if ruin is None else days[ruin + 1],
        leaks=[check for check in checks if check.flagged],
        set_aside=search.set_aside,
        missing_benchmark=None if market.benchmark else options.benchmark,
    )
    return Judgement(verdict_on(case), certainty, result, trial, search.set_aside, checks)


def span_of(panel: Panel, periods: Mask) -> tuple[date, date]:
    """Return the day of the first of these decisions, and the day on which the last one's period ends."""
    days, chosen = panel.days, np.flatnonzero(periods)
    return days[chosen[0]], days[chosen[-1] + 1]


def _confidence(plain: Regression, strict: Regression, search: Search, year: int) -> Confidence:
    periods = len(plain.residuals)
    bar = hurdle(search.counted, plain.effective_periods, year)
    needed = max(_periods_needed(plain, bar), _periods_needed(strict, bar))
    unsparing = None
    if search.set_aside:
        higher = max(hurdle(search.with_set_aside, plain.effective_periods, year), bar)
        unsparing = min(_chance_above(plain, higher), _chance_above(strict, higher))
    return Confidence(
        sharpe=plain.sharpe * year**0.5,
        configurations=configurations(search.counted),
        hurdle_sharpe=bar * year**0.5,
        probabilistic_sharpe=_chance_above(plain, 0),
        deflated_sharpe=_chance_above(plain, bar),
        pbo=None,
        periods=periods,
        years=periods / year,
        years_needed=None if math.isinf(needed) else needed / year,
        strict_alpha_pct=strict.alpha * year * 100,
        strict_deflated_sharpe=_chance_above(strict, bar),
        leaks_left_out=search.leaks,
        deflated_with_set_aside=unsparing,
    )


def _periods_needed(fit: Regression, bar: float) -> float:
    needed = statistics.periods_needed(fit.sharpe, *_shape(fit), bar, CONFIDENCE)
    return math.inf if needed is None else needed * len(fit.residuals) / fit.effective_periods


def _chance_above(fit: Regression, bar: float) -> float:
    return statistics.probabilistic_sharpe(fit.sharpe, max(fit.effective_periods, 1), *_shape(fit), bar)


def _shape(fit: Regression) -> tuple[float, float]:
    """A few lucky periods look like positive skew, so that earns no credit."""
    skew, kurtosis = statistics.shape(fit.residuals)
    return min(skew, 0), kurtosis
