"""This module gives the growth that a company has really had, to set beside the growth that its price implies."""

from dataclasses import dataclass, field

from citedesk.i18n import Phrase
from citedesk.present.note.sections.statement_periods import Accounts, Periods, compounded
from citedesk.present.note.writing import NoteWriter

_FASTEST_GUIDE = 40
"""Earnings that change by more than this percentage a year are rebounding or collapsing, and are no guide."""


@dataclass(frozen=True)
class GrowthRecord:
    """These are the ids of some yearly rates of growth, with the sentences that state them."""

    rates: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    is_of_revenue: bool = False


def growth_record(note: NoteWriter, accounts: Accounts, main: str) -> GrowthRecord:
    """Return the record of the figure behind a multiple. Revenue stands in where that of earnings would mislead."""
    if main == "pb_ratio":
        return _of_book_value(note, accounts.latest)
    if main == "pe_ratio":
        record = _of_row(note, accounts, "eps_diluted", "eps_growth", Phrase("EPS"))
        if record.rates and all(abs(note.value(key)) <= _FASTEST_GUIDE for key in record.rates):
            return record
    return _of_row(note, accounts, "revenue", "revenue_growth", Phrase("revenue"))


def _of_row(note: NoteWriter, accounts: Accounts, row: str, growth_row: str, name: Phrase) -> GrowthRecord:
    long, recent = compounded(note, accounts.years, row), _recent(note, accounts.latest, growth_row, name)
    sentences: list[str] = []
    if long:
        values = {
            "name": name,
            "rate": note.show(long.figure),
            "first": long.first_year,
            "last": long.last_year,
        }
        sentences.append(
            Phrase("From fiscal {first} to {last}, growth in {name} was {rate} a year.", **values)
        )
    if recent and accounts.latest.are_years:
        sentences.append(
            Phrase("In the latest year, growth in {name} was {rate}.", name=name, rate=note.show(recent))
        )
    elif recent:
        sentences.append(
            Phrase(
                "Over the last four quarters, the median growth in {name} was {rate}.",
                name=name,
                rate=note.show(recent),
            )
        )
    rates = [key for key in (long.figure if long else None, recent) if key]
    return GrowthRecord(rates, sentences, is_of_revenue=row == "revenue")


def _recent(note: NoteWriter, periods: Periods, row: str, name: Phrase) -> str | None:
    """Return the latest year's growth, or the median of four quarters', which one odd quarter cannot move far."""
    if periods.are_years:
        return periods.at(row)
    keys = periods.unbroken(row, 4)
    if len(keys) < 4:
        return None
    label = Phrase("Median growth in {name} over the last four quarters", name=name)
    return note.ledger.calculate(f"{row}_recent", label, f"median({', '.join(keys)})", "%")


def _of_book_value(note: NoteWriter, periods: Periods) -> GrowthRecord:
    rows = ("equity", "shares_diluted")
    keys = [key for row in rows for key in (periods.at(row), periods.year_before(row)) if key]
    if len(keys) < 4 or min(map(note.value, keys)) <= 0 or not note.has("share_count_change"):
        return GrowthRecord()  # without a change in the share count, a split may lie between the two
    equity, equity_before, shares, shares_before = keys
    formula = f"100 * (({equity} / {shares}) / ({equity_before} / {shares_before}) - 1)"
    rate = note.ledger.calculate(
        "book_value_growth", Phrase("Growth in book value per share over a year"), formula, "%"
    )
    sentence = Phrase("Over the last year, growth in book value per share was {rate}.", rate=note.show(rate))
    return GrowthRecord([rate], [sentence])
