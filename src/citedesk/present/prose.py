"""This module fills in a checked text's placeholders, and ties each figure to its source."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from citedesk.records.claims import Claim
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_value


class Segment(NamedTuple):
    """A segment is a stretch of text, with the id of its source if it is a figure or a citation."""

    text: str
    source: str | None = None


def segments(draft: str, claims: Sequence[Claim], facts: Mapping[str, Fact], lang: str) -> Iterator[Segment]:
    """Split a draft at its claims, and put each placeholder's value in its place."""
    position = 0
    for claim in claims:
        if claim.start < position:
            continue
        text = claim.text
        if claim.kind == "placeholder" and claim.source and claim.source in facts:
            fact = facts[claim.source]
            text = format_value(abs(fact.value) if claim.unsigned else fact.value, fact.unit, lang)
        elif claim.kind == "citation" and text.startswith("{"):
            text = f"[{claim.source}]"
        yield Segment(draft[position : claim.start])
        yield Segment(text, claim.source)
        position = claim.end
    yield Segment(draft[position:])


def fill_in(draft: str, claims: Sequence[Claim], facts: Mapping[str, Fact], lang: str) -> str:
    """Return the draft as the reader sees it, with values in place of placeholders."""
    return "".join(segment.text for segment in segments(draft, claims, facts, lang))
