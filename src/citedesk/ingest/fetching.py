"""This module fetches from live sources into the store.

Each kind of data comes from the first source that has any.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.documents.staging import Origin, ReadDocument
from citedesk.ingest.fetched_spans import FetchedSpans, Span
from citedesk.ingest.headers import WHEN, match_headings
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import RawTable
from citedesk.ingest.saving import save_fetch
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.source import FetchedDocument, FilingIndex, NotCovered, Source, Wanted
from citedesk.market.asof import AsOf
from citedesk.market.schema import DOCUMENTS, FILINGS, TABLES
from citedesk.market.store import Store
from citedesk.market.symbols import BENCHMARKS, MARKET, listing_of
from citedesk.records.imports import FetchResult, Missing, TableChange
from citedesk.settings.fetch import COMPANY_KINDS, FetchOptions

_TABLES = {"releases": "news", "feeds": "news", "market_news": "news"}
_HISTORY = {
    "prices": 1830,
    "statements": 1830,
    "macro": 1830,
    "filings": 800,
    "releases": 130,
    "insiders": 100,
}
"""A first fetch goes back this many days. Other kinds go back a month."""
_OVERLAP = {"prices": 7, "macro": 7}
"""An update asks again for this many days, to get corrections. Other kinds repeat the last day."""
_STAMPS = {"news": WHEN, "posts": WHEN} | dict.fromkeys(("statements", "macro", "insiders"), ("filed",))
_UP_TO_TODAY = ("prices", "statements", "macro")
"""These kinds are asked for up to today, whatever the date of the analysis."""
_LONGEST_GAP = timedelta(365)
_WORKERS, _SAVED_EVERY = 4, 200


@dataclass
class _FetchOutcome:
    """This holds what the sources gave for one ticker and one kind of data."""

    ticker: str
    kind: str
    staging: Staging = field(default_factory=Staging)
    source: str | None = None
    failures: list[str] = field(default_factory=list)
    unset_keys: list[str] = field(default_factory=list)
    """These environment variables were unset, which kept a source out."""
    spans: dict[str, Span] = field(default_factory=dict)
    """These spans were answered in full."""


class Fetch:
    """A fetch asks the sources for what the store lacks, and saves it in batches."""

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
        self._import_id: int | None = None
        self._down: dict[str, str] = {}
        self._view, self._fetched_spans = AsOf(store.snapshot(), _now()), FetchedSpans(store.folder)
        self._spans = self._fetched_spans.read()

    def run(self, tickers: Sequence[str], progress: Callable[[str, float], None]) -> FetchResult:
        """Fetch the tickers' data, their benchmarks and the market-wide data, and report what is missing."""
        requests, result = (
            list(self._requests(tickers)),
            FetchResult(sources={}, missing=[], tables={}, notes=[]),
        )
        for first in range(0, len(requests), _SAVED_EVERY):
            started, outcomes = _now(), []
            pool = ThreadPoolExecutor(_WORKERS)
            try:
                for outcome in pool.map(
                    lambda pair: self._fetch_one(*pair), requests[first : first + _SAVED_EVERY]
                ):
                    outcomes.append(outcome)
                    progress(f"{outcome.ticker} {outcome.kind}", (first + len(outcomes)) / len(requests))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
            self._save(outcomes, started, result)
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

    def _fetch_one(self, ticker: str, kind: str) -> _FetchOutcome:
        outcome = _FetchOutcome(ticker, kind)
        for source in (source for source in self._sources if kind in source.kinds):
            wanted = self._wanted(source, ticker, kind)
            if not source.covers(wanted):
                continue
            if source.key and not source.client.key:
                outcome.unset_keys.append(source.key)
                continue
            try:
                failure = self._down.get(source.name) or self._ask(source, wanted, outcome.staging)
            except NotCovered:
                continue
            if failure:
                outcome.failures.append(f"{source.name}: {failure}")
                continue
            outcome.source = outcome.source or source.name
            outcome.spans[f"{_label(source, kind)} {ticker}"] = wanted.since, wanted.until
            if any(report.rows for report in outcome.staging.reports):
                outcome.source, outcome.failures = source.name, []
                break
        return outcome

    def _ask(self, source: Source, wanted: Wanted, staging: Staging) -> str | None:
        """Stage a source's pages, and return why it failed, if it did. Pages from before a failure are kept."""
        options = ImportOptions(ticker=wanted.ticker)
        unread = []
        try:
            for page in source.fetch(wanted):
                if isinstance(page, FilingIndex):
                    staging.batches[FILINGS.name].append(page.rows)
                elif isinstance(page, FetchedDocument):
                    unread += _stage_document(page, wanted.ticker, staging)
                else:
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
        return "; ".join(unread)[:500] or None

    def _wanted(self, source: Source, ticker: str, kind: str) -> Wanted:
        """Return the request to make.

        It resumes where the source left off, if that was near or after the start.
        """
        today, label = self._view.cutoff.date(), _label(source, kind)
        start = self._options.start or (self._as_of or today) - timedelta(_HISTORY.get(kind, 30))
        until = (today if kind in _UP_TO_TODAY else min(self._as_of or today, today)) + timedelta(1)
        if kind == "filings":
            held = self._view.rows(DOCUMENTS, [self._view.owner(ticker).id])["accession"].drop_nulls()
            return Wanted(kind, ticker, start, until, update=False, held=frozenset(held))
        earlier = [span for span in self._spans.get(f"{label} {ticker}", ()) if span[0] <= start]
        if not earlier or earlier[-1][1] < start - _LONGEST_GAP:
            return Wanted(kind, ticker, start, until, update=False)
        owner = ticker if kind == "macro" else self._view.owner(ticker).id
        rows = self._view.rows(TABLES[_TABLES.get(kind, kind)], [owner], columns=["source"])
        days = rows["known_at"].filter(rows["source"].cast(pl.String).str.starts_with(label)).dt.date()
        kept = days.filter(days.is_between(earlier[-1][0], min(earlier[-1][1], until)))
        if kept.is_empty():
            return Wanted(kind, ticker, start, until, update=False)
        return Wanted(kind, ticker, kept[-1] - timedelta(_OVERLAP.get(kind, 1)), until, update=True)

    def _save(self, outcomes: Sequence[_FetchOutcome], started: datetime, result: FetchResult) -> None:
        together = Staging()
        for outcome in outcomes:
            for name, frames in outcome.staging.batches.items():
                together.batches[name] += frames
            together.texts |= outcome.staging.texts
            if outcome.failures or (outcome.unset_keys and not outcome.source):
                reason = "; ".join(outcome.failures) or f"needs {' or '.join(outcome.unset_keys)}"
                failed = bool(outcome.failures)
                result.missing.append(
                    Missing(ticker=outcome.ticker, kind=outcome.kind, reason=reason, failed=failed)
                )
            elif outcome.source:
                result.sources.setdefault(outcome.ticker, {})[outcome.kind] = outcome.source
            elif outcome.kind in (self._options.kinds or ()) and outcome.kind != "feeds":
                reason = f"no chosen source has for {outcome.ticker}"
                result.missing.append(
                    Missing(ticker=outcome.ticker, kind=outcome.kind, reason=reason, failed=False)
                )
            result.notes.extend(_flaws(outcome))
        if together.batches:
            tickers = list(dict.fromkeys(outcome.ticker for outcome in outcomes if outcome.staging.batches))
            saved = save_fetch(self._store, together, tickers, (started, _now()), self._import_id)
            self._import_id = saved.import_id
            result.notes.extend(saved.notes)
            for name, change in saved.counts.items():
                result.tables[name] = result.tables.get(name, TableChange()) + change
        self._fetched_spans.add({key: span for outcome in outcomes for key, span in outcome.spans.items()})


def _stage_document(page: FetchedDocument, ticker: str, staging: Staging) -> list[str]:
    """Stage a report, and return why it could not be read, if it could not."""
    try:
        document = ReadDocument.of(page.content, page.name, page.form)
        document.stage(staging, Origin(ticker, page.known_at, page.accession))
    except CitedeskError as error:
        return [f"{page.name}: {error.message}"]
    return []


def _flaws(outcome: _FetchOutcome) -> list[str]:
    """Return a note for each thing that was wrong in the replies, once for each cause."""
    flaws = (flaw for report in outcome.staging.reports if report.rows for flaw in report.flaws)
    return list(dict.fromkeys(f"{outcome.ticker} {outcome.kind}: {flaw.in_words}" for flaw in flaws))


def _label(source: Source, kind: str) -> str:
    """Return the name that the fetched rows cite as their source."""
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
    """Date each undated row with the present moment, since it describes today's state."""
    places, now = match_headings(table.headings), pl.lit(_now().isoformat())
    column = next((str(places[name]) for name in fields if name in places), None)
    if column is None:
        table.cells = table.cells.with_columns(now.alias(str(len(table.headings))))
        table.headings.append(fields[0])
    elif table.cells[column].dtype == pl.String:
        table.cells = table.cells.with_columns(pl.col(column).fill_null(now))


def _now() -> datetime:
    """Return the time to the second, as a view's cutoff is, so that what was just fetched is visible at once."""
    return datetime.now(UTC).replace(microsecond=0)
