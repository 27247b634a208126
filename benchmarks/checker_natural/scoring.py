"""What the checker says of some cases, beside what matching digits says."""

import math
import re
from itertools import groupby
from typing import NamedTuple

from benchmarks.checker_natural.cases import Case
from benchmarks.measure import Row
from citedesk.checker import Checker, Item
from citedesk.records.claims import CheckResult

TARGETS = {
    "tatqa and filings": (90, 93, None),
    "financebench-oracle": (70, None, 5),
    "findver-ie": (88, 55, None),
    "analyst": (92, 70, None),
}
"""These are the least percentages of true texts accepted and false ones caught, and the most called contradicted."""


class Outcome(NamedTuple):
    case: Case
    result: CheckResult
    digits_match: bool
    """This is the usual check: each number in the text is somewhere in the source."""

    @property
    def is_right(self):
        return self.result.ok == self.case.is_true


def numbers_in(text):
    return set(re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")))


def checker_of(source):
    return Checker([Item("the source", source)], by_id=False)


def against_sources(cases):
    outcomes = []
    for source, sharing in groupby(cases, lambda case: case.source):
        checker, numbers = checker_of(source), numbers_in(source)
        outcomes += [
            Outcome(case, checker.check(case.text), numbers_in(case.text) <= numbers) for case in sharing
        ]
    return outcomes


def summary(group, half, outcomes):
    """Yield the shares of true texts accepted, of false ones caught, and of true ones called contradicted."""
    least_accepted, least_caught, most_contradicted = TARGETS.get(group, (None, None, None))
    true = [outcome for outcome in outcomes if outcome.case.is_true]
    false = [outcome for outcome in outcomes if not outcome.case.is_true]
    yield share_right(f"{group}, {half}: true accepted", true, least_accepted)
    if false:
        yield share_right(f"{group}, {half}: false caught", false, least_caught)
    contradicted = [
        any(claim.verdict == "contradicted" for claim in outcome.result.claims) for outcome in true
    ]
    yield Row(
        f"{group}, {half}: true called contradicted", percent(contradicted), "%", most=most_contradicted
    )


def by_kind(group, half, outcomes):
    for is_true, kind in sorted({(outcome.case.is_true, outcome.case.kind) for outcome in outcomes}):
        if kind:
            alike = [
                outcome
                for outcome in outcomes
                if (outcome.case.is_true, outcome.case.kind) == (is_true, kind)
            ]
            yield share_right(f"{group}, {half}: {'accepted' if is_true else 'caught'}, {kind}", alike)


def share_right(name, outcomes, least=None):
    digits = percent([outcome.digits_match == outcome.case.is_true for outcome in outcomes])
    ours = percent([outcome.is_right for outcome in outcomes])
    return Row(
        f"{name} (of {len(outcomes):,})", ours, "%", least=least, baseline=Row("matching digits", digits, "%")
    )


def percent(flags):
    """Return the share that is true. With no cases it is not a number, which meets no target."""
    return 100 * sum(flags) / len(flags) if flags else math.nan
