"""These records are what past runs give when they are looked up."""

from datetime import date

from citedesk.records.base import Record
from citedesk.records.journal import RunSummary
from citedesk.records.lab import Backtest
from citedesk.records.lines import Chat
from citedesk.records.portfolio import Proposal
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import Analysis, Brief
from citedesk.records.sweep import Sweep

Resumed = Analysis | Brief | Backtest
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
