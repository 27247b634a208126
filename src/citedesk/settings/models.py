"""These settings say which model is called, how, and how much it may spend."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from pydantic import Field, field_validator

from citedesk.records.base import Options, plain_address
from citedesk.settings.declaring import setting

RULES, SIMULATED = "rules", "simulated"
NLI = "nli:"
"""This starts the name of a local model for natural language inference, which can only be a verifier."""
_ALL_SET_ONLY_IN_A_RECORD = {"quick_model", "base_url", "temperature", "reasoning_effort", "training_cutoff"}
"""A run's record holds every setting, chosen or not."""


class Caps(NamedTuple):
    """Caps are the most that may be spent. None means no cap."""

    max_calls: int | None = None
    max_cost: float | None = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Caps":
        """Pick the caps out of any settings."""
        return cls(values.get("max_calls"), values.get("max_cost"))

    def lowered_to(self, other: "Caps") -> "Caps":
        """Return the lower of the two values for each cap."""
        return Caps(_lowest(self.max_calls, other.max_calls), _lowest(self.max_cost, other.max_cost))


class Price(Options):
    """A price is in US dollars per million tokens. Cached tokens cost as much as other input unless given."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class ModelOptions(Options):
    """These settings apply to whatever calls a model."""

    model: str = setting(
        RULES,
        "The model: rules, simulated, PROVIDER:NAME, compat:NAME or local:ID.",
        flag="NAME",
        manual="models.md",
    )
    quick_model: str | None = setting(
        None,
        "A cheaper model for the analysts, the bull, the bear and the risk team.",
        flag="NAME",
        default_in_words="the main model",
    )
    base_url: str | None = setting(None, "The address of the server of a compat:NAME model.", flag="URL")
    max_calls: int | None = setting(
        None,
        "The most model calls that one command may make.",
        flag="N",
        manual="models.md#caps",
        ge=0,
        le=10**9,
    )
    max_cost: float | None = setting(
        None,
        "The most US dollars that one command may spend. A call that could exceed it is not sent.",
        flag="USD",
        manual="models.md#caps",
        ge=0,
    )
    prices: dict[str, Price] = setting(
        {},
        "Token prices by model name, for a model whose price is unknown or negotiated.",
        manual="models.md#caps",
    )
    temperature: float | None = setting(
        None,
        "The sampling temperature.",
        flag="T",
        default_in_words="the provider's, or 0 for a local model",
        ge=0,
        le=2,
    )
    reasoning_effort: Literal["minimal", "low", "medium", "high", "xhigh", "max"] | None = setting(
        None, "How much the model thinks.", flag="LEVEL", default_in_words="the provider's"
    )
    max_tokens: int = setting(
        2_000,
        "The most tokens in one reply, reasoning included. A draft that is cut off gets twice as many.",
        flag="N",
        default_in_words="2,000, and room to think for a model that does",
        manual="models.md#thinking",
        ge=16,
        le=200_000,
    )
    context_window: int | None = setting(
        None,
        "The most tokens that the model's server accepts in one call. It helps to choose the depth.",
        flag="N",
        default_in_words="the model's, if known",
        manual="models.md#depth",
        ge=256,
        le=10**8,
    )
    timeout: float = setting(120, "How many seconds one call to a server may take.", flag="SECONDS", gt=0)
    retries: int = setting(
        6,
        "How many times a call is retried after a 429, a 5xx or a garbled reply. After a time-out or a failed "
        "connection, it is retried at most twice.",
        flag="N",
        ge=0,
        le=50,
    )
    concurrency: int = setting(8, "How many calls are made at once.", flag="N", ge=1, le=1_000)
    training_cutoff: date | None = setting(
        None,
        "The last day that the model's training data covers. Backtests use it.",
        flag="DATE",
        default_in_words="the model's, if known",
        manual="model-backtests.md#hindsight",
    )

    _plain = field_validator("base_url")(plain_address)

    @property
    def limits_tokens(self) -> bool:
        """Say whether the user chose `max_tokens`."""
        if self.max_tokens != ModelOptions.model_fields["max_tokens"].default:
            return True
        is_from_record = self.model_fields_set >= _ALL_SET_ONLY_IN_A_RECORD
        return "max_tokens" in self.model_fields_set and not is_from_record

    @property
    def caps(self) -> Caps:
        """Return both caps together."""
        return Caps(self.max_calls, self.max_cost)


class VerifierOptions(Options):
    """This setting applies wherever a text is checked."""

    verifier: str | None = setting(
        None,
        "A model that gives a second opinion on checked sentences: nli:ID or a chat model.",
        flag="MODEL",
        manual="checker.md#a-second-opinion",
    )


def _lowest(*caps: Any) -> Any:
    return min((cap for cap in caps if cap is not None), default=None)
