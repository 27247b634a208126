"""This module works out the measures that statements seldom print, such as working capital and free cash flow."""

from collections.abc import Iterator
from dataclasses import replace

from citedesk.checker.amounts import unit_fault
from citedesk.checker.derived.results import Result, current_ones, same_time
from citedesk.checker.index import Row
from citedesk.checker.matching import Matcher
from citedesk.checker.what import best_rows
from citedesk.text.mentions import Mention
from citedesk.text.terms import Terms, terms_in

_DEFINITIONS = [
    (terms_in(name), terms_in(first), sign, terms_in(second))
    for name, first, sign, second in (
        ("working capital", "current assets", -1, "current liabilities"),
        ("free cash flow", "cash operating", -1, "capex"),
        ("gross profit", "revenue", -1, "cost of sales"),
        ("EBITDA", "operating income", 1, "depreciation"),
        ("debt", "long-term debt", 1, "current debt"),
        ("debt", "long-term debt", 1, "short-term debt"),
    )
]
"""Each has the terms that name it, and two rows, of which the second is added or taken off by its size."""


def defined_amounts(claim: Mention, matcher: Matcher) -> Iterator[Result]:
    """Yield the amounts that a claim's measure is defined to be."""
    for name, first, sign, second in _DEFINITIONS:
        if claim.moves or not name <= claim.terms:
            continue
        for row in _rows(claim, first, matcher):
            for one in current_ones(claim, row.entries, matcher):
                parts = (
                    e for other in _rows(claim, second, matcher) for e in other.entries if same_time(one, e)
                )
                for part in parts if unit_fault(claim, one) is None else ():
                    total = one.value + sign * abs(part.value)
                    if total * claim.direction >= 0:
                        yield Result("sum" if sign > 0 else "difference", total, (one, part))


def _rows(claim: Mention, terms: Terms, matcher: Matcher) -> list[Row]:
    rows = best_rows(replace(claim, terms=terms, context=terms, before=(), owner=None), matcher.index)
    return [row for row in rows if row.entries[0].is_labelled and terms & row.terms][:2]
