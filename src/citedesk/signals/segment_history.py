"""This module follows a company's segments, products or regions from filing to filing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from citedesk.market.statement_items import ADDITIVE
from citedesk.signals.ledger import Ledger
from citedesk.signals.periods import span_of
from citedesk.signals.statement_lines import StatementLine

_Period = tuple[str, date]
"""This is a period's span and its end."""


class PartLine(NamedTuple):
    """This is a statement line for one part of the company."""

    line: StatementLine
    member: str
    label: str
    subtotal: bool


def current_parts(parts: Sequence[PartLine], spans: Sequence[str]) -> Iterator[tuple[PartLine, bool]]:
    """Yield each part's current line for each period, and whether a later filing divided that period without it.

    `parts` holds one item on one axis, in the order that the lines became known. Missing quarters are derived.
    """
    if not parts:
        return
    item = parts[0].line.metric
    identities = {member: _identity(member) for member in {part.member for part in parts}}
    ledger = Ledger(additive=set(identities.values()) if item in ADDITIVE else ())
    latest: dict[str, PartLine] = {}
    reported: dict[tuple[str, date], PartLine] = {}
    filings: dict[_Period, dict[datetime, set[str]]] = defaultdict(lambda: defaultdict(set))
    for part in parts:
        identity, line = identities[part.member], part.line
        ledger.add(line._replace(metric=identity))
        latest[identity] = reported[identity, line.period_end] = part
        filings[span_of(line.period_start, line.period_end), line.period_end][line.known_at].add(identity)
    dropped = {period: _dropped(list(members.values())) for period, members in filings.items()}
    for identity, newest in latest.items():
        for span in spans:
            for line in ledger.history(identity, span):
                part = reported.get((identity, line.period_end), newest)
                superseded = identity in dropped.get((span, line.period_end), ())
                yield part._replace(line=line._replace(metric=item), label=newest.label), superseded


def _identity(member: str) -> str:
    """Return what stays the same when a filer respells `GraphicsMember` as `GraphicsSegmentMember`."""
    return re.sub(r"\w+:(\w+?)(?:Segment)?Member\b", r"\1", member).casefold()


def _dropped(filings: Sequence[set[str]]) -> set[str]:
    """Return the parts that the last filing left out, if it has new ones and so gives a new breakdown."""
    *earlier, last = filings
    before = {identity for members in earlier for identity in members}
    return before - last if len(last) > 1 and last - before else set()
