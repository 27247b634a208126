"""What a form or another program may ask for. Addresses, files and keys are the server's alone to choose."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from citedesk.records.base import Options

Ticker = Annotated[str, Field(min_length=1, max_length=24)]


class Request(Options):
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """A form sends the fields that were left empty."""
        return (
            {k: v for k, v in values.items() if v != "" and k != "csrf"}
            if isinstance(values, dict)
            else values
        )


class Caps(Request):
    max_cost: float | None = Field(
        None, ge=0, description="It can lower the server's cap, and never raise it."
    )
    max_calls: int | None = Field(None, ge=0, le=10**9)


class Work(Caps):
    kind: Literal["analyze", "brief", "proposal", "backtest"] = "analyze"
    tickers: list[Ticker] = Field(
        [], max_length=500, description="With none, the stocks held or else the universe."
    )
    as_of: str | None = Field(
        None, max_length=40, description="A date, meaning its close, or a time. Default: now."
    )
    model: str | None = Field(None, max_length=200, description="One of `GET /api/v1/models`.")
    rounds: int | None = Field(None, ge=0, le=10)
    repeat: int | None = Field(None, ge=1, le=20)
    review: bool | None = None
    lang: Literal["en", "es"] | None = None
    holdings: str | None = Field(
        None, max_length=200_000, description="For a proposal: a broker's CSV, as text."
    )
    decide: Literal["rule", "desk"] | None = None
    start: date | None = None
    end: date | None = None
    every: Literal["daily", "weekly", "monthly"] | None = None
    cost_bp: float | None = Field(None, ge=0, le=1_000)
    long_only: bool | None = None
    pack: int | None = Field(None, ge=1, le=100)
    accept_quote: bool = Field(
        False, description="For a paid backtest with no cap: the quote's ceiling becomes one."
    )

    @field_validator("tickers", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class Answer(Request):
    """A person's, to something that waits for one."""

    approve: bool
    by: str | None = Field(None, max_length=200, description="Default: the server's account.")
    reason: str | None = Field(None, max_length=2_000)


class Message(Request):
    text: str = Field(min_length=1, max_length=50_000)
    run_id: str | None = Field(None, max_length=40, description="To go on with a conversation.")
    as_of: str | None = Field(None, max_length=40, description="Locks a new conversation's clock.")
