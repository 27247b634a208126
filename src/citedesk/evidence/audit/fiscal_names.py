"""This module gives a period the name that its company would, such as `Q2 FY2025`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from citedesk.documents.stored import document_table, documents_known
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.signals.financial_history import history_of
from citedesk.signals.periods import same_day, span_of

_DAYS_IN_A_QUARTER = 365.25 / 4
_FURTHEST_FROM_A_QUARTER_END = 20
_OVERRUN = timedelta(days=10)
"""A year of 52 or 53 weeks may end this far into January, and keep the name of the year before."""


@dataclass(frozen=True)
class FiscalNames:
    """This names periods by where they end in the company's fiscal year."""

    year_ends: Sequence[date]
    lags: Sequence[int] = (0,)
    """A fiscal year's number is that of the year in which it ends, less one of these."""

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
        year = " or ".join(f"FY{(nearest - _OVERRUN).year + years_on - lag}" for lag in self.lags)
        span = span_of(start, end)
        if span in ("quarter", "instant"):
            return f"Q{quarter + 1} {year}"
        if span == "year_to_date":
            return f"{'six' if (end - start).days < 230 else 'nine'} months {year}"
        return year if span == "year" and quarter == 3 else ""


def has_two_names(year_end: date) -> bool:
    """Say whether a fiscal year ends in January or February, and so may be named for the year before."""
    return (year_end - _OVERRUN).month <= 2


def fiscal_names_of(view: AsOf, company: Company) -> FiscalNames:
    """Return the company's way of naming periods.

    A year that ends in January 2025 is fiscal 2025 to some companies and fiscal 2024 to others. The latest
    annual report shows which, and without one a period answers to both.
    """
    history = history_of(view, company)
    ends = sorted(
        {line.period_end for item in ("revenue", "net_income") for line in history.lines(item, "year")}
    )
    if not ends or not has_two_names(ends[-1]):
        return FiscalNames(ends)
    for document in reversed(documents_known(view, [company.id])):
        if document.period_end and any(same_day(document.period_end, end) for end in ends):
            texts = document_table(view, [document])["text"]
            own, before = (
                texts.str.count_matches(rf"(?i)\bfiscal (?:year )?{document.period_end.year - lag}\b").sum()
                for lag in (0, 1)
            )
            if own != before:
                return FiscalNames(ends, (0,) if own > before else (1,))
    return FiscalNames(ends, (0, 1))
