from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from citedesk.settings.signals import SignalOptions

PERIODS_A_YEAR = {"daily": 252, "weekly": 52, "monthly": 12}
PRESETS: dict[str, dict[str, object]] = {
    "default": {},
    "course": {
        "fill": "close",
        "drift": False,
        "rank_missing": True,
        "std": "population",
        "post_terms": "substrings",
        "post_company": "first",
    },
}
"""A preset is a named set of ordinary settings."""


class BacktestOptions(SignalOptions):
    start: date | None = None
    end: date | None = None
    holdout: date | None = None
    """Decisions from this date on are scored apart, and do not count towards an edge."""
    every: Literal["daily", "weekly", "monthly"] = "weekly"
    fill: Literal["next_open", "close"] = "next_open"
    """`close` trades at the very price that the decision was made on, which nobody can."""
    long_only: bool = False
    cost_bp: float = Field(10, ge=0, le=1_000)
    """For each unit of turnover."""
    borrow_pct: float = Field(0, ge=0, le=1_000)
    """A year, on short positions."""
    exit_threshold: float | None = Field(None, ge=0)
    """A position is kept until its verdict falls below this. By default, `threshold`."""
    min_hold: int = Field(1, ge=1, le=1_000)
    """In decisions."""
    drift: bool = True
    """Turnover is measured from the previous weights as returns left them."""
    rank_missing: bool = False
    """A stock without data is ranked at 0 for a signal's fifths, instead of being left out."""
    std: Literal["sample", "population"] = "sample"
    rounds: tuple[Annotated[int, Field(ge=1, le=30)], ...] = Field(
        (1, 2, 3, 5, 10), min_length=1, max_length=10
    )
    risk_rounds: int = Field(1, ge=0, le=10)
    runs: int = Field(20, ge=1, le=10_000)
    seed: int = Field(0, ge=0)

    limits: bool = False
    """Also trade the rule through the risk engine."""

    pack: int = Field(1, ge=1, le=100)
    """Stocks of one date in each call to a model."""
    screen: bool = False
    """Send a model only the stocks whose verdict is past the threshold or within `screen_margin` of it."""
    screen_margin: float = Field(0.25, ge=0)
    blind: bool = False
    memory: bool = False
    """The fund manager is shown how the backtest's own last decisions on the stock turned out."""
    retry_abandoned: bool = False
    """Ask again for the decisions that earlier backtests abandoned."""
    capital: float = Field(1_000_000, gt=0)
    """A model's cost in dollars is a share of this, and so is a trade's size under the limits."""
    scheduler: str | None = None

    @property
    def periods_a_year(self) -> int:
        return PERIODS_A_YEAR[self.every]

    @property
    def model_runs(self) -> int:
        """A real model's runs cost money, so there is one unless more are asked for."""
        return self.runs if "runs" in self.model_fields_set else 1

    @field_validator("rounds", mode="before")
    @classmethod
    def _rounds(cls, value: object) -> object:
        return str(value).replace(",", " ").split() if isinstance(value, str | int) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exit_threshold is not None and self.exit_threshold > self.threshold:
            raise ValueError("exit_threshold cannot be above threshold")
        if self.start and self.end and self.start >= self.end:
            raise ValueError("start must come before end")
        return self
