"""These records are what past runs give when they are looked up."""

from datetime import date

from citedesk.records.base import Record
from citedesk.records.digest import Digest
from citedesk.records.journal import RunSummary
from citedesk.records.lab import Backtest
from citedesk.records.lines import Chat
from citedesk.records.portfolio import Proposal
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import Analysis, Brief
from citedesk.records.sweep import Sweep

Resumed = Analysis | Brief | Backtest | Digest
Reviewed = Analysis | Brief | Proposal | Chat
Result = Resumed | Reviewed | StoriesRead | Sweep


class WeekOfDecisions(Record):
    """This holds each stock's newest decision in one week, with the best rated first."""

    monday: date
    runs: list[RunSummary]
    earlier: date | None
    """This is the last day before the week that has a decision."""
    later: date | None
    """This is the first day after the week that has a decision."""


class DayOfDecisions(Record):
    """This holds each stock's newest decision as of one date, with the best rated first."""

    day: date
    total: int
    """So many stocks were decided. `runs` is one page of them."""
    runs: list[RunSummary]
    names: dict[str, str | None]
    """This gives, by a run's id, its company's name on that date."""


class WeekByDay(Record):
    """This holds a week's decisions date by date, the latest first, so that no ranking mixes two dates."""

    monday: date
    days: list[DayOfDecisions]
    earlier: date | None
    later: date | None
    """These are the nearest days before and after the week that have a decision."""
    hides_later: bool = False
    """There are decisions after the last date that was asked for."""
