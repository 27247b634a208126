"""This record holds what a research note says about the note before it."""

from datetime import date, datetime

from citedesk.records.base import Record
from citedesk.records.points import Condition


class EarlierNote(Record):
    """This is the latest published decision on the same stock that has an earlier cutoff."""

    run_id: str
    as_of: date
    cutoff: datetime
    model: str
    rating: int
    conditions: list[Condition] = []
