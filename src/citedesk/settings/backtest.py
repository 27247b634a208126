"""These settings say how a backtest trades, what it costs, and how a real model takes part."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from citedesk.records.base import currency_code
from citedesk.settings.declaring import setting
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
    """These settings go under `[backtest]`."""

    start: date | None = setting(
        None, "The first day of the backtest.", flag="DATE", default_in_words="where the data starts"
    )
    end: date | None = setting(
        None,
        "The last day. Stocks times decision dates may be at most 20 million.",
        flag="DATE",
        default_in_words="where the data ends",
    )
    holdout: date | None = setting(
        None, "Decisions from this date on are scored apart, and do not count towards an edge.", flag="DATE"
    )
    preset: Literal["default", "course"] = setting(
        "default", "A named set of these settings.", flag="NAME", manual="course.md"
    )
    every: Literal["daily", "weekly", "monthly"] = setting("weekly", "How often to decide.", flag="PERIOD")
    fill: Literal["next_open", "close"] = setting(
        "next_open",
        "When to trade. Nobody can really trade at the close that a decision was made on.",
        flag="WHEN",
    )
    long_only: bool = setting(False, "Take no short positions.", flag="")
    currency: str | None = setting(
        None,
        "The currency that returns are converted to, such as EUR.",
        flag="CODE",
        default_in_words="that of the exchange with the most stocks",
        manual="lab.md#backtests-on-several-exchanges",
    )
    cost_bp: float = setting(
        10, "The cost of each unit of turnover, in basis points.", flag="BP", ge=0, le=1_000
    )
    borrow_pct: float = setting(
        0, "The yearly cost of short positions, in percent.", flag="PCT", ge=0, le=1_000
    )
    exit_threshold: float | None = setting(
        None,
        "A position is kept until the mean score in its favour falls below this.",
        flag="X",
        default_in_words="the threshold",
        ge=0,
    )
    min_hold: int = setting(
        1, "A position is kept for at least this many decisions.", flag="N", ge=1, le=1_000
    )
    fit: bool = setting(
        False,
        "Add the `fitted` strategy, which learns the signals' weights walk-forward and trades if it pays.",
        flag="",
        manual="fitting.md",
    )
    signal_weights: dict[str, Annotated[float, Field(ge=-100, le=100)]] = setting(
        {},
        "Set the `fitted` strategy's weights by hand, as in value=1,momentum=0.5.",
        flag="LIST",
        manual="fitting.md#weights-by-hand",
    )
    drift: bool = setting(True, "Measure turnover from the previous weights as returns left them.")
    rank_missing: bool = setting(
        False, "Rank a stock without data at 0 in a signal's quintiles, instead of leaving it out."
    )
    std: Literal["sample", "population"] = setting("sample", "The standard deviation in Sharpe ratios.")
    rounds: tuple[Annotated[int, Field(ge=1, le=30)], ...] = setting(
        (1, 2, 3, 5, 10),
        "The numbers of debate rounds to simulate. The main table and a real model use the first.",
        flag="LIST",
        min_length=1,
        max_length=10,
    )
    risk_rounds: int = setting(1, "Rounds of the risk team, with a real model.", flag="N", ge=0, le=10)
    runs: int = setting(
        20,
        "How many times the desk is run.",
        flag="N",
        default_in_words="20 for the simulated desk, and 1 for a model",
        ge=1,
        le=10_000,
    )
    seed: int = setting(0, "The seed of the simulated desk and of the confidence intervals.", flag="N", ge=0)
    limits: bool = setting(
        False,
        "Also trade the rule within the workspace's risk limits.",
        flag="",
        manual="portfolio.md#the-risk-engine",
    )
    capital: float = setting(
        1_000_000,
        "The portfolio's value, against which a model's cost and the risk limits are measured.",
        flag="USD",
        gt=0,
    )

    depth: Literal["quick", "full"] = setting(
        "quick",
        "The depth with a real model. full reads the exhibits and filings, writes at length, and costs more.",
        flag="DEPTH",
        manual="model-backtests.md#depth",
    )
    pack: int = setting(
        1,
        "Stocks per call: how many stocks of one date go into each call to a model.",
        flag="N",
        manual="model-backtests.md",
        ge=1,
        le=100,
    )
    screen: bool = setting(
        False, "Send a model only the stocks that are near or past the rule's threshold.", flag=""
    )
    screen_margin: float = setting(
        0.25, "How near the threshold a stock must be to pass that screen.", flag="X", ge=0
    )
    blind: bool = setting(False, "Hide names, symbols, dates and price levels from the model.", flag="")
    memory: bool = setting(
        False, "Show the fund manager how the backtest's own last decisions turned out.", flag=""
    )
    retry_abandoned: bool = setting(False, "Ask again where an earlier backtest got no valid draft.", flag="")
    batch: bool = setting(
        False,
        "Use the provider's batch API: half the price, and up to a day for each stage.",
        flag="",
        manual="model-backtests.md#half-price-batches",
    )
    detach: bool = setting(False, "Exit as soon as a batch is submitted. `runs resume` collects it.", flag="")
    scheduler: str | None = setting(
        None, "The address of a Dask scheduler.", flag="URL", manual="model-backtests.md#on-a-cluster"
    )

    @property
    def periods_a_year(self) -> int:
        """Return how many decisions a year has."""
        return PERIODS_A_YEAR[self.every]

    @property
    def fits(self) -> bool:
        """Say whether there is a `fitted` strategy, with weights that are learnt or given."""
        return self.fit or bool(self.signal_weights)

    @property
    def model_runs(self) -> int:
        """A real model's runs cost money, so there is one unless more are asked for."""
        return self.runs if "runs" in self.model_fields_set else 1

    @field_validator("rounds", mode="before")
    @classmethod
    def _rounds(cls, value: object) -> object:
        return str(value).replace(",", " ").split() if isinstance(value, str | int) else value

    @field_validator("signal_weights", mode="before")
    @classmethod
    def _weights_by_name(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pairs = [[word.strip() for word in pair.split("=")] for pair in value.split(",")]
        if any(len(pair) != 2 for pair in pairs) or len({pair[0] for pair in pairs}) < len(pairs):
            raise ValueError("name each signal once with its weight, as in value=1,momentum=0.5")
        return dict(pairs)

    @field_validator("currency")
    @classmethod
    def _currency_code(cls, code: str | None) -> str | None:
        return currency_code(code)

    @field_validator("depth", mode="before")
    @classmethod
    def _auto_is_quick(cls, value: object) -> object:
        return "quick" if value == "auto" else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exit_threshold is not None and self.exit_threshold > self.threshold:
            raise ValueError("exit_threshold cannot be above threshold")
        if self.signal_weights and not any(self.signal_weights.values()):
            raise ValueError("signal_weights are all 0. Give at least one signal a weight")
        if self.start and self.end and self.start >= self.end:
            raise ValueError("start must come before end")
        if self.batch and self.memory:
            raise ValueError(
                "--memory makes each date wait for the last, so it cannot go with --batch. Leave one out"
            )
        if self.batch and self.scheduler:
            raise ValueError(
                "--batch leaves the work to the provider, so it cannot go with --scheduler. Leave one out"
            )
        if self.detach and not self.batch:
            raise ValueError("--detach is for a backtest with --batch")
        if self.depth == "full" and self.pack > 1:
            raise ValueError("--pack shortens every answer, so it cannot go with --depth full. Leave one out")
        if self.depth == "full" and self.blind:
            raise ValueError(
                "--blind cannot mask the filings and exhibits that --depth full reads. Leave one out"
            )
        return self
