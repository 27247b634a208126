"""This module makes a bear, a base and a bull case from a company's own past, where no model has made them.

Each assumption is a formula over figures of the ledger, rounded as it is printed, with a sentence that says where it
came from. Every assumption of a worse case is below that of a better one, and a bear case is a worse business.
"""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

from citedesk.evidence.bases import EARNINGS, Basis, Grown, basis_of, basis_without_profit
from citedesk.i18n import Phrase
from citedesk.present.note.history import (
    days_of,
    effect_of,
    one_offs_between,
    past_figures,
    past_growth,
    value_of,
)
from citedesk.present.note.scenario_rounding import decimals_for
from citedesk.present.note.situation import statements_predate_a_collapse
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Figure

MARGIN_NOW, MULTIPLE_NOW = "net_margin_twelve_months", "multiple_at_base_margin"

_FEWEST_RATES, _MOST_YEARS = 4, 3
_FASTEST_GROWTH = 30.0
"""Past growth or decline of more than this many percent a year is not carried forward."""
_THINNEST_MARGIN = 0.1
_CONVENTION = Phrase("a fixed convention")
_WIDEST_OWN_RANGE = 3.0
"""A multiple whose high was more than this many times its low followed swings in profit, and not in price."""


class Range(NamedTuple):
    """A range gives the formulas of one assumption in the three cases, and the sentences that explain them."""

    bear: str
    base: str
    bull: str
    reason: list[str]


def why_the_past_is_no_guide(note: NoteWriter) -> str | None:
    """Return why code gives no values for a company that could be valued, or None if it gives some."""
    basis = _basis(note)
    if basis is None:
        return None
    if statements_predate_a_collapse(note):
        return Phrase(
            "No value is given: it would rest on statements from before the fall, and nothing known replaces them."
        )
    if not _growth_rates(note, basis.grown):
        return Phrase("No value is given: too few past periods are known to draw cases from.")
    return None


def past_ranges(note: NoteWriter) -> dict[str, Range]:
    """Return the ranges of `growth`, `margin` and `multiple`, or none if the past cannot value the company.

    A company that is valued on its sales or its book has no `margin`.
    """
    basis = _basis(note)
    if basis is None or why_the_past_is_no_guide(note):
        return {}
    growth = _growth(note, basis)
    if basis is not EARNINGS:
        return {"growth": growth, "multiple": _multiple(note, basis.ratio, basis.ratio)}
    base, reason = _base_margin(note)
    today = "pe_ratio_usual" if note.has("pe_ratio_usual") else "pe_ratio"
    if base != MARGIN_NOW:  # a multiple of distorted profit must not be applied to the usual profit
        label = Phrase("Price to earnings at the base case's margin")
        today = note.ledger.calculate(MULTIPLE_NOW, label, f"market_cap / (revenue_ttm * {base} / 100)", "x")
    return {
        "growth": growth,
        "margin": _margin(note, base, reason, growth),
        "multiple": _multiple(note, today, "pe_ratio"),
    }


def enter_margin_now(note: NoteWriter) -> str:
    """Enter the net margin of the last twelve months, less the one-offs of known size, and return its id."""
    if note.has("net_income_ttm_usual"):
        income, label = "net_income_ttm_usual", Phrase("12-month net margin without the one-offs")
    else:
        income, label = "net_income_ttm", Phrase("12-month net margin")
    return note.ledger.calculate(MARGIN_NOW, label, f"100 * {income} / revenue_ttm", "%")


def _basis(note: NoteWriter) -> Basis | None:
    """Return the basis of code's cases, which is earnings only if some are left without the one-offs."""
    if basis_of(note.evidence) is EARNINGS and note.value(enter_margin_now(note)) >= _THINNEST_MARGIN:
        return EARNINGS
    return basis_without_profit(note.evidence)


def _growth_rates(note: NoteWriter, grown: Grown) -> dict[str, date]:
    """Return the growth rates of the quarters, or else of the years, if there are enough to show a range."""
    spans = (past_growth(note, grown, "q"), past_growth(note, grown, "y"))
    return next((rates for rates in spans if len(rates) >= _FEWEST_RATES), {})


def _growth(note: NoteWriter, basis: Basis) -> Range:
    past = _growth_rates(note, basis.grown)
    ranked, latest = sorted(past, key=note.value), list(past)[-1]
    half = len(ranked) // 2
    weak = f"min({_of('mean', ranked[:half])}, {latest})"
    strong = f"max({_of('mean', ranked[-half:])}, {latest})"
    formulas = [weak, _of("median", ranked), strong]
    reasons: list[str] = [
        Phrase(
            "The base case is its median year-on-year growth since {day}. The bear and bull cases average the "
            "weaker and the stronger half, and are widened to take in the latest period and to lie two points or "
            "more from the base.",
            day=note.day(min(past.values())),
        )
    ]
    if any(abs(value_of(note, formula)) > _FASTEST_GROWTH for formula in formulas):
        label = Phrase("The fastest growth or decline that is carried forward")
        limit = note.ledger.assume("growth_limit", label, _FASTEST_GROWTH, "%", _CONVENTION)
        formulas = [f"max(-{limit}, min({limit}, {formula}))" for formula in formulas]
        reasons.append(Phrase("Past rates beyond {limit} count as that.", limit=note.show(limit)))
    weak, base, strong = formulas
    bear = f"min({weak}, {base} - 2)"
    if not basis.has_margin and value_of(note, bear) > 0:
        bear = f"min({bear}, 0)"
        reasons.append(Phrase("The bear case is then cut to no growth."))
    return _rounded(Range(bear, base, f"max({strong}, {base} + 2)", reasons), 1)


def _margin(note: NoteWriter, base: str, about_the_base: str, growth: Range) -> Range:
    past = _twelve_month_margins(note)
    lowest = f"max({_of('min', [base, *past])}, {base} * 3 / 4)"
    highest = f"min({_of('max', [base, *past])}, {base} * 5 / 4)"
    bear = f"min({lowest}, {base} * 0.9 / max(1, 1 + {growth.bear} / 100))"
    bull = f"max({highest}, {base} * 1.05)"
    reasons = [
        about_the_base,
        Phrase(
            "The bear and bull cases start from its worst and best profitable twelve months, within a quarter of "
            "the base. The bear's is then cut until profit is at least a tenth below today's, and the bull's is at "
            "least a twentieth above the base."
        ),
    ]
    return _rounded(Range(bear, base, bull, reasons), decimals_for(value_of(note, base)))


def _base_margin(note: NoteWriter) -> tuple[str, str]:
    """Return the formula of the margin that can be expected to last, and a sentence that says what it is."""
    inside = one_offs_between(note, *days_of(note.evidence.facts["net_income_ttm"].period))
    periods = past_figures(note, "net_margin", "q") or past_figures(note, "net_margin", "y")
    usual = [figure.id for figure in periods if not one_offs_between(note, *days_of(figure.period))]
    if (
        usual
        and not all(map(effect_of, inside))
        and value_of(note, median := _of("median", usual)) >= _THINNEST_MARGIN
    ):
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
    """Use the multiple's own past if it is a guide, and otherwise move today's by a fifth."""
    low, median, high = (f"{ratio}_{part}" for part in ("low", "median", "high"))
    bear, bull, decimals = f"{today} * 0.8", f"{today} * 1.2", decimals_for(note.value(today))
    if why_not := _why_own_past_is_no_guide(note, today, low, high):
        keeps = Phrase("The base case keeps today's multiple, and the others are a fifth below and above it.")
        return _rounded(Range(bear, today, bull, [keeps, why_not]), decimals)
    reason = Phrase(
        "The base case goes halfway from today's multiple to its own median of {median}. The others are a fifth "
        "below and above today's, or its lowest and highest month-ends where those lie further out.",
        median=note.show(median),
    )
    cases = Range(f"min({low}, {bear})", f"mean({today}, {median})", f"max({high}, {bull})", [reason])
    return _rounded(cases, decimals)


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


def _rounded(cases: Range, decimals: int) -> Range:
    bear, base, bull = (f"round({formula}, {decimals})" for formula in (cases.bear, cases.base, cases.bull))
    return Range(bear, base, bull, cases.reason)


def _of(function: str, operands: list[str]) -> str:
    return operands[0] if len(operands) == 1 else f"{function}({', '.join(operands)})"
