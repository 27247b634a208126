"""These records hold what the checker found."""

from datetime import date
from typing import Literal

from pydantic import computed_field

from citedesk.records.base import Record

Verdict = Literal["supported", "contradicted", "unsupported"]
LONGEST_TEXT = 5_000_000
"""A text to check, or a source, can have this many characters."""


class Claim(Record):
    """A claim is one figure, placeholder or citation in a text, with the checker's verdict on it."""

    text: str
    start: int
    end: int
    verdict: Verdict
    reason: str
    source: str | None = None
    """This is the id of the item that supports or contradicts the claim."""
    kind: Literal["figure", "placeholder", "derived", "citation"] = "figure"
    unsigned: bool = False
    """This marks a placeholder whose sign the words already give, as in "fell {return_20d}"."""


class CheckResult(Record):
    """This holds every claim that the checker found in a text."""

    claims: list[Claim]
    ticker: str | None = None
    as_of: date | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether every claim is supported."""
        return all(claim.verdict == "supported" for claim in self.claims)
