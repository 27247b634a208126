"""This module holds the period that a digest covers, on one exchange."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from citedesk.evidence.attention.words import day_phrase
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar
from citedesk.records.digest import ReasonSource


@dataclass(frozen=True)
class Period:
    """What became known after `since`, and by the view's cutoff, is new."""

    view: AsOf
    since: datetime
    calendar: Calendar

    @cached_property
    def today(self) -> date:
        """Return the cutoff's date at the exchange."""
        return self.calendar.local_day(self.view.cutoff)

    def day_of(self, moment: datetime) -> date:
        """Return a moment's date at the exchange."""
        return self.calendar.local_day(moment)

    def prices_of(self, day: date) -> ReasonSource:
        """Return the source of a figure that comes from the closes up to a day."""
        return ReasonSource(
            kind="prices", title=str(Phrase("Daily closes")), known_at=self.calendar.close_on(day)
        )

    def say(self, when: date | datetime) -> Phrase:
        """Write a day, or a moment's day at the exchange, without its year if that is this one."""
        return day_phrase(self.day_of(when) if isinstance(when, datetime) else when, self.today)
