"""This module finds what counts for and against a stock, where no model has. It leaves out what the thesis says."""

from collections.abc import Iterator
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    HIGHEST_CLOSE,
    days_of,
    enter_price_range,
    past_figures,
    prices_are_doubted,
)
from citedesk.present.note.situation import (
    comparison_is_distorted,
    shocks,
    statements_are_current,
    statements_predate_a_fall,
)
from citedesk.present.note.writing import NoteWriter

_MOST_REASONS, _FEWEST_QUARTERS = 3, 6
_CLEAR_GAP = 2.0
"""Two percentages differ clearly, and a percentage is clearly not zero, at this many points."""
_CHEAP, _DEAR = 20.0, 80.0
"""These are percentiles of a multiple's own past."""
_HEAVY_DEBT, _HIGH_YIELD, _HIGH_VOLATILITY, _DEEP_FALL = 3.0, 5.0, 50.0, 0.2
_LARGE_PART, _SHRINKING, _FAST_GROWTH, _HIGH_MULTIPLE, _GOOD_DIVIDEND = 10.0, 5.0, 10.0, 25.0, 2.5
_LONGEST_NAME = 60
_DISPUTES = ("legal", "regulatory")
_HIGH_RETURN, _IMPLAUSIBLE_RETURN = 15.0, 100.0


class Reason(NamedTuple):
    """A reason counts for the stock if its weight is above zero, and against it if below."""

    weight: int
    sentence: str


def reasons_of_code(note: NoteWriter) -> tuple[list[str], list[str]]:
    """Return the weightiest reasons for the stock, and those against it."""
    finders = [_record, _earnings, _segments, _cash, _capital, _price_paid, _own_past]
    finders = [*(finders if statements_are_current(note) else []), _trend, _risk]
    found = sorted(
        (reason for finder in finders for reason in finder(note)), key=lambda reason: -abs(reason.weight)
    )
    favourable = [reason.sentence for reason in found if reason.weight > 0]
    unfavourable = [reason.sentence for reason in found if reason.weight < 0]
    if (
        len(unfavourable) < _MOST_REASONS
    ):  # this one cites a source, which must not be listed if it is left out
        unfavourable += _disputes(note)
    return favourable[:_MOST_REASONS], unfavourable[:_MOST_REASONS]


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
            yield Reason(3, Phrase("Losses are narrowing as sales grow, which is how a turnaround starts."))


def _cash(note: NoteWriter) -> Iterator[Reason]:
    if any(flag.code == "profit_without_cash" for flag in note.evidence.flags):
        yield Reason(-3, Phrase("Its profit is not turning into cash, which casts doubt on its quality."))
    if not note.has("free_cash_flow_ttm"):
        return
    flow, amount = note.value("free_cash_flow_ttm"), note.show("free_cash_flow_ttm", unsigned=True)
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
    elif note.has("net_income_ttm") and flow >= note.value("net_income_ttm") > 0:
        yield Reason(
            2,
            Phrase(
                "Its profit is backed by cash: free cash flow of {amount} exceeds net income.", amount=amount
            ),
        )
    elif note.has("net_income_ttm") and flow < note.value("net_income_ttm") / 2:
        yield Reason(
            -2,
            Phrase(
                "Free cash flow of {amount} is under half of net income, so the shares are dearer than the P/E says.",
                amount=amount,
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


def _segments(note: NoteWriter) -> Iterator[Reason]:
    """Find a large part of the business that is shrinking, and one that is growing much faster than the whole."""
    parts = {}
    for exhibit in note.evidence.exhibits:
        for row in exhibit.rows if exhibit.id in ("by_segment", "by_product") else ():
            growth = next((cell for cell in row.cells if cell and cell.id.endswith("_revenue_growth")), None)
            share = next((cell for cell in row.cells if cell and cell.id.endswith("_revenue_share")), None)
            if growth and share and not row.subtotal and _LARGE_PART <= share.value <= 100 - _LARGE_PART:
                end = days_of(exhibit.origin_of(growth).period)[1]
                parts[growth.value] = {
                    "part": note.verbatim(row.label, _LONGEST_NAME),
                    "share": note.show(share.id),
                    "change": note.show(growth.id, unsigned=True),
                    "day": note.day(end),
                }
    if parts and min(parts) <= -_SHRINKING:
        yield Reason(
            -2,
            Phrase(
                "A large part is shrinking: {part}, at {share} of revenue, fell {change} in the period to {day}.",
                **parts[min(parts)],
            ),
        )
    if parts and max(parts) >= _FAST_GROWTH:
        yield Reason(
            2,
            Phrase(
                "A large part is growing fast: {part}, at {share} of revenue, rose {change} in the period to {day}.",
                **parts[max(parts)],
            ),
        )


def _price_paid(note: NoteWriter) -> Iterator[Reason]:
    multiple = "pe_ratio_usual" if note.has("pe_ratio_usual") else "pe_ratio"
    if (
        note.has(multiple, "revenue_growth")
        and note.value(multiple) >= _HIGH_MULTIPLE
        and note.value("revenue_growth") < _FAST_GROWTH
    ):
        yield Reason(
            -3,
            Phrase(
                "The multiple is high for single-digit growth or less, and leaves little room to disappoint."
            ),
        )
    if (
        note.has("dividend_yield", "dividends_paid_ttm", "free_cash_flow_ttm")
        and note.value("dividend_yield") >= _GOOD_DIVIDEND
    ):
        rate = note.show("dividend_yield")
        if note.value("dividends_paid_ttm") <= note.value("free_cash_flow_ttm"):
            yield Reason(
                1,
                Phrase(
                    "Holders are paid to wait: the dividend yields {rate}, and free cash flow covers it.",
                    rate=rate,
                ),
            )
        else:
            yield Reason(
                -2, Phrase("The dividend yields {rate}, but free cash flow does not cover it.", rate=rate)
            )


def _own_past(note: NoteWriter) -> Iterator[Reason]:
    """Set the price against the stock's own past. A one-off in the earnings would make the P/E look out of line."""
    ratios = (
        ("ps_ratio", "pb_ratio") if note.has("net_income_ttm_usual") else ("pe_ratio", "ps_ratio", "pb_ratio")
    )
    ratio = next((key for key in ratios if note.has(f"{key}_percentile", f"{key}_median")), None)
    if ratio is None:
        return
    names = {"pe_ratio": Phrase("earnings"), "ps_ratio": Phrase("sales"), "pb_ratio": Phrase("book value")}
    values = {"base": names[ratio], "median": note.show(f"{ratio}_median")}
    if note.value(f"{ratio}_percentile") >= _DEAR:
        yield Reason(
            -2,
            Phrase("It is dear by its own standards: its median price has been {median} {base}.", **values),
        )
    elif note.value(f"{ratio}_percentile") <= _CHEAP and statements_predate_a_fall(note):
        yield Reason(
            2,
            Phrase(
                "It is cheap against its own median of {median} {base}, but only if the business holds up.",
                **values,
            ),
        )
    elif note.value(f"{ratio}_percentile") <= _CHEAP:
        yield Reason(
            3,
            Phrase("It is cheap by its own standards: its median price has been {median} {base}.", **values),
        )


def _trend(note: NoteWriter) -> Iterator[Reason]:
    if prices_are_doubted(note):
        return
    close = note.value("close")
    if enter_price_range(note) and close <= (1 - _DEEP_FALL) * note.value(HIGHEST_CLOSE):
        day = note.day(max(note.evidence.closes, key=note.evidence.closes.__getitem__))
        label, formula = (
            Phrase("Close against its high of {day}", day=day),
            f"100 * (close / {HIGHEST_CLOSE} - 1)",
        )
        fall = note.show(note.ledger.calculate("close_against_high", label, formula, "%"), unsigned=True)
        yield Reason(
            -2,
            Phrase(
                "The price is {fall} below its high of {day}, and has much ground to regain.",
                fall=fall,
                day=day,
            ),
        )
    elif note.has("sma_50", "sma_200") and close > max(note.value("sma_50"), note.value("sma_200")):
        yield Reason(
            1, Phrase("The trend is up: the price is above its 50-session and 200-session averages.")
        )
    elif note.has("sma_50", "sma_200") and close < min(note.value("sma_50"), note.value("sma_200")):
        yield Reason(
            -1, Phrase("The trend is down: the price is below its 50-session and 200-session averages.")
        )


def _risk(note: NoteWriter) -> Iterator[Reason]:
    if any(event.kind in _DISPUTES for event in shocks(note)):
        yield Reason(
            -4, Phrase("A sharp fall came with legal or regulatory news, whose cost no figure here measures.")
        )
    if (
        note.has("volatility_20d")
        and note.value("volatility_20d") >= _HIGH_VOLATILITY
        and not prices_are_doubted(note)
    ):
        rate = note.show("volatility_20d")
        yield Reason(
            -2, Phrase("With volatility at {rate} a year, a position can lose much in days.", rate=rate)
        )


def _disputes(note: NoteWriter) -> list[str]:
    disputes = [event for event in note.evidence.events if event.kind in _DISPUTES]
    if len(disputes) < 2 or any(event in disputes for event in shocks(note)):
        return []
    source = note.cite(max(disputes, key=lambda event: event.importance).ref)
    return [
        Phrase(
            "Legal or regulatory matters keep coming up{source}, and no figure here measures them.",
            source=source,
        )
    ]
