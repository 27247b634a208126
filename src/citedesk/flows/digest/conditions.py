"""This module tests the conditions of a stock's last note, and tells of each once."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Literal, NamedTuple

from citedesk.catalog import CATALOG
from citedesk.evidence.attention import URGENCY, day_phrase, make_reason, value_phrase
from citedesk.evidence.conditions import condition_words, threshold_scale
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.digest.calls import CALLS, note_source
from citedesk.flows.digest.figures import Figures, figures_now
from citedesk.flows.digest.past_notes import PastNote
from citedesk.i18n import Phrase
from citedesk.market.identity import Company
from citedesk.records.digest import Reason, ReasonSource
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.evidence import Fact
from citedesk.records.points import Condition
from citedesk.text.formatting import is_currency

_ONLY_A_WATCH = 0.7
"""A condition that code chose is a reason to look again, so it has this share of the urgency of a manager's."""
_MOST_DECIMALS = 6


class Standing(NamedTuple):
    """This is a condition that stands, with the note that set it."""

    past: PastNote
    note: EarlierNote
    condition: Condition

    @property
    def then(self) -> Fact:
        """Return the watched fact as the note had it."""
        return self.note.facts[self.condition.fact]

    def key(self, state: Literal["met", "untestable"]) -> str:
        """Return the name under which a digest remembers having told of this state.

        It has the note's date and not its run, so that writing the same note again is no news.
        """
        return f"{self.past.row.ticker} {self.note.as_of} {self.condition.formula} {state}"


class Reading(NamedTuple):
    """A reading sets today's figure beside a threshold, which is restated for any split."""

    fact: Fact
    condition: Condition

    @property
    def is_met(self) -> bool:
        """Say whether the figure meets the condition."""
        return self.condition.is_met_by(self.fact.value)


def standing_in(past: PastNote, note: EarlierNote) -> Iterator[Standing]:
    """Yield a note's conditions, except any that was true already when it was written."""
    for condition in note.conditions:
        then = note.facts.get(condition.fact)
        if then and condition.fact in CATALOG and not condition.is_met_by(then.value):
            yield Standing(past, note, condition)


class ConditionWatch:
    """This finds the conditions that are newly met, and gathers in `told` what the next digest need not repeat."""

    def __init__(
        self, now: EvidenceGatherer, told_before: Collection[str], at_start: EvidenceGatherer | None
    ) -> None:
        """With `at_start`, a condition is new if it was not met at that moment, whatever was told before."""
        self._now, self._told_before, self._at_start = now, told_before, at_start
        self.told: set[str] = set()

    def reasons(self, company: Company, conditions: list[Standing]) -> list[Reason]:
        """Return what is new about one stock's conditions."""
        figures, today = _figures(self._now, company, conditions), self._now.view.day_of(company)
        reasons = []
        for standing in conditions:
            reading = _reading(standing, figures)
            met, untestable = standing.key("met"), standing.key("untestable")
            if met in self._told_before and (reading is None or reading.is_met):
                self.told.add(met)
            if reading and reading.is_met and self._is_new(company, standing):
                self.told.add(met)
                day = self._now.view.calendar(company.exchange).local_day(reading.fact.known_at)
                reasons.append(_met(standing, reading, day, today))
            if reading is None and not figures.is_stale:  # stale prices have a reason of their own
                self.told.add(untestable)
                if untestable not in self._told_before:
                    reasons.append(_untestable(standing, today))
        return reasons

    def _is_new(self, company: Company, standing: Standing) -> bool:
        if self._at_start is None:
            return standing.key("met") not in self._told_before
        if standing.note.cutoff >= self._at_start.view.cutoff:
            return True
        before = _reading(standing, _figures(self._at_start, company, [standing]))
        return before is None or not before.is_met


def _figures(gatherer: EvidenceGatherer, company: Company, conditions: list[Standing]) -> Figures:
    first_close = min((one.note.facts["close"] for one in conditions), key=lambda close: close.period_end)
    return figures_now(gatherer, company, [standing.then for standing in conditions], first_close)


def _reading(standing: Standing, figures: Figures) -> Reading | None:
    """Return None if the fact is gone, is in another unit, or cannot be compared across a split."""
    condition = standing.condition
    now = figures.facts.get(condition.fact)
    scale = threshold_scale(condition, standing.note, figures.closes)
    if now is None or now.unit != standing.then.unit or scale is None:
        return None
    return Reading(now, condition.model_copy(update={"threshold": condition.threshold * scale}))


def _met(standing: Standing, reading: Reading, day: date, today: date) -> Reason:
    fact, threshold, then = reading.fact, reading.condition.threshold, standing.then
    value, level = _told_apart(fact.value, threshold, fact.unit)
    if threshold != standing.condition.threshold:
        level = Phrase("{threshold}, restated for a split", threshold=level)
    if fact.topic == "fundamental" and fact.period == then.period and fact.known_at > then.known_at:
        value = Phrase("{value}, as restated", value=value)
    sentences = [
        Phrase(
            "{figure} is {value}. That meets a condition of the note of {day}: {condition}.",
            figure=CATALOG[fact.id].name,
            condition=condition_words(standing.condition, level),
            day=day_phrase(standing.note.as_of, today),
            value=value,
        )
    ]
    urgency = URGENCY["condition_met"]
    if standing.note.conditions_change_the_call:
        sentences.append(Phrase("It would move the call to {call}.", call=CALLS[standing.condition.moves_to]))
    else:
        urgency *= _ONLY_A_WATCH
    kinds: dict[str, Literal["prices", "statement"]] = {"technical": "prices", "fundamental": "statement"}
    origin = ReasonSource(kind=kinds.get(fact.topic, "story"), title=fact.source, known_at=fact.known_at)
    return make_reason(
        "condition_met",
        Phrase.joined(" ", sentences),
        day=day,
        figures={fact.id: fact.value, "threshold": threshold},
        sources=[note_source(standing.past), origin],
        urgency=urgency,
    )


def _untestable(standing: Standing, today: date) -> Reason:
    threshold = standing.condition.threshold
    wording = Phrase(
        "{condition}: this condition of the note of {day} cannot be tested, for lack of a comparable figure.",
        condition=condition_words(standing.condition, _amount(threshold, standing.then.unit)),
        day=day_phrase(standing.note.as_of, today),
    )
    return make_reason(
        "stale_data", wording, figures={"threshold": threshold}, sources=[note_source(standing.past)]
    )


def _told_apart(value: float, threshold: float, unit: str) -> tuple[Phrase, Phrase]:
    """Write a figure and its threshold with as many decimals as it takes for them to differ."""
    pair = _amount(value, unit), _amount(threshold, unit)
    for decimals in range(2, _MOST_DECIMALS + 1):
        if pair[0] != pair[1]:
            break
        pair = _amount(value, unit, decimals), _amount(threshold, unit, decimals)
    return pair


def _amount(value: float, unit: str, decimals: int | None = None) -> Phrase:
    if is_currency(unit) and decimals is None:
        return value_phrase(value, unit)
    if decimals is None:
        decimals = {"%": 1, "x": 1, "": 2}.get(unit, 0)
    number = Phrase.number(value, f",.{decimals}f")
    if is_currency(unit):
        return Phrase.joined(" ", [number, unit])
    return Phrase.joined("", [number, unit]) if unit in ("%", "x") else number
