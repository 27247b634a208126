"""This module checks the calculated figures of a Markdown report, by working their formulas out again.

A report shows such a figure as `[*5.9%*](#calculation_1 "= close / sma_50 - 1")`, and lists its arithmetic.
"""

import re
from collections.abc import Callable, Mapping

from citedesk.checker.formulas.calculation import operands_of
from citedesk.checker.formulas.syntax import FormulaError
from citedesk.checker.formulas.working import with_values
from citedesk.i18n.languages import ENGLISH, translated_languages
from citedesk.records.claims import CheckResult, Claim
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_calculated, one_line

_FIGURE = r'\[\*(?P<figure>[^*\]\n]{1,80})\*\]\(#calculation_\d+ "= (?P<linked>[^"{}\n]{1,400})"\)'
_WORKING = r'<a id="calculation_\d+"></a>(?P<working>[^`\n]{1,900}) \(`(?P<listed>[^`{}\n]{1,400})`\)'
_CALCULATED = re.compile(f"{_FIGURE}|{_WORKING}")
_PROPOSED = {"entry", "stop", "target"}


def check_report(text: str, facts: Mapping[str, Fact], check: Callable[[str], CheckResult]) -> CheckResult:
    """Run `check` on the text with each formula back in its figure's place, and hold each figure to its result.

    A figure that rests on a trader's proposed level is left unchecked, since no data has that level.
    """
    restored: dict[int, re.Match[str]] = {}
    unchecked = []

    def restore(found: re.Match[str]) -> str:
        formula = found["linked"] or found["listed"]
        if _uses_a_proposal(formula, facts):
            unchecked.append(f"{_shown(found)} ({one_line(formula)})")
            return " " * len(found[0])
        restored[found.start()] = found
        return f"{{={formula.ljust(min(len(found[0]) - 3, 400))}}}".ljust(len(found[0]))

    plain = _CALCULATED.sub(restore, text)  # it has the same length, so the claims' positions hold
    result = check(plain)
    claims = [
        _held_to_its_text(claim, restored[start], facts)
        if (start := claim.start + claim.text.find("{")) in restored and claim.kind == "formula"
        else claim
        for claim in result.claims
    ]
    for sentence in result.unchecked:
        for found in restored.values():
            sentence = sentence.replace(one_line(plain[found.start() : found.end()]), _shown(found))
        unchecked.append(sentence)
    return result.model_copy(update={"claims": claims, "unchecked": unchecked})


def _uses_a_proposal(formula: str, facts: Mapping[str, Fact]) -> bool:
    try:
        missing = set(operands_of(formula)) - facts.keys()
    except FormulaError:
        return False  # the checker gives the reason
    return bool(missing) and missing <= _PROPOSED


def _shown(found: re.Match[str]) -> str:
    return re.sub(r"[\\*]", "", found["figure"] or found["working"])


def _held_to_its_text(claim: Claim, found: re.Match[str], facts: Mapping[str, Fact]) -> Claim:
    """Return the formula's claim as one about the text that the report shows."""
    start, end = found.span("figure" if found["figure"] else "working")
    claim = claim.model_copy(update={"text": found.string[start:end], "start": start, "end": end})
    calculation = claim.calculation
    if calculation is None or claim.verdict != "supported":
        return claim
    expected = []
    for lang in (ENGLISH, *translated_languages()):
        result = format_calculated(calculation.value, calculation.unit, lang)
        if found["figure"]:
            expected.append(result.removeprefix("−") if claim.unsigned else result)
        else:
            expected.append(
                "".join(text for text, _ in with_values(calculation, facts, lang)) + f" = {result}"
            )
    if _shown(found) in expected:
        return claim
    reason = f"wrong value: {calculation.formula} gives {expected[0]}"
    return claim.model_copy(update={"verdict": "contradicted", "reason": reason})
