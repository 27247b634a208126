"""This module checks the figures that code fills in: placeholders such as `{close}`, and formulas."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

from citedesk.checker.amounts import unit_fault
from citedesk.checker.catalogued import is_about_another, is_known_by_subject
from citedesk.checker.findings import Fault, Finding, blame
from citedesk.checker.formulas import FORMULA, FormulaError, calculate, is_change
from citedesk.checker.matching import Matcher
from citedesk.checker.signs import sign_fault
from citedesk.checker.sources import Entry, Item
from citedesk.checker.what import contrasts
from citedesk.checker.when import time_fault
from citedesk.records.claims import Calculation, Claim
from citedesk.records.evidence import Fact
from citedesk.text.figures import MULTIPLE, PERCENT, POINTS
from citedesk.text.formatting import format_value, scale_of
from citedesk.text.mentions import Mention
from citedesk.text.sentences import Passage
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import RELATIVE

_BRACE = re.compile(r"\{[^{}]{0,60}\}?|\}")
_SIZE_OF_A_FALL = re.compile(r"1 ?- ?\S+ ?/ ?\S+|\((\w+) ?- ?\w+\) ?/ ?\1|\w+ ?- ?close")
_A_DIFFERENCE = re.compile(r"\w+ - \w+")
_ENDS_A_REFERENCE = frozenset("and against but while of".split())
_MALFORMED = "not a placeholder: write one as {fact_id}, or a formula as {= a / b - 1}"
_IN_A_TABLE = "in a table, a placeholder or a formula must be alone in a cell below the headings"
_PREFIXES = "$€£¥+-−"


@dataclass(frozen=True)
class Formula:
    """A formula is a `{= ...}` in a text, with its value or the reason why it has none."""

    start: int
    calculation: Calculation | None
    error: str = ""


def work_out_formulas(text: str, facts: Mapping[str, Fact]) -> tuple[str, dict[str, Formula]]:
    """Return the text with a placeholder of the same length for each formula, and the formulas by those ids."""
    formulas: dict[str, Formula] = {}
    pieces, position = [], 0
    for match in FORMULA.finditer(text):
        start = match.start()
        if start > position and text[start - 1] in _PREFIXES:
            start -= 1
        slot = f"={chr(0x4E00 + len(formulas) % 20_000)}"  # one letter, so that the shortest formula has room
        try:
            formulas[slot] = Formula(start, calculate(match["formula"], facts))
        except FormulaError as error:
            formulas[slot] = Formula(start, None, str(error))
        stand_in = f"{text[start : match.start()]}{{{slot}}}"
        pieces += [text[position:start], stand_in.rjust(match.end() - start)[start - match.end() :]]
        position = match.end()
    return "".join([*pieces, text[position:]]), formulas


def check_formula(claim: Mention, formula: Formula, items: Mapping[str, Item], matcher: Matcher) -> Finding:
    """Return the verdict on a formula, whose value must have the unit and the direction that its words give it."""
    calculation = formula.calculation
    if calculation is None:
        return Finding("unsupported", formula.error, kind="formula")
    operands = [items[key.lower()].entries[0] for key in calculation.operands]
    entry = operands[0]
    if all(matcher.companies.fault(claim, operand, matcher.index) for operand in operands):
        return blame("owner", entry, "formula")
    shown = format_value(calculation.value, calculation.unit)
    written, unit = claim.figure.unit, calculation.unit
    if claim.figure.scale not in (1, scale_of(calculation.value)):
        return Finding("contradicted", f"wrong scale: it comes to {shown}", entry, "formula")
    if written and (written in (PERCENT, POINTS) or unit in (PERCENT, POINTS)) and written != unit:
        return Finding("contradicted", f"wrong unit: it comes to {shown}", entry, "formula")
    sign = claim.figure.sign or (claim.sign if claim.asserts_sign else 0)
    if claim.moves and sign > 0 and claim.noun not in RELATIVE and not _may_be_a_change(calculation):
        reason = f"it comes to {shown}, a level and not the size of a change"
        return Finding("contradicted", reason, entry, "formula")
    if _goes_against(sign, calculation) and not _is_measured_from_its_first(claim, calculation, operands):
        return Finding("contradicted", f"wrong direction or sign: it comes to {shown}", entry, "formula")
    return Finding("supported", f"{calculation.formula} comes to {shown}", entry, "formula")


def _is_measured_from_its_first(claim: Mention, calculation: Calculation, operands: list[Entry]) -> bool:
    """Say whether a difference is given the other way round, as in "the stop is {= close - stop} below the close"."""
    if not _A_DIFFERENCE.fullmatch(calculation.formula) or claim.noun not in RELATIVE:
        return False
    reference = list(takewhile(lambda word: word not in _ENDS_A_REFERENCE, claim.after[1:4]))
    named, first, second = (
        terms_in(" ".join(reference)),
        operands[0].mention.terms,
        operands[-1].mention.terms,
    )
    return reference[:1] == ["it"] or (bool(named & first) and named.isdisjoint(second - first))


def _may_be_a_change(calculation: Calculation) -> bool:
    return is_change(calculation) or "-" in calculation.formula or calculation.unit == MULTIPLE


def _goes_against(sign: int, calculation: Calculation) -> bool:
    """Say whether the words' direction is untrue of the result. `1 - a / b` gives the size of a fall."""
    if sign < 0 and calculation.formula.startswith("abs("):
        return False
    if sign < 0 and _SIZE_OF_A_FALL.fullmatch(calculation.formula):
        return calculation.value < 0
    return sign * calculation.value < 0


def check_placeholder(claim: Mention, item: Item | None, matcher: Matcher) -> Finding:
    """Return the verdict on a placeholder, whose fact must be what its words say that it is."""
    if item is None or item.fact is None:
        return Finding("unsupported", "no fact has this id", kind="placeholder")
    entry = item.entries[0]
    if claim.figure.scale not in (1, scale_of(item.fact.value)):
        return Finding("contradicted", f"wrong scale: {item.id} is {entry.shown}", entry, "placeholder")
    if found := _fault(claim, entry, matcher):
        return blame(found, entry, "placeholder")
    return Finding("supported", f"{item.id} is {entry.shown}", entry, "placeholder")


def _fault(claim: Mention, entry: Entry, matcher: Matcher) -> Fault | None:
    if claim.figure.unit and (found := unit_fault(claim, entry)):
        return found
    if entry.item.assumed:
        return sign_fault(claim, entry)
    if found := matcher.counted(sign_fault(claim, entry)) or matcher.companies.fault(
        claim, entry, matcher.index
    ):
        return found
    if is_about_another(claim, entry) if is_known_by_subject(entry) else contrasts(claim, entry.mention):
        return "subject"
    return matcher.counted(time_fault(claim, entry))


def stray_braces(text: str, claims: list[Claim], tables: list[Passage]) -> list[Claim]:
    """Return a claim for whatever was meant for a placeholder and cannot be read as one."""
    covered = {at for claim in claims if "{" in claim.text for at in range(claim.start, claim.end)}
    in_tables = {m.start() for table in tables for m in _BRACE.finditer(text, table.start, table.end)}
    return [
        Claim(
            text=match[0],
            start=match.start(),
            end=match.end(),
            verdict="unsupported",
            reason=_IN_A_TABLE if match.start() in in_tables else _MALFORMED,
            kind="placeholder",
        )
        for match in _BRACE.finditer(text)
        if match.start() not in covered
    ]
