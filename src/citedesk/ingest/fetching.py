"""This module fetches from live sources into the store.

Each kind of data comes from the first source that has any inside the wanted span. After a capped feed,
the next source is asked too.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.answers import TABLE_OF_KIND, Answer
from citedesk.ingest.blocks import Blocks
from citedesk.ingest.fetched_spans import FetchedSpans
from citedesk.ingest.outcomes import Outcome
from citedesk.ingest.peer_labels import stage_industry, stored_peers
from citedesk.ingest.saving import save_fetch
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.source import NotCovered, Source, Wanted
from citedesk.market.asof import AsOf
from citedesk.market.feed_spans import span_rows, spans_of
from citedesk.market.schema import DOCUMENTS, FEED_SPANS, TABLES
from citedesk.market.store import Store
from citedesk.market.symbols import BENCHMARKS, MARKET, listing_of
from citedesk.records.imports import FetchResult, TableChange
from citedesk.settings.fetch import COMPANY_KINDS, FetchOptions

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
_UP_TO_TODAY = ("prices", "statements", "macro")
"""These kinds are asked for up to today, whatever the date of the analysis."""
_LONGEST_GAP = timedelta(365)
_PEERS_HISTORY = {"prices": 800, "statements": 365}
"""These kinds are fetched for a peer, this many days back, which is all that the table of peers needs."""
_SHARE_BEFORE_PEERS = 0.6
_WORKERS, _SAVED_EVERY = 4, 200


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
        self._blocks = Blocks(store.folder)
        self._peers: list[str] = []
        optional = [source for source in sources if source.optional]
        self._wants_only_optional = len(optional) == len(sources) or (
            options.kinds is not None and all(any(k in s.kinds for s in optional) for k in options.kinds)
        )
        for source in sources:
            if source.block_lasts and (left := self._blocks.left(source.name, source.block_lasts, _now())):
                self._down[source.name] = f"it blocked an earlier request. {_left_alone(left)}"

    def run(self, tickers: Sequence[str], progress: Callable[[str, float], None]) -> FetchResult:
        """Fetch the tickers' data, their benchmarks, their peers and the market-wide data, and report on it."""
        result = FetchResult(sources={}, missing=[], tables={}, notes=[])
        requests, count = list(self._requests(tickers)), self._options.peer_count
        if not count:
            self._run_all(requests, result, progress)
            return result
        stored = {ticker: stored_peers(self._view, ticker)[:count] for ticker in tickers}
        known = [peer for peers in stored.values() if len(peers) == count for peer in peers]
        requests += [(ticker, "peers") for ticker, peers in stored.items() if len(peers) < count]
        before = _SHARE_BEFORE_PEERS
        found = self._run_all(requests, result, lambda doing, share: progress(doing, share * before))
        self._peers = [peer for peer in dict.fromkeys([*known, *found]) if peer not in tickers]
        requests = [(peer, kind) for peer in self._peers for kind in _PEERS_HISTORY]
        self._run_all(requests, result, lambda doing, share: progress(doing, before + share * (1 - before)))
        progress("", 1)
        return result

    def _run_all(
        self, requests: Sequence[tuple[str, str]], result: FetchResult, progress: Callable[[str, float], None]
    ) -> list[str]:
        """Make the requests and save their answers. Return the peers that any of them named."""
        peers = []
        for first in range(0, len(requests), _SAVED_EVERY):
            started, outcomes = _now(), []
            pool = ThreadPoolExecutor(_WORKERS)
            try:
                for outcome in pool.map(
                    lambda pair: self._fetch_one(*pair), requests[first : first + _SAVED_EVERY]
                ):
                    outcomes.append(outcome)
                    done = first + len(outcomes)
                    progress(" ".join(requests[min(done, len(requests) - 1)]), done / len(requests))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
            peers += self._stage_peers(outcomes)
            self._save(outcomes, started, result)
        return peers

    def _stage_peers(self, outcomes: Sequence[Outcome]) -> list[str]:
        peers = []
        for answer in (answer for outcome in outcomes for answer in outcome.answers):
            if answer.industry:
                nearest = answer.industry.members[: self._options.peer_count]
                stage_industry(answer.staging, self._view, [answer.wanted.ticker, *nearest], answer.industry)
                peers += nearest
        return peers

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

    def _fetch_one(self, ticker: str, kind: str) -> Outcome:
        outcome = Outcome(ticker, kind)
        for source in (source for source in self._sources if kind in source.kinds):
            wanted = self._wanted(source, ticker, kind)
            if not source.covers(wanted):
                continue
            if source.key and not source.client.key:
                outcome.unset_keys.append(source.key)
                continue
            try:
                answer = self._ask(source, wanted)
            except NotCovered:
                continue
            outcome.answers.append(answer)
            if answer.failure:
                outcome.failures.append(f"{source.name}: {answer.failure}")
                outcome.is_optional &= self._can_do_without(source, wanted)
                continue
            if answer.ran_past_the_end and not answer.has_rows:
                answer.remarks.append(
                    f"{source.name} gives only its latest, which are all after {self._as_of}"
                )
                continue
            outcome.source = outcome.source or source.name
            if answer.has_rows and not outcome.is_answered:
                outcome.source, outcome.failures, outcome.is_answered = source.name, [], True
            if not any(span.capped for span in answer.feed_spans()):
                outcome.spans[f"{answer.label} {ticker}"] = wanted.since, wanted.until
                if answer.has_rows:
                    outcome.source = source.name
                    break
        return outcome

    def _can_do_without(self, source: Source, wanted: Wanted) -> bool:
        if wanted.kind == "peers" or wanted.ticker in self._peers:
            return True
        return source.optional and not self._wants_only_optional

    def _ask(self, source: Source, wanted: Wanted) -> Answer:
        """Return a source's answer. One that is down or has blocked us is not asked."""
        answer = Answer(wanted, _label(source, wanted.kind), failure=self._down.get(source.name))
        if answer.failure:
            return answer
        try:
            for page in source.fetch(wanted):
                answer.add(page, _now())
        except NotCovered:
            raise
        except Exception as error:  # a server can send anything, and a user's source can raise anything
            answer.failure = self._failure(source, error)
        else:
            answer.failure = "; ".join(answer.unread)[:500] or None
        if (
            wanted.until <= self._view.cutoff.date()
        ):  # otherwise a later row only shows a clock that runs fast
            answer.drop_later_rows()
        return answer

    def _failure(self, source: Source, error: Exception) -> str:
        """Return an error's cause in words, and remember it if the source's other requests would fail too."""
        said = error.message if isinstance(error, CitedeskError) else f"it failed with {error!r}"
        cause = self._redact(said)[:500]
        if source.block_lasts and getattr(error, "blocked", False):
            self._blocks.add(source.name, _now())
            cause = f"{cause.removesuffix('; try again later')}. {_left_alone(source.block_lasts)}"
        if getattr(error, "lasting", False):
            self._down[source.name] = cause
        return cause

    def _wanted(self, source: Source, ticker: str, kind: str) -> Wanted:
        """Return the request to make.

        It resumes where the source left off, if that was near or after the start.
        """
        today, label = self._view.cutoff.date(), _label(source, kind)
        history = _PEERS_HISTORY if ticker in self._peers else _HISTORY
        start = self._options.start or (self._as_of or today) - timedelta(history.get(kind, 30))
        until = (today if kind in _UP_TO_TODAY else min(self._as_of or today, today)) + timedelta(1)
        if kind == "filings":
            held = self._view.rows(DOCUMENTS, [self._view.owner(ticker).id])["accession"].drop_nulls()
            return Wanted(kind, ticker, start, until, update=False, held=frozenset(held))
        earlier = [span for span in self._spans.get(f"{label} {ticker}", ()) if span[0] <= start]
        if not earlier or earlier[-1][1] < start - _LONGEST_GAP:
            return Wanted(kind, ticker, start, until, update=False)
        owner = ticker if kind == "macro" else self._view.owner(ticker).id
        rows = self._view.rows(TABLES[TABLE_OF_KIND.get(kind, kind)], [owner], columns=["source"])
        days = rows["known_at"].filter(rows["source"].cast(pl.String).str.starts_with(label)).dt.date()
        kept = days.filter(days.is_between(earlier[-1][0], min(earlier[-1][1], until)))
        if kept.is_empty():
            return Wanted(kind, ticker, start, until, update=False)
        return Wanted(kind, ticker, kept[-1] - timedelta(_OVERLAP.get(kind, 1)), until, update=True)

    def _save(self, outcomes: Sequence[Outcome], started: datetime, result: FetchResult) -> None:
        together, tickers = Staging(), []
        for outcome in outcomes:
            outcome.report(result, asked_by_name=outcome.kind in (self._options.kinds or ()))
            for answer in outcome.answers:
                self._stage_spans(answer)
                for name, frames in answer.staging.batches.items():
                    together.batches[name] += frames
                    tickers.append(outcome.ticker)
                together.texts |= answer.staging.texts
        if together.batches:
            sources = list(dict.fromkeys(tickers))
            saved = save_fetch(self._store, together, sources, (started, _now()), self._import_id)
            self._import_id = saved.import_id
            result.notes.extend(saved.notes)
            for name, change in saved.counts.items():
                if name != FEED_SPANS.name:
                    result.tables[name] = result.tables.get(name, TableChange()) + change
        self._fetched_spans.add({key: span for outcome in outcomes for key, span in outcome.spans.items()})

    def _stage_spans(self, answer: Answer) -> None:
        """Keep the stretch of time that an answer covers, unless the store has it already."""
        ticker = answer.wanted.ticker
        for span in answer.feed_spans() if ticker != MARKET else ():
            company = self._view.owner(ticker).id
            if not any(kept.contains(span) for kept in spans_of(self._view, [company], span.table)[company]):
                answer.staging.batches[FEED_SPANS.name].append(span_rows(ticker, [span]))


def _left_alone(time_left: timedelta) -> str:
    minutes = math.ceil(time_left / timedelta(minutes=1))
    return f"Each request would renew the block, so it is left alone for {minutes} min"


def _label(source: Source, kind: str) -> str:
    """Return the name that the fetched rows cite as their source."""
    return f"{source.name} {kind.replace('_', ' ')}"


def _now() -> datetime:
    """Return the time to the second, as a view's cutoff is, so that what was just fetched is visible at once."""
    return datetime.now(UTC).replace(microsecond=0)
