"""This record holds what a research note says about the note before it."""

from datetime import date, datetime

from citedesk.records.base import Record
from citedesk.records.evidence import Fact
from citedesk.records.points import Condition

KEY_FIGURES = ("revenue_growth", "operating_margin", "net_income_ttm", "free_cash_flow_ttm", "pe_ratio")
"""A note shows how these have changed since the note before. A split changes none of them."""


class EarlierNote(Record):
    """This is the latest published decision on the same stock that has an earlier cutoff."""

    run_id: str
    as_of: date
    cutoff: datetime
    model: str
    rating: int
    conditions: list[Condition] = []
    """These come without their reasons, which cite the earlier evidence."""
    conditions_change_the_call: bool = False
    """The fund manager set the conditions. Otherwise code chose them, only as reasons to look again."""
    facts: dict[str, Fact] = {}
    """These are its close and key figures, as they were known then."""
