"""This module gives a period the name that its company would, such as `Q2 FY2025`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from citedesk.signals.ledger import span_of

_DAYS_IN_A_QUARTER = 365.25 / 4
_FURTHEST_FROM_A_QUARTER_END = 20
_OVERRUN = timedelta(days=10)
"""A year of 52 or 53 weeks may end this far into January, and keep the name of the year before."""


@dataclass(frozen=True)
class FiscalNames:
    """This names periods by where they end in the company's fiscal year."""

    year_ends: Sequence[date]

    def of(self, period: str) -> str:
        """Return the name of an ISO date or interval. It is empty if no fiscal year is known, or none fits."""
        start, end = (date.fromisoformat(day) for day in (period[:10], period[-10:]))
        if not self.year_ends:
            return ""
        nearest = min(self.year_ends, key=lambda year_end: abs(year_end - end))
        quarters = round((end - nearest).days / _DAYS_IN_A_QUARTER)
        if abs((end - nearest).days - quarters * _DAYS_IN_A_QUARTER) > _FURTHEST_FROM_A_QUARTER_END:
            return ""
        years_on, quarter = divmod(quarters + 3, 4)
        year = f"FY{(nearest - _OVERRUN).year + years_on}"
        span = span_of(start, end)
        if span in ("quarter", "instant"):
            return f"Q{quarter + 1} {year}"
        if span == "year_to_date":
            return f"{'six' if (end - start).days < 230 else 'nine'} months {year}"
        return year if span == "year" and quarter == 3 else ""
