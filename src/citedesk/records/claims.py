"""These records hold what the checker found."""

from datetime import date
from typing import Literal

from pydantic import Field, computed_field

from citedesk.records.base import Record, is_empty

Verdict = Literal["supported", "contradicted", "unsupported"]
ClaimKind = Literal["figure", "placeholder", "derived", "citation", "formula", "date", "statement"]
LONGEST_TEXT = 5_000_000
"""A text to check, or a source, can have this many characters."""


class Calculation(Record):
    """A calculation is a formula over facts, with the value that code worked out for it."""

    formula: str
    value: float
    unit: str
    """The unit is one that a fact can have, or `pp` for percentage points."""
    operands: list[str]
    """These are the ids of the facts that the formula uses."""


class Claim(Record):
    """A claim is one figure, formula, date, statement or citation in a text, with the checker's verdict on it."""

    text: str
    start: int
    end: int
    verdict: Verdict
    reason: str
    source: str | None = None
    """This is the id of the item that supports or contradicts the claim."""
    kind: ClaimKind = "figure"
    unsigned: bool = False
    """This marks a placeholder whose sign the words already give, as in "fell {return_20d}"."""
    near_miss: bool = Field(False, exclude_if=is_empty)
    """The figure fails only just, as 64.85 does for 64.84."""
    calculation: Calculation | None = Field(None, exclude_if=is_empty)
    """A formula that could be worked out has its value here."""


class CheckResult(Record):
    """This holds every claim that the checker found in a text, and the sentences that it could not check."""

    claims: list[Claim]
    ticker: str | None = None
    as_of: date | None = None
    unchecked: list[str] = []
    """These sentences assert something that nothing checked, such as an event, a cause or the writer's own target."""
    verifier: str | None = None
    """This names the model that gave a second opinion on the text. It is None if none did."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether every claim is supported. The sentences in `unchecked` may still be false."""
        return all(claim.verdict == "supported" for claim in self.claims)
