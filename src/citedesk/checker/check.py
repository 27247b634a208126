"""This module gives a verdict on each claim in a text."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from citedesk.checker import citations
from citedesk.checker.arithmetic import (
    MOST_OPERANDS,
    Operand,
    derivation,
    invites_arithmetic,
    runs_against,
)
from citedesk.checker.compare import (
    Fault,
    crosses_threshold,
    fault,
    interval,
    meaning_fault,
    unit_fault,
)
from citedesk.checker.relations import false_comparisons, is_convention
from citedesk.checker.sources import Entry, Index, Item, content_words
from citedesk.records.claims import CheckResult, Claim, Verdict
from citedesk.text.formatting import scale_of
from citedesk.text.mentions import Mention
from citedesk.text.reader import Passage, read
from citedesk.text.vocabulary import VAGUE_SUBJECTS

_REASONS: dict[Fault, str] = {
    "kind": "{id} has {shown}, which is another kind of quantity",
    "unit": "wrong unit: {id} has {shown}",
    "currency": "wrong currency: {id} has {shown}",
    "direction": "wrong direction or sign: {id} has {shown}, going the other way",
    "level": "{id} ({shown}) is a level, not the size of a change",
    "period": "wrong period: {shown} in {id} is for another one",
    "subject": "wrong subject: {shown} in {id} measures something else",
}
_SCALE_ERRORS = (1e3, 1e-3, 1e2, 1e-2, 1e6, 1e-6, 1e9, 1e-9)
_BRACE = re.compile(r"\{[^{}]{0,60}\}?|\}")


@dataclass(frozen=True)
class _Finding:
    """A finding is the verdict on one figure, with the source's figure that decided it."""

    verdict: Verdict
    reason: str
    entry: Entry | None = None
    kind: Literal["figure", "placeholder", "derived"] = "figure"
    fault: Fault | None = None


class Checker:
    """A checker holds texts to a fixed set of sources.

    With `by_id`, the sources are an evidence pack: a text may cite them by id and name facts in
    placeholders, and an id or a publisher that the pack lacks is a false citation. `about` holds names
    that need no source, such as the company's.
    """

    def __init__(
        self,
        items: Iterable[Item],
        *,
        by_id: bool = True,
        about: str = "",
        others: Iterable[str] = (),
        allow_proposals: bool = False,
    ) -> None:
        self._others, self._allow_proposals = list(others), allow_proposals
        self._all = list(items)
        self._by_id = by_id
        self._about = f"{about} {' '.join(i.fact.label for i in self._all if i.fact)}".casefold()
        self._items = {name.lower(): item for item in self._all for name in item.aliases}
        self._items |= {item.id.lower(): item for item in self._all}
        self._percent = {item.id for item in self._all if item.fact and item.fact.unit == "%"}

    @cached_property
    def _everything(self) -> Index:
        return Index(self._all)

    def check(self, text: str, cites: Collection[str] | None = None) -> CheckResult:
        """Return a verdict on each claim. Figures must come from `cites` or from what their own sentence cites.

        With `cites` None, a sentence that cites nothing may draw on any source.
        """
        claims = list(citations.references(text, self._items)) if self._by_id else []
        inline = [(claim.start, claim.source) for claim in claims if claim.source]
        starts = [start for start, _ in inline]
        standing = None if cites is None else {*cites, *(source for _, source in inline)}
        stated: list[Operand] = []
        for passage in read(text, self._percent):
            own = inline[bisect_left(starts, passage.start) : bisect_left(starts, passage.end)]
            cited = {source for _, source in own} if standing is None else set(standing)
            if cited or standing is not None:
                cited |= {mention.figure.slot for mention in passage.mentions if mention.figure.slot}
                index = Index(self._known(cited))
            else:
                index = self._everything
            claims += self._check_passage(text, passage, index, stated)
        usable = self._all if standing is None else self._known(standing)
        claims += citations.outside_sources(text, usable, self._about, named=self._by_id)
        if self._by_id:
            claims += _stray_braces(text, claims)
        return CheckResult(claims=sorted(claims, key=lambda claim: claim.start))

    def _known(self, ids: Iterable[str]) -> list[Item]:
        return [self._items[key] for key in sorted({name.lower() for name in ids}) if key in self._items]

    def _check_passage(
        self, text: str, passage: Passage, index: Index, stated: list[Operand]
    ) -> Iterator[Claim]:
        """`stated` holds the previous passage's sourced figures, and is left holding this one's."""
        findings: list[tuple[Mention, _Finding]] = []
        for mention in passage.mentions:
            slot = mention.figure.slot
            if slot is None:
                findings.append((mention, self._figure(mention, index)))
            elif (item := self._items.get(slot.lower())) and not item.fact:  # "{n1}" for "[n1]"
                yield citations.reference(text, *_span(text, passage, mention), item)
            elif self._by_id:
                findings.append((mention, _placeholder(mention, item)))
        own = [
            Operand(m, f.entry)
            for m, f in findings
            if f.verdict == "supported" and f.entry and not m.figure.soft
        ]
        places = [operand.mention.figure.start for operand in own]
        sentence = text[passage.start : passage.end]
        for claim_at, reason in false_comparisons(sentence, own):
            start, end = (passage.start + at for at in claim_at)
            yield Claim(text=text[start:end], start=start, end=end, verdict="contradicted", reason=reason)
        for mention, finding in findings:
            if finding.verdict != "supported" and not mention.figure.slot:
                if (mention.figure.soft and finding.verdict == "unsupported") or is_convention(
                    mention, sentence, own
                ):
                    continue
                first = max(bisect_left(places, mention.figure.start) - MOST_OPERANDS // 2, 0)
                near = own[first : first + MOST_OPERANDS]
                finding = _derive(mention, near if len(near) > 1 else [*stated[-2:], *near], finding)
            elif finding.entry and not finding.entry.mention.moves and runs_against(mention, own):
                finding = _Finding("contradicted", "wrong direction: the figures beside it go the other way")
            if mention.figure.soft and mention.figure.follows:
                continue
            start, end = _span(text, passage, mention)
            yield Claim(
                text=text[start:end],
                start=start,
                end=end,
                verdict=finding.verdict,
                reason=finding.reason,
                source=finding.entry.item.id if finding.entry else None,
                kind=finding.kind,
                unsigned=bool(mention.figure.slot and mention.sign < 0),
            )
        stated[:] = own

    def _figure(self, claim: Mention, index: Index) -> _Finding:
        low, high = interval(claim)
        faults: list[tuple[Fault, Entry]] = []
        twins = index.twins(claim)
        for entry in sorted(index.between(low, high), key=lambda entry: entry not in twins):
            found = fault(claim, entry)
            if found is None and entry not in twins and (rival := _overruled(claim, entry, twins, faults)):
                return rival
            if found is None:
                return _Finding("supported", f"{entry.item.id} has {entry.shown}", entry)
            faults.append((found, entry))
        # This may be a cell as it is printed, with no claim to a scale.
        if not claim.figure.unit and claim.figure.scale == 1:
            for twin in twins:
                if (
                    twin.mention.tabular
                    and low <= twin.mention.figure.value / twin.mention.figure.scale <= high
                    and not fault(claim, twin)
                ):
                    return _Finding("supported", f"{twin.item.id} has {twin.shown}", twin)
        if claim.hedge:
            for entry in index.between(0, 100):
                if crosses_threshold(claim, entry):
                    return _Finding("supported", f"{entry.item.id} is {entry.shown}", entry)
        if claim.figure.soft:
            return _miscounted(claim, index)
        if index is not self._everything:
            for entry in self._everything.between(low, high):
                if fault(claim, entry) is None:
                    return _Finding("unsupported", f"it is in {entry.item.id}, which is not cited", entry)
        return _diagnose(claim, index, faults)


def _span(text: str, passage: Passage, mention: Mention) -> tuple[int, int]:
    start, end = passage.start + mention.figure.start, passage.start + mention.figure.end
    if mention.figure.slot and mention.figure.unit == "days":  # the value is written without its unit
        end = text.rindex("}", start, end) + 1
    return start, end


def _blame(found: Fault, entry: Entry, kind: Literal["figure", "placeholder"] = "figure") -> _Finding:
    reason = _REASONS[found].format(id=entry.item.id, shown=entry.shown)
    return _Finding("unsupported" if found == "kind" else "contradicted", reason, entry, kind, found)


def _placeholder(claim: Mention, item: Item | None) -> _Finding:
    if item is None or item.fact is None:
        return _Finding("unsupported", "no fact has this id", kind="placeholder")
    entry = item.entries[0]
    if claim.figure.scale not in (1, scale_of(item.fact.value)):
        return _Finding("contradicted", f"wrong scale: {item.id} is {entry.shown}", entry, "placeholder")
    found = (unit_fault(claim, entry) if claim.figure.unit else None) or meaning_fault(claim, entry)
    if found:
        return _blame(found, entry, "placeholder")
    return _Finding("supported", f"{item.id} is {entry.shown}", entry, "placeholder")


def _overruled(
    claim: Mention, entry: Entry, twins: list[Entry], faults: list[tuple[Fault, Entry]]
) -> _Finding | None:
    """A number that turns up elsewhere is no support, if the source says otherwise in the claim's own words."""
    for found, twin in faults:
        if found == "direction" and twin in twins:
            return _blame(found, twin)
    related = (
        2 * len(content_words(claim) & content_words(entry.mention)) > len(content_words(claim))
        or claim.focus & entry.mention.focus - VAGUE_SUBJECTS
    )
    if related or len(content_words(claim)) < 2:
        return None
    for twin in twins:
        if (
            twin.mention.moves == claim.moves
            and twin.mention.baseline == claim.baseline
            and fault(claim, twin) is None
        ):
            return _Finding("contradicted", f"wrong value: {twin.item.id} has {twin.shown}", twin)
    return None


def _diagnose(claim: Mention, index: Index, faults: list[tuple[Fault, Entry]]) -> _Finding:
    """Return the most telling reason why nothing supports the claim."""
    for found, entry in faults:
        if found != "kind":
            return _blame(found, entry)
    low, high = interval(claim)
    for slip in _SCALE_ERRORS:
        for entry in index.between(low * slip, high * slip):
            if high - low < claim.figure.value / 8 and unit_fault(claim, entry) is None:
                return _Finding("contradicted", f"wrong scale: {entry.item.id} has {entry.shown}", entry)
    for entry in index.nearest(claim.figure.value):
        source = entry.mention
        alike = claim.subjects & source.subjects or (
            claim.noun and claim.noun == source.noun and not claim.figure.unit
        )
        if alike and claim.moves == source.moves and fault(claim, entry) in (None, "direction"):
            return _Finding("contradicted", f"wrong value: {entry.item.id} has {entry.shown}", entry)
    return _blame(*faults[0]) if faults else _Finding("unsupported", "no source cited has this figure")


def _miscounted(claim: Mention, index: Index) -> _Finding:
    """A small count in words is let pass, unless a source counts the same thing otherwise."""
    if claim.figure.value > 1 and not claim.figure.follows and claim.noun.endswith("s"):
        for entry in index.between(2, 12):
            if entry.mention.noun == claim.noun and not entry.mention.figure.follows:
                return _Finding("contradicted", f"wrong value: {entry.item.id} has {entry.shown}", entry)
    return _Finding("unsupported", "")


def _derive(claim: Mention, operands: list[Operand], finding: _Finding) -> _Finding:
    # A sum has no direction of its own, so it cannot outweigh a source that gives the other one.
    directed = invites_arithmetic(claim, operands) or finding.fault != "direction"
    if directed and (found := derivation(claim, operands)):
        return _Finding("supported", f"the {found[0]} of figures stated with it", found[1].entry, "derived")
    if invites_arithmetic(claim, operands):
        return _Finding("contradicted", "wrong arithmetic: it does not follow from the figures beside it")
    return finding


def _stray_braces(text: str, claims: list[Claim]) -> list[Claim]:
    """Return a claim for whatever was meant for a placeholder and cannot be read as one."""
    covered = {at for claim in claims if "{" in claim.text for at in range(claim.start, claim.end)}
    reason = "not a placeholder: write one as {fact_id}"
    return [
        Claim(
            text=m[0], start=m.start(), end=m.end(), verdict="unsupported", reason=reason, kind="placeholder"
        )
        for m in _BRACE.finditer(text)
        if m.start() not in covered
    ]
