"""These records hold what a backtest found.

Names that end in `_pct` are in percent a year, except for the drawdown.
"""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import polars as pl
from pydantic import Field, PrivateAttr

from citedesk.errors import CitedeskError
from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record
from citedesk.records.fitted import Fit
from citedesk.records.note import Depth
from citedesk.records.runs import Analysis, Failure, Outcome, Usage
from citedesk.records.scrutiny import Factors, LeakCheck, SetAside
from citedesk.records.signal_study import SignalStudy


class SignalQuality(Record):
    """This says how well a signal ranked the next period's returns."""

    ic: float | None
    """This is the mean rank correlation with the next return. It is None with no data, or under three stocks."""
    t: float | None
    coverage: float
    dates: int
    """This counts the dates that had a correlation."""


class Performance(Record):
    """This gives a strategy's return and risk, before and after costs."""

    gross_pct: float
    net_pct: float
    sharpe_gross: float
    sharpe_net: float
    sharpe_se: float
    turnover: float
    t_net: float
    max_drawdown_pct: float
    break_even_bp: float | None
    """At this trading cost, in basis points, the strategy nets nothing."""
    alpha_pct: float | None = None
    """This is the net return that is left after the strategy's beta to the market."""
    alpha_t: float | None = None
    beta: float | None = None
    ruined: bool = False
    """Its wealth reached zero, in one run at least. It earns and loses nothing after that."""


class DeskRow(Record):
    """This is how the simulated desk did at one number of rounds."""

    rounds: int
    runs: int
    sharpe_net_mean: float
    sharpe_net_std: float | None
    sharpe_net_min: float
    sharpe_net_max: float
    net_pct: float
    changed_decisions: float | None
    calls: int
    """One run of a real desk would make this many calls."""


class HitRate(Record):
    """This says how often a strategy's positions were right, at one level of disagreement among the analysts."""

    strategy: str
    disagreement: str
    positions: int
    hit_rate: float | None


class Confidence(Record):
    """This says how far a backtest's result can be trusted.

    It is about the subject's net returns after its beta to the market, before any held-out period.
    """

    sharpe: float
    configurations: int
    hurdle_sharpe: float
    """The best of that many worthless configurations would show this Sharpe ratio."""
    probabilistic_sharpe: float
    deflated_sharpe: float
    pbo: float | None
    periods: int
    years: float
    years_needed: float | None
    benchmark: str | None = None
    """Beta is to this symbol, or without one to the universe's equal-weighted return."""
    strict_alpha_pct: float | None = None
    """This is the alpha against the universe itself, with a beta that may change. An edge passes this test too."""
    strict_deflated_sharpe: float | None = None
    leaks_left_out: int = 0
    """This many earlier trials were likely leaks, and are not among the configurations."""
    deflated_with_set_aside: float | None = None
    """This is the lower of the two deflated Sharpes, had no trial been set aside."""


class Difference(Record):
    """This is the difference between two strategies' net returns, with its 95% interval."""

    net_pct: float
    low_pct: float
    high_pct: float


class Holdout(Record):
    """This gives each strategy's performance before a date, and from that date on."""

    start: date
    before: dict[str, Performance]
    after: dict[str, Performance]


class JudgedPeriod(Record):
    """This gives the performance over the dates that the verdict rests on, where those are not the whole test."""

    start: date
    end: date
    strategies: dict[str, Performance]


class Verdict(Record):
    """The verdict says in words whether a backtest found an edge."""

    finding: Literal["edge", "no_edge", "too_short"]
    likely_leak: bool = False
    """The result is too good to be true. Its finding is then `no_edge`."""
    text: str
    desk: str
    model: str | None = None
    warnings: list[str]
    phrases: list[StoredPhrase] = []
    """These let a page show the sentences above in the reader's language."""

    @property
    def label(self) -> str:
        """Return the finding as a reader is shown it, which for a likely leak is `likely_leak`."""
        return "likely_leak" if self.likely_leak else self.finding


class Trial(Record):
    """The journal keeps this of a backtest, so that later ones on the same data count it."""

    fingerprint: str
    """The fingerprint is of the returns, so two configurations that earn the same are one trial."""
    sharpe: float
    start: date
    end: date
    tickers: list[str]
    count: int = 1
    """It was chosen from this many settings, and counts as that many trials."""
    leak: bool = False
    run_id: str | None = Field(default=None, exclude=True)
    set_aside: SetAside | None = Field(default=None, exclude=True)
    """This and the run's id are not stored with the trial. They are added when it is read from the journal."""

    def overlaps(self, other: "Trial") -> bool:
        """Say whether the two trials share some dates and some stocks."""
        return (
            self.start < other.end
            and other.start < self.end
            and not set(self.tickers).isdisjoint(other.tickers)
        )


class Effort(Record):
    """This gives the calls, tokens, dollars and seconds that some work would take."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    seconds: int


class Quote(Record):
    """A quote says what a real model's work would take, beyond what is cached."""

    model: str
    decisions: int
    """This is the stock-dates times the runs. Each decision is made by the desk, and again by one call."""
    cached: int
    sampled: bool
    """The quote was scaled up from some of the dates."""
    expected: Effort
    """This is the effort if no draft is sent back."""
    ceiling: Effort
    depth: Depth | None = None
    """The desk would work at this depth. A brief has none."""
    why_quick: StoredPhrase | None = None
    """This says what would keep the desk from full depth, if `auto` chose."""
    batch_stages: int | None = None
    """With `batch`, this many stages wait for the provider, one after another."""


class ModelRow(Record):
    """This counts a model's decisions under one strategy, over all runs. A stock with no decision has no position."""

    strategy: str
    buys: int
    holds: int
    sells: int
    abandoned: int
    lost: int = 0
    """The provider gave no answer for these, so the stock's decision before stands."""
    short_of_a_role: int = 0
    """These were made without a role for which the provider gave no answer."""
    not_reached: int
    screened_out: int
    cost_usd: float | None
    """The cost includes cached decisions, at what they cost when they were made."""
    sharpe_net_min: float
    sharpe_net_max: float
    changed_decisions: float | None


class Decided(Record):
    """The journal keeps this of a real desk's first run, for later backtests to compare with."""

    run_id: str
    model: str
    settings: dict[str, Any]
    days: list[date]
    tickers: list[str]
    ratings: str
    """The ratings are a byte for each day and ticker, zipped and written in base64."""
    net_pct: float | None


class Comparison(Record):
    """This compares a model's backtest with an earlier one that differs in one setting."""

    run_id: str
    differs: str
    """This is the other backtest's setting, such as `blind = false`."""
    setting: str | None = None
    """This is the name of that setting alone."""
    decisions: int
    same_action: float
    net_pct: float | None
    """This is the other backtest's net return, if it covered the same stocks and dates."""


class ModelReport(Record):
    """This says how a real model did in a backtest.

    Returns are net of the model's cost, and cover only the periods that it finished.
    """

    name: str
    depth: Depth = "quick"
    runs: int
    periods: int
    periods_planned: int
    strategies: dict[str, Performance]
    rows: list[ModelRow]
    desk_minus: dict[str, Difference]
    training_cutoff: date | None
    periods_remembered: int | None
    """This counts the periods up to the model's training cutoff."""
    hindsight: Holdout | None
    comparisons: list[Comparison]


class Backtest(Record):
    """A backtest says how the rule, the desk and their baselines would have done, net of costs."""

    run_id: str
    outcome: Outcome = "published"
    reason: str | None = None
    """This says why a model's part stopped short."""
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
    """The verdict is about this strategy, which is `rule`, `fitted`, or `custom` for the user's own."""
    verdict: Verdict
    signals: dict[str, SignalQuality]
    strategies: dict[str, Performance]
    """The desk's figures are means over its runs, at the first number of rounds."""
    simulated_desk: list[DeskRow]
    hit_rates: list[HitRate]
    costs: dict[str, dict[int, float]]
    """This gives each strategy's net return by trading cost in basis points."""
    analysts_add_pct: dict[str, float]
    """This gives the rule's net return, less what it is without each analyst."""
    confidence: Confidence
    desk_minus_rule: Difference
    holdout: Holdout | None
    tested: JudgedPeriod | None = None
    fitted_minus_rule: Difference | None = None
    """This covers the dates that the verdict rests on."""
    factors: Factors | None = None
    leak_checks: list[LeakCheck] = []
    set_aside: list[SetAside] = []
    """These runs tried the same data, and were set aside before this one."""
    fit: Fit | None = None
    """This is there if the backtest has a `fitted` strategy."""
    studies: dict[str, SignalStudy] = {}
    parameters: dict[str, str]
    settings: dict[str, Any]
    files: dict[str, str] = {}
    tables: dict[str, str] = {}
    """These Parquet files hold what `returns` and `weights` give."""

    _tables: dict[str, Callable[[], pl.DataFrame]] = PrivateAttr(default_factory=dict)
    """A backtest that has just run makes the same tables from memory."""

    def returns(self) -> pl.DataFrame:
        """Return `date`, `until`, `strategy`, `gross`, `net` and `turnover`. The desk's are from its first run."""
        return self._table("returns")

    def weights(self) -> pl.DataFrame:
        """Return `date`, `strategy`, `ticker` and `weight`, for every position."""
        return self._table("weights")

    def table(self, name: str = "strategies") -> pl.DataFrame:
        """Return one of the report's tables as a frame of unrounded numbers. A wrong name lists the right ones."""
        frame: pl.DataFrame = resolve_name("citedesk.present.backtest.frames:backtest_frame")(self, name)
        return frame

    def _table(self, name: str) -> pl.DataFrame:
        if name in self._tables:
            return self._tables[name]()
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
