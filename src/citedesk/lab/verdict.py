"""This module says in plain words what a backtest's numbers allow one to conclude.

Each figure in a sentence is written as the tables write it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from citedesk.i18n import Phrase, restore_phrase, store_phrases
from citedesk.present.backtest.verdict_tables import leak_figure, measure_name
from citedesk.present.labels import term
from citedesk.records.evidence import ANALYSTS
from citedesk.records.lab import Confidence, Performance, Verdict
from citedesk.records.scrutiny import LeakCheck, SetAside

CONFIDENCE = 0.95
FEWEST_PERIODS = 30

Finding = Literal["edge", "no_edge", "too_short"]


@dataclass(frozen=True)
class Case:
    """A case is everything that a verdict on one strategy rests on."""

    who: Phrase
    result: Performance
    certainty: Confidence
    span: tuple[date, date] | None
    """The result covers these dates, or the whole test."""
    held_out: Performance | None
    held_out_from: date | None
    ruined_on: date | None
    leaks: Sequence[LeakCheck]
    set_aside: Sequence[SetAside]
    missing_benchmark: str | None


def name_of(subject: str) -> Phrase:
    """Return what a sentence that starts with the subject calls it."""
    names = {"rule": Phrase("The rule"), "fitted": Phrase("The fitted rule")}
    return names.get(subject, Phrase("Your strategy"))


def verdict_on(case: Case) -> Verdict:
    """Return the verdict on one strategy, with nothing yet about the desk."""
    finding, sentences = _finding(case)
    text, warnings = Phrase.joined(" ", sentences), list(_warnings(case))
    return Verdict(
        finding=finding,
        likely_leak=bool(case.leaks),
        text=text,
        desk="",
        warnings=[*warnings],
        phrases=store_phrases([text, *warnings]),
    )


def completed(verdict: Verdict, *, more: Phrase | None, desk: Phrase, warnings: Sequence[Phrase]) -> Verdict:
    """Add to a verdict a further sentence, what is said of the desk, and further warnings."""
    text, *earlier = (restore_phrase(said, verdict.phrases) for said in (verdict.text, *verdict.warnings))
    if more:
        text = Phrase.joined(" ", [text, more])
    return Verdict(
        finding=verdict.finding,
        likely_leak=verdict.likely_leak,
        text=text,
        desk=desk,
        warnings=[*earlier, *warnings],
        phrases=store_phrases([text, desk, *earlier, *warnings]),
    )


def data_warnings(ruined: Sequence[str], leaky: Sequence[str], departed: int) -> Iterator[Phrase]:
    """Warn of the other strategies that were ruined or are likely leaks, and about delisted stocks."""
    for name in leaky:
        yield Phrase("Likely leak: {name} is too good to be true. The leak checks say why.", name=name)
    if ruined:
        yield Phrase(
            "Ruined, and earning nothing afterwards: {strategies}.",
            strategies=Phrase.joined(", ", map(term, ruined)),
        )
    if departed:
        yield Phrase.plural(
            "Survivorship: {count} of these stocks stops trading in the test. Check that the data omits no others.",
            "Survivorship: {count} of these stocks stop trading in the test. Check that the data omits no others.",
            departed,
        )
    else:
        yield Phrase(
            "Survivorship: every stock lasts to the end. A list picked with hindsight flatters buying."
        )


def _finding(case: Case) -> tuple[Finding, list[Phrase]]:
    """Return whether the strategy has an edge, and the sentences that say why."""
    result, certainty, earned = case.result, case.certainty, _earned(case)
    if case.leaks:
        return "no_edge", [Phrase("Likely leak, not an edge."), *_leak(case.leaks[0]), *_ruin(case)]
    if case.ruined_on:
        return "no_edge", [Phrase("No edge."), *_ruin(case)]
    if not result.turnover and not result.net_pct:
        if case.span:
            idle = Phrase(
                "{who} took no position from {start} to {end}, so the record is too short to tell.",
                who=case.who,
                start=case.span[0],
                end=case.span[1],
            )
            return "too_short", [idle]
        return "too_short", [
            Phrase("{who} never took a position, so the record is too short to tell.", who=case.who)
        ]
    if certainty.years < 1 or certainty.periods < FEWEST_PERIODS:
        return "too_short", [
            Phrase("The record is too short to tell: {count} periods.", count=certainty.periods),
            earned,
        ]
    if result.net_pct <= 0:
        return "no_edge", [Phrase("No edge after costs."), earned]
    return _finding_on_alpha(case, [earned, _alpha(result)])


def _finding_on_alpha(case: Case, figures: list[Phrase]) -> tuple[Finding, list[Phrase]]:
    """Judge a strategy that made money over a record of some length."""
    certainty = case.certainty
    tried = Phrase.plural(
        "{count} configuration tried on this data",
        "{count} configurations tried on this data",
        certainty.configurations,
    )
    if certainty.sharpe <= 0:
        return "no_edge", [Phrase("No edge beyond its beta to the market."), *figures]
    if certainty.sharpe <= certainty.hurdle_sharpe:
        return "no_edge", [Phrase("No edge beyond what luck gives with {tried}.", tried=tried), *figures]
    assert certainty.strict_deflated_sharpe is not None
    strict = Phrase(
        "On the strict test, against its own stocks with a beta that may change, the alpha is {alpha:+z.2f}% "
        "and the deflated Sharpe only {chance:.1%}.",
        alpha=certainty.strict_alpha_pct,
        chance=certainty.strict_deflated_sharpe,
    )
    if certainty.years_needed is None:
        return "no_edge", [Phrase("No edge that passes both tests."), *figures, strict]
    if min(certainty.deflated_sharpe, certainty.strict_deflated_sharpe) < CONFIDENCE:
        sentences = [
            Phrase("The record is too short to tell."),
            *figures,
            _wait(certainty.years_needed, certainty.years),
        ]
        return "too_short", [*sentences, strict] if certainty.deflated_sharpe >= CONFIDENCE else sentences
    held_out = []
    if case.held_out:
        held_out.append(
            Phrase(
                "Held out from {day}, it nets {net:+z.2f}% a year.",
                day=case.held_out_from,
                net=case.held_out.net_pct,
            )
        )
        if case.held_out.net_pct <= 0:
            return "no_edge", [Phrase("No edge that lasts."), *figures, *held_out]
    edge = Phrase(
        "There is an edge after costs, at {level:.0%} confidence with {tried}.", level=CONFIDENCE, tried=tried
    )
    return "edge", [edge, *figures, *held_out, *_rests_on_set_aside(certainty)]


def _earned(case: Case) -> Phrase:
    figures = {"net": case.result.net_pct, "sharpe": case.result.sharpe_net, "error": case.result.sharpe_se}
    if case.span is None:
        return Phrase(
            "{who} nets {net:+z.2f}% a year, with a Sharpe of {sharpe:z.2f} ± {error:.2f}.",
            who=case.who,
            **figures,
        )
    return Phrase(
        "{who} nets {net:+z.2f}% a year from {start} to {end}, with a Sharpe of {sharpe:z.2f} ± {error:.2f}.",
        who=case.who,
        start=case.span[0],
        end=case.span[1],
        **figures,
    )


def _alpha(result: Performance) -> Phrase:
    return Phrase(
        "Its alpha is {alpha:+z.2f}% a year, after a beta of {beta:z.2f}.",
        alpha=result.alpha_pct,
        beta=result.beta,
    )


def _wait(needed: float, years: float) -> Phrase:
    if f"{needed:.1f}" == f"{years:.1f}":
        return Phrase("Telling that from luck takes a little more than these {years:.1f} years.", years=years)
    wait = Phrase("{years:.1f} years", years=needed) if needed < 100 else Phrase("over a century")
    return Phrase(
        "Telling that from luck takes {needed}, and this has {years:.1f}.", needed=wait, years=years
    )


def _ruin(case: Case) -> Iterator[Phrase]:
    if case.ruined_on:
        yield Phrase(
            "{who} lost everything by {day}, and earns and loses nothing after that.",
            who=case.who,
            day=case.ruined_on,
        )


def _leak(check: LeakCheck) -> Iterator[Phrase]:
    yield Phrase(
        "Over the whole test, the {measure} of {name} is {value}, and over {limit} is too good to be true.",
        measure=measure_name(check),
        name=term(check.of),
        value=leak_figure(check, check.value),
        limit=leak_figure(check, check.limit),
    )
    if check.value < 0:
        yield Phrase("The sign does not matter, since it can be traded in reverse.")
    if check.measure in ("change", "change_first_session"):
        yield Phrase(
            "That measures its change since the decision before, which is where a window that ends too late shows."
        )
    if check.vanishes:
        yield Phrase(
            "Delayed by one period, it falls to {delayed}.", delayed=leak_figure(check, check.delayed)
        )
    if check.of in ANALYSTS:
        yield Phrase(
            "Check that the stories, posts, statements or features are not dated before they were known."
        )
    elif check.measure == "anchor":
        yield Phrase(
            "It sets each stock's price against a level that seems to come from later, such as the mean, high or low "
            "of its whole history, or a figure of today's."
        )
    elif check.measure == "centring":
        yield Phrase(
            "Each stock's values cancel out over the test, as they do when scaled or ranked over its whole history. "
            "Use a rolling or an expanding window instead."
        )
    else:
        yield Phrase(
            "Check that each row uses only what was known at its date's close. Look for a negative shift, a centred "
            "window, a figure dated by its period instead of its release, or a model fitted on the whole sample."
        )


def _rests_on_set_aside(certainty: Confidence) -> Iterator[Phrase]:
    if certainty.deflated_with_set_aside is not None and certainty.deflated_with_set_aside < CONFIDENCE:
        yield Phrase(
            "It is an edge only because trials were set aside: with them, the deflated Sharpe is {chance:.1%}.",
            chance=certainty.deflated_with_set_aside,
        )


def _warnings(case: Case) -> Iterator[Phrase]:
    for note in case.set_aside:
        yield Phrase.plural(
            "Set aside: {count:,} trial on this data, in run {run}. The reason given: {reason}",
            "Set aside: {count:,} trials on this data, in run {run}. The reason given: {reason}",
            note.trials,
            run=note.run_id,
            reason=note.reason,
        )
    if case.missing_benchmark:
        yield Phrase(
            "The benchmark {ticker} lacks prices for part of the test, so beta is to the universe.",
            ticker=case.missing_benchmark,
        )
