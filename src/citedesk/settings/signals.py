from typing import Literal

from pydantic import Field, field_validator

from citedesk.records.base import Options, listed
from citedesk.records.evidence import ANALYSTS, Analyst


class SignalOptions(Options):
    analysts: tuple[Analyst, ...] = Field(ANALYSTS, min_length=1)
    """Who may sit, at the desk and in the rule alike."""
    universe: tuple[str, ...] | None = None
    """The stocks to rank against. By default, the store's stocks on the same exchange."""
    benchmark: str | None = None
    """A ticker whose return stands for the market's, in place of the universe's mean."""
    threshold: float = Field(0.75, gt=0, le=2)
    """The rule buys at or above this verdict, and sells at or below its negative."""
    max_disagreement: float = Field(1.25, gt=0)
    """The rule holds at or above this."""
    tone_model: str | None = None
    """Use this model's stored tone for each story that it has scored, in place of the lexicon's."""
    memory: bool = True
    """Show the fund manager the outcomes that `runs score` has stored."""
    post_terms: Literal["words", "substrings"] = "words"
    post_company: Literal["each", "first"] = "each"
    """Whether a post belongs to each of up to three cashtags, or to its first."""

    _listed = field_validator("analysts", "universe", mode="before")(listed)
