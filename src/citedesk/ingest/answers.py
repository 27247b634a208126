"""This module stages one source's answer to one request, and works out how much of the wanted span it covers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.documents.staging import Origin, ReadDocument
from citedesk.ingest.headers import WHEN, match_headings
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import RawTable
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.source import Capped, FetchedDocument, FilingIndex, Industry, Remark, Wanted
from citedesk.market.feed_spans import FeedSpan
from citedesk.market.schema import FILINGS, NEWS, POSTS, UTC_TIME

TABLE_OF_KIND = {"releases": "news", "feeds": "news", "market_news": "news"}
_STREAMS = ("news", "market_news", "posts", "feeds")
"""A source of these kinds may ignore the dates, and give its latest rows whatever was asked."""
_STAMPS = {"news": WHEN, "posts": WHEN} | dict.fromkeys(("statements", "macro", "insiders"), ("filed",))
_WHEN = pl.coalesce("known_at", pl.col("day").cast(UTC_TIME))


@dataclass
class Answer:
    """This holds what one source gave for one request."""

    wanted: Wanted
    label: str
    """The rows cite this as their source."""
    staging: Staging = field(default_factory=Staging)
    failure: str | None = None
    """This says why the source stopped short. Its pages from before that are kept."""
    remarks: list[str] = field(default_factory=list)
    industry: Industry | None = None
    unread: list[str] = field(default_factory=list)
    """These say which documents could not be read, and why."""
    caps: list[Capped] = field(default_factory=list)
    ran_past_the_end: bool = False
    """Some rows were from after the span, and were left out."""

    def add(self, page: Any, now: datetime) -> None:
        """Take one of the things that a source yields."""
        if isinstance(page, FilingIndex):
            self.staging.batches[FILINGS.name].append(page.rows)
        elif isinstance(page, FetchedDocument):
            self.unread += _stage_document(page, self.wanted.ticker, self.staging)
        elif isinstance(page, Capped):
            self.caps.append(page)
        elif isinstance(page, Remark):
            self.remarks.append(page.text)
        elif isinstance(page, Industry):
            self.industry = page
        else:
            options = ImportOptions(ticker=self.wanted.ticker)
            self.staging.add(_as_table(page, self.wanted, now), self.label, options)

    def drop_later_rows(self) -> None:
        """Leave out the stories and posts from after the span."""
        for name in self._streams():
            given = pl.concat(self.staging.batches.pop(name))
            kept = given.filter(_midnight(self.wanted.until) > _WHEN)
            self.ran_past_the_end |= len(kept) < len(given)
            if len(kept):
                self.staging.batches[name] = [kept]

    @property
    def has_rows(self) -> bool:
        """Say whether the source gave anything. Of stories and posts, only those inside the span count."""
        if self.wanted.kind in _STREAMS:
            start = _midnight(self.wanted.since)
            return any((self._times(name) >= start).any() for name in self._streams())
        return self.industry is not None or any(report.rows for report in self.staging.reports)

    def feed_spans(self) -> list[FeedSpan]:
        """Return the stretch of time that the stock's stories or posts cover, and whether a cap cut it short."""
        spans, start = [], _midnight(self.wanted.since)
        for name in self._streams():
            times = self._times(name, self.wanted.ticker).sort()
            if times.is_empty():
                continue
            edges = [cap.whole_since or times[0] for cap in self.caps]
            if self.failure and self.wanted.kind != "feeds":  # the earlier pages never came
                edges.append(times[0])
            first = max([start, *edges])
            # A feed that was not cut short may still carry only a few of the stock's stories.
            if first <= times[-1] and (first > start or self.wanted.kind != "feeds"):
                spans.append(FeedSpan(name, self.label, first, times[-1], capped=first > start))
        return spans

    def _streams(self) -> list[str]:
        """Return the names of the tables of stories or posts that have rows."""
        names = (NEWS.name, POSTS.name) if self.wanted.kind in _STREAMS else ()
        return [name for name in names if any(map(len, self.staging.batches.get(name, ())))]

    def _times(self, table: str, symbol: str | None = None) -> pl.Series:
        rows = pl.concat(self.staging.batches[table])
        return (rows.filter(symbol=symbol) if symbol else rows).select(_WHEN).to_series()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _stage_document(page: FetchedDocument, ticker: str, staging: Staging) -> list[str]:
    """Stage a report, and return why it could not be read, if it could not."""
    try:
        document = ReadDocument.of(page.content, page.name, page.form)
        document.stage(staging, Origin(ticker, page.known_at, page.accession))
    except CitedeskError as error:
        return [f"{page.name}: {error.message}"]
    return []


def _as_table(page: Any, wanted: Wanted, now: datetime) -> RawTable:
    if isinstance(page, RawTable):
        table = page
    elif isinstance(page, pl.DataFrame):
        table = RawTable.of_frame(page)
    else:
        records = page.reset_index().to_dict("records") if hasattr(page, "reset_index") else page
        table = RawTable.of_records(records, decimal=".")
    kind = table.implied.setdefault("kind", TABLE_OF_KIND.get(wanted.kind, wanted.kind))
    if kind in _STAMPS and len(table.cells):
        _stamp_undated(table, _STAMPS[kind], now)
    return table


def _stamp_undated(table: RawTable, fields: Sequence[str], moment: datetime) -> None:
    """Date each undated row with the present moment, since it describes today's state."""
    places, now = match_headings(table.headings), pl.lit(moment.isoformat())
    column = next((str(places[name]) for name in fields if name in places), None)
    if column is None:
        table.cells = table.cells.with_columns(now.alias(str(len(table.headings))))
        table.headings.append(fields[0])
    elif table.cells[column].dtype == pl.String:
        table.cells = table.cells.with_columns(pl.col(column).fill_null(now))
