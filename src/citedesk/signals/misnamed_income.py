"""This module recognises income before tax that a data vendor has passed off as operating income."""

import math
from collections.abc import Sequence
from datetime import timedelta

from citedesk.signals.periods import same_day, span_of
from citedesk.signals.statement_lines import StatementLine

_SAME_AMOUNT = 1e-4


def is_really_pretax(operating: Sequence[StatementLine], pretax: Sequence[StatementLine]) -> bool:
    """Say whether the operating income equals the latest income before tax of filings that report none themselves.

    Some companies report no operating income, and a vendor's table then fills its column with the next line down.
    """
    if not pretax or {line.source for line in operating} & {line.source for line in pretax}:
        return False
    quarters = {
        line.period_end: line
        for line in operating
        if span_of(line.period_start, line.period_end) == "quarter"
    }
    for whole in sorted(pretax, key=lambda line: (line.period_end, line.known_at), reverse=True):
        inside = [
            line
            for end, line in sorted(quarters.items())
            if whole.period_start < end and (end < whole.period_end or same_day(end, whole.period_end))
        ]
        covered = sum(
            (line.period_end - line.period_start + timedelta(days=1) for line in inside), timedelta()
        )
        if inside and same_day(whole.period_start + covered, whole.period_end):
            return math.isclose(sum(line.value for line in inside), whole.value, rel_tol=_SAME_AMOUNT)
    return False
