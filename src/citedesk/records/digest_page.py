"""These records are what the `digest` tool returns: a digest cut down to what a model needs."""

from datetime import date, datetime

from citedesk.records.base import Record
from citedesk.records.digest import ReasonCode
from citedesk.records.evidence import Action
from citedesk.records.tools import Page


class ShortReason(Record):
    """This is a reason, with the titles of its first sources."""

    code: ReasonCode
    text: str
    day: date | None
    sources: list[str]


class PressingStock(Record):
    """This is a stock that needs attention. Its returns are over the digest's period, in percent."""

    ticker: str
    name: str | None
    reasons: list[ShortReason]
    period_return: float | None
    market_return: float | None
    rule: Action | None
    desk: Action | None


class DigestPage(Page[PressingStock]):
    """The items are the stocks that need attention, the most pressing first."""

    as_of: date
    since: datetime
    quiet: int
    """This many other stocks need none."""
    problems: list[str]
