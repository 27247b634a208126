"""This module gives a verdict on every figure of a text: from a source, from its rows, or from the text's own sums."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citedesk.checker.arithmetic import (
    MOST_OPERANDS,
    Operand,
    derivation,
    invites_arithmetic,
    out_of_order,
    runs_against,
)
from citedesk.checker.derived import derive
from citedesk.checker.findings import Finding
from citedesk.checker.matching import NO_SOURCE
from citedesk.checker.originals import altered_figures
from citedesk.checker.own_results import OwnResults
from citedesk.checker.signs import denies
from citedesk.checker.statements import Sentence
from citedesk.checker.worked_steps import Step, has_arithmetic, read_steps
from citedesk.records.claims import Verdict
from citedesk.text.figures import Figure
from citedesk.text.mentions import Mention

_STATED_SCALE = re.compile(r"\bin\s(?:\S{1,4}\s)?(thousand|million|billion)s\b", re.I)
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_CARRIED_OVER = 2
"""A sentence may calculate with this many of the figures before it."""
_NO_OPERAND = Finding("unsupported", "it is worked out from a figure that has no source", kind="derived")
_WRONG_WAY = Finding(
    "contradicted", "wrong direction: the figures beside it go the other way", fault="direction"
)


@dataclass(eq=False)
class Checked:
    """This is one figure of the text, with the verdict on it so far."""

    mention: Mention
    sentence: Sentence
    finding: Finding = NO_SOURCE
    is_constant: bool = False
    """It is part of a formula, as the 100 of a percentage is, and so it is no claim."""
    in_step: bool = False
    """Its verdict is that on the worked step which leads to it."""

    @property
    def operand(self) -> Operand | None:
        """Return it as something that the text may calculate with, if it passed."""
        finding = self.finding
        if not finding.supported or finding.entry is None:
            return None
        if self.mention.figure.soft or finding.kind == "formula":
            return None
        entry = finding.entry if finding.kind != "derived" else replace(finding.entry, mention=self.mention)
        return Operand(self.mention, entry)


class FigureCheck:
    """This checks the figures of one text. What an earlier or a later line works out, another may restate."""

    def __init__(self, text: str, figures: Sequence[Sequence[Checked]], *, is_our_own: bool) -> None:
        """`figures` has those of each sentence. Placeholders and formulas have their verdicts already.

        A text that we will publish has to give every amount its scale, and to round its results rightly.
        """
        self._is_our_own = is_our_own
        self._text, self._figures = text, figures
        stated = _STATED_SCALE.search(text)
        self._stated_scale = _SCALES[stated[1].lower()] if stated else None
        self._own = OwnResults(is_our_own=is_our_own)

    def run(self) -> None:
        """Give every figure its verdict."""
        steps = self._steps() if has_arithmetic(self._text) else {}
        everything = [checked for sentence in self._figures for checked in sentence]
        for checked in everything:
            if not checked.mention.figure.slot and not checked.is_constant:
                checked.finding = checked.sentence.matcher.find(checked.mention, self._stated_scale)
        if not self._is_our_own:
            self._accept_as_printed([c for c in everything if _is_open(c) and c.mention.figure.scale == 1])
        earlier: list[Operand] = []
        for sentence in self._figures:
            earlier = [*earlier, *self._check_arithmetic(sentence, earlier)][-_CARRIED_OVER:]
            for checked in sentence:
                for step, operands, results in steps.get(checked, ()):
                    self._check_step(step, operands, results)
                is_refuted = checked.finding.verdict == "contradicted" and not checked.finding.fault
                if _may_follow(checked) and not is_refuted:
                    checked.finding = self._own.combined(checked.mention) or checked.finding
                self._own.add(checked.mention, checked.finding)
        for checked in filter(_may_follow, everything):  # a text often gives its result before its working
            found = self._own.restated(checked.mention) or self._own.bounded(checked.mention)
            checked.finding = found or checked.finding
        for sentence in filter(None, self._figures):
            altered = altered_figures(sentence[0].sentence)
            for place, finding in altered.items():
                if sentence[place].finding.verdict != "contradicted":
                    sentence[place].finding = finding

    def _accept_as_printed(self, failed: list[Checked]) -> None:
        """Pass the amounts of a text that gives several as their table prints them, as a filing's own notes do."""
        for scale in _SCALES.values() if len(failed) > 1 else ():
            retried = {checked: checked.sentence.matcher.find(checked.mention, scale) for checked in failed}
            passed = {checked: found for checked, found in retried.items() if found.supported}
            if len({checked.mention.figure.value for checked in passed}) > 1:
                for checked, found in passed.items():
                    reason = f"{found.reason}, whose scale the text leaves unsaid"
                    checked.finding = replace(found, reason=reason)
                return

    def _steps(self) -> dict[Checked, list[tuple[Step, list[Checked], list[Checked]]]]:
        """Return the text's worked steps, each under its last figure, and mark their constants."""
        placed: dict[Figure, Checked] = {}
        for checked in (checked for sentence in self._figures for checked in sentence):
            figure, offset = checked.mention.figure, checked.sentence.passage.start
            if not figure.slot and not checked.mention.tabular:
                placed[replace(figure, start=figure.start + offset, end=figure.end + offset)] = checked
        steps: dict[Checked, list[tuple[Step, list[Checked], list[Checked]]]] = {}
        for step in read_steps(self._text, sorted(placed, key=lambda figure: figure.start)):
            for figure in step.constants:
                placed[figure].is_constant = True
            operands, results = [placed[f] for f in step.operands], [placed[f] for f in step.results]
            if last := max([*step.operands, *step.results], key=lambda figure: figure.start, default=None):
                steps.setdefault(placed[last], []).append((step, operands, results))
        return steps

    def _check_step(self, step: Step, operands: list[Checked], results: list[Checked]) -> None:
        for operand in operands:
            if not operand.finding.supported:
                restated = self._own.restated(operand.mention, as_operand=True)
                found = restated or operand.sentence.matcher.find_operand(operand.mention)
                operand.finding = found if found.supported else operand.finding
        if step.value is None or not operands:
            return
        if all(operand.mention.figure.value in (1, 100) for operand in operands):
            for operand in operands:  # "subtract 1 and multiply by 100" works on an earlier result
                operand.is_constant = True
            return
        finding = self._verdict_on(step, operands)
        for result in results:
            if not result.finding.supported or finding.verdict == "contradicted":
                result.finding, result.in_step = finding, True
            self._own.add(result.mention, result.finding)

    def _verdict_on(self, step: Step, operands: list[Checked]) -> Finding:
        if not all(operand.finding.supported for operand in operands):
            return _NO_OPERAND
        entry = next((operand.finding.entry for operand in operands if operand.finding.entry), None)
        if step.holds:
            return Finding("supported", "the step that leads to it holds", entry, "derived")
        fault = "near miss" if step.near_miss else "wrong arithmetic"
        reason = f"{fault}: the step comes to {step.value:,.6g}"
        # People and models often cut a result's digits off where they should round.
        passes = step.near_miss and not self._is_our_own
        verdict: Verdict = "supported" if passes else "contradicted"
        return Finding(verdict, reason, entry, "derived", near_miss=step.near_miss)

    def _check_arithmetic(self, sentence: Sequence[Checked], earlier: list[Operand]) -> list[Operand]:
        """Check what a sentence works out from figures that it states or names, and return its sourced figures."""
        for checked in sentence:
            if _is_open(checked):
                found = _from_rows(checked)
                if found and (found.supported or checked.finding.verdict == "unsupported"):
                    checked.finding = found
            elif (entry := checked.finding.entry) and entry.mention.tabular and entry.mention.moves:
                # A column of changes may be printed without signs, or by their effect on profit. Its row decides.
                found = _from_rows(checked)
                if found and found.fault == "direction":
                    checked.finding = found
        own = [operand for checked in sentence if (operand := checked.operand)]
        if not sentence or sentence[0].mention.tabular:
            return own
        places = [operand.mention.figure.start for operand in own]
        for checked in sentence:
            mention, operand = checked.mention, checked.operand
            first = max(bisect_left(places, mention.figure.start) - MOST_OPERANDS // 2, 0)
            near = own[first : first + MOST_OPERANDS]
            if _is_open(checked):
                goes_on = self._own.may_lead_to(mention, *(other.mention for other in earlier))
                operands = [*earlier, *near] if len(near) < 2 and goes_on else near
                checked.finding = _from_operands(mention, operands, checked.finding)
            elif operand and _goes_the_wrong_way(checked, operand, near):
                checked.finding = _WRONG_WAY
        return own


def _is_open(checked: Checked) -> bool:
    """Say whether a figure is a claim that nothing has supported yet."""
    figure = checked.mention.figure
    return not checked.finding.supported and not figure.slot and not figure.soft and not checked.is_constant


def _may_follow(checked: Checked) -> bool:
    """Say whether a figure that failed may yet follow from the text's other figures."""
    return _is_open(checked) and not checked.in_step and checked.finding.fault not in ("direction", "denied")


def _goes_the_wrong_way(checked: Checked, operand: Operand, near: list[Operand]) -> bool:
    """Say whether the figures beside a figure belie its direction, unless a source states that very change."""
    is_stated = operand.entry.mention.moves and checked.finding.kind != "derived"
    return out_of_order(operand, near) or (not is_stated and runs_against(checked.mention, near))


def _from_rows(checked: Checked) -> Finding | None:
    sentence = checked.sentence
    return derive(checked.mention, sentence.passage, sentence.text, sentence.matcher)


def _from_operands(claim: Mention, operands: list[Operand], finding: Finding) -> Finding:
    # A sum has no direction of its own, so it cannot outweigh a source that gives the other one.
    directed = invites_arithmetic(claim, operands) or finding.fault != "direction"
    if operands and denies(claim, operands[0].mention):
        return finding
    if directed and (found := derivation(claim, operands)):
        return Finding("supported", f"the {found[0]} of figures stated with it", found[1].entry, "derived")
    same_thing = all(claim.terms == operand.mention.terms for operand in operands)
    if same_thing and invites_arithmetic(claim, operands):
        return Finding("contradicted", "wrong arithmetic: it does not follow from the figures beside it")
    return finding
