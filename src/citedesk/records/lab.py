"""What a backtest found. Names that end in `_pct` are percent a year, but for the drawdown."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import PrivateAttr

from citedesk.errors import CitedeskError
from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record
from citedesk.records.runs import Analysis, Failure, Outcome, Usage


class SignalQuality(Record):
    ic: float | None
    """The mean rank correlation with the next return. None with no data, or under three stocks."""
    t: float | None
    coverage: float
    dates: int
    """How many had a correlation."""


class Performance(Record):
    gross_pct: float
    net_pct: float
    sharpe_gross: float
    sharpe_net: float
    sharpe_se: float
    turnover: float
    t_net: float
    max_drawdown_pct: float
    break_even_bp: float | None
    """The cost at which it nets nothing."""


class DeskRow(Record):
    """The simulated desk at one number of rounds."""

    rounds: int
    runs: int
    sharpe_net_mean: float
    sharpe_net_std: float | None
    sharpe_net_min: float
    sharpe_net_max: float
    net_pct: float
    changed_decisions: float | None
    calls: int
    """What one run of a real desk would spend."""


class HitRate(Record):
    strategy: str
    disagreement: str
    positions: int
    hit_rate: float | None


class Confidence(Record):
    """About the subject's net returns beyond its share of the market's, before any held-out period."""

    sharpe: float
    configurations: int
    hurdle_sharpe: float
    """What the best of that many worthless configurations would show."""
    probabilistic_sharpe: float
    deflated_sharpe: float
    pbo: float | None
    periods: int
    years: float
    years_needed: float | None


class Difference(Record):
    """With its 95% interval."""

    net_pct: float
    low_pct: float
    high_pct: float


class Holdout(Record):
    start: date
    before: dict[str, Performance]
    after: dict[str, Performance]


class Verdict(Record):
    finding: Literal["edge", "no_edge", "too_short"]
    text: str
    desk: str
    model: str | None = None
    warnings: list[str]
    phrases: list[StoredPhrase] = []
    """These let a page show the sentences above in the reader's language."""


class Trial(Record):
    """What the journal keeps of a backtest, so that later ones on the same data count it."""

    fingerprint: str
    """Of its returns: two configurations that earn the same are one trial."""
    sharpe: float
    start: date
    end: date
    tickers: list[str]

    def overlaps(self, other: "Trial") -> bool:
        return (
            self.start < other.end
            and other.start < self.end
            and not set(self.tickers).isdisjoint(other.tickers)
        )


class Effort(Record):
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    seconds: int


class Quote(Record):
    """What a real model's work would take, beyond what is cached."""

    model: str
    decisions: int
    """Stock-dates times runs. Each is made by the desk, and again by one call."""
    cached: int
    sampled: bool
    """It was scaled up from some of the dates."""
    expected: Effort
    """With no redrafts."""
    ceiling: Effort


class ModelRow(Record):
    """Counts are over all runs. A stock with no decision has no position."""

    strategy: str
    buys: int
    holds: int
    sells: int
    abandoned: int
    not_reached: int
    screened_out: int
    cost_usd: float | None
    """Cached decisions included, at what they cost when they were made."""
    sharpe_net_min: float
    sharpe_net_max: float
    changed_decisions: float | None


class Decided(Record):
    """What the journal keeps of a real desk's first run, for later backtests to compare with."""

    run_id: str
    model: str
    settings: dict[str, Any]
    days: list[date]
    tickers: list[str]
    ratings: str
    """A byte for each day and ticker, zipped, in base64."""
    net_pct: float | None


class Comparison(Record):
    run_id: str
    differs: str
    """The other backtest's setting, such as `blind = false`."""
    setting: str | None = None
    """This is the name of that setting alone."""
    decisions: int
    same_action: float
    net_pct: float | None
    """The other's, if it covered the same stocks and dates."""


class ModelReport(Record):
    """Returns are net of the model's cost, and cover only the periods that it finished."""

    name: str
    runs: int
    periods: int
    periods_planned: int
    strategies: dict[str, Performance]
    rows: list[ModelRow]
    desk_minus: dict[str, Difference]
    training_cutoff: date | None
    periods_remembered: int | None
    """Those up to its training cutoff."""
    hindsight: Holdout | None
    comparisons: list[Comparison]


class Backtest(Record):
    run_id: str
    outcome: Outcome = "published"
    reason: str | None = None
    """Why a model's part stopped short."""
    error: Failure | None = None
    usage: Usage = Usage()
    model: ModelReport | None = None
    start: date
    end: date
    decision_dates: int
    stocks: int
    delisted: int
    made_up: bool
    subject: str
    """The strategy that the verdict is about: `rule`, or `custom` for the user's own."""
    verdict: Verdict
    signals: dict[str, SignalQuality]
    strategies: dict[str, Performance]
    """The desk's figures are means over its runs, at the first number of rounds."""
    simulated_desk: list[DeskRow]
    hit_rates: list[HitRate]
    costs: dict[str, dict[int, float]]
    """Each strategy's net return by cost in basis points."""
    analysts_add_pct: dict[str, float]
    """The rule's net return, less what it is without that analyst."""
    confidence: Confidence
    desk_minus_rule: Difference
    holdout: Holdout | None
    parameters: dict[str, str]
    settings: dict[str, Any]
    files: dict[str, str] = {}
    tables: dict[str, str] = {}
    """These Parquet files hold what `returns` and `weights` give."""

    _in_memory: dict[str, Callable[[], pl.DataFrame]] = PrivateAttr(default_factory=dict)

    def returns(self) -> pl.DataFrame:
        """Return `date`, `until`, `strategy`, `gross`, `net` and `turnover`. The desk's are from its first run."""
        return self._table("returns")

    def weights(self) -> pl.DataFrame:
        """Return `date`, `strategy`, `ticker` and `weight`, for every position."""
        return self._table("weights")

    def _table(self, name: str) -> pl.DataFrame:
        if name in self._in_memory:
            return self._in_memory[name]()
        if name in self.tables and Path(self.tables[name]).is_file():
            return pl.read_parquet(self.tables[name], glob=False)
        cause = (
            f"{self.tables[name]} is gone"
            if name in self.tables
            else f"Backtest {self.run_id} did not keep its {name}"
        )
        raise CitedeskError(
            "not_kept", f"{cause}. Run the backtest again: a model's decisions are not paid for twice."
        )


class Demo(Record):
    """The demo makes a workspace of made-up data, with one decision and one backtest in it."""

    home: str
    analysis: Analysis
    backtest: Backtest

    def to_json(self) -> dict[str, Any]:
        """Return the decision's JSON, with the rest beside it."""
        return self.analysis.to_json() | {
            "home": self.home,
            "made_up": True,
            "backtest": self.backtest.to_json(),
        }
