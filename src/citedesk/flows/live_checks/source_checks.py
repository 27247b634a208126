"""This module lets each source make the first request of a fetch, and keeps nothing of the reply."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

from citedesk.errors import CitedeskError
from citedesk.flows.live_checks.remarks import Remark
from citedesk.i18n import Phrase
from citedesk.ingest.blocks import Blocks
from citedesk.ingest.vendors.client import Client, SourceError
from citedesk.ingest.vendors.edgar import CONTACT, checked_contact
from citedesk.ingest.vendors.feeds import Feeds
from citedesk.ingest.vendors.source import NotCovered, Source, Wanted
from citedesk.market.symbols import MARKET
from citedesk.settings.fetch import FetchOptions

_TICKER, _DAYS = "AAPL", 7


class _SecondRequest(BaseException):
    """The source has read its first reply, and wants another. No source's own handling of errors may catch this."""


class _OneRequest(Client):
    """This client makes one request, and does not try it again."""

    asked = False
    failure: Exception | None = None

    def another(self) -> Client:
        """A check asks only one site, so the same client serves."""
        return self

    def get(self, path: str, **parameters: object) -> bytes:
        if self.asked:
            raise self.failure or _SecondRequest
        self.asked = True
        try:
            return super().get(path, **parameters)
        except SourceError as error:
            self.failure = error
            raise


@dataclass(frozen=True)
class SourceCheck:
    """This is one request to one source, which has not been made yet."""

    label: str
    source: Source
    wanted: Wanted

    def remark(self, blocks: Blocks, now: datetime) -> Remark:
        """Make the request, and say how it went. A source that has blocked us is left alone, as in a fetch."""
        source = self.source
        if source.block_lasts and (left := blocks.left(source.name, source.block_lasts, now)):
            minutes = math.ceil(left.total_seconds() / 60)
            return (
                "problem",
                Phrase(
                    "It blocked an earlier request, so it was not asked. Try again in {minutes} min.",
                    minutes=minutes,
                ),
            )
        try:
            if source.key == CONTACT:
                checked_contact(source.client.key)
            source.client.tries = 1
            with closing(source.client):
                next(iter(source.fetch(self.wanted)), None)
        except _SecondRequest:
            pass
        except NotCovered:
            return "note", Phrase("It answered, but does not know {ticker}.", ticker=self.wanted.ticker)
        except Exception as error:  # a server can send anything, and a user's source can raise anything
            cause = error.message if isinstance(error, CitedeskError) else f"it failed with {error!r}"
            check = f"Check {source.key} and the network" if source.key else "Check the network"
            fix = f"{check}, or leave it out of `sources` under [fetch]."
            if source.block_lasts and getattr(error, "blocked", False):
                blocks.add(source.name, now)
            failure = f"{cause[:1].upper()}{cause[1:500].rstrip('.')}."
            if source.optional:
                return "note", f"{failure} A fetch goes on without it. {fix}"
            return "problem", f"{failure} {fix}"
        return "ok", f"It answered a request for {self.wanted.kind.replace('_', ' ')}."


def source_checks(
    kinds: Sequence[type[Source]], options: FetchOptions, environment: Mapping[str, str], today: date
) -> Iterator[SourceCheck]:
    """Yield a check for each source that a fetch would ask. Each feed has its own."""
    for kind in kinds:
        key = environment.get(kind.key or "", "").strip()
        if kind.key and not key:
            continue
        variants = [(kind.name, options)]
        if issubclass(kind, Feeds):
            variants = [
                (f"feed {number} ({urlsplit(feed).hostname})", options.model_copy(update={"feeds": (feed,)}))
                for number, feed in enumerate(options.feeds, 1)
            ]
        for label, own_options in variants:
            rate = options.rates.get(kind.name, kind.requests_per_second)
            client = _OneRequest(options.urls.get(kind.name, kind.url), key, rate)
            source = kind(client, own_options.model_dump())
            if wanted := next(filter(source.covers, _small_requests(kind, options, today)), None):
                yield SourceCheck(label, source, wanted)


def _small_requests(source: type[Source], options: FetchOptions, today: date) -> Iterator[Wanted]:
    subjects = {"macro": options.series, "market_news": (MARKET,)}
    for kind in source.kinds:
        if options.kinds is None or kind in options.kinds:
            for subject in subjects.get(kind, (_TICKER, MARKET)):
                yield Wanted(kind, subject, today - timedelta(_DAYS), today, update=True)
