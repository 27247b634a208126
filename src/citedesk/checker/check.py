"""This module gives a verdict on each claim in a text, and lists the sentences that nothing checked."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property

from citedesk.checker import citations
from citedesk.checker.exemptions import is_convention, is_writers_own
from citedesk.checker.figures import Checked, FigureCheck
from citedesk.checker.findings import Fault, Finding
from citedesk.checker.index import Index
from citedesk.checker.matching import Matcher
from citedesk.checker.memo import Memo
from citedesk.checker.placeholders import (
    Formula,
    check_formula,
    check_placeholder,
    stray_braces,
    work_out_formulas,
)
from citedesk.checker.relations import false_comparisons
from citedesk.checker.sources import Item
from citedesk.checker.statements import Sentence, Statement, check_statements
from citedesk.checker.unchecked import asserts_more
from citedesk.checker.who import Companies
from citedesk.checker.worked_steps import blank_latex
from citedesk.records.claims import CheckResult, Claim
from citedesk.records.evidence import Fact
from citedesk.text.figures import PERCENT
from citedesk.text.formatting import one_line
from citedesk.text.reader import read
from citedesk.text.sentences import Passage

_MOST_MATCHERS = 256


class Checker:
    """A checker holds texts to a fixed set of sources.

    With `by_id`, the sources are an evidence pack: a text may cite them by id, and an id or a publisher that
    the pack lacks is a false citation. `about` has the symbol and the names of the company that the texts are
    about, and each of `others` those of another. With `allow_proposals`, a writer's own stop, target or
    threshold is left unchecked, and is not a figure that needs a source.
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
        self._all, others = list(items), list(others)
        self._by_id, self._allow_proposals = by_id, allow_proposals
        self._companies = Companies(about, others)
        self._about = f"{about} {' '.join(i.fact.label for i in self._all if i.fact)}".casefold()
        self._others = " ".join(others).casefold()
        self._items = {name.lower(): item for item in self._all for name in item.aliases}
        self._items |= {item.id.lower(): item for item in self._all}
        self._percent = {item.id for item in self._all if item.fact and item.fact.unit == PERCENT}
        self._matchers: Memo[frozenset[Item], Matcher] = Memo(_MOST_MATCHERS)
        self._overlooked = frozenset[Fault]()
        self._lenient: dict[frozenset[Fault], Checker] = {}

    def overlooking(self, *faults: Fault) -> "Checker":
        """Return a checker that lets these faults pass in what a text cites.

        A match by `chance` is overlooked only for a story's figure that was copied with its decimals.
        """
        overlooked = frozenset(faults)
        if overlooked not in self._lenient:
            other = self._lenient[overlooked] = copy(self)
            other._overlooked, other._matchers = overlooked, Memo(_MOST_MATCHERS)
        return self._lenient[overlooked]

    @cached_property
    def _everything(self) -> Matcher:
        return Matcher(Index(self._all), self._companies)

    @cached_property
    def _facts(self) -> dict[str, Fact]:
        return {name: item.fact for item in self._all if item.fact for name in (*item.aliases, item.id)}

    def check(self, text: str, cites: Collection[str] | None = None) -> CheckResult:
        """Return a verdict on each claim. Figures must come from `cites` or from what their own sentence cites.

        With `cites` None, a sentence that cites nothing may draw on any source.
        """
        claims = list(citations.references(text, self._items)) if self._by_id else []
        cited = [claim.source for claim in claims if claim.source]
        standing = None if cites is None else self._known([*cites, *cited])
        plain, formulas = work_out_formulas(text, self._facts) if self._by_id or self._facts else (text, {})
        percent = self._percent | {
            slot
            for slot, formula in formulas.items()
            if formula.calculation and formula.calculation.unit == PERCENT
        }
        passages = list(read(blank_latex(_without(plain, claims)), percent))
        sentences = list(self._sentences(plain, passages, claims, standing))
        figures = [self._figures_of(sentence, formulas) for sentence in sentences]
        is_our_own = self._by_id or bool(self._facts)
        FigureCheck(plain, figures, is_our_own=is_our_own).run()

        unchecked, previous = [], ""
        for sentence, own in zip(sentences, figures, strict=True):
            kept, exempt = self._without_exemptions(own, previous)
            statements = self._statements(sentence, own)
            claims += (self._figure_claim(text, checked, formulas) for checked in kept)
            claims += (_statement_claim(text, sentence.passage, found) for found in statements)
            # A step shows that its sum is right, and not that its result is what the words call it.
            is_renamed = is_our_own and any(checked.in_step and checked.finding.supported for checked in own)
            if (
                exempt
                or is_renamed
                or asserts_more(sentence, [checked.mention for checked in kept], statements)
            ):
                unchecked.append(one_line(text[sentence.passage.start : sentence.passage.end]))
            previous = sentence.text
        usable = self._all if standing is None else standing
        claims += citations.outside_sources(text, usable, self._about, self._others, named=self._by_id)
        if self._by_id:
            claims += stray_braces(text, claims, [passage for passage in passages if not passage.clauses])
        return CheckResult(claims=sorted(claims, key=lambda claim: claim.start), unchecked=unchecked)

    def _sentences(
        self, text: str, passages: list[Passage], cited: list[Claim], standing: frozenset[Item] | None
    ) -> Iterator[Sentence]:
        """Yield each passage with the sources that it may use."""
        inline = [(claim.start, claim.source) for claim in cited if claim.source]
        starts = [start for start, _ in inline]
        previous = None
        for passage in passages:
            own = inline[bisect_left(starts, passage.start) : bisect_left(starts, passage.end)]
            filled = self._known(mention.figure.slot for mention in passage.mentions if mention.figure.slot)
            if standing is None and not own:
                matcher = self._everything
            else:
                items = self._known(source for _, source in own) if standing is None else standing
                matcher = self._matcher(items if filled <= items else items | filled)
            if previous and passage.mentions and not passage.terms and passage.clauses:
                # "The increase was $5 million" goes on from the sentence before.
                for mention in passage.mentions:
                    mention.context = previous.terms
            yield Sentence(text[passage.start : passage.end], passage, matcher)
            previous = passage

    def _matcher(self, items: frozenset[Item]) -> Matcher:
        def build() -> Matcher:
            index = Index(sorted(items, key=lambda item: item.id.lower()))
            return Matcher(index, self._companies, self._overlooked)

        return self._matchers.get(items, build)

    def _known(self, ids: Iterable[str]) -> frozenset[Item]:
        return frozenset(self._items[key] for key in map(str.lower, ids) if key in self._items)

    def _figures_of(self, sentence: Sentence, formulas: dict[str, Formula]) -> list[Checked]:
        """Return the sentence's figures, with the verdicts on those that code fills in."""
        figures = []
        for mention in sentence.passage.mentions:
            checked, slot = Checked(mention, sentence), mention.figure.slot
            item = self._items.get(slot.lower()) if slot else None
            if slot in formulas:
                checked.finding = check_formula(mention, formulas[slot], self._items, sentence.matcher)
            elif item and not item.fact:  # "{n1}" for "[n1]"
                checked.finding = Finding("supported", "the source exists", kind="citation")
            elif slot and (self._by_id or self._facts):
                checked.finding = check_placeholder(mention, item, sentence.matcher)
            elif slot:
                continue
            figures.append(checked)
        return figures

    def _without_exemptions(self, figures: list[Checked], previous: str) -> tuple[list[Checked], bool]:
        """Return the figures that are claims, and whether any other is one that the writer chose."""
        kept, chosen = [], False
        for checked in figures:
            mention, finding, sentence = checked.mention, checked.finding, checked.sentence.text
            is_name_or_count = mention.figure.soft and (
                mention.figure.follows or finding.verdict == "unsupported"
            )
            if checked.is_constant or is_name_or_count:
                continue
            if not finding.supported and not mention.figure.slot and not mention.tabular:
                if is_convention(mention, sentence, previous):
                    continue
                if self._allow_proposals and is_writers_own(mention, sentence):
                    chosen = True
                    continue
            kept.append(checked)
        return kept, chosen

    def _statements(self, sentence: Sentence, figures: list[Checked]) -> list[Statement]:
        if not sentence.passage.clauses:
            return []
        operands = [operand for checked in figures if (operand := checked.operand)]
        found = {
            start: Statement(start, end, Finding("contradicted", reason, kind="statement"))
            for (start, end), reason in false_comparisons(sentence.text, operands)
        }
        for statement in check_statements(sentence):
            found.setdefault(statement.start, statement)
        return list(found.values())

    def _figure_claim(self, text: str, checked: Checked, formulas: dict[str, Formula]) -> Claim:
        figure, finding, offset = checked.mention.figure, checked.finding, checked.sentence.passage.start
        start, end = offset + figure.start, offset + figure.end
        formula = formulas.get(figure.slot or "")
        if formula:
            start = min(start, formula.start)
        if figure.slot and figure.unit == "days":  # the value is written without its unit
            end = text.rindex("}", start, end) + 1
        if figure.slot and finding.kind == "citation":
            return citations.reference(text, start, end, self._items[figure.slot.lower()])
        if not finding.supported and not figure.slot and checked.sentence.matcher is not self._everything:
            elsewhere = self._everything.find(checked.mention)
            if elsewhere.supported and elsewhere.entry:
                reason = f"it is in {elsewhere.entry.item.id}, which is not cited"
                finding = replace(elsewhere, verdict="unsupported", reason=reason)
        return Claim(
            text=text[start:end],
            start=start,
            end=end,
            verdict=finding.verdict,
            reason=finding.reason,
            source=finding.entry.item.id if finding.entry else None,
            kind=finding.kind,
            unsigned=bool(figure.slot and checked.mention.sign < 0),
            near_miss=finding.near_miss,
            calculation=formula.calculation if formula else None,
        )


def _without(text: str, references: list[Claim]) -> str:
    """Return the text with its cited ids blanked, since their digits are no figures and their letters no words."""
    pieces, position = [], 0
    for claim in references:
        if claim.start >= position:
            pieces += [text[position : claim.start], _blanked(claim.text)]
            position = claim.end
    return "".join([*pieces, text[position:]])


def _blanked(reference: str) -> str:
    return "".join(char if char in "[]" else " " for char in reference)


def _statement_claim(text: str, passage: Passage, statement: Statement) -> Claim:
    words = text[passage.start + statement.start : passage.start + statement.end]
    start = passage.start + statement.start + len(words) - len(words.lstrip(" \n,;("))
    words, finding = words.strip(" \n,;(").rstrip(" \n."), statement.finding
    return Claim(
        text=words,
        start=start,
        end=start + len(words),
        verdict=finding.verdict,
        reason=finding.reason,
        source=finding.entry.item.id if finding.entry else statement.source,
        kind=finding.kind,
    )
