"""Live sources into the store. Each kind of data comes from the first source that has any."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.asked import Asked, Span
from citedesk.ingest.headers import WHEN, match_headings
from citedesk.ingest.merge import Merge
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import RawTable
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.source import NotCovered, Source, Wanted
from citedesk.market.asof import AsOf
from citedesk.market.schema import TABLES
from citedesk.market.store import Store
from citedesk.market.symbols import BENCHMARKS, MARKET, listing_of
from citedesk.records.imports import FetchResult, Missing, TableChange
from citedesk.settings.fetch import COMPANY_KINDS, FetchOptions

_TABLES = {"releases": "news", "feeds": "news", "market_news": "news"}
_HISTORY = {"prices": 1830, "statements": 1830, "macro": 1830, "releases": 130, "insiders": 100}
"""In days. Other kinds go back a month."""
_OVERLAP = {"prices": 7, "macro": 7}
"""Days that an update asks for again, for corrections. Other kinds repeat the last day."""
_STAMPS = {"news": WHEN, "posts": WHEN} | dict.fromkeys(("statements", "macro", "insiders"), ("filed",))
_WHOLE = ("prices", "statements", "macro")
"""Kinds that are asked for up to today, whatever the date of the analysis."""
_LONGEST_GAP = timedelta(365)
_WORKERS, _SAVED_EVERY = 4, 200


@dataclass
class _Answer:
    ticker: str
    kind: str
    staging: Staging = field(default_factory=Staging)
    source: str | None = None
    failures: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    """The variables whose absence kept a source out."""
    spans: dict[str, Span] = field(default_factory=dict)
    """What was answered in full."""


class Fetch:
    def __init__(
        self,
        store: Store,
        sources: Sequence[Source],
        options: FetchOptions,
        redact: Callable[[str], str],
        as_of: date | None,
    ) -> None:
        self._as_of = as_of
        self._store, self._sources, self._options, self._redact = store, sources, options, redact
        self._down: dict[str, str] = {}
        self._view, self._asked = AsOf(store.snapshot(), _now()), Asked(store.folder)
        self._spans = self._asked.read()

    def run(self, tickers: Sequence[str], progress: Callable[[str, float], None]) -> FetchResult:
        requests, result = (
            list(self._requests(tickers)),
            FetchResult(sources={}, missing=[], tables={}, notes=[]),
        )
        for first in range(0, len(requests), _SAVED_EVERY):
            started, answers = _now(), []
            pool = ThreadPoolExecutor(_WORKERS)
            try:
                for answer in pool.map(
                    lambda pair: self._answer(*pair), requests[first : first + _SAVED_EVERY]
                ):
                    answers.append(answer)
                    progress(f"{answer.ticker} {answer.kind}", (first + len(answers)) / len(requests))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
            self._save(answers, started, result)
        return result

    def _requests(self, tickers: Sequence[str]) -> Iterator[tuple[str, str]]:
        options = self._options
        wanted = [(ticker, kind) for ticker in tickers for kind in COMPANY_KINDS]
        exchanges = {listing_of(ticker).exchange for ticker in tickers}
        benchmarks = (
            [options.benchmark] if options.benchmark else [BENCHMARKS.get(name) for name in sorted(exchanges)]
        )
        wanted += [(ticker, "prices") for ticker in benchmarks if ticker and tickers]
        wanted += [(MARKET, "market_news"), (MARKET, "feeds"), *((name, "macro") for name in options.series)]
        return (pair for pair in dict.fromkeys(wanted) if options.kinds is None or pair[1] in options.kinds)

    def _answer(self, ticker: str, kind: str) -> _Answer:
        answer = _Answer(ticker, kind)
        for source in (source for source in self._sources if kind in source.kinds):
            wanted = self._wanted(source, ticker, kind)
            if not source.covers(wanted):
                continue
            if source.key and not source.client.key:
                answer.lacking.append(source.key)
                continue
            try:
                failure = self._down.get(source.name) or self._ask(source, wanted, answer.staging)
            except NotCovered:
                continue
            if failure:
                answer.failures.append(f"{source.name}: {failure}")
                continue
            answer.source = answer.source or source.name
            answer.spans[f"{_label(source, kind)} {ticker}"] = wanted.since, wanted.until
            if any(report.rows for report in answer.staging.reports):
                answer.source, answer.failures = source.name, []
                break
        return answer

    def _ask(self, source: Source, wanted: Wanted, staging: Staging) -> str | None:
        """Why it failed, if it did. The pages that came before that are kept."""
        options = ImportOptions(ticker=wanted.ticker)
        try:
            for page in source.fetch(wanted):
                staging.add(_as_table(page, wanted), _label(source, wanted.kind), options)
        except NotCovered:
            raise
        except Exception as error:  # a server can send anything, and a user's source can raise anything
            cause = self._redact(
                error.message if isinstance(error, CitedeskError) else f"it failed with {error!r}"
            )
            if getattr(error, "lasting", False):
                self._down[source.name] = cause
            return cause[:500]
        return None

    def _wanted(self, source: Source, ticker: str, kind: str) -> Wanted:
        """From where the source left off, if it has answered for the start, or for a time not long before."""
        today, label = self._view.cutoff.date(), _label(source, kind)
        start = self._options.start or (self._as_of or today) - timedelta(_HISTORY.get(kind, 30))
        until = (today if kind in _WHOLE else min(self._as_of or today, today)) + timedelta(1)
        earlier = [span for span in self._spans.get(f"{label} {ticker}", ()) if span[0] <= start]
        if not earlier or earlier[-1][1] < start - _LONGEST_GAP:
            return Wanted(kind, ticker, start, until, update=False)
        owner = ticker if kind == "macro" else self._view.owner(ticker).id
        rows = self._view.rows(TABLES[_TABLES.get(kind, kind)], [owner], columns=["source"])
        days = rows["known_at"].filter(rows["source"].cast(pl.String).str.starts_with(label)).dt.date()
        held = days.filter(days.is_between(earlier[-1][0], min(earlier[-1][1], until)))
        if held.is_empty():
            return Wanted(kind, ticker, start, until, update=False)
        return Wanted(kind, ticker, held[-1] - timedelta(_OVERLAP.get(kind, 1)), until, update=True)

    def _save(self, answers: Sequence[_Answer], started: datetime, result: FetchResult) -> None:
        together = Staging()
        for answer in answers:
            for name, frames in answer.staging.batches.items():
                together.batches[name] += frames
            if answer.failures or (answer.lacking and not answer.source):
                reason = "; ".join(answer.failures) or f"needs {' or '.join(answer.lacking)}"
                failed = bool(answer.failures)
                result.missing.append(
                    Missing(ticker=answer.ticker, kind=answer.kind, reason=reason, failed=failed)
                )
            elif answer.source:
                result.sources.setdefault(answer.ticker, {})[answer.kind] = answer.source
            elif answer.kind in (self._options.kinds or ()) and answer.kind != "feeds":
                reason = f"no chosen source has for {answer.ticker}"
                result.missing.append(
                    Missing(ticker=answer.ticker, kind=answer.kind, reason=reason, failed=False)
                )
            result.notes.extend(_flaws(answer))
        if together.batches:
            with self._store.edit() as (snapshot, changes):
                merge = Merge(snapshot, together.batches, fetched=(started, _now()))
                changes.update(merge.tables)
            result.notes.extend(merge.notes)
            for name, change in merge.counts.items():
                result.tables[name] = result.tables.get(name, TableChange()) + change
        self._asked.add({key: span for answer in answers for key, span in answer.spans.items()})


def _flaws(answer: _Answer) -> list[str]:
    """What was amiss in the replies, once for each cause."""
    flaws = (flaw for report in answer.staging.reports if report.rows for flaw in report.flaws)
    return list(
        dict.fromkeys(f"{answer.ticker} {answer.kind}: {flaw.cause}; {flaw.effect}." for flaw in flaws)
    )


def _label(source: Source, kind: str) -> str:
    """What its rows cite."""
    return f"{source.name} {kind.replace('_', ' ')}"


def _as_table(page: Any, wanted: Wanted) -> RawTable:
    if isinstance(page, RawTable):
        table = page
    elif isinstance(page, pl.DataFrame):
        table = RawTable.of_frame(page)
    else:
        records = page.reset_index().to_dict("records") if hasattr(page, "reset_index") else page
        table = RawTable.of_records(records, decimal=".")
    kind = table.implied.setdefault("kind", _TABLES.get(wanted.kind, wanted.kind))
    if kind in _STAMPS and len(table.cells):
        _stamp_undated(table, _STAMPS[kind])
    return table


def _stamp_undated(table: RawTable, fields: Sequence[str]) -> None:
    """What has no date is today's state, and is known from now."""
    places, now = match_headings(table.headings), pl.lit(_now().isoformat())
    column = next((str(places[name]) for name in fields if name in places), None)
    if column is None:
        table.cells = table.cells.with_columns(now.alias(str(len(table.headings))))
        table.headings.append(fields[0])
    elif table.cells[column].dtype == pl.String:
        table.cells = table.cells.with_columns(pl.col(column).fill_null(now))


def _now() -> datetime:
    """To the second, as a view's cutoff is: what was just fetched has to be visible now."""
    return datetime.now(UTC).replace(microsecond=0)
