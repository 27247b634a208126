from datetime import date
from typing import Literal

from pydantic import Field, field_validator

from citedesk.records.base import Options, plain_address

RULES, SIMULATED = "rules", "simulated"


class Price(Options):
    """US dollars per million tokens. Cached tokens cost as much as other input unless given."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class ModelOptions(Options):
    model: str = RULES
    quick_model: str | None = None
    """For the analysts, debaters and risk voices. By default, `model`."""
    base_url: str | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    reasoning_effort: Literal["minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    max_tokens: int = Field(2_000, ge=16, le=200_000)
    """For one reply, reasoning included. A reply that is cut off is tried again with twice as many."""
    timeout: float = Field(120, gt=0)
    """Seconds for one call to a server."""
    retries: int = Field(6, ge=0, le=50)
    concurrency: int = Field(8, ge=1, le=1_000)
    max_calls: int | None = Field(None, ge=0, le=10**9)
    max_cost: float | None = Field(None, ge=0)
    prices: dict[str, Price] = Field(default_factory=dict)
    """By model name, for models whose price is unknown or negotiated."""
    training_cutoff: date | None = None
    """The last day that the model can know of. By default, from `models/cutoffs.py`."""

    _plain = field_validator("base_url")(plain_address)
