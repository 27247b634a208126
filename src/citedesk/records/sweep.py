"""These records hold what a sweep found.

Names that end in `_pct` are in percent a year, except for the drawdown.
"""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.records.base import Record
from citedesk.records.lab import Confidence, Performance, Verdict
from citedesk.records.runs import Outcome
from citedesk.records.scrutiny import LeakCheck, SetAside

Value = bool | int | float | str | None


def describe_value(value: Value) -> str:
    """Return a setting's value as the command line takes it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def describe_point(settings: Mapping[str, Value]) -> str:
    """Return some settings as the command line takes them, such as `threshold=1 min_hold=2`."""
    return " ".join(f"{name}={describe_value(value)}" for name, value in settings.items())


class SweepRow(Record):
    """A row says how one point of the grid did, on the dates that a backtest's verdict would rest on."""

    point: int
    """This is the row's place in the table, from 1. The best is first."""
    settings: dict[str, Value]
    performance: Performance
    alpha_sharpe: float
    """This is the Sharpe ratio of the net return that is left after the point's beta. The rows are ranked by it."""
    same_as: int | None = None
    """This earlier point has the very same returns, so the two count as one trial."""
    candidate: bool = True
    """A point cannot be the best if it never traded, or assumes kinder costs or fills than another."""
    likely_leak: bool = False


class SkippedPoint(Record):
    """This is a combination of values that cannot go together."""

    settings: dict[str, Value]
    reason: str


class Surroundings(Record):
    """This says how the points one step from the best did. Those with the best's own returns are left out."""

    shape: Literal["plateau", "slope", "spike"] | None
    """It has no shape if the best has no neighbour, or no alpha."""
    neighbours: list[int]
    mean_alpha_sharpe: float | None
    at_edge: list[str]
    """The best has the lowest or the highest of three or more numbers for these settings."""


class Sweep(Record):
    """A sweep says how one strategy would have done under each of a grid of settings, and judges the best."""

    run_id: str
    outcome: Outcome = "published"
    subject: str
    """This is the strategy that was swept: `rule`, `fitted`, or `custom` for the user's own."""
    verdict: Verdict
    """The verdict is about the first row. It counts every distinct point, and the earlier trials on this data."""
    best: dict[str, Value]
    pbo: float | None
    """This is how often the best candidate on half of the dates is no better than their median on the rest."""
    start: date
    end: date
    tested_from: date
    tested_until: date
    """The rows cover these dates: from a fit's first trade, and up to any that are held out."""
    stocks: int
    made_up: bool
    grid: dict[str, list[Value]]
    rows: list[SweepRow]
    skipped: list[SkippedPoint]
    distinct: int
    """This counts the points whose returns differ."""
    assumed: dict[str, Value]
    """Where costs or fills vary, the best is chosen among the points with these, the least favourable."""
    surroundings: Surroundings
    confidence: Confidence
    holdout: date | None
    held_out: Performance | None
    """This is how the best did from `holdout` on. No other point is scored on those dates."""
    leak_checks: list[LeakCheck]
    set_aside: list[SetAside]
    settings: dict[str, Any]
    """These are all the settings of the best point."""
    files: dict[str, str] = {}
    tables: dict[str, str] = {}
    """This Parquet file holds what `returns` gives."""

    def table(self) -> pl.DataFrame:
        """Return a row for each point, the best first: `point`, each swept setting, and the figures."""
        figures = pl.DataFrame(
            [
                row.model_dump(include={"alpha_sharpe"})
                | row.performance.model_dump()
                | row.model_dump(include={"same_as", "candidate", "likely_leak"})
                for row in self.rows
            ],
            infer_schema_length=None,
            schema_overrides={"same_as": pl.Int64, "break_even_bp": pl.Float64},
        )
        return pl.DataFrame([*self._settings_columns(taken=figures.columns), *figures])

    def returns(self) -> pl.DataFrame:
        """Return a row for each point and period.

        Its columns are `point`, `date`, `until`, `gross`, `net`, `after_beta`, `turnover`, `tested` and `held_out`.
        """
        path = self.tables.get("returns", "")
        if not Path(path).is_file():
            raise CitedeskError("not_kept", f"{path or 'The table of returns'} is gone. Run the sweep again.")
        return pl.read_parquet(path, glob=False)

    def _settings_columns(self, taken: list[str]) -> list[pl.Series]:
        """A function's parameter that has the name of a figure, such as `beta`, is called `signal.beta`."""
        columns = [pl.Series("point", [row.point for row in self.rows])]
        for name in self.grid:
            values = [row.settings[name] for row in self.rows]
            heading = f"signal.{name}" if name in (*taken, "point") else name
            columns.append(pl.Series(heading, values, strict=False))
        return columns
