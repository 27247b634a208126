"""This module finds the source of one figure, or the most telling reason why it has none."""

from dataclasses import replace

from citedesk.checker.amounts import NEAR, interval, is_near_miss, is_round, unit_fault
from citedesk.checker.catalogued import (
    crosses_threshold,
    is_about_another,
    is_catalogued,
    is_known_by_subject,
)
from citedesk.checker.findings import CONTRADICTIONS, Fault, Finding, blame
from citedesk.checker.index import Index
from citedesk.checker.signs import against_its_row, sign_fault
from citedesk.checker.sources import Entry
from citedesk.checker.what import (
    contrasts,
    fit,
    is_easily_met,
    is_same_thing,
    named_rows,
    names_a_part_of,
    naming_fault,
)
from citedesk.checker.when import has_a_better_year, is_outdated, time_fault
from citedesk.checker.who import Companies
from citedesk.text.figures import MONEY, PERCENT
from citedesk.text.formatting import scale_of
from citedesk.text.mentions import Mention

_SCALE_ERRORS = (1e3, 1e-3, 1e2, 1e-2, 1e6, 1e-6, 1e9, 1e-9)
_PRINTED_SCALES = (1e3, 1e6, 1e9)
_LATEST = frozenset("latest recent now currently is are stands sits último última".split())
_TOO_WIDE_TO_NAME = frozenset({"price", "level", "capitalisation"})
_WORKED_OUT = frozenset("change difference total combined sum percentage rate amount value".split())
_FEW_ROWS = 30
"""Among more rows than this, a claim that names nothing cannot be said to be about any one of them."""
_MOST_TRIED = 25
_MOST_ROWS_TRIED = 3
_ROUGH = 1 / 8
"""A figure that stands for a range wider than this share of itself is too rough to show a slip of scale."""
NO_SOURCE = Finding("unsupported", "no source cited has this figure")


class Matcher:
    """A matcher holds figures to the sources in one index."""

    def __init__(
        self, index: Index, companies: Companies, overlooked: frozenset[Fault] = frozenset()
    ) -> None:
        self.index, self.companies, self._overlooked = index, companies, overlooked

    def find(self, claim: Mention, stated_scale: float | None = None) -> Finding:
        """Return the verdict on a figure that is taken straight from a source.

        `stated_scale` is what the text says that its own amounts are in, if it says.
        """
        faults: list[tuple[Fault, Entry]] = []
        for entry in self._equal_in_value(claim, stated_scale):
            found = self.fault(claim, entry)
            if found is None:
                if earlier := against_its_row(claim, entry, self.index.row_of(entry).entries):
                    reason = f"wrong direction: {entry.item.id} has {earlier.shown} before {entry.shown}"
                    return Finding("contradicted", reason, entry, fault="direction")
                return _support(entry)
            faults.append((found, entry))
        if claim.hedge in ("above", "below") and (bounded := self._within_bound(claim)):
            return _support(bounded)
        if claim.figure.soft:
            return self._miscounted(claim)
        return self._diagnose(claim, faults)

    def find_operand(self, claim: Mention) -> Finding:
        """Return the verdict on a figure inside a worked step, where it goes without its sign, unit and scale."""
        bare = replace(claim.figure, sign=0, unit="" if claim.figure.unit in MONEY else claim.figure.unit)
        operand = replace(claim, figure=bare)
        low, high = interval(claim)
        for scale in (1.0, *_PRINTED_SCALES) if claim.figure.scale == 1 else (1.0,):
            for entry in self.index.between(low * scale, high * scale):
                source = entry.mention.figure
                fits = scale in (1, source.scale, scale_of(source.value)) or claim.figure.step < 1
                if fits and not entry.item.personal and unit_fault(operand, entry) is None:
                    return _support(entry)
        return NO_SOURCE

    def fault(self, claim: Mention, entry: Entry) -> Fault | None:
        """Return what is wrong with the claim, given that the values agree."""
        found = unit_fault(claim, entry)
        if found == "kind":
            return found
        return self.identity_fault(claim, entry) or found or sign_fault(claim, entry)

    def identity_fault(self, claim: Mention, entry: Entry) -> Fault | None:
        """Return the fault, if the figure is somebody else's, of another time, or of another thing."""
        if found := self.counted(self.companies.fault(claim, entry, self.index)):
            return found
        if found := self.counted(time_fault(claim, entry)):
            return found
        if entry.item.personal:
            return "subject" if contrasts(claim, entry.mention) and "price" not in claim.terms else None
        if entry.item.fact and self.counted("period") and self._is_of_another_time(claim, entry):
            return "period"
        if is_known_by_subject(entry):
            elsewhere = is_about_another(claim, entry) or names_a_part_of(claim, entry, self.index)
            return "subject" if elsewhere else None
        found = naming_fault(claim, entry, self.index, self.companies)
        is_copied = (
            entry.item.dated and claim.figure.step < 1 and claim.figure.step == entry.mention.figure.step
        )
        return self.counted(found) if is_copied else found

    def counted(self, fault: Fault | None) -> Fault | None:
        """Return a fault, unless it is one that this matcher overlooks."""
        return None if fault in self._overlooked else fault

    def _is_of_another_time(self, claim: Mention, entry: Entry) -> bool:
        """Say whether another fact of the same row is the one that the claim's time means."""
        row = self.index.row_of(entry).entries
        if len(row) == 1 or (entry.item.fact and entry.item.fact.topic == "technical"):
            return False
        if has_a_better_year(claim, entry, row):
            return True
        means_the_latest = claim.trend or claim.baseline or not _LATEST.isdisjoint(claim.words)
        return bool(means_the_latest or is_easily_met(claim, self.index)) and is_outdated(claim, entry, row)

    def _equal_in_value(self, claim: Mention, stated_scale: float | None) -> list[Entry]:
        """Return the figures that the claim is a fair way of writing, those that it names best first."""
        low, high = interval(claim)
        entries = self.index.between(low, high)
        if claim.figure.scale == 1:
            # A cell may be quoted as it is printed, with no claim to a scale or with the table's own.
            for scale in _PRINTED_SCALES:
                if not claim.figure.unit or claim.likely_scales or scale == stated_scale:
                    printed = self.index.between(low * scale, high * scale)
                    entries += [e for e in printed if e.mention.tabular and e.mention.figure.scale == scale]
        if len(entries) > 1:
            entries = [entry for entry in entries if unit_fault(claim, entry) != "kind"] or entries[:1]
        if len(entries) > _MOST_TRIED:  # too many to try, so the rows that it names go first
            named = (entry for row in self.index.rows_about(claim.terms) for entry in row.entries)
            entries += [entry for entry in named if low <= entry.mention.figure.value <= high]
            related = [entry for entry in entries if not claim.context.isdisjoint(entry.mention.context)]
            entries = related or entries
        if len(entries) > 1:
            entries.sort(key=lambda entry: -fit(claim, entry, self.index) - is_catalogued(entry))
        return entries[:_MOST_TRIED]

    def _within_bound(self, claim: Mention) -> Entry | None:
        """Return the figure that a round bound is true of, as "above 25" is of a P/E of 31."""
        for entry in self.index.between(0, 100):
            if crosses_threshold(claim, entry):
                return entry
        if not is_round(claim):
            return None
        value = claim.figure.value
        low, high = (value, 2 * value) if claim.hedge == "above" else (value / 2, value)
        for entry in self.index.between(low, high):
            if self._is_named(claim, entry) and self.fault(claim, entry) is None:
                return entry
        return None

    def _is_named(self, claim: Mention, entry: Entry) -> bool:
        shared = claim.focus & entry.mention.subjects
        if is_catalogued(entry) and shared - _TOO_WIDE_TO_NAME:
            return len(shared) > len(entry.mention.subjects) / 2 or "pe" in claim.focus
        return is_same_thing(claim, entry)

    def _diagnose(self, claim: Mention, faults: list[tuple[Fault, Entry]]) -> Finding:
        """Return the most telling reason why no source supports the claim."""
        for found, entry in faults:
            if found in CONTRADICTIONS and (claim.terms or len(self.index.rows) <= _FEW_ROWS):
                return blame(found, entry)
        if slipped := self._at_another_scale(claim):
            return Finding("contradicted", f"wrong scale: {slipped.item.id} has {slipped.shown}", slipped)
        if stated := self._stated_otherwise(claim):
            near = is_near_miss(claim, stated.value)
            reason = f"{'near miss' if near else 'wrong value'}: {stated.item.id} has {stated.shown}"
            return Finding("contradicted", reason, stated, near_miss=near)
        telling = [(found, entry) for found, entry in faults if found not in ("kind", "chance")] or faults
        return replace(blame(*telling[0]), verdict="unsupported", fault=None) if telling else NO_SOURCE

    def _at_another_scale(self, claim: Mention) -> Entry | None:
        """Return the figure that the claim would be, but for a slip such as millions for billions."""
        low, high = interval(claim)
        is_a_small_count = not claim.figure.unit and claim.figure.value <= 100
        if is_a_small_count or high - low >= _ROUGH * claim.figure.value:
            return None
        for slip in _SCALE_ERRORS:
            for entry in self.index.between(low * slip, high * slip)[:_MOST_TRIED]:
                comparable = _shares_subject(claim, entry) and not entry.mention.likely_scales
                if comparable and self.fault(claim, entry) is None:
                    return entry
        return None

    def _stated_otherwise(self, claim: Mention) -> Entry | None:
        """Return the nearest figure that a source gives for the same thing at the same time."""
        if claim.hedge:
            return None
        value = claim.figure.value
        named = [
            entry
            for _, row in named_rows(claim, self.index)[:_MOST_ROWS_TRIED]
            for entry in row.entries
            if is_same_thing(claim, entry) and not _may_be_worked_out(claim, entry)
        ]
        close = self.index.between(value * (1 - NEAR), value * (1 + NEAR))[:_MOST_TRIED]
        named += [
            entry for entry in close if is_near_miss(claim, entry.value) and _shares_subject(claim, entry)
        ]
        rivals = [
            entry
            for entry in named
            if entry.mention.moves == claim.moves
            and (entry.is_labelled or entry.mention.baseline == claim.baseline)
            and not _have_other_owners(claim, entry.mention)
            and (claim.figure.unit in (*MONEY, PERCENT) or claim.figure.unit == entry.mention.figure.unit)
            and self.fault(claim, entry) in (None, "direction")
        ]
        return min(rivals, key=lambda entry: abs(entry.mention.figure.value - value), default=None)

    def _miscounted(self, claim: Mention) -> Finding:
        """A small count in words is let pass, unless a source counts the same thing otherwise."""
        if claim.figure.value > 1 and not claim.figure.follows and claim.noun.endswith("s"):
            for entry in self.index.between(2, 12):
                source = entry.mention
                if source.noun == claim.noun and not source.figure.follows and is_same_thing(claim, entry):
                    return Finding("contradicted", f"wrong value: {entry.item.id} has {entry.shown}", entry)
        return NO_SOURCE


def _may_be_worked_out(claim: Mention, entry: Entry) -> bool:
    """Say whether a word such as "change" or "total" may make the claim another figure than the row's own."""
    return entry.mention.tabular and not claim.words & _WORKED_OUT <= entry.mention.words


def _have_other_owners(claim: Mention, source: Mention) -> bool:
    """Say whether each names a company, and not the same. That may be two names for one, but is no contradiction."""
    said, known = claim.owner, source.owner
    if not said or not known or not said.is_company or not known.is_company:
        return False
    return said.terms.isdisjoint(source.context) and known.terms.isdisjoint(claim.context)


def _shares_subject(claim: Mention, entry: Entry) -> bool:
    return bool(claim.terms & entry.mention.terms or claim.subjects & entry.mention.subjects)


def _support(entry: Entry) -> Finding:
    assumed = entry.mention.likely_scales and entry.mention.figure.scale > 1
    note = ", in a table that states no scale" if assumed else ""
    return Finding("supported", f"{entry.item.id} has {entry.shown}{note}", entry)
