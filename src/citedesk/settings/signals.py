"""These settings say what a stock is scored on and ranked against, and when the rule takes a side."""

from collections.abc import Mapping
from typing import Literal

from pydantic import field_validator

from citedesk.records.base import Options, listed
from citedesk.records.evidence import ANALYSTS, Analyst
from citedesk.settings.declaring import setting


class SignalOptions(Options):
    """These settings decide the evidence and the rule's answer."""

    analysts: tuple[Analyst, ...] = setting(
        ANALYSTS, "The analysts that both the desk and the rule use.", flag="LIST", min_length=1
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
        "The rule buys at or above this mean score, and sells at or below its negative.",
        flag="X",
        manual="lab.md#the-rule",
        gt=0,
        le=2,
    )
    max_disagreement: float = setting(
        1.25,
        "The rule holds when the analysts' ratings have at least this standard deviation.",
        flag="X",
        gt=0,
    )
    tone_model: str | None = setting(
        None,
        "Use the stories' tone scores that `citedesk tone` stored for this model.",
        flag="NAME",
        manual="briefs.md#tone",
    )
    memory: bool = setting(
        True, "Show the fund manager how earlier decisions turned out.", flag="", manual="portfolio.md#memory"
    )
    post_terms: Literal["words", "substrings"] = setting(
        "words", "How bullish and bearish terms are found in posts. substrings uses the course's lists."
    )
    post_company: Literal["each", "first"] = setting(
        "each", "Whether a post counts for each of up to three cashtags, or only for its first."
    )

    _listed = field_validator("analysts", "universe", mode="before")(listed)


class PeerOptions(Options):
    """This setting says which companies a stock is compared with. It changes no score."""

    peers: tuple[str, ...] | dict[str, tuple[str, ...]] | None = setting(
        None,
        "The tickers that a stock is compared with. In citedesk.toml it can be a table of lists by stock.",
        flag="LIST",
        default_in_words="those of its industry that are nearest in size",
    )

    @field_validator("peers", mode="before")
    @classmethod
    def _lists_of_tickers(cls, value: object) -> object:
        if isinstance(value, Mapping):
            lists = {ticker: listed(tickers) for ticker, tickers in value.items()}
            if all(map(_is_list_of_text, lists.values())):
                return lists
        elif value is None or _is_list_of_text(listed(value)):
            return listed(value)
        raise ValueError(
            'give a list of tickers, or a table of lists such as AAPL = ["MSFT"], with quotes around a key like "BP.L"'
        )


class EvidenceOptions(PeerOptions, SignalOptions):
    """These settings decide the whole of the evidence, with its exhibits."""


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
