"""These records hold what a walk-forward fit learnt."""

from datetime import date, datetime

from citedesk.records.base import Record


class FittedRule(Record):
    """This is the fitted strategy as it stood on a backtest's last date."""

    gains_bp: dict[str, float]
    """A score of 1 in each built-in signal is expected to earn this much over the time that a position is held."""
    own_gains_bp: dict[str, float] = {}
    """These are the same for the user's own signals."""
    buy_above_bp: float
    """A stock that is not held is bought if its expected gain is above this, which is the cost of the trade."""
    sell_below_bp: float | None
    """A stock is sold short if its expected gain is below this. It is None for a rule that is long only."""
    every: str
    trained_until: datetime
    """Nothing that was known after this moment went into the rule."""
    weights: dict[str, float] = {}
    """These are the last of the fit's weights, which the gains were worked out from."""
    by_hand: bool = False


class NetResult(Record):
    """This is how one strategy did after costs. Returns and the Sharpe ratio are yearly."""

    net_pct: float
    sharpe_net: float
    turnover: float


class SameDates(Record):
    """This sets `fitted` beside the rule, over the periods in which both could trade."""

    start: date
    end: date
    periods: int
    fitted: NetResult
    rule: NetResult


class Fit(Record):
    """A fit says how the `fitted` strategy weighed its signals on each date."""

    days: list[date]
    weights: dict[str, list[float]]
    """Each signal has a weight for each of the days.

    A weight of 1 expects a score of 1 to earn, in the next period, 1% of the spread of the stocks' returns.
    """
    first_traded: date | None
    """Before this decision there was too little history to learn from."""
    settings_tried: int
    """The fit chose among this many settings, and the verdict counts each as a trial."""
    by_hand: bool = False
    """This says whether the weights were given, and not learnt."""
    persistence: dict[str, float] = {}
    """This is each signal's correlation with its own scores of a period before, as last measured."""
    settings: dict[str, float] = {}
    """These are the fit's own settings, which are fixed."""
    without_data: list[str] = []
    """These signals never had a score."""
    learnt_until: date | None = None
    """The weights stay as they were at this decision, which is the last one or the first that is held out."""
    same_dates: SameDates | None = None
    rule: FittedRule | None = None
