"""This module fills in a checked text's placeholders and formulas, and ties each figure to its source."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from citedesk.records.claims import Calculation, Claim
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_calculated, format_value


class Segment(NamedTuple):
    """A segment is a stretch of text, with the id of its source if it is a figure or a citation."""

    text: str
    source: str | None = None
    calculation: Calculation | None = None
    """The figure is a formula's result, and `source` is only its first operand."""


def segments(draft: str, claims: Sequence[Claim], facts: Mapping[str, Fact], lang: str) -> Iterator[Segment]:
    """Split a draft at its claims, and put the value of each placeholder and formula in its place."""
    position = 0
    for claim in claims:
        if claim.start < position:
            continue
        text = claim.text
        if calculation := claim.calculation:
            value = abs(calculation.value) if claim.unsigned else calculation.value
            text = format_calculated(value, calculation.unit, lang)
        elif claim.kind == "placeholder" and claim.source and claim.source in facts:
            fact = facts[claim.source]
            text = format_value(abs(fact.value) if claim.unsigned else fact.value, fact.unit, lang)
        elif claim.kind == "citation" and text.startswith("{"):
            text = f"[{claim.source}]"
        yield Segment(draft[position : claim.start])
        yield Segment(text, claim.source, claim.calculation)
        position = claim.end
    yield Segment(draft[position:])


def fill_in(draft: str, claims: Sequence[Claim], facts: Mapping[str, Fact], lang: str) -> str:
    """Return the draft as the reader sees it, with values in place of placeholders and formulas."""
    return "".join(segment.text for segment in segments(draft, claims, facts, lang))
