"""What the checker found."""

from datetime import date
from typing import Literal

from pydantic import computed_field

from citedesk.records.base import Record

Verdict = Literal["supported", "contradicted", "unsupported"]
LONGEST_TEXT = 5_000_000
"""A text to check, or a source, can have this many characters."""


class Claim(Record):
    """One figure, placeholder or citation in a text."""

    text: str
    start: int
    end: int
    verdict: Verdict
    reason: str
    source: str | None = None
    """The id of the item that supports or contradicts it."""
    kind: Literal["figure", "placeholder", "derived", "citation"] = "figure"
    unsigned: bool = False
    """A placeholder whose sign the words already give, as in "fell {return_20d}"."""


class CheckResult(Record):
    claims: list[Claim]
    ticker: str | None = None
    as_of: date | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(claim.verdict == "supported" for claim in self.claims)
