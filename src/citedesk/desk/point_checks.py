"""This module holds one point to its sources, and reads each source once however many points cite it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from citedesk.checker import Checker, Item
from citedesk.desk.assignment import LEVELS, Citable
from citedesk.desk.assumptions import is_assumed
from citedesk.desk.companies import fiscal_names, other_names, own_names
from citedesk.desk.submissions import CheckedPoint, Problem
from citedesk.evidence.audit.exhibit_facts import exhibit_facts
from citedesk.evidence.audit.fiscal_names import FiscalNames
from citedesk.present.prose import fill_in
from citedesk.records.claims import CheckResult, Claim
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.runs import Point
from citedesk.text.formatting import one_line


class PointChecker:
    """A point checker checks points against the sources that one role was shown."""

    def __init__(
        self, sources: Mapping[str, Citable], items: Sequence[Item], checker: Checker, lang: str
    ) -> None:
        self.sources, self.items, self.checker, self._lang = sources, items, checker, lang
        self.facts = {key: source for key, source in sources.items() if isinstance(source, Fact)}

    def check(self, text: str, cites: Sequence[str], *, mend_citations: bool = True) -> CheckedPoint:
        """Return the point as it would be published, and what is wrong with its figures and citations.

        With `mend_citations`, a fact whose value the point gives rightly is cited for it.
        """
        text, cites = one_line(text), [key.strip("{}[] ") for key in cites]
        result = self.checker.check(text, self.usable(text, cites))
        if mend_citations and (forgotten := self.forgotten(text, cites, result, self.facts)):
            result = self.checker.check(text, [*self.usable(text, cites), *forgotten])
        found = self.as_checked(text, cites, result)
        if found.point.cites:
            return found
        return replace(
            found, problems=[*found.problems, Problem("citation", f"{text[:70]!r} cites nothing.")]
        )

    def usable(self, text: str, cites: Sequence[str]) -> list[str]:
        """Return the sources that a text may draw on: those that it cites, and the price levels that it names."""
        return [*cites, *(key for key in LEVELS if key in self.facts and key in text.lower())]

    def forgotten(
        self, text: str, cites: Sequence[str], result: CheckResult, among: Collection[str]
    ) -> list[str]:
        """Return those of some sources that would support the claims which nothing cited supports."""
        lacking = {c.start for c in result.claims if c.verdict == "unsupported" and c.kind != "citation"}
        if not lacking:
            return []
        claims = self.checker.check(text, [*self.usable(text, cites), *among]).claims
        mended = [claim for claim in claims if claim.start in lacking and claim.verdict == "supported"]
        return [key for claim in mended for key in _rests_on(claim) if key in among]

    def as_checked(self, text: str, cites: Sequence[str], result: CheckResult) -> CheckedPoint:
        """Return a text with its values filled in, and with the faults that the checker found in it."""
        problems = [
            Problem("citation", f"There is no source {key[:40]!r}.")
            for key in cites
            if key not in self.sources
        ]
        problems += [self._problem(claim, text) for claim in result.claims if claim.verdict != "supported"]
        cited = list(dict.fromkeys([*cites, *(key for claim in result.claims for key in _rests_on(claim))]))
        filled = fill_in(text, result.claims, self.facts, self._lang)
        point = Point(text=filled, draft=text, cites=cited, claims=result.claims, unchecked=result.unchecked)
        return CheckedPoint(point, cites, problems)

    def _problem(self, claim: Claim, text: str) -> Problem:
        message = f"{claim.text!r} in {text[:70]!r}: {claim.reason}."
        if claim.kind == "figure" and claim.source in self.facts:
            message += f" If you mean that fact, write {{{claim.source}}} and no digits."
        return Problem("citation" if claim.kind == "citation" else "figure", message)


class EvidenceReading:
    """This keeps the checker's reading of one stock's evidence, for all the drafts that are written from it."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._items: dict[str, Item] = {}
        self._checkers: dict[tuple[object, ...], PointChecker] = {}

    def checker_for(self, sources: Mapping[str, Citable], lang: str) -> PointChecker:
        """Return the checker of these sources, which are part of the evidence, the trader's levels or assumptions."""
        changing = (source for name, source in sources.items() if name in LEVELS or is_assumed(source))
        key = (lang, *sources, *changing)
        if key not in self._checkers:
            items = [self._item(name, source) for name, source in sources.items()]
            checker = Checker(items, about=self._about, others=self._others)
            self._checkers[key] = PointChecker(sources, items, checker, lang)
        return self._checkers[key]

    def _item(self, key: str, source: Citable) -> Item:
        if key in LEVELS:  # these change from draft to draft
            return Item.of(source)
        if is_assumed(source):
            return replace(Item.of(source), assumed=True)
        if key not in self._items:
            self._items[key] = self._read(source)
        return self._items[key]

    def _read(self, source: Citable) -> Item:
        """A figure from a statement answers to its fiscal name, and a peer's figure belongs to that peer."""
        if not isinstance(source, Fact) or source.topic != "fundamental":
            return Item.of(source)
        if peer := self._peers.get(source.id):
            return replace(Item.of(source), company=peer)
        from_a_statement = source.known_at.date() > source.period_end
        return replace(
            Item.of(source), period_name=self._fiscal_names.of(source.period) if from_a_statement else ""
        )

    @cached_property
    def _peers(self) -> dict[str, str]:
        """Return the symbol and the name of the peer that each cell of theirs is about."""
        named = {other.split()[0]: other for other in self._others}
        cells = exhibit_facts(self.evidence)
        return {
            fact.id: named.get(symbol, symbol) for symbol, fact in cells if symbol != self.evidence.ticker
        }

    @cached_property
    def _fiscal_names(self) -> FiscalNames:
        return fiscal_names(self.evidence)

    @cached_property
    def _about(self) -> str:
        return own_names(self.evidence)

    @cached_property
    def _others(self) -> list[str]:
        return other_names(self.evidence)


def _rests_on(claim: Claim) -> list[str]:
    operands = claim.calculation.operands if claim.calculation else []
    return [claim.source, *operands] if claim.source else operands
