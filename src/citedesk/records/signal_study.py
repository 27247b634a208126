"""These records say how each signal of a backtest behaves."""

from citedesk.records.base import Record


class SignalStudy(Record):
    """A study looks at one signal by itself, before any costs."""

    decay: dict[int, float | None]
    """This is the mean rank correlation with the return of the period that starts this many decisions later."""
    quintiles_pct: list[float | None]
    """These are the yearly returns of its fifths, from the lowest to the highest."""
    correlations: dict[str, float | None]
    """This is its mean rank correlation with each other signal."""
