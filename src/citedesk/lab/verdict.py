"""What the numbers allow one to say, in plain words."""

from collections.abc import Sequence

import numpy as np

from citedesk.lab import statistics
from citedesk.market.prices import Floats
from citedesk.records.lab import Confidence, Difference, ModelReport, Performance, Verdict

CONFIDENCE = 0.95
_FEWEST_PERIODS = 30


def confidence(active: Floats, other_sharpes: Sequence[float], rivals: Floats, year: int) -> Confidence:
    """`other_sharpes` are those of the other configurations tried on this data, per year."""
    ratio, (skew, kurtosis) = statistics.sharpe(active), statistics.shape(active)
    tried = np.append(np.array(other_sharpes) / np.sqrt(year), ratio)
    # Near-identical trials barely vary, yet each is another look: luck varies by 1/T at the least.
    variance = max(float(tried.var(ddof=1)), 1 / len(active)) if len(tried) > 1 else 0.0
    hurdle = statistics.lucky_sharpe(len(tried), variance)
    needed = statistics.periods_needed(ratio, skew, kurtosis, hurdle, CONFIDENCE)
    return Confidence(
        sharpe=ratio * year**0.5,
        configurations=len(tried),
        hurdle_sharpe=hurdle * year**0.5,
        probabilistic_sharpe=statistics.probabilistic_sharpe(ratio, len(active), skew, kurtosis),
        deflated_sharpe=statistics.probabilistic_sharpe(ratio, len(active), skew, kurtosis, hurdle),
        pbo=statistics.overfit_probability(rivals),
        periods=len(active),
        years=len(active) / year,
        years_needed=needed and needed / year,
    )


def difference(one: Floats, other: Floats, year: int, seed: int) -> Difference:
    low, high = statistics.mean_interval(one - other, seed)
    return Difference(
        net_pct=float((one - other).mean()) * year * 100, low_pct=low * year * 100, high_pct=high * year * 100
    )


def judge(
    subject: str,
    result: Performance,
    sure: Confidence,
    held_out: Performance | None,
    desk: Difference,
    departed: int,
) -> Verdict:
    who = "The rule" if subject == "rule" else "Your strategy"
    ratio = f"{result.sharpe_net:.2f} ± {result.sharpe_se:.2f}"
    earned = f"{who} nets {result.net_pct:+.1f}% a year, with a Sharpe of {ratio}."
    tried = f"{sure.configurations} configuration{'s' * (sure.configurations > 1)} tried on this data"
    short = sure.years < 1 or sure.periods < _FEWEST_PERIODS
    if not result.turnover:
        finding, text = "too_short", f"{who} never took a position, so the record is too short to tell."
    elif short:
        finding, text = "too_short", f"The record is too short to tell: {sure.periods} periods. {earned}"
    elif sure.sharpe <= 0 or result.net_pct <= 0:
        beyond = " That is no more than its share of the market's return." * (result.net_pct > 0)
        finding, text = "no_edge", f"No edge after costs. {earned}{beyond}"
    elif sure.years_needed is None:
        finding, text = "no_edge", f"No edge beyond what luck gives with {tried}. {earned}"
    elif sure.deflated_sharpe < CONFIDENCE:
        years = f"{sure.years_needed:.0f} years" if sure.years_needed < 100 else "over a century"
        finding = "too_short"
        wait = f"Telling that from luck takes {years}, and this has {sure.years:.1f}."
        text = f"The record is too short to tell. {earned} {wait}"
    elif held_out and held_out.net_pct <= 0:
        finding, text = (
            "no_edge",
            f"No edge that lasts: it netted {held_out.net_pct:+.1f}% a year when held out. {earned}",
        )
    else:
        finding, text = (
            "edge",
            f"There is an edge after costs, at {CONFIDENCE:.0%} confidence with {tried}. {earned}",
        )

    gap = f"{desk.net_pct:+.1f} points a year (95% interval {desk.low_pct:+.1f} to {desk.high_pct:+.1f})"
    clear = not short and (desk.low_pct > 0 or desk.high_pct < 0)
    side = ("beats" if desk.net_pct > 0 else "trails") if clear else "cannot be told from"
    survivors = (
        f"Survivorship: {departed} of these stocks stop trading in the test. Check that the data omits no others."
        if departed
        else "Survivorship: every stock lasts to the end. A list picked with hindsight flatters buying."
    )
    return Verdict.model_validate(
        {
            "finding": finding,
            "text": text,
            "desk": f"The simulated desk {side} the rule: {gap}, before the cost of its model calls.",
            "warnings": [survivors],
        }
    )


def with_model(verdict: Verdict, model: ModelReport, year: int) -> Verdict:
    """Add what a real model's part of the backtest shows."""
    desk, warnings = model.rows[0], []
    findings = []
    for key, rival in (("rule", "the rule"), ("model_one_call", "one call to the same model")):
        if (gap := model.desk_minus.get(key)) and desk.buys + desk.holds + desk.sells:
            clear = model.periods >= max(year, _FEWEST_PERIODS) and (gap.low_pct > 0 or gap.high_pct < 0)
            side = ("beats" if gap.net_pct > 0 else "trails") if clear else "cannot be told from"
            findings.append(
                f"{side} {rival} ({gap.net_pct:+.1f} points a year, {gap.low_pct:+.1f} to {gap.high_pct:+.1f})"
            )
    if model.periods < model.periods_planned:
        warnings.append(f"The model finished only {model.periods} of {model.periods_planned} periods.")
    for row in model.rows:
        if row.abandoned:
            made = row.buys + row.holds + row.sells + row.abandoned
            warnings.append(
                f"{row.strategy}: {row.abandoned:,} of {made:,} decisions were abandoned, and hold no position."
            )
    if any(row.abandoned for row in model.rows):
        warnings.append("To ask for those again, add --retry-abandoned.")
    if desk.cost_usd is None:
        warnings.append("The model's price is unknown, so its cost is left out. Give it under [prices].")
    if model.periods_remembered is None:
        warnings.append(
            "Hindsight: the model may remember these dates. Give its --training-cutoff, or try --blind."
        )
    elif model.periods_remembered:
        warnings.append(
            f"Hindsight: {model.periods_remembered} of {model.periods} periods are before its training cutoff, "
            f"{model.training_cutoff}. The model may remember how they turned out."
        )
    text = f"The desk on {model.name} {', and '.join(findings)}." if findings else None
    return verdict.model_copy(update={"model": text, "warnings": [*warnings, *verdict.warnings]})
