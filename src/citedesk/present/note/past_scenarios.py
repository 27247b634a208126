"""This module makes a bear, a base and a bull case from a company's own past, where no model has made them.

Each assumption is a formula over figures of the ledger, with a sentence that says where it came from. No
assumption of a worse case is above that of a better one, so the cases are always in order.
"""

from itertools import pairwise
from typing import NamedTuple

from citedesk.evidence.bases import EARNINGS, Grown, basis_of, basis_without_profit
from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    HIGHEST_CLOSE,
    LOWEST_CLOSE,
    days_of,
    effect_of,
    enter_price_range,
    one_offs_between,
    past_figures,
    past_growth,
    value_of,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Figure

MARGIN_NOW, MULTIPLE_NOW = "net_margin_twelve_months", "multiple_at_base_margin"

_FEWEST_QUARTERS, _MOST_YEARS = 4, 3
_FASTEST_GROWTH = 30.0
"""Past growth or decline of more than this many percent a year is not carried forward."""
_LEAST_SWING, _MOST_SWING = 1.2, 2.0
"""The bear and bull cases divide and multiply today's multiple by a factor between these two."""
_CONVENTION = Phrase("a fixed convention")
_WIDEST_OWN_RANGE = 3.0
"""A multiple whose high was more than this many times its low followed swings in profit, and not in price."""


class Range(NamedTuple):
    """A range gives the formulas of one assumption in the three cases, and the sentences that explain them."""

    bear: str
    base: str
    bull: str
    reason: list[str]


def past_ranges(note: NoteWriter) -> dict[str, Range]:
    """Return the ranges of `growth`, `margin` and `multiple`, or none if the company cannot be valued.

    A company that is valued on its sales or its book has no `margin`.
    """
    if not _has_lasting_profit(note):
        basis = basis_without_profit(note.evidence)
        if basis is None:
            return {}
        return {"growth": _growth(note, basis.grown), "multiple": _multiple(note, basis.ratio, basis.ratio)}
    margin = _margin(note)
    today = "pe_ratio_usual" if note.has("pe_ratio_usual") else "pe_ratio"
    if margin.base != MARGIN_NOW:  # a multiple of distorted profit must not be applied to the usual profit
        label = Phrase("Price to earnings at the base case's margin")
        formula = f"market_cap / (revenue_ttm * {margin.base} / 100)"
        today = note.ledger.calculate(MULTIPLE_NOW, label, formula, "x")
    return {
        "growth": _growth(note, EARNINGS.grown),
        "margin": margin,
        "multiple": _multiple(note, today, "pe_ratio"),
    }


def enter_margin_now(note: NoteWriter) -> str:
    """Enter the net margin of the last twelve months, less the one-offs of known size, and return its id."""
    if note.has("net_income_ttm_usual"):
        income, label = "net_income_ttm_usual", Phrase("12-month net margin without the one-offs")
    else:
        income, label = "net_income_ttm", Phrase("12-month net margin")
    return note.ledger.calculate(MARGIN_NOW, label, f"100 * {income} / revenue_ttm", "%")


def _has_lasting_profit(note: NoteWriter) -> bool:
    if basis_of(note.evidence) is not EARNINGS:
        return False
    return note.value(enter_margin_now(note)) > 0


def _growth(note: NoteWriter, grown: Grown) -> Range:
    quarters, years = past_growth(note, grown, "q"), past_growth(note, grown, "y")
    past = quarters if len(quarters) >= min(_FEWEST_QUARTERS, len(years)) else years
    if not past:
        label = Phrase("Growth where none is known")
        flat = note.ledger.assume("growth_unknown", label, 0.0, "%", _CONVENTION)
        return Range(flat, flat, flat, [grown.no_past])
    ranked = sorted(past, key=note.value)
    half = max(len(ranked) // 2, 1)
    formulas = [_of("mean", ranked[:half]), _of("median", ranked), _of("mean", ranked[-half:])]
    since = note.day(min(past.values()))
    if len(past) == 1:
        reason = Phrase("Only one period's growth is known, and every case carries it forward.")
    elif past is quarters:
        reason = Phrase(
            "The base case is the median year-on-year growth of its quarters since {day}. The bear case is the "
            "average of the weaker half, and the bull case that of the stronger half.",
            day=since,
        )
    else:
        reason = Phrase(
            "The base case is the median growth of its years since {day}. The bear case is the average of the "
            "weaker half, and the bull case that of the stronger half.",
            day=since,
        )
    if all(abs(value_of(note, formula)) <= _FASTEST_GROWTH for formula in formulas):
        return Range(formulas[0], formulas[1], formulas[2], [reason])
    label = Phrase("The fastest growth or decline that is carried forward")
    limit = note.ledger.assume("growth_limit", label, _FASTEST_GROWTH, "%", _CONVENTION)
    bear, base, bull = (f"max(-{limit}, min({limit}, {formula}))" for formula in formulas)
    held = Phrase("No case grows or shrinks by more than {limit}.", limit=note.show(limit))
    return Range(bear, base, bull, [reason, held])


def _margin(note: NoteWriter) -> Range:
    past, (base, first) = _twelve_month_margins(note), _base_margin(note)
    if not past:
        return Range(base, base, base, [first, Phrase("No other twelve months are known to give a range.")])
    bear, bull = _of("min", [base, *past]), _of("max", [base, *past])
    reason = [
        first,
        Phrase(
            "The bear and bull cases are its lowest and highest profitable twelve months of recent years."
        ),
    ]
    if any(flag.code == "one_off" for flag in note.evidence.flags):
        reason.append(Phrase("Flagged one-offs are left out."))
    middle = value_of(note, base)
    if max(middle - value_of(note, bear), value_of(note, bull) - middle) > middle / 4:
        bear, bull = f"max({bear}, {base} * 3 / 4)", f"min({bull}, {base} * 5 / 4)"
        reason.append(Phrase("Neither departs from the base case by more than a quarter of it."))
    return Range(bear, base, bull, reason)


def _base_margin(note: NoteWriter) -> tuple[str, str]:
    """Return the formula of the margin that can be expected to last, and a sentence that says what it is."""
    inside = one_offs_between(note, *days_of(note.evidence.facts["net_income_ttm"].period))
    periods = past_figures(note, "net_margin", "q") or past_figures(note, "net_margin", "y")
    usual = [figure.id for figure in periods if not one_offs_between(note, *days_of(figure.period))]
    if usual and not all(map(effect_of, inside)) and value_of(note, median := _of("median", usual)) > 0:
        return median, Phrase(
            "The last twelve months hold an unusual period, so the base case is the median of the other periods."
        )
    return MARGIN_NOW, Phrase("The base case keeps the margin of the last twelve months.")


def _twelve_month_margins(note: NoteWriter) -> list[str]:
    """Enter the net margin of each recent year and each run of four quarters, and return the ids of the profitable.

    One quarter's margin would mistake a season for a range. Twelve months with a one-off of unknown size are left out.
    """
    quarters = past_figures(note, "revenue", "q")
    runs = [quarters[first : first + 4] for first in range(len(quarters) - 3)]
    years = [[year] for year in past_figures(note, "revenue", "y")[-_MOST_YEARS:]]
    latest = note.evidence.facts["revenue_ttm"].period_end
    margins = {}
    for revenues in (*filter(_are_consecutive, runs), *years):
        start, end = days_of(revenues[0].period)[0], days_of(revenues[-1].period)[1]
        incomes = [revenue.id.replace("revenue", "net_income") for revenue in revenues]
        effects = [effect_of(flag) for flag in one_offs_between(note, start, end)]
        if end == latest or not note.has(*incomes) or not all(effects) or min(r.value for r in revenues) <= 0:
            continue
        income = " - ".join([" + ".join(incomes), *filter(None, effects)])
        formula = f"100 * ({income}) / ({' + '.join(revenue.id for revenue in revenues)})"
        if effects:
            label = Phrase("Net margin without one-offs in the twelve months to {day}", day=note.day(end))
        else:
            label = Phrase("Net margin in the twelve months to {day}", day=note.day(end))
        margins[end] = note.ledger.calculate(f"net_margin_to_{end:%Y%m%d}", label, formula, "%")
    return [key for _, key in sorted(margins.items()) if 0 < note.value(key) <= 100]


def _are_consecutive(quarters: list[Figure]) -> bool:
    periods = [days_of(quarter.period) for quarter in quarters]
    return all(abs((later[0] - earlier[1]).days) <= 7 for earlier, later in pairwise(periods))


def _multiple(note: NoteWriter, today: str, ratio: str) -> Range:
    """Use the multiple's own past if it is a guide, and otherwise move today's as far as the price has ranged."""
    low, median, high = (f"{ratio}_{part}" for part in ("low", "median", "high"))
    if why_not := _why_own_past_is_no_guide(note, today, low, high):
        swing, reason = _price_swing(note)
        keeps = Phrase("The base case keeps today's multiple.")
        return Range(f"{today} / {swing}", today, f"{today} * {swing}", [keeps, reason, why_not])
    reasons: list[str] = [
        Phrase(
            "The base case goes halfway from today's multiple to its own median of {median}. The bear and bull "
            "cases are its lowest and highest month-ends.",
            median=note.show(median),
        )
    ]
    if min(note.value(today) / note.value(low), note.value(high) / note.value(today)) < _LEAST_SWING:
        least = _enter_swing(note, _LEAST_SWING)
        low, high = f"min({low}, {today} / {least})", f"max({high}, {today} * {least})"
        reasons.append(Phrase("Each is at least a factor of {factor} from today's.", factor=note.show(least)))
    return Range(low, f"mean({today}, {median})", high, reasons)


def _why_own_past_is_no_guide(note: NoteWriter, today: str, low: str, high: str) -> str | None:
    if not note.has(low, high):
        return Phrase("Too little of the multiple's own past is known to use it.")
    if not note.value(low) < note.value(today) < note.value(high):
        return Phrase(
            "Today's multiple is outside its own past range of {low} to {high}, so a return to that range is "
            "not assumed.",
            low=note.show(low),
            high=note.show(high),
        )
    if note.value(high) > _WIDEST_OWN_RANGE * note.value(low):
        return Phrase("The multiple's own past ranges too widely to be a guide.")
    return None


def _price_swing(note: NoteWriter) -> tuple[str, str]:
    """Enter the factor that moves today's multiple, and return its id with a sentence that says what it is."""
    formula = f"sqrt({HIGHEST_CLOSE} / {LOWEST_CLOSE})"
    swing = value_of(note, formula) if enter_price_range(note) else 1.0
    if swing < _LEAST_SWING:
        key = _enter_swing(note, _LEAST_SWING)
        return key, Phrase(
            "The bear and bull cases divide and multiply it by {factor}, as the prices known give no wider range.",
            factor=note.show(key),
        )
    if swing > _MOST_SWING:
        key = _enter_swing(note, _MOST_SWING)
        return key, Phrase(
            "The bear and bull cases divide and multiply it by {factor}, though the price has ranged further.",
            factor=note.show(key),
        )
    label = Phrase("Half the price range: the square root of the highest close over the lowest")
    return note.ledger.calculate("price_swing", label, formula, "x"), Phrase(
        "The bear and bull cases set it as far apart as the stock's lowest and highest closes since {day}, "
        "{low} and {high}.",
        day=note.day(min(note.evidence.closes)),
        low=note.show(LOWEST_CLOSE),
        high=note.show(HIGHEST_CLOSE),
    )


def _enter_swing(note: NoteWriter, factor: float) -> str:
    label = Phrase("The factor by which the bear and bull cases move the multiple")
    return note.ledger.assume("multiple_swing", label, factor, "x", _CONVENTION)


def _of(function: str, operands: list[str]) -> str:
    return operands[0] if len(operands) == 1 else f"{function}({', '.join(operands)})"
