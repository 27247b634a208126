"""This tool gives a company's financial history. Like the others, it reads only through the clock.

Its docstring is sent to models, so a change to it is a change to a prompt.
"""

from collections.abc import Sequence
from typing import Literal

from citedesk.evidence.financials import financials_of, periods_of
from citedesk.records.financials import FinancialPeriod, FinancialRow
from citedesk.records.tools import Page
from citedesk.text.formatting import one_line
from citedesk.tools.builtin import Offset, Ticker, When
from citedesk.tools.clock import Clock
from citedesk.tools.registry import tool

_PERIODS_A_PAGE, _PERIODS_OF_PARTS_A_PAGE = 8, 5
_MOST_VALUES, _MOST_SOURCES, _LONGEST_NAME = 30, 3, 50
"""With these limits on each period, a page always fits in a tool's result."""


@tool(type="mixed", read_only=True)
def financials(
    clock: Clock,
    ticker: Ticker,
    span: Literal["quarter", "year", "year_to_date"] = "quarter",
    by: Literal["segment", "product", "region"] | None = None,
    as_of: When = None,
    offset: Offset = 0,
) -> Page[FinancialPeriod]:
    """Income, cash flow and balances for past periods, newest first. With `by`, revenue and profit by part."""
    view = clock.view(ticker, as_of)
    periods = periods_of(financials_of(view, ticker), span, by)
    shown, note = periods[offset : offset + (_PERIODS_OF_PARTS_A_PAGE if by else _PERIODS_A_PAGE)], ""
    if not periods:
        note = "There are no such figures. Try another `span` or `by`."
    elif by and any(len(rows) > _MOST_VALUES for rows in shown):
        shown = [rows[:_MOST_VALUES] for rows in shown]
        note = f"Each period has only its first {_MOST_VALUES} values, starting with the largest revenues."
    following = offset + len(shown)
    return Page(
        cutoff=view.cutoff,
        items=[_side_by_side(rows) for rows in shown],
        total=len(periods),
        next_offset=following if following < len(periods) else None,
        note=note or None,
    )


def _side_by_side(rows: Sequence[FinancialRow]) -> FinancialPeriod:
    named = {
        f"{one_line(row.segment, _LONGEST_NAME)} {row.item}" if row.segment else row.item: row for row in rows
    }
    sources = dict.fromkeys(one_line(row.source, 2 * _LONGEST_NAME) for row in rows)
    return FinancialPeriod(
        period_start=rows[0].period_start,
        period_end=rows[0].period_end,
        currency=", ".join(sorted({row.unit.removesuffix("/share") for row in rows} - {"shares"})),
        values={name: row.value for name, row in named.items()},
        derived=[name for name, row in named.items() if row.derived],
        subtotals=[name for name, row in named.items() if row.subtotal],
        known_at=max(row.known_at for row in rows),
        sources=list(sources)[:_MOST_SOURCES],
    )
