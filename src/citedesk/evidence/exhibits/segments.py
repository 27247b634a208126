"""This module makes the exhibits of revenue and profit by segment, product and region."""

from dataclasses import dataclass
from datetime import date

from citedesk.evidence.exhibits.growth import growth_or_reason
from citedesk.evidence.exhibits.table import Table, Withheld, slugs_of
from citedesk.evidence.measures import Measure, percent
from citedesk.evidence.statements import Statements, period_tag
from citedesk.i18n import Phrase
from citedesk.signals.financial_history import SegmentLine, Span
from citedesk.signals.periods import YEAR_DAYS, same_day
from citedesk.text.formatting import one_line

TITLES = {
    "segment": Phrase("Revenue by segment"),
    "product": Phrase("Revenue by product"),
    "region": Phrase("Revenue by region"),
}
_PROFITS = {"operating_income": Phrase("Operating income"), "pretax_income": Phrase("Income before tax")}
REST_OF_THE_WORLD = Phrase("Rest of the world")
_NEARLY_ALL = 0.98
_MOST_PARTS = 20
_OLDEST_DAYS = 450
"""A breakdown is shown until the next annual report is well overdue."""


def segments_table(statements: Statements, axis: str) -> Table | None:
    """Return the newest period's breakdown along an axis: a fiscal year's, unless a quarter's is newer."""
    by_span: dict[Span, list[SegmentLine]] = {
        span: lines
        for span in ("year", "quarter")
        if (lines := statements.history.segments("revenue", axis, span))
    }
    if not by_span:
        return None
    span = max(by_span, key=lambda name: by_span[name][0].period_end)
    end = by_span[span][0].period_end
    if (statements.newest - end).days > _OLDEST_DAYS:
        return None
    parts = [line for line in by_span[span] if same_day(line.period_end, end)]
    breakdown = _Breakdown(statements, axis, span, end, dict(slugs_of([part.member for part in parts])))
    revenues = breakdown.read("revenue")
    profit_item = next((item for item in _PROFITS if breakdown.read(item)), "operating_income")
    profits = breakdown.read(profit_item)
    whole = statements.ending("revenue", span, end)

    period = (
        Phrase("the year to {day}", day=end) if span == "year" else Phrase("the quarter to {day}", day=end)
    )
    columns = [Phrase("Revenue"), Phrase("Growth"), Phrase("Share"), _PROFITS[profit_item]]
    columns += [Phrase("Profit growth"), Phrase("Margin")]
    table = Table(f"by_{axis}", Phrase("{title}, {period}", title=TITLES[axis], period=period), columns)
    for part in parts[:_MOST_PARTS]:
        revenue, revenue_before = revenues[part.member]
        profit, profit_before = profits.get(part.member, (None, None))
        figures = [
            revenue,
            _change(revenue, revenue_before),
            _share(revenue, whole, "share"),
            profit,
            _change(profit, profit_before),
            _share(profit, revenue, "margin"),
        ]
        table.add_row(_label_of(part, parts, whole), figures, subtotal=part.subtotal)
    table.notes.append(
        Phrase("Shares are of the company's revenue. The parts may overlap, and are not added up.")
    )
    if len(parts) > _MOST_PARTS:
        table.notes.append(
            Phrase("These are the largest {shown} of {count}.", shown=_MOST_PARTS, count=len(parts))
        )
    return table


def _label_of(part: SegmentLine, parts: list[SegmentLine], whole: Measure | None) -> str:
    """Return a part's name. Some filers tag as outside the US only what is left after the countries they name."""
    abroad = [
        other for other in parts if other.member.startswith("country:") and other.member != "country:US"
    ]
    if part.member.endswith(":NonUsMember") and abroad and not part.subtotal:
        at_home = sum(other.value for other in parts if other.member == "country:US")
        if whole is not None and at_home and at_home + part.value < _NEARLY_ALL * whole.value:
            return REST_OF_THE_WORLD
    return one_line(part.label, 80)


@dataclass(frozen=True)
class _Breakdown:
    """This reads the parts of one period along one axis."""

    statements: Statements
    axis: str
    span: Span
    end: date
    slugs: dict[str, str]
    """This gives each member its piece of an id."""

    def read(self, item: str) -> dict[str, tuple[Measure, Measure | None]]:
        """Return each member's figure for the period, with that of a year before if there is one."""
        now, before = {}, {}
        for line in self.statements.history.segments(item, self.axis, self.span):
            if line.member in self.slugs and same_day(line.period_end, self.end):
                now[line.member] = self._measure(line)
            elif line.member in self.slugs and (self.end - line.period_end).days in YEAR_DAYS:
                before[line.member] = self._measure(line)
        return {member: (figure, before.get(member)) for member, figure in now.items()}

    def _measure(self, line: SegmentLine) -> Measure:
        name = "revenue" if line.item == "revenue" else "profit"
        tag = period_tag(line.period_start, line.period_end)
        return self.statements.measure(line).named(f"{self.axis}_{self.slugs[line.member]}_{tag}_{name}")


def _change(now: Measure | None, before: Measure | None) -> Measure | Withheld | None:
    if now is None or before is None:
        return None
    change = growth_or_reason(now, before)
    return change if isinstance(change, Withheld) else change.named(f"{now.id}_growth")


def _share(part: Measure | None, whole: Measure | None, suffix: str) -> Measure | None:
    share = percent(part, whole) if part and whole else None
    return share.named(f"{part.id}_{suffix}") if part and share else None
