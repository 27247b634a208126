"""This module says in plain words what a backtest's numbers allow one to conclude."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from citedesk.i18n import Phrase, store_phrases
from citedesk.lab import statistics
from citedesk.market.prices import Floats
from citedesk.present.labels import term
from citedesk.records.lab import Confidence, Difference, ModelReport, Performance, Verdict

CONFIDENCE = 0.95
_FEWEST_PERIODS = 30

Finding = Literal["edge", "no_edge", "too_short"]


def confidence(active: Floats, other_sharpes: Sequence[float], rivals: Floats, year: int) -> Confidence:
    """Return how far to trust the active returns.

    `other_sharpes` are the yearly ratios of the other configurations tried on this data.
    """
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
        years_needed=None if needed is None else needed / year,
    )


def difference(one: Floats, other: Floats, year: int, seed: int) -> Difference:
    """Return by how much one strategy's returns beat the other's in a year, with the 95% interval."""
    low, high = statistics.mean_interval(one - other, seed)
    return Difference(
        net_pct=float((one - other).mean()) * year * 100, low_pct=low * year * 100, high_pct=high * year * 100
    )


def judge(
    subject: str,
    result: Performance,
    certainty: Confidence,
    held_out: Performance | None,
    desk: Difference,
    departed: int,
    warnings: Sequence[Phrase] = (),
) -> Verdict:
    """Return the verdict on a strategy and on the simulated desk.

    `departed` counts the delisted stocks, and `warnings` are about the data that was tested.
    """
    too_short = certainty.years < 1 or certainty.periods < _FEWEST_PERIODS
    finding, sentences = _finding(subject, result, certainty, held_out, too_short=too_short)
    text = Phrase.joined(" ", sentences)
    about_desk = Phrase(
        "The simulated desk {compares} the rule: {net:+.1f} points a year "
        "(95% interval {low:+.1f} to {high:+.1f}), before the cost of its model calls.",
        compares=_comparing_verb(desk, too_short=too_short),
        net=desk.net_pct,
        low=desk.low_pct,
        high=desk.high_pct,
    )
    if departed:
        survivorship = Phrase(
            "Survivorship: {count} of these stocks stop trading in the test. Check that the data omits no others.",
            count=departed,
        )
    else:
        survivorship = Phrase(
            "Survivorship: every stock lasts to the end. A list picked with hindsight flatters buying."
        )
    return Verdict(
        finding=finding,
        text=text,
        desk=about_desk,
        warnings=[*warnings, survivorship],
        phrases=store_phrases([text, about_desk, *warnings, survivorship]),
    )


def _finding(
    subject: str, result: Performance, certainty: Confidence, held_out: Performance | None, *, too_short: bool
) -> tuple[Finding, list[Phrase]]:
    """Return whether the strategy has an edge, and the sentences that say why."""
    who = Phrase("The rule") if subject == "rule" else Phrase("Your strategy")
    earned = Phrase(
        "{who} nets {net:+.1f}% a year, with a Sharpe of {sharpe:.2f} ± {error:.2f}.",
        who=who,
        net=result.net_pct,
        sharpe=result.sharpe_net,
        error=result.sharpe_se,
    )
    tried = Phrase.plural(
        "{count} configuration tried on this data",
        "{count} configurations tried on this data",
        certainty.configurations,
    )
    if not result.turnover:
        return "too_short", [
            Phrase("{who} never took a position, so the record is too short to tell.", who=who)
        ]
    if too_short:
        return "too_short", [
            Phrase("The record is too short to tell: {count} periods.", count=certainty.periods),
            earned,
        ]
    if certainty.sharpe <= 0 or result.net_pct <= 0:
        sentences = [Phrase("No edge after costs."), earned]
        if result.net_pct > 0:
            sentences.append(Phrase("That is no more than its share of the market's return."))
        return "no_edge", sentences
    if certainty.years_needed is None:
        return "no_edge", [Phrase("No edge beyond what luck gives with {tried}.", tried=tried), earned]
    if certainty.deflated_sharpe < CONFIDENCE:
        if certainty.years_needed < 100:
            needed = Phrase("{years:.0f} years", years=certainty.years_needed)
        else:
            needed = Phrase("over a century")
        wait = Phrase(
            "Telling that from luck takes {needed}, and this has {years:.1f}.",
            needed=needed,
            years=certainty.years,
        )
        return "too_short", [Phrase("The record is too short to tell."), earned, wait]
    if held_out and held_out.net_pct <= 0:
        faded = Phrase(
            "No edge that lasts: it netted {net:+.1f}% a year when held out.", net=held_out.net_pct
        )
        return "no_edge", [faded, earned]
    edge = Phrase(
        "There is an edge after costs, at {level:.0%} confidence with {tried}.", level=CONFIDENCE, tried=tried
    )
    return "edge", [edge, earned]


def _comparing_verb(gap: Difference, *, too_short: bool) -> Phrase:
    """Return how one strategy stands to another. A difference counts only if its interval leaves out zero."""
    if too_short or gap.low_pct <= 0 <= gap.high_pct:
        return Phrase("cannot be told from")
    return Phrase("beats") if gap.net_pct > 0 else Phrase("trails")


def with_model(verdict: Verdict, model: ModelReport, year: int) -> Verdict:
    """Add what a real model's part of the backtest shows. `year` is the number of periods in one."""
    text, warnings = _model_finding(model, year), list(_model_warnings(model))
    return Verdict(
        finding=verdict.finding,
        text=verdict.text,
        desk=verdict.desk,
        model=text,
        warnings=[*warnings, *verdict.warnings],
        phrases=[*verdict.phrases, *store_phrases([text, *warnings])],
    )


def _model_finding(model: ModelReport, year: int) -> Phrase | None:
    desk = model.rows[0]
    if not desk.buys + desk.holds + desk.sells:
        return None
    too_short = model.periods < max(year, _FEWEST_PERIODS)
    rivals = {"rule": Phrase("the rule"), "model_one_call": Phrase("one call to the same model")}
    comparisons = []
    for key, rival in rivals.items():
        if gap := model.desk_minus.get(key):
            comparison = Phrase(
                "{compares} {rival} ({net:+.1f} points a year, {low:+.1f} to {high:+.1f})",
                compares=_comparing_verb(gap, too_short=too_short),
                rival=rival,
                net=gap.net_pct,
                low=gap.low_pct,
                high=gap.high_pct,
            )
            comparisons.append(comparison)
    if not comparisons:
        return None
    compared = comparisons[0]
    for another in comparisons[1:]:
        compared = Phrase("{one}, and {another}", one=compared, another=another)
    return Phrase("The desk on {model} {compared}.", model=model.name, compared=compared)


def _model_warnings(model: ModelReport) -> Iterator[Phrase]:
    if model.periods < model.periods_planned:
        yield Phrase(
            "The model finished only {finished} of {planned} periods.",
            finished=model.periods,
            planned=model.periods_planned,
        )
    for row in model.rows:
        if row.abandoned:
            yield Phrase(
                "{strategy}: {abandoned:,} of {total:,} decisions were abandoned, and hold no position.",
                strategy=term(row.strategy),
                abandoned=row.abandoned,
                total=row.buys + row.holds + row.sells + row.abandoned + row.lost,
            )
        if row.lost or row.short_of_a_role:
            yield Phrase(
                "{strategy}: {lost:,} of {total:,} decisions were lost to the provider, and {short:,} more "
                "lacked a role. They are not kept, so the same command asks for them again.",
                strategy=term(row.strategy),
                lost=row.lost,
                short=row.short_of_a_role,
                total=row.buys + row.holds + row.sells + row.abandoned + row.lost,
            )
    if any(row.abandoned for row in model.rows):
        yield Phrase("To ask for those again, add --retry-abandoned.")
    if model.rows[0].cost_usd is None:
        yield Phrase("The model's price is unknown, so its cost is left out. Give it under [prices].")
    if model.periods_remembered is None:
        yield Phrase(
            "Hindsight: the model may remember these dates. Give its --training-cutoff, or try --blind."
        )
    elif model.periods_remembered:
        yield Phrase(
            "Hindsight: {remembered} of {periods} periods are before its training cutoff, {day}. "
            "The model may remember how they turned out.",
            remembered=model.periods_remembered,
            periods=model.periods,
            day=model.training_cutoff,
        )
