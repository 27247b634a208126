"""These settings say what a stock is scored on and ranked against, and when the rule takes a side."""

from typing import Literal

from pydantic import field_validator

from citedesk.records.base import Options, listed
from citedesk.records.evidence import ANALYSTS, Analyst
from citedesk.settings.declaring import setting


class SignalOptions(Options):
    """These settings decide the evidence and the rule's answer."""

    analysts: tuple[Analyst, ...] = setting(
        ANALYSTS, "The analysts that take part, at the desk and in the rule alike.", flag="LIST", min_length=1
    )
    universe: tuple[str, ...] | None = setting(
        None,
        "The tickers that a stock is ranked against.",
        flag="LIST",
        default_in_words="the store's stocks on its exchange",
    )
    benchmark: str | None = setting(
        None,
        "A ticker that stands for the market, and is left out of the universe.",
        flag="TICKER",
        default_in_words="the universe's mean",
    )
    threshold: float = setting(
        0.75,
        "The rule buys at or above this verdict, and sells at or below its negative.",
        flag="X",
        manual="lab.md#the-rule",
        gt=0,
        le=2,
    )
    max_disagreement: float = setting(
        1.25, "The rule holds when the scores disagree by this much or more.", flag="X", gt=0
    )
    tone_model: str | None = setting(
        None,
        "Use the tones that `citedesk tone` stored for this model.",
        flag="NAME",
        manual="briefs.md#tone",
    )
    memory: bool = setting(
        True, "Show the fund manager how earlier decisions turned out.", flag="", manual="portfolio.md#memory"
    )
    post_terms: Literal["words", "substrings"] = setting(
        "words", "How bullish and bearish terms are found in posts. Substrings use the course's lists."
    )
    post_company: Literal["each", "first"] = setting(
        "each", "Whether a post belongs to each of up to three cashtags, or only to its first."
    )

    _listed = field_validator("analysts", "universe", mode="before")(listed)
