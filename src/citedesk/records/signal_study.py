"""These records say how each signal of a backtest behaves."""

from citedesk.records.base import Record


class SignalStudy(Record):
    """A study looks at one signal by itself, before any costs, among the stocks that have it.

    A figure is None where too few stocks or dates would make it noise.
    """

    decay: dict[int, float | None]
    """This is the mean rank correlation with one period's return, by horizon. Horizon 1 is the next period."""
    decay_se: dict[int, float | None] = {}
    """These are the standard errors of those means."""
    quintiles_pct: list[float | None]
    """These are the yearly returns of its fifths, from the lowest to the highest."""
    spread_pct: float | None = None
    """This is the highest fifth's yearly return less the lowest's."""
    spread_se_pct: float | None = None
    spread_t: float | None = None
    correlations: dict[str, float | None]
    """This is its mean rank correlation with each other signal."""
    dates: int = 0
    """This counts the dates on which enough stocks had the signal, and not all at one value."""
    stocks: float | None = None
    """This many stocks had the signal on those dates, on average."""
    sampled_dates: int | None = None
    """In a very large backtest, the decay and the correlations are of this many evenly spaced dates."""
