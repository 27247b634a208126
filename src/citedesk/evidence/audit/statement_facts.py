"""This module turns a company's statement history into facts, for the periods that a text may mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from citedesk.evidence.audit.named_times import NamedTimes
from citedesk.evidence.exhibits.table import slugs_of
from citedesk.evidence.statements import period_tag
from citedesk.market.statement_items import SHARE_COUNTS
from citedesk.records.evidence import Fact
from citedesk.signals.financial_history import FinancialHistory, Line, SegmentLine
from citedesk.signals.periods import YEAR_DAYS, span_of

_LABELS = {
    "research_development": "Research and development",
    "pretax_income": "Income before tax",
    "eps_diluted": "Diluted EPS",
    "stock_compensation": "Share-based compensation",
    "depreciation": "Depreciation and amortisation",
    "capex": "Capital expenditure",
    "cash": "Cash and cash equivalents",
    "short_term_investments": "Short-term investments",
    "long_term_investments": "Long-term investments",
    "short_term_debt": "Short-term debt",
    "long_term_debt": "Long-term debt",
    "shares_diluted": "Diluted shares",
}
"""An item that is not here is called by its own words. The exhibits' rows have the same labels."""
_RATIOS = {
    "gross_profit": ("gross_margin", "Gross margin", "revenue"),
    "operating_income": ("operating_margin", "Operating margin", "revenue"),
    "net_income": ("net_margin", "Net margin", "revenue"),
    "income_tax": ("tax_rate", "Effective tax rate", "pretax_income"),
}
"""Each of these items gives a ratio, which has an id, a label, and the item that it is a share of."""
_RECENT_DAYS, _RECENT_DAYS_FOR_YEARS = 2 * 366, 5 * 366


def statement_facts(history: FinancialHistory, currency: str, times: NamedTimes) -> Iterator[Fact]:
    """Yield the last nine quarters, the last six years and the periods that are named, with margins and shares.

    Older periods that a text does not name are left out, since they could match a figure only by chance.
    """
    every_line = [*history.all_lines(), *history.all_segments()]
    newest = max(
        (line.period_end for line in every_line if line.period_start < line.period_end), default=None
    )
    lines = [line for line in every_line if newest is None or _may_be_meant(line, newest, times)]
    slugs = slugs_of(sorted({line.member for line in lines if isinstance(line, SegmentLine)}))
    by_place = {(line.item, _part(line), line.period_start, line.period_end): line for line in lines}
    by_row = defaultdict(list)
    for line in lines:
        by_row[line.item, _part(line)].append(line)
    for line in lines:
        tag, part = period_tag(line.period_start, line.period_end), _part(line)
        label = _LABELS.get(line.item, line.item.replace("_", " ").capitalize())
        unit = "shares" if line.item in SHARE_COUNTS else line.currency or currency
        period = line.period_start, line.period_end
        if isinstance(line, SegmentLine):
            prefix = f"{line.axis}_{slugs[line.member]}_{tag}"
            name = "profit" if line.item == "operating_income" else line.item
            yield _fact(f"{prefix}_{name}", _of_part(line, label), line.value, unit, line)
            if line.item == "revenue" and (whole := by_place.get(("revenue", None, *period))):
                yield from _share(f"{prefix}_revenue_share", f"{line.label} share of revenue", line, whole)
            growth = f"{_of_part(line, label)} growth, year on year"
            yield from _growth(f"{prefix}_{name}_growth", growth, line, by_row[line.item, part])
        else:
            yield _fact(f"{line.item}_{tag}", label, line.value, unit, line)
        if line.item in _RATIOS:
            key, label, base = _RATIOS[line.item]
            if whole := by_place.get((base, part, *period)):
                if isinstance(line, SegmentLine):
                    yield from _share(f"{prefix}_{name}_margin", _of_part(line, label), line, whole)
                else:
                    yield from _share(f"{key}_{tag}", label, line, whole)


def _may_be_meant(line: Line, newest: date, times: NamedTimes) -> bool:
    is_year = span_of(line.period_start, line.period_end) == "year"
    if (newest - line.period_end).days <= (_RECENT_DAYS_FOR_YEARS if is_year else _RECENT_DAYS) + 10:
        return True
    years = times.years if is_year or line.period_start == line.period_end else times.years_in_part
    # A fiscal year overlaps two calendar years, and its growth needs the year before.
    return any(line.period_end.year + step in years for step in (-1, 0, 1, 2))


def _part(line: Line) -> tuple[str, str] | None:
    return (line.axis, line.member) if isinstance(line, SegmentLine) else None


def _of_part(line: SegmentLine, label: str) -> str:
    return f"{line.label} {label[0].lower()}{label[1:]}"


def _share(key: str, label: str, part: Line, whole: Line) -> Iterator[Fact]:
    if whole.value > 0 and part.currency == whole.currency:
        share = _fact(key, label, 100 * part.value / whole.value, "%", part)
        yield share.model_copy(update={"known_at": max(part.known_at, whole.known_at)})


def _growth(key: str, label: str, now: Line, row: Iterable[Line]) -> Iterator[Fact]:
    for before in row:
        steps = (now.period_start - before.period_start, now.period_end - before.period_end)
        if (
            all(step.days in YEAR_DAYS for step in steps)
            and before.value > 0
            and before.currency == now.currency
        ):
            yield _fact(key, label, 100 * (now.value / before.value - 1), "%", now)


def _fact(key: str, label: str, value: float, unit: str, line: Line) -> Fact:
    start, end = line.period_start, line.period_end
    return Fact(
        id=key,
        label=label,
        value=value,
        unit=unit,
        period=f"{start}/{end}" if start < end else str(end),
        source=line.source,
        known_at=line.known_at,
        topic="fundamental",
        assumed=line.assumed,
    )
