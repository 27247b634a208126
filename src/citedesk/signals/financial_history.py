"""This module gives a company's whole financial history as it was known at a moment.

The store holds only what was reported. Missing quarters, gross profit, free cash flow, total debt and the
effect of splits are worked out here, from the rows known by that moment.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Literal, cast

from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import ACTIONS, SEGMENTS, STATEMENTS
from citedesk.market.statement_items import ADDITIVE, AXES, ITEMS, PER_SHARE, SHARE_COUNTS
from citedesk.signals.ledger import LESS_EARLIER_QUARTERS, Ledger
from citedesk.signals.misnamed_income import is_really_pretax
from citedesk.signals.periods import SAME_END, same_day, span_of
from citedesk.signals.segment_history import PartLine, current_parts
from citedesk.signals.share_basis import ShareBasis, Split, changes_the_count
from citedesk.signals.statement_lines import DerivedLine, StatementLine, combine, lines_of

Span = Literal["quarter", "year", "year_to_date", "instant"]
_ALL_SPANS = ("instant", "quarter", "year_to_date", "year", "other")
_DAY, _YEAR = timedelta(days=1), timedelta(days=365)
_DIFFERENCES = {
    "gross_profit": ("revenue", "cost_of_revenue"),
    "free_cash_flow": ("operating_cash_flow", "capex"),
}
"""Where one of these items was not reported, it is the first of two others less the second."""
_EPS_TOLERANCE, _EPS_ROUNDING = 0.1, 0.02


@dataclass(frozen=True)
class Line:
    """A line is one item for one period. A balance starts and ends on the same day."""

    item: str
    period_start: date
    period_end: date
    value: float
    """Share counts and figures per share already follow every split that was known at the history's moment."""
    currency: str | None
    """This is None if the source named none, and is then that of the stock's prices."""
    known_at: datetime
    source: str
    assumed: bool
    """The source gave no filing date, so `known_at` is a cautious guess."""
    derived: bool
    """The value was worked out from other lines, and became known when the last of them did."""


@dataclass(frozen=True)
class SegmentLine(Line):
    """This is a line for one part of the company: a segment, a product or a region."""

    axis: str
    member: str
    """This is the part's name in XBRL, or in the user's table."""
    label: str
    subtotal: bool
    """The part is the sum of other parts on its axis."""
    superseded: bool = False
    """A later filing divided this period into other parts."""


@dataclass(frozen=True)
class _Reported:
    """This is what the store holds for a company, with each list in the order that it became known."""

    lines: Mapping[str, Sequence[StatementLine]]
    parts: Mapping[tuple[str, str], Sequence[PartLine]]
    """These are the lines of the company's parts, by item and axis."""
    splits: Sequence[Split]


def history_of(view: AsOf, company: Company, *, years: int | None = None) -> "FinancialHistory":
    """Return a company's financial history as known at the view's cutoff. Its last few `years` are quicker to read."""
    lines, parts = defaultdict(list), defaultdict(list)
    statements = view.rows(STATEMENTS, [company.id])
    if years and len(statements):
        newest = min(cast(date, statements["period_end"].max()), view.cutoff.date())
        statements = statements.filter(statements["period_end"] >= newest - years * _YEAR)
    for line in lines_of(statements):
        lines[line.metric].append(line)
    rows = view.rows(SEGMENTS, [company.id])
    details = rows.select("axis", "member", "label", "subtotal").iter_rows()
    for line, (axis, member, label, subtotal) in zip(lines_of(rows), details, strict=True):
        parts[line.metric, axis].append(PartLine(line, member, label or member, bool(subtotal)))
    splits = []
    if company.shares_each == 1:  # a receipt can be split without the shares that the statements count
        recorded = view.rows(ACTIONS, [company.id]).filter(kind="split").select("known_at", "value")
        splits = [Split(*row) for row in recorded.iter_rows() if changes_the_count(row[1])]
    return FinancialHistory(_Reported(dict(lines), dict(parts), splits), view.cutoff)


class FinancialHistory:
    """This holds a company's statements as known at `moment`. Each item is worked out when first asked for."""

    def __init__(self, reported: _Reported, moment: datetime, since: date = date.min) -> None:
        self._reported, self._since = reported, since
        self.moment = moment
        self._ledgers: dict[str, Ledger] = {}

    def at(self, moment: datetime, since: date = date.min) -> "FinancialHistory":
        """Return the history as known at an earlier moment, without reading the store again.

        The company's periods that ended before `since` are left out.
        """
        return FinancialHistory(self._reported, min(moment, self.moment), max(since, self._since))

    def lines(self, item: str, span: Span) -> list[Line]:
        """Return an item's lines, newest period first.

        `year_to_date` means six or nine months. `year` means fiscal years, which never overlap.
        """
        found = self._current(item, span)
        return [_public(line) for line in (self._fiscal_years(found) if span == "year" else found)]

    def all_lines(self) -> Iterator[Line]:
        """Yield every line of every item, including periods of unusual lengths."""
        for item in ITEMS:
            for span in _ALL_SPANS:
                yield from map(_public, self._current(item, span))

    def trailing_year(self, item: str) -> Line | None:
        """Return one line for the latest twelve months that can be made up, or None.

        It is a reported year, or last year plus the year to date less last year's, or four quarters in a row.
        """
        if item not in (*ADDITIVE, *PER_SHARE):  # counts and balances cannot be added up
            return None
        ledger = self._ledger(item)
        choices = [ledger.latest(item, "year"), *_rolled_years(ledger, item)]
        quarters = ledger.trailing_year(item)
        if len(quarters) > 1 and set(quarters) <= set(self._current(item, "quarter")):
            start, end = quarters[-1].period_start, quarters[0].period_end
            total = sum(line.value for line in quarters)
            choices.append(combine(item, start, end, total, quarters, "plus the three quarters before"))
        found = [line for line in choices if line]
        newest = max((line.period_end for line in found), default=date.min)
        return next((_public(line) for line in found if same_day(line.period_end, newest)), None)

    def segments(self, item: str, axis: str, span: Span) -> list[SegmentLine]:
        """Return an item by `segment`, `product` or `region`: newest period first, and then largest first.

        Where a later filing divided a period up anew, the parts that it dropped are left out.
        """
        return [line for line in self._segment_lines(item, axis, [span]) if not line.superseded]

    def all_segments(self) -> Iterator[SegmentLine]:
        """Yield every line of every part, including the parts that later filings dropped."""
        for axis in AXES:
            for item in ITEMS:
                yield from self._segment_lines(item, axis, _ALL_SPANS)

    def _known(self, item: str) -> list[StatementLine]:
        """Return an item's lines. Operating income that is really income before tax is counted as that."""
        if item not in ("operating_income", "pretax_income") or not self._operating_is_pretax:
            return self._as_stored(item)
        if item == "operating_income":
            return []
        renamed = [line._replace(metric=item) for line in self._as_stored("operating_income")]
        return sorted([*renamed, *self._as_stored(item)], key=lambda line: line.known_at)

    @cached_property
    def _operating_is_pretax(self) -> bool:
        return is_really_pretax(self._as_stored("operating_income"), self._as_stored("pretax_income"))

    def _as_stored(self, item: str) -> list[StatementLine]:
        known = takewhile(lambda line: line.known_at <= self.moment, self._reported.lines.get(item, ()))
        return [line for line in known if line.period_end >= self._since]

    @cached_property
    def _basis(self) -> ShareBasis:
        splits = [split for split in self._reported.splits if split.moment <= self.moment]
        return ShareBasis(splits, *map(self._known, ("shares_diluted", "eps_diluted", "net_income")))

    def _ledger(self, item: str) -> Ledger:
        if item not in self._ledgers:
            ledger = self._ledgers[item] = Ledger(additive=(*ADDITIVE, *PER_SHARE))
            for line in self._known(item):
                adjusted = self._after_splits(line) if item in (*PER_SHARE, *SHARE_COUNTS) else line
                if item != "dividends_per_share" or not self._is_a_quarterly_rate(adjusted):
                    ledger.add(adjusted)
            for computed in list(self._from_other_items(item)):
                ledger.fill(computed)
        return self._ledgers[item]

    def _after_splits(self, line: StatementLine) -> StatementLine:
        factor = self._basis.factor(line)
        if factor == 1:
            return line
        value = line.value / factor if line.metric in PER_SHARE else line.value * factor
        return line._replace(value=round(value, 8), source=f"{line.source}, adjusted for splits")

    def _from_other_items(self, item: str) -> Iterator[StatementLine]:
        """Yield the item for each period in which other items imply it."""
        if item in _DIFFERENCES:
            first, second = _DIFFERENCES[item]
            how = f"{first} less {second}".replace("_", " ")
            for span in _ALL_SPANS:
                for whole in self._current(first, span):
                    part = self._ledger(second).find(second, span, whole.period_end)
                    if part and same_day(part.period_start, whole.period_start):
                        period = whole.period_start, whole.period_end
                        if line := combine(item, *period, whole.value - part.value, [whole, part], how):
                            yield line
        elif item == "debt":  # short-term debt alone is not taken for the total, as the rest may be untagged
            for long in self._current("long_term_debt", "instant"):
                day = long.period_end
                short = self._ledger("short_term_debt").find("short_term_debt", "instant", day)
                parts = [long, short] if short else [long]
                total = sum(part.value for part in parts)
                if line := combine(item, day, day, total, parts, "short-term plus long-term debt"):
                    yield line

    def _current(self, item: str, span: str) -> list[StatementLine]:
        found = self._ledger(item).history(item, span)
        if item == "eps_diluted" and span == "quarter":
            return [line for line in found if not isinstance(line, DerivedLine) or self._is_sound_eps(line)]
        return found

    def _is_sound_eps(self, eps: StatementLine) -> bool:
        """Say whether a derived quarter's EPS agrees with its net income, as it does not if the count moved much."""
        income = self._ledger("net_income").find("net_income", "quarter", eps.period_end)
        counts = [
            line for span in _ALL_SPANS for line in self._current("shares_diluted", span) if line.value > 0
        ]
        if income is None or not counts:
            return False
        count = min(counts, key=lambda line: abs(line.period_end - eps.period_end))
        implied = income.value / count.value
        return abs(eps.value - implied) <= max(_EPS_TOLERANCE * abs(implied), _EPS_ROUNDING)

    def _is_a_quarterly_rate(self, dividend: StatementLine) -> bool:
        """Say whether a year's dividend per share is far below what was paid, as when one quarter's is tagged."""
        span, end = span_of(dividend.period_start, dividend.period_end), dividend.period_end
        paid, count = (
            self._ledger(item).find(item, span, end) for item in ("dividends_paid", "shares_diluted")
        )
        if span == "quarter" or paid is None or count is None or dividend.value <= 0:
            return False
        quarters = (end - dividend.period_start).days / 91
        return math.isclose(paid.value, dividend.value * count.value * quarters, rel_tol=0.2)

    def _fiscal_years(self, years: list[StatementLine]) -> list[StatementLine]:
        """Leave out the twelve months to each quarter's end, which some filers give for their cash flows."""
        ends = [line.period_end for line in self._current("revenue", "year")]
        kept: list[StatementLine] = []
        for line in years:
            fiscal = not ends or any(_on_anniversary(line.period_end, end) for end in ends)
            if fiscal and (not kept or line.period_end <= kept[-1].period_start + SAME_END):
                kept.append(line)
        return kept

    def _segment_lines(self, item: str, axis: str, spans: Sequence[str]) -> list[SegmentLine]:
        parts = [
            part for part in self._reported.parts.get((item, axis), ()) if part.line.known_at <= self.moment
        ]
        found = [
            SegmentLine(
                **vars(_public(part.line)),
                axis=axis,
                member=part.member,
                label=part.label,
                subtotal=part.subtotal,
                superseded=superseded,
            )
            for part, superseded in current_parts(parts, spans)
        ]
        return sorted(found, key=lambda line: (line.period_end, line.period_start, line.value), reverse=True)


def _rolled_years(ledger: Ledger, item: str) -> Iterator[StatementLine | None]:
    """Yield the last fiscal year, plus each year to date since, less the same months of that year."""
    for span in ("year_to_date", "quarter"):
        for so_far in ledger.history(item, span)[:4]:
            year = ledger.find(item, "year", so_far.period_start - _DAY)
            before = ledger.find(item, span, so_far.period_end - _YEAR)
            if year and before and same_day(before.period_start, year.period_start):
                value = year.value + so_far.value - before.value
                how = "plus last year, less its same months"
                yield combine(
                    item, before.period_end + _DAY, so_far.period_end, value, [so_far, year, before], how
                )


def _on_anniversary(one: date, other: date) -> bool:
    days = abs(one - other).days % 365.25
    return min(days, 365.25 - days) <= SAME_END.days


def _public(line: StatementLine) -> Line:
    return Line(
        item=line.metric,
        period_start=line.period_start,
        period_end=line.period_end,
        value=line.value,
        currency=line.currency,
        known_at=line.known_at,
        source=line.source,
        assumed=bool(line.assumed),
        derived=isinstance(line, DerivedLine) or line.source.endswith(LESS_EARLIER_QUARTERS),
    )
