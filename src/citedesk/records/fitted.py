"""These records hold what a walk-forward fit learnt."""

from datetime import date

from citedesk.records.base import Record


class Fit(Record):
    """A fit says how the `fitted` strategy weighed its signals on each date."""

    days: list[date]
    weights: dict[str, list[float]]
    """Each signal has a weight for each of the days."""
    first_traded: date | None
    """Before this decision there was too little history to learn from."""
    settings_tried: int
    """The fit chose among this many settings, and the verdict counts each as a trial."""
