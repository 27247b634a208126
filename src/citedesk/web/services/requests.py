"""This module says what a form or another program may ask for.

Addresses, files and keys are the server's alone to choose.
"""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from citedesk.i18n import Phrase
from citedesk.records.base import Options
from citedesk.records.holdings_file import HoldingsFile
from citedesk.settings import models

WorkKindName = Literal["analyze", "brief", "proposal", "backtest"]
Ticker = Annotated[str, Field(min_length=1, max_length=24)]
ShortText = Annotated[str, Field(max_length=200)]


class Request(Options):
    """A request comes from a form or as JSON. A key that it does not know is an error."""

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
    """A request can cap its own spend."""

    max_cost: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="It can lower the server's cap, and never raise it."
    )
    max_calls: int | None = Field(None, ge=0, le=10**9)

    @property
    def caps(self) -> models.Caps:
        """Return both caps together."""
        return models.Caps(self.max_calls, self.max_cost)


class Work(Caps):
    """This asks for decisions, briefs, a proposal or a backtest."""

    kind: WorkKindName = "analyze"
    tickers: list[Ticker] = Field(
        [], max_length=500, description="With none, it takes the stocks held, or else the universe."
    )
    watchlist: str | None = Field(
        None, max_length=80, description="Those of its stocks that have prices are added to the tickers."
    )
    as_of: str | None = Field(
        None, max_length=40, description="Give a date, meaning its close, or a time. The default is now."
    )
    model: str | None = Field(
        None, max_length=200, description="Name one of those that `GET /api/v1/models` lists."
    )
    depth: Literal["auto", "full", "quick"] | None = Field(
        None, description="A decision at full depth is a research note. A brief has no depth."
    )
    focus: str | None = Field(None, max_length=300, description="A decision looks into this above all.")
    rounds: int | None = Field(None, ge=0, le=10)
    repeat: int | None = Field(None, ge=1, le=20)
    review: bool | None = None
    lang: Literal["en", "es"] | None = None
    holdings: str | None = Field(
        None, max_length=200_000, description="A proposal takes a broker's CSV here, as text."
    )
    holdings_file: HoldingsFile | None = Field(None, description="Give this instead of `holdings`.")
    capital: float | None = Field(
        None, gt=0, le=1e15, description="This is the portfolio's value, where the holdings are weights."
    )
    currency: str | None = Field(None, max_length=8, description="The portfolio is kept in this currency.")
    decimal: Literal[".", ","] | None = Field(None, description="The holdings have this decimal mark.")
    columns: dict[ShortText, ShortText] = Field(
        {},
        max_length=500,
        description="This gives the holdings' fields their headings, or rows their tickers.",
    )
    saved_rule: str | None = Field(
        None, max_length=40, description="This rule's view stands beside the desk's: a name, auto or none."
    )
    decide: Literal["rule", "desk"] | None = None
    start: date | None = None
    end: date | None = None
    every: Literal["daily", "weekly", "monthly"] | None = None
    cost_bp: float | None = Field(None, ge=0, le=1_000)
    long_only: bool | None = None
    pack: int | None = Field(None, ge=1, le=100)
    fit: bool | None = Field(None, description="A backtest then learns the signals' weights as it goes.")
    save_rule: str | None = Field(
        None, max_length=40, description="A backtest's fitted rule is saved under this name."
    )
    batch: bool | None = Field(None, description="A backtest then uses the provider's half-price batches.")
    accept_quote: bool = Field(
        False, description="A paid backtest with no cap then takes the quote's ceiling as one."
    )

    @field_validator("tickers", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value

    @field_validator("columns", mode="before")
    @classmethod
    def _pairs(cls, value: object) -> object:
        """A form gives one pair on each line, as in `shares=Units`."""
        if not isinstance(value, str):
            return value
        pairs = [line.partition("=") for line in value.splitlines() if line.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise ValueError(Phrase("Write one pair on each line, as in shares=Units."))
        return {name.strip(): heading.strip() for name, _, heading in pairs}
