"""This module reads a company's financial history as measures, by the periods that an analyst asks for."""

from datetime import date, datetime, timedelta
from itertools import pairwise

from citedesk.evidence.measures import Measure, total
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.statement_items import BALANCE_SHEET, BALANCES, SHARE_COUNTS
from citedesk.signals.financial_history import FinancialHistory, Line, Span, history_of
from citedesk.signals.periods import QUARTER_DAYS, SAME_END, YEAR_DAYS, same_day, span_of
from citedesk.signals.statement_lines import naming_all
from citedesk.text.formatting import whole_currency

QUARTERLY = ("revenue", "operating_income", "net_income", "eps_diluted", "operating_cash_flow")
_SPANS: tuple[Span, ...] = ("instant", "quarter", "year")
_TOTALS_NEED = timedelta(days=640)
_SPAN_LETTERS = {"quarter": "q", "year": "y", "instant": "d"}


def statements_of(view: AsOf, company: Company, years: int) -> "Statements":
    """Return a company's last few years of statements, as known at the view's cutoff."""
    return Statements(history_of(view, company, years=years), whole_currency(company.currency)[0])


class Statements:
    """This holds one company's statements as they were known at a moment."""

    def __init__(self, history: FinancialHistory, currency: str) -> None:
        """`currency` is that of the lines whose source names none."""
        self.history, self.currency = history, currency
        self._read: dict[tuple[str, Span], list[Line]] = {}
        ends = [
            lines[0].period_end
            for item in (*QUARTERLY, *BALANCES, "shares_diluted")
            for span in _SPANS
            if (lines := self._lines(item, span))
        ]
        self.newest = max(ends, default=date.min)
        """The newest statement's period ends on this day."""
        self.is_empty = not ends
        self.span: Span = (
            "year" if self._has_income("year") and not self._has_income("quarter") else "quarter"
        )
        """Growth and margins are for this span. It is `year` if the newest statement gives no quarter."""

    def at(self, moment: datetime) -> "Statements":
        """Return the statements as known at an earlier moment, as far back as twelve months' totals need them."""
        return Statements(self.history.at(moment, moment.date() - _TOTALS_NEED), self.currency)

    def series(self, item: str, span: Span, most: int) -> list[Measure]:
        """Return an item's latest periods, newest first."""
        return [self.measure(line) for line in self._lines(item, span)[:most]]

    def ending(self, item: str, span: Span, end: date) -> Measure | None:
        """Return an item for the period that ends on or near a day. A balance is that day's, whatever the span."""
        for line in self._lines(item, "instant" if item in BALANCE_SHEET else span):
            if line.period_end <= end + SAME_END:
                return self.measure(line) if same_day(line.period_end, end) else None
        return None

    def current(self, item: str, span: Span | None = None) -> Measure | None:
        """Return the newest statement's figure, or None if it has none: an older one would pass for current."""
        return None if self.is_empty else self.ending(item, span or self.span, self.newest)

    def year_before(self, item: str, now: Measure) -> Measure | None:
        """Return an item for the same period a year before another figure's."""
        for line in self._lines(item, _span(now)):
            if (now.end - line.period_end).days in YEAR_DAYS:
                return self.measure(line)
        return None

    def trailing_year(self, item: str) -> Measure | None:
        """Return an item's total for the latest twelve months that can be made up, however old they are."""
        line = self.history.trailing_year(item)
        if line is None:
            return None
        quarters = self.series(item, "quarter", 4)
        steps = [(later.end - earlier.end).days for later, earlier in pairwise(quarters)]
        in_a_row = len(steps) == 3 and all(step in QUARTER_DAYS for step in steps)
        if line.derived and in_a_row and same_day(quarters[0].end, line.period_end):
            added = total(*quarters)
            if added is None:
                return None
            source = naming_all(added.source, [quarter.source for quarter in quarters])
            return added._replace(start=quarters[-1].start, source=source)
        return self.measure(line)

    def current_year(self, item: str) -> Measure | None:
        """Return an item's total for the twelve months to the newest statement."""
        found = self.trailing_year(item)
        return found if found and same_day(found.end, self.newest) else None

    def shares(self) -> Line | None:
        """Return the latest average of diluted shares. It is a line, since its statement's currency matters too."""
        found = [line for span in _SPANS for line in self._lines("shares_diluted", span)[:1]]
        return max(found, key=lambda line: line.period_end, default=None)

    def shares_outstanding(self) -> Line | None:
        """Return the latest count of the shares on one day, as a filing's cover gives it."""
        return next(iter(self._lines("shares_outstanding", "instant")), None)

    def measure(self, line: Line) -> Measure:
        """Return a line as a measure, with an id such as `revenue_q20250329`."""
        return Measure(
            id=f"{line.item}_{period_tag(line.period_start, line.period_end)}",
            value=line.value,
            unit="shares" if line.item in SHARE_COUNTS else line.currency or self.currency,
            start=line.period_start,
            end=line.period_end,
            source=line.source,
            known_at=line.known_at,
            assumed=line.assumed,
            derived=line.derived,
        )

    def _lines(self, item: str, span: Span) -> list[Line]:
        if (item, span) not in self._read:
            self._read[item, span] = self.history.lines(item, span)
        return self._read[item, span]

    def _has_income(self, span: Span) -> bool:
        return any(self.current(item, span) for item in ("revenue", "net_income"))


def period_tag(start: date, end: date) -> str:
    """Return the part of an id that names a period: `q`, `y` or `d` (a day), and the date on which it ends."""
    return _SPAN_LETTERS.get(span_of(start, end), "p") + end.isoformat().replace("-", "")


def _span(measure: Measure) -> Span:
    if measure.start == measure.end:
        return "instant"
    return "year" if span_of(measure.start, measure.end) == "year" else "quarter"
