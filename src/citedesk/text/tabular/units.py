"""This module settles a cell's unit and scale, from what its row, its column and the table's note say."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from citedesk.text.figures import MONEY, MULTIPLE, PERCENT, Figure
from citedesk.text.tabular.notes import Note, currency_in, read_note


class Measure(Enum):
    """A measure is the kind of number that a label or a heading announces."""

    AMOUNT = auto()
    PERCENTAGE = auto()
    RATE = auto()
    """A rate, margin or ratio has no scale, but its name is also given to amounts: "Gross margin"."""
    RATIO = auto()
    """A ratio is one amount divided by another, and never an amount itself: "Net debt to EBITDA"."""
    PER_SHARE = auto()
    SHARES = auto()
    COUNT = auto()
    YEARS = auto()
    MONTHS = auto()
    DAYS = auto()
    TIMES = auto()


_MEASURES = [
    (measure, re.compile(pattern))
    for measure, pattern in (
        (
            Measure.PERCENTAGE,
            r"(?<![\d.])(?<!\d\s)(?:%|\bper\s?cent(?:ages?)?\b(?![\s-]of[\s-]completion))|\bporcentaje",
        ),
        (Measure.YEARS, r"(?:\bin|\(|\ben)\s?(?:years|años)|\b(?:life|lives|term)\W{1,3}years"),
        (Measure.MONTHS, r"(?:\bin|\()\s?months"),
        (Measure.DAYS, r"(?:\bin\s|\()days|^days\s(?:sales|payable|in|of)\b"),
        (Measure.TIMES, r"\((?:x|(?:in\s|number\sof\s)?times|veces)\)"),
        (
            Measure.RATIO,
            r"\bratio\W*(?:\([^)]*\))?\d?$|^ratio\s(?:of|de)\b|\b(?:interest|dividend|charges?|service)\scover(?:age)?\W*\d?$"
            r"|^(?:(?:total|net|gross|adjusted|senior|long-term)\s){0,3}"
            r"(?:(?:debt|borrowings|ebitd?a?|ev|price|loans?)(?:[\s-]to[\s-]|\s?[/:÷]\s?)(?:[a-z]+\s){0,2}"
            r"(?:ebit|equity|capital|assets|interest|earnings|book|value)|(?:leverage|gearing)\W*\d?$)",
        ),
        (
            Measure.SHARES,
            r"^(?:(?!per\s?share).)*?(?:shares\s?(?:\w+\s){0,4}used|denominator|number\s?of\s?(?:\w+\s){0,2}"
            r"(?:shares|options|units|warrants|[rp]sus|awards))|número\s(?:medio\s)?de\sacciones"
            r"|\banti-?dilutive\b|excluded\sfrom\s(?:\w+\s){0,3}diluted"
            r"|weighted[\s-]{0,3}average\s?(?:(?!price|per\b|value)[a-z-]+\s){0,4}shares",
        ),
        (
            Measure.PER_SHARE,
            r"per[\s-]?(?:[a-z-]+\s){0,4}?(?:share|unit|ads|option|warrant)(?!holder)|\beps\b|por\sacción|\bbpa\b"
            r"|(?:exercise|share|stock|closing|average|market|strike|sales?|selling|offering)\s?price|^price\b"
            r"|average\s(?:grant[\s-]date\s)?fair\svalue|\bper\s(?:barrel|bbl|boe|mcf|ton|tonne|ounce|gallon|pound"
            r"|square|employee|user|member|customer|subscriber|store|day)|\barpu\b",
        ),
        (
            Measure.SHARES,
            r"shares\s?(?:\w+\s){0,3}outstanding\W*(?:basic|diluted|$|at\b|as\b)|outstanding\sshares|share\scount"
            r"|(?:basic|diluted|dilutive|average)\s(?:\w+\s)?shares|\bdilutive\b|acciones\sen\scirculación",
        ),
        (
            Measure.COUNT,
            r"^(?:total\s|average\s)?(?:number\s?of|no\.\sof|#\sof|número\sde)|\bheadcount\b|\b(?:store|employee)\scount"
            r"|^(?:total\s|full-time\s|average\s)?(?:employees|stores|restaurants|locations|empleados|tiendas)"
            r"(?:$|\s(?:open|clos|at\b)|\s?[(,])",
        ),
        (Measure.RATE, r"\b(?:rates?|margins?|ratios?|yield|volatility|margen|tasa|return\son)\b"),
    )
]
_SHARE_COLUMN = re.compile(r"\b(?:shares|options|units|[rp]sus|warrants|acciones)\b")
_COUNT_COLUMN = re.compile(r"\bnumber\b|\bno\.")
_MONEY_COLUMN = re.compile(r"value|amount|cost|expense|capital|[$€£]")
_KIND_OF_SHARE = re.compile(r"\b(?:basic|diluted|básic[oa]|diluid[oa])\b", re.I)
_EXCEPTING = re.compile(r"(?:except|salvo)[^)]*")
_STATES_TERMS = re.compile(
    r"\d\s?(?:par\b|per\s?share)|par\s?value|authori[sz]ed|\([^)]{0,40}\d[^)]{0,20}per\s"
)
_UNIT_OF = {
    Measure.YEARS: "years",
    Measure.MONTHS: "months",
    Measure.DAYS: "days",
    Measure.TIMES: MULTIPLE,
}
_TOO_LARGE = 2e14
_LONGEST = 300


@dataclass(frozen=True, slots=True)
class Wording:
    """A wording is what one label, section or heading says about the numbers that it leads to."""

    text: str
    measure: Measure
    note: Note | None
    currency: str


@lru_cache(maxsize=4096)
def wording_of(text: str, *, column: bool = False) -> Wording:
    """Return what a text says of its numbers. Over a column, "Shares" alone announces a count of them."""
    text = text[:_LONGEST]
    lower = _EXCEPTING.sub("", text.lower())
    measure = next((measure for measure, pattern in _MEASURES if pattern.search(lower)), Measure.AMOUNT)
    if not column and _STATES_TERMS.search(lower):
        measure = Measure.AMOUNT  # "Common stock, $0.01 par value per share" is an amount of capital.
    if column and measure is Measure.AMOUNT and _SHARE_COLUMN.search(lower):
        measure = Measure.AMOUNT if _MONEY_COLUMN.search(lower) else Measure.SHARES
    if column and measure is Measure.AMOUNT and _COUNT_COLUMN.search(lower) and not currency_in(text):
        measure = Measure.COUNT
    currency = "" if re.search(r"[$€£]\s?[.1-9]|[$€£]\s?0\.", text) else currency_in(text)
    return Wording(text, measure, read_note(text), currency)


def typed(
    figure: Figure, label: Wording, section: Wording, heading: Wording, note: Note | None, *, coarse: bool
) -> tuple[Figure, bool]:
    """Return the figure with its unit and scale, and whether the table states that scale.

    `coarse` says that the table's amounts have at most one decimal, so that one with more is a price or a ratio.
    """
    if figure.scale != 1 or (figure.unit and figure.unit not in MONEY):
        return figure, True
    measure = _measure(figure, label, section, heading)
    if measure is Measure.AMOUNT and coarse and figure.step < 0.1 and not (label.note or heading.note):
        measure = Measure.RATE
    if measure is Measure.PERCENTAGE:
        return replace(figure, unit=PERCENT), True
    if measure is Measure.RATIO:
        return figure, True
    if measure in _UNIT_OF:
        return replace(figure, unit=_UNIT_OF[measure]), True
    scale = _scale(measure, label, section, heading, note)
    if scale and figure.value * scale >= _TOO_LARGE:
        scale = None  # It is a count that was written out in full.
    unit = figure.unit
    if measure in (Measure.AMOUNT, Measure.PER_SHARE):
        unit = unit or label.currency or heading.currency
    times = scale or 1.0
    if times != 1 or unit != figure.unit:
        figure = replace(figure, value=figure.value * times, step=figure.step * times, scale=times, unit=unit)
    return figure, scale is not None


def _measure(figure: Figure, label: Wording, section: Wording, heading: Wording) -> Measure:
    has_cents = figure.step < 0.1 and figure.value < 10_000
    if figure.unit:
        if Measure.PER_SHARE in (label.measure, heading.measure):
            return Measure.PER_SHARE
    elif heading.measure is Measure.PERCENTAGE:
        return Measure.PERCENTAGE
    else:
        for wording in (heading, label):
            if wording.measure is Measure.RATE:
                if figure.step < 1 and figure.value < 100 and not wording.note:
                    return Measure.RATE
            elif wording.measure is Measure.RATIO:
                if figure.value < 1000:
                    return Measure.RATIO
            elif wording.measure is not Measure.AMOUNT:
                return wording.measure
        if section.measure is Measure.PERCENTAGE and figure.value <= 1000 and not label.note:
            return Measure.PERCENTAGE
        if section.measure in (Measure.SHARES, Measure.COUNT) or (
            section.measure in _UNIT_OF and figure.value < 400
        ):
            return section.measure
        if section.measure in (Measure.RATE, Measure.RATIO) and figure.step < 1 and figure.value < 100:
            return Measure.RATE
    if has_cents and (section.measure is Measure.PER_SHARE or _KIND_OF_SHARE.search(label.text)):
        return Measure.PER_SHARE
    if not figure.unit and section.measure is Measure.PER_SHARE and "shares" in label.text.lower():
        return Measure.SHARES
    return Measure.AMOUNT


def _scale(
    measure: Measure, label: Wording, section: Wording, heading: Wording, note: Note | None
) -> float | None:
    """Return the scale that the nearest note gives this kind of number, or None if no note speaks of it."""
    notes = [found for found in (label.note, heading.note, section.note, note) if found]
    if measure in (Measure.PER_SHARE, Measure.RATE):
        return 1.0 if notes else None
    if measure is Measure.SHARES:
        return next((found.shares for found in notes if found.shares), None)
    if measure is Measure.COUNT:
        own = next(
            (each.note for each in (label, heading, section) if each.note and each.measure is measure), None
        )
        return own.scale if own else None
    if label.note:
        return label.note.scale
    return next((found.scale for found in notes if not found.shares_only), None)
