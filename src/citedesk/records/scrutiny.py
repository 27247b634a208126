"""These records hold what a verdict looks into: a strategy's factors, signs of a leak, and the other trials."""

from datetime import date, datetime
from typing import Literal

from citedesk.records.base import Record

LeakMeasure = Literal[
    "ic",
    "picks",
    "first_session",
    "far_ahead",
    "timing",
    "sharpe",
    "change",
    "change_first_session",
    "best_stretch",
    "best_stock",
    "centring",
    "anchor",
    "timing_first_session",
]


class Loading(Record):
    """This says how far a strategy moves with one factor, when the others are held still."""

    loading: float
    error: float


class Factors(Record):
    """This is the regression of the subject's net returns on the market and on size, value and momentum."""

    loadings: dict[str, Loading]
    missing: dict[str, str]
    """This says why each factor that could not be built is absent."""
    alpha_pct: float | None
    """This is what is left after all of them. It is shown, and does not decide the verdict."""
    alpha_t: float | None


class LeakCheck(Record):
    """This is one measure of how well a signal or a book foretold returns, over the whole test."""

    of: str
    """This is the name of the signal or strategy."""
    measure: LeakMeasure
    months: int | None = None
    """This is how far ahead `far_ahead` looks."""
    where: str | None = None
    """This is the ticker of the `best_stock`, or the first date of the `best_stretch`."""
    value: float
    error: float
    delayed: float | None
    """This is the same measure when the signal or the weights come one period late."""
    limit: float
    """No honest result is expected above this, with either sign. It is lower for one that vanishes when delayed."""
    vanishes: bool
    flagged: bool


class SetAside(Record):
    """This says that a run's trials do not count towards later verdicts, and why."""

    run_id: str
    reason: str
    at: datetime
    trials: int = 1


class TrialRun(Record):
    """This is what one backtest or sweep adds to the configurations that later verdicts count."""

    run_id: str
    kind: str
    trials: int
    sharpe: float
    """This is the best Sharpe ratio of its trials, after their beta."""
    start: date
    end: date
    stocks: int
    likely_leak: bool
    set_aside: SetAside | None
    repeated_in: list[str]
    """These runs earned the same returns and are not set aside, so the trial counts through them."""
