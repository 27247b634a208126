"""This module finds what counts for and against a stock, where no model has. It leaves out what the thesis says."""

from collections.abc import Iterator

from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    HIGHEST_CLOSE,
    enter_price_range,
    prices_are_doubted,
)
from citedesk.present.note.sections.business_reasons import FAST_GROWTH, Reason, business_reasons
from citedesk.present.note.situation import (
    shocks,
    statements_are_current,
    statements_predate_a_fall,
)
from citedesk.present.note.writing import NoteWriter

_MOST_REASONS = 3
_CHEAP, _DEAR = 20.0, 80.0
"""These are percentiles of a multiple's own past."""
_HIGH_MULTIPLE, _GOOD_DIVIDEND, _HIGH_VOLATILITY = 25.0, 2.5, 50.0
_DEEP_FALL = 0.2
"""A price is far below its high if it has lost this share of it."""
_DISPUTES = ("legal", "regulatory")


def reasons_of_code(note: NoteWriter) -> tuple[list[str], list[str]]:
    """Return the weightiest reasons for the stock, and those against it."""
    found = [*_trend(note), *_risk(note)]
    if statements_are_current(note):
        found = [*business_reasons(note), *_price_paid(note), *_own_past(note), *found]
    found.sort(key=lambda reason: -abs(reason.weight))
    favourable = [reason.sentence for reason in found if reason.weight > 0]
    unfavourable = [reason.sentence for reason in found if reason.weight < 0]
    if (
        len(unfavourable) < _MOST_REASONS
    ):  # this one cites a source, which must not be listed if it is left out
        unfavourable += _disputes(note)
    return favourable[:_MOST_REASONS], unfavourable[:_MOST_REASONS]


def _price_paid(note: NoteWriter) -> Iterator[Reason]:
    multiple = "pe_ratio_usual" if note.has("pe_ratio_usual") else "pe_ratio"
    if (
        note.has(multiple, "revenue_growth")
        and note.value(multiple) >= _HIGH_MULTIPLE
        and note.value("revenue_growth") < FAST_GROWTH
    ):
        yield Reason(
            -3,
            Phrase("The multiple is high for so little growth, and leaves no room to disappoint."),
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
    """Set the price against the stock's own past."""
    ratios = ("pe_ratio", "ps_ratio", "pb_ratio")
    ratio = next((key for key in ratios if note.has(f"{key}_percentile", f"{key}_median")), None)
    if ratio is None or statements_predate_a_fall(
        note
    ):  # a fall makes any multiple of old figures look cheap
        return
    names = {"pe_ratio": Phrase("earnings"), "ps_ratio": Phrase("sales"), "pb_ratio": Phrase("book value")}
    values = {"base": names[ratio], "median": note.show(f"{ratio}_median")}
    if note.value(f"{ratio}_percentile") >= _DEAR:
        yield Reason(
            -2,
            Phrase("It is dear by its own standards: its median price has been {median} {base}.", **values),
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
                "The price is {fall} below its high of {day}.",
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
    kinds = {event.kind for event in shocks(note)}
    if "guidance" in kinds:
        yield Reason(
            -4, Phrase("A sharp fall came with a change of guidance, so past profit is a poor guide.")
        )
    if "management" in kinds:
        yield Reason(
            -4, Phrase("A sharp fall came with a change of management, so plans and targets may change.")
        )
    if kinds.intersection(_DISPUTES):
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
