"""This module measures how unusual a company's latest change in earnings is."""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from citedesk.signals.ledger import Ledger
from citedesk.signals.periods import YEAR_DAYS
from citedesk.signals.statement_lines import StatementLine

_CHANGES = 8


def earnings_surprise(ledger: Ledger) -> tuple[float, datetime] | None:
    """Return the standardised unexpected earnings (SUE), and when their quarter was first reported.

    It is the latest year-on-year change in net income over the standard deviation of the last eight.
    """
    pairs = list(islice(_year_on_year(ledger.history("net_income", "quarter")), _CHANGES))
    if len(pairs) < _CHANGES:
        return None
    changes = [line.value - earlier.value for line, earlier in pairs]
    mean = sum(changes) / len(changes)
    spread = math.sqrt(sum((change - mean) ** 2 for change in changes) / (len(changes) - 1))
    return (changes[0] / spread, ledger.first_known(pairs[0][0].period_end)) if spread else None


def _year_on_year(quarters: list[StatementLine]) -> Iterator[tuple[StatementLine, StatementLine]]:
    """Yield each quarter with the same quarter a year before, if there is one, newest first."""
    for at, line in enumerate(quarters):
        for earlier in quarters[at + 4 : at : -1]:
            if (line.period_end - earlier.period_end).days in YEAR_DAYS:
                yield line, earlier
                break
