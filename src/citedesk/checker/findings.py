"""This module holds the verdict on one figure, and the reasons that can be given for it."""

from dataclasses import dataclass
from typing import Literal

from citedesk.checker.sources import Entry
from citedesk.records.claims import ClaimKind, Verdict
from citedesk.text.periods import only, values_of

Fault = Literal[
    "kind", "unit", "currency", "direction", "level", "denied", "forecast", "period", "subject", "owner", "person",
    "chance",
]  # fmt: skip

_REASONS: dict[Fault, str] = {
    "kind": "{id} has {shown}, which is another kind of quantity",
    "unit": "wrong unit: {id} has {shown}",
    "currency": "wrong currency: {id} has {shown}",
    "direction": "wrong direction or sign: {id} has {shown}, going the other way",
    "level": "{id} ({shown}) is a level, not the size of a change",
    "denied": "wrong negation: one of the text and {id} denies {shown}, and the other states it",
    "forecast": "wrong period: one of the text and {id} gives {shown} as a forecast, and the other as a result",
    "period": "wrong period: {shown} in {id} is for another one",
    "subject": "wrong subject: {shown} in {id} measures something else",
    "owner": "wrong subject: {shown} in {id} is another company's or segment's",
    "person": "only the person said {shown}, so it supports only what is said of them",
    "chance": "{id} has {shown}, but nothing shows that it is the same thing",
}
CONTRADICTIONS: frozenset[Fault] = frozenset({"unit", "currency", "direction", "level", "denied"})
"""With these faults the source speaks of the same thing and says otherwise. With the others it speaks of another."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A finding is the verdict on one figure, with the source's figure that decided it."""

    verdict: Verdict
    reason: str
    entry: Entry | None = None
    kind: ClaimKind = "figure"
    fault: Fault | None = None
    near_miss: bool = False

    @property
    def supported(self) -> bool:
        """Say whether the figure passed."""
        return self.verdict == "supported"


def blame(fault: Fault, entry: Entry, kind: ClaimKind = "figure") -> Finding:
    """Return the finding for a figure that has this entry's value, and this fault."""
    reason = _REASONS[fault].format(id=entry.item.id, shown=entry.shown)
    if fault == "period" and (period := _in_words(entry)):
        reason = f"wrong period: {entry.shown} in {entry.item.id} is for {period}"
    return Finding("contradicted" if fault in CONTRADICTIONS else "unsupported", reason, entry, kind, fault)


def _in_words(entry: Entry) -> str:
    """Return the period of a fact, or the year or the quarter that a text gives a figure, if it gives just one."""
    if fact := entry.item.fact:
        return entry.item.period_name or fact.period.replace("/", " to ")
    period = entry.mention.period
    years, quarters = values_of(period, "year"), values_of(period, "quarter")
    if len(years) != 1 or only(period, "month"):
        return ""
    return f"Q{quarters[0]} {years[0]}" if quarters else str(years[0])
