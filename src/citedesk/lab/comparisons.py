"""This module says in plain words how a desk, simulated or real, and a fitted rule stand to the plain rule."""

from collections.abc import Iterator
from datetime import date

from citedesk.i18n import Phrase, store_phrases
from citedesk.lab import statistics
from citedesk.lab.verdict import FEWEST_PERIODS
from citedesk.market.prices import Floats
from citedesk.present.labels import term
from citedesk.records.lab import Difference, ModelReport, Verdict


def difference(one: Floats, other: Floats, year: int, seed: int) -> Difference:
    """Return by how much one strategy's returns beat the other's in a year, with the 95% interval."""
    low, high = statistics.mean_interval(one - other, seed)
    return Difference(
        net_pct=float((one - other).mean()) * year * 100, low_pct=low * year * 100, high_pct=high * year * 100
    )


def about_the_desk(gap: Difference, periods: int, year: int, *, in_parts: bool) -> Phrase:
    """Compare the simulated desk with the rule. `in_parts` says that the report has figures for other dates too."""
    sentence = Phrase(
        "The simulated desk {compares} the rule: {net:+z.2f} points a year "
        "(95% interval {low:+z.2f} to {high:+z.2f}), before the cost of its model calls.",
        compares=_comparing_verb(gap, too_short=periods < max(year, FEWEST_PERIODS)),
        net=gap.net_pct,
        low=gap.low_pct,
        high=gap.high_pct,
    )
    return Phrase("{comparison} That is over the whole test.", comparison=sentence) if in_parts else sentence


def about_the_fit(gap: Difference, span: tuple[date, date], periods: int, year: int) -> Phrase:
    """Compare the fitted rule with the plain one, over the dates of the verdict."""
    return Phrase(
        "From {start} to {end} it {compares} the plain rule: {net:+z.2f} points a year "
        "(95% interval {low:+z.2f} to {high:+z.2f}).",
        start=span[0],
        end=span[1],
        compares=_comparing_verb(gap, too_short=periods < max(year, FEWEST_PERIODS)),
        net=gap.net_pct,
        low=gap.low_pct,
        high=gap.high_pct,
    )


def _comparing_verb(gap: Difference, *, too_short: bool) -> Phrase:
    """Return how one strategy stands to another. A difference counts only if its interval leaves out zero."""
    if too_short or gap.low_pct <= 0 <= gap.high_pct:
        return Phrase("cannot be told from")
    return Phrase("beats") if gap.net_pct > 0 else Phrase("trails")


def with_model(verdict: Verdict, model: ModelReport, year: int, *, in_parts: bool = False) -> Verdict:
    """Add what a real model's part of the backtest shows.

    `year` is the number of periods in one, and `in_parts` says that the report has figures for other dates too.
    """
    text, warnings = _model_finding(model, year), list(_model_warnings(model))
    if text and in_parts:
        text = Phrase(
            "{comparison} That is over all {count:,} periods that it finished.",
            comparison=text,
            count=model.periods,
        )
    return verdict.model_copy(
        update={
            "model": text,
            "warnings": [*warnings, *verdict.warnings],
            "phrases": [*verdict.phrases, *store_phrases([text, *warnings])],
        }
    )


def _model_finding(model: ModelReport, year: int) -> Phrase | None:
    desk = model.rows[0]
    if not desk.buys + desk.holds + desk.sells:
        return None
    too_short = model.periods < max(year, FEWEST_PERIODS)
    rivals = {"rule": Phrase("the rule"), "model_one_call": Phrase("one call to the same model")}
    comparisons = []
    for key, rival in rivals.items():
        if gap := model.desk_minus.get(key):
            comparison = Phrase(
                "{compares} {rival} ({net:+z.2f} points a year, {low:+z.2f} to {high:+z.2f})",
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
