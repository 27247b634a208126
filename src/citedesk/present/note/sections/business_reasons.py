"""This module finds what a company's statements say for and against it, beyond what the thesis tells."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    days_of,
    past_figures,
)
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.situation import (
    comparison_is_distorted,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.signals.periods import span_of

FAST_GROWTH = 10.0
_FEWEST_QUARTERS = 6
_CLEAR_GAP = 2.0
"""Two percentages differ clearly, and a percentage is clearly not zero, at this many points."""
_LARGE_PART, _SHRINKING = 10.0, 5.0
"""A part of the business is large at this percentage of revenue, and shrinks if it fell by this one."""
_HEAVY_DEBT = 3.0
"""Net debt is heavy at this many times EBITDA."""
_HIGH_YIELD, _HIGH_RETURN, _IMPLAUSIBLE_RETURN = 5.0, 15.0, 100.0
_LONGEST_NAME = 60


class Reason(NamedTuple):
    """A reason counts for the stock if its weight is above zero, and against it if below."""

    weight: int
    sentence: str


def business_reasons(note: NoteWriter) -> list[Reason]:
    """Return the reasons that growth, earnings, segments, cash and capital give."""
    return [*_record(note), *_earnings(note), *_segments(note), *_cash(note), *_capital(note)]


def _record(note: NoteWriter) -> Iterator[Reason]:
    growth = [figure.value for figure in past_figures(note, "revenue_growth", "q")]
    if len(growth) < _FEWEST_QUARTERS:
        return
    if min(growth) > 0:
        yield Reason(
            2,
            Phrase("Growth has been dependable: revenue rose on the year in every recent quarter on record."),
        )
    elif max(growth[-3:]) < 0:
        yield Reason(
            -3, Phrase("The decline is no blip: revenue fell on the year in each of the last three quarters.")
        )
    elif growth[-1] > 0 and 2 * len([value for value in growth if value < 0]) >= len(growth):
        yield Reason(
            -1,
            Phrase(
                "Sales are only recovering: revenue fell on the year in at least half of recent quarters."
            ),
        )


def _earnings(note: NoteWriter) -> Iterator[Reason]:
    if note.has("eps_growth", "revenue_growth") and not comparison_is_distorted(note, "eps_growth"):
        growth, change = note.value("eps_growth"), note.show("eps_growth", unsigned=True)
        if growth > max(note.value("revenue_growth"), 0) + _CLEAR_GAP:
            yield Reason(
                3, Phrase("Earnings a share rose {change} on the year, faster than sales.", change=change)
            )
        elif growth < -_CLEAR_GAP:
            yield Reason(-3, Phrase("Earnings a share fell {change} on the year.", change=change))
    if note.has("operating_margin", "operating_margin_year_ago"):
        now, before = note.value("operating_margin"), note.value("operating_margin_year_ago")
        if before + _CLEAR_GAP < now < 0 and note.has("revenue_growth") and note.value("revenue_growth") > 0:
            yield Reason(3, Phrase("The operating loss is a smaller share of sales than a year before."))


def _period(note: NoteWriter, start: date, end: date) -> Phrase:
    span, day = span_of(start, end), note.day(end)
    if span == "year":
        return Phrase("the year to {day}", day=day)
    if span == "quarter":
        return Phrase("the quarter to {day}", day=day)
    return Phrase("the period to {day}", day=day)


def _segments(note: NoteWriter) -> Iterator[Reason]:
    """Find a large part of the business that is shrinking, and one that is growing much faster than the whole."""
    parts = {}
    for exhibit in note.evidence.exhibits:
        for row in exhibit.rows if exhibit.id in ("by_segment", "by_product") else ():
            growth = next((cell for cell in row.cells if cell and cell.id.endswith("_revenue_growth")), None)
            share = next((cell for cell in row.cells if cell and cell.id.endswith("_revenue_share")), None)
            if growth and share and not row.subtotal and _LARGE_PART <= share.value <= 100 - _LARGE_PART:
                parts[growth.value] = {
                    "part": note.verbatim(row.label, _LONGEST_NAME),
                    "share": note.show(share.id),
                    "change": note.show(growth.id, unsigned=True),
                    "period": _period(note, *days_of(exhibit.origin_of(growth).period)),
                }
    if parts and min(parts) <= -_SHRINKING:
        yield Reason(
            -2,
            Phrase(
                "A large part is shrinking: {part}, at {share} of revenue, fell {change} in {period}.",
                **parts[min(parts)],
            ),
        )
    if parts and max(parts) >= FAST_GROWTH:
        yield Reason(
            2,
            Phrase(
                "A large part is growing fast: {part}, at {share} of revenue, rose {change} in {period}.",
                **parts[max(parts)],
            ),
        )


def _cash(note: NoteWriter) -> Iterator[Reason]:
    if any(flag.code == "profit_without_cash" for flag in note.evidence.flags):
        yield Reason(-3, Phrase("Its profit is not turning into cash, which casts doubt on its quality."))
    if not note.has("free_cash_flow_ttm"):
        return
    flow, amount = note.value("free_cash_flow_ttm"), note.show("free_cash_flow_ttm", unsigned=True)
    profit = "net_income_ttm_usual" if note.has("net_income_ttm_usual") else "net_income_ttm"
    if flow < 0:
        yield from _turn_in_cash(note)
    if flow < 0 and note.has("cash"):
        values = {"amount": amount, "cash": note.show("cash")}
        yield Reason(
            -3, Phrase("It used {amount} of cash in twelve months, and has {cash} in hand.", **values)
        )
    elif flow < 0:
        yield Reason(-3, Phrase("It used {amount} of cash in twelve months.", amount=amount))
    elif note.has("free_cash_flow_yield") and note.value("free_cash_flow_yield") >= _HIGH_YIELD:
        share = note.show("free_cash_flow_yield")
        yield Reason(
            3,
            Phrase(
                "Cash supports the price: a year's free cash flow is {share} of its market value.",
                share=share,
            ),
        )
    elif note.has(profit) and flow >= note.value(profit) > 0:
        yield Reason(
            2,
            Phrase(
                "Its profit is backed by cash: free cash flow of {amount} exceeds net income.", amount=amount
            ),
        )
    elif note.has(profit) and flow < note.value(profit) / 2:
        yield Reason(
            -2,
            Phrase(
                "Free cash flow of {amount} is under half of net income, so the shares are dearer than the P/E says.",
                amount=amount,
            ),
        )


def _turn_in_cash(note: NoteWriter) -> Iterator[Reason]:
    accounts = Accounts.of(note)
    flows = accounts.quarters.unbroken("operating_cash_flow", 2) if accounts and accounts.quarters else []
    if len(flows) == 2 and note.value(flows[0]) < 0 < note.value(flows[1]):
        yield Reason(
            3,
            Phrase(
                "Operations brought in {amount} of cash in the latest quarter, after using {before} in the one before.",
                amount=note.show(flows[1]),
                before=note.show(flows[0], unsigned=True),
            ),
        )


def _capital(note: NoteWriter) -> Iterator[Reason]:
    if note.has("share_count_change"):
        change = note.show("share_count_change", unsigned=True)
        if any(flag.code == "dilution" for flag in note.evidence.flags):
            yield Reason(
                -3,
                Phrase("Holders are being diluted: the share count rose {change} in a year.", change=change),
            )
        elif note.value("share_count_change") <= -_CLEAR_GAP:
            yield Reason(
                1,
                Phrase(
                    "The share count fell {change} in a year, which lifts each share's part of the profit.",
                    change=change,
                ),
            )
    if (
        note.has("net_debt", "ebitda_ttm")
        and note.value("net_debt") > _HEAVY_DEBT * note.value("ebitda_ttm") > 0
    ):
        times = note.ledger.calculate(
            "net_debt_to_ebitda", Phrase("Net debt to 12-month EBITDA"), "net_debt / ebitda_ttm", "x"
        )
        yield Reason(
            -2,
            Phrase(
                "Debt leaves little room for error: net of cash, it is {times} EBITDA.",
                times=note.show(times),
            ),
        )
    if (
        note.has("return_on_capital")
        and _HIGH_RETURN <= note.value("return_on_capital") < _IMPLAUSIBLE_RETURN
    ):
        rate = note.show("return_on_capital")
        yield Reason(
            2,
            Phrase("The business earns well on what is put into it: {rate} on invested capital.", rate=rate),
        )
