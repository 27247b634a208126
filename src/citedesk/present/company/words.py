"""This module words the parts of a company's page."""

import re
from datetime import date

from citedesk.evidence.conditions import condition_words
from citedesk.evidence.gaps import WITHHELD_BECAUSE
from citedesk.evidence.worksheet import MISSING
from citedesk.i18n import Phrase, localize_number, month_name, restore_phrase, translate
from citedesk.present.labels import describe_gap
from citedesk.present.note.filings import Filings
from citedesk.records.company import CompanyOverview, KeyFigure, WatchedCondition
from citedesk.records.comparison import ComparedCompany, StockComparison
from citedesk.records.documents import DocumentSummary
from citedesk.records.events import CompanyEvent
from citedesk.text.formatting import (
    format_calculated,
    format_day,
    format_value,
    format_with_decimals,
    is_currency,
)

_KINDS_OF_LISTING = {
    "fund": Phrase("Fund"),
    "index": Phrase("Index or rate"),
    "crypto": Phrase("Cryptocurrency"),
}
_KINDS_OF_DOCUMENT = {
    "annual": Phrase("Annual report"),
    "quarterly": Phrase("Quarterly report"),
    "shareholders_report": Phrase("Report to shareholders"),
    "amendment": Phrase("Amended report"),
    "release": Phrase("Announcement"),
    "transcript": Phrase("Call transcript"),
    "note": Phrase("Your note"),
}
_FILED_FOR = re.compile(
    r"(?:\w+ report \((?P<form>.+)\)|Statements) filed for the period to (?P<end>\d{4}-\d\d-\d\d)"
)
_ADVICE_FOR_A_TERMINAL = re.compile(
    r"(?<=\.) [^.]*(?:--[a-z]|`citedesk )[^.]*\.(?: (?:Otherwise|Si no)[^.]*\.)?"
)
_ISO_DAY = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d(?![\w-]|\.\w)")
_ONLY_IN_STATEMENTS = ("revenue", "net_income", "equity", "shares_diluted")
_PRICE_DECIMALS_BELOW = 2.0
_RATE_DECIMALS = 4


def kind_of_listing(kind: str) -> str:
    """Return what a listing is, or nothing if it is an ordinary stock."""
    return _KINDS_OF_LISTING.get(kind, "")


def short_day(day: date, lang: str) -> str:
    """Write a date briefly, as in `9 May 2025`."""
    return f"{day.day} {month_name(day, lang)[:3]} {day.year}"


def signed(change: float, lang: str, unit: str = "%") -> str:
    """Write a change with its sign and one decimal."""
    text = format_with_decimals(change, unit, 1, lang)
    return f"+{text}" if round(change, 1) > 0 else text


def direction(change: float) -> str:
    """Return the CSS class of a change, as it is rounded."""
    return "buy" if round(change, 1) > 0 else "sell" if round(change, 1) < 0 else ""


def price_text(price: float, currency: str, kind: str, lang: str) -> str:
    """Write a price. An index is in points, and a small price such as an exchange rate keeps four decimals."""
    decimals = _RATE_DECIMALS if price < _PRICE_DECIMALS_BELOW else 2
    if kind == "index":
        return localize_number(f"{price:,.{decimals}f}", lang)
    if price < 0.1 or price >= 1e6:
        return format_value(price, currency, lang)
    return format_with_decimals(price, currency, decimals, lang)


def figure_text(value: float, unit: str, lang: str) -> str:
    """Write a figure as a person would round it."""
    return format_calculated(value, unit, lang)


def billions_of(comparison: StockComparison, measure: str) -> str:
    """Return the currency of a row whose amounts are all billions of it, so that its heading can name it once."""
    figures = [company.figures[measure] for company in comparison.companies if measure in company.figures]
    units = {one.unit if is_currency(one.unit) and abs(one.value) >= 1e9 else "" for one in figures}
    return units.pop() if len(units) == 1 else ""


def brief_figure(value: float, unit: str, lang: str, in_heading: str = "") -> str:
    """Write a figure for a narrow column. A large amount is in billions, which its row's heading may say already."""
    if unit and unit == in_heading:
        return localize_number(f"{value / 1e9:,.1f}", lang)
    if is_currency(unit) and abs(value) >= 1e9:
        return translate(Phrase("{amount:,.1f} bn {currency}", amount=value / 1e9, currency=unit), lang)
    return figure_text(value, unit, lang)


def period_text(period: str, lang: str) -> str:
    """Write an ISO date, or an interval `start/end`."""
    days = [format_day(date.fromisoformat(day), lang) for day in period.split("/")]
    return " – ".join(days)


def dates_in_words(text: str, lang: str) -> str:
    """Write out each ISO date in a sentence, but not one in a file's name."""
    return _ISO_DAY.sub(lambda day: period_text(day[0], lang), text)


def statements_end(company: CompanyOverview) -> date | None:
    """Return the last day of the latest period that the key figures take from the statements."""
    filed = [operand for figure in company.figures for operand in figure.operands]
    ends = [one.period.rpartition("/")[2] for one in filed if one.id.startswith(_ONLY_IN_STATEMENTS)]
    return date.fromisoformat(max(ends)) if ends else None


def source_text(source: str, lang: str) -> str:
    """Write a figure's source in the reader's language."""
    return Filings((), lang).named(source).in_words(lang)


def document_name(document: DocumentSummary, lang: str) -> str:
    """Return a name such as `Annual report (10-K)`."""
    kind = translate(_KINDS_OF_DOCUMENT.get(document.kind, Phrase("Document")), lang)
    has_a_code = document.form and any(letter.isdigit() for letter in document.form)
    return f"{kind} ({document.form})" if has_a_code else kind


def event_headline(event: CompanyEvent, lang: str) -> str:
    """Return an event's headline. One that code gave to a filing is put into the reader's language."""
    filed = None if event.stories else _FILED_FOR.fullmatch(event.headline)
    if filed is None:
        return event.headline
    report, end = filed["form"] or Phrase("Statements"), format_day(date.fromisoformat(filed["end"]), lang)
    return translate(Phrase("{report} for the period to {day}", report=report, day=end), lang)


def condition_text(watched: WatchedCondition, lang: str) -> str:
    """Return a condition in words."""
    threshold = format_value(watched.condition.threshold, watched.unit, lang)
    return translate(condition_words(watched.condition, threshold), lang)


def cautions(company: CompanyOverview, lang: str) -> list[str]:
    """Return the flags, and the doubts about the data."""
    flags = [Phrase.from_stored(flag.phrase) if flag.phrase else flag.message for flag in company.flags]
    sentences = [
        *(translate(flag, lang) for flag in flags),
        *(describe_gap(gap, lang) for gap in company.gaps),
    ]
    return [_for_a_page(sentence, lang) for sentence in sentences]


def later_count_text(worth: KeyFigure, lang: str) -> str:
    """Say what the market value would be at a later count of shares."""
    (count,) = worth.operands
    sentence = Phrase(
        "A filing counts {count} shares on {day}, which would make the market value {value}.",
        count=format_value(count.value, count.unit, lang),
        day=period_text(count.period, lang),
        value=format_value(worth.value, worth.unit, lang),
    )
    return translate(sentence, lang)


def compared_text(text: str, comparison: StockComparison, lang: str) -> str:
    """Return one of a comparison's sentences in the reader's language."""
    return _for_a_page(translate(restore_phrase(text, comparison.phrases), lang), lang)


def why_not_compared(company: ComparedCompany, measure: str, comparison: StockComparison, lang: str) -> str:
    """Say why a company has no figure for a measure."""
    code = company.withheld[measure]
    reason = str(WITHHELD_BECAUSE[code]) if code == MISSING else company.reasons[code]
    return compared_text(reason, comparison, lang)


def _for_a_page(text: str, lang: str) -> str:
    return dates_in_words(_ADVICE_FOR_A_TERMINAL.sub("", text), lang)
