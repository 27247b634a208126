"""This module knows which weeks' stories and posts are only the latest few that a capped feed gave."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.schema import FEED_SPANS


class FeedSpan(NamedTuple):
    """A source gave every story or post that it had on one company from `first` to `last`."""

    table: str
    feed: str
    first: datetime
    last: datetime
    capped: bool
    """It held back what came before `first`."""

    def contains(self, other: "FeedSpan") -> bool:
        """Say whether the other span adds nothing to this one."""
        same = (self.table, self.feed) == (other.table, other.feed)
        return same and self.first <= other.first and other.last <= self.last


def span_rows(symbol: str, spans: Iterable[FeedSpan]) -> pl.DataFrame:
    """Return a company's spans as rows for the store. Each is known from its first moment."""
    rows = [
        span._asdict() | {"symbol": symbol, "known_at": span.first, "source": span.feed} for span in spans
    ]
    return FEED_SPANS.conform(pl.DataFrame(rows))


def spans_of(view: AsOf, companies: Sequence[str], table: str) -> dict[str, list[FeedSpan]]:
    """Return each company's spans of one table, oldest first. None of them runs past the cutoff."""
    rows = view.rows(FEED_SPANS, companies, columns=["table", "feed", "last", "capped"])
    found = defaultdict(list)
    for company, first, name, feed, last, capped in rows.iter_rows():
        if name == table:
            found[company].append(FeedSpan(name, feed, first, min(last, view.cutoff), capped))
    return found


def cut_offs(spans: Sequence[FeedSpan]) -> list[datetime]:
    """Return the moments before which rows are lacking: those where a capped span starts, and no other leads up.

    Another feed's capped span does not count, since it may carry quite different stories.
    """
    found, whole_until, feed_until = [], None, dict[str, datetime]()
    for span in sorted(spans, key=lambda span: (span.first, span.capped)):
        ends = [end for end in (whole_until, feed_until.get(span.feed)) if end]
        if span.capped and not any(end >= span.first for end in ends):
            found.append(span.first)
        feed_until[span.feed] = max(span.last, feed_until.get(span.feed, span.last))
        if not span.capped:
            whole_until = max(span.last, whole_until or span.last)
    return found


def time_covered(spans: Sequence[FeedSpan], start: datetime) -> timedelta | None:
    """Return how much of the time since `start` the spans cover, or None if no cap cut into it."""
    if not any(moment > start for moment in cut_offs(spans)):
        return None
    covered, reached = timedelta(0), start
    for span in spans:
        if span.last > reached:
            covered += span.last - max(span.first, reached)
            reached = span.last
    return covered
