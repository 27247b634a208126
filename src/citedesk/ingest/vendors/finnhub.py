"""This module fetches Finnhub's news.

A saved reply is a plain list of records, and needs no reader of its own.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any

from citedesk.ingest.vendors.client import NOT_IN_PLAN, SourceError
from citedesk.ingest.vendors.source import Capped, NotCovered, Remark, Source, Wanted
from citedesk.market.symbols import listing_of

_TRUNCATES_NEAR = 240
_FREE_HISTORY = timedelta(days=365)
_FIELDS = ("id", "datetime", "headline", "summary", "source", "url")


class Finnhub(Source):
    """Finnhub gives news on North American stocks and on the market."""

    name, kinds, key = "finnhub", ("news", "market_news"), "FINNHUB_API_KEY"
    url, requests_per_second = "https://finnhub.io/api/v1", 1

    def covers(self, wanted: Wanted) -> bool:
        """Return whether the ticker is a stock listed in the US or Canada."""
        listing = listing_of(wanted.ticker)
        return listing.kind == "stock" and listing.exchange in ("XNYS", "XTSE")

    def fetch(self, wanted: Wanted) -> Iterator[list[dict[str, Any]] | Capped | Remark]:
        """Yield pages of stories."""
        if wanted.kind == "market_news":
            yield self._ask("/news", category="general")
        else:
            yield from self._between(wanted.ticker.replace("-", "."), wanted.since, wanted.until)

    def _between(
        self, symbol: str, first: date, last: date
    ) -> Iterator[list[dict[str, Any]] | Capped | Remark]:
        """Yield the stories of a span.

        Finnhub silently cuts long lists, so a full one is asked for in halves.
        """
        stories = self._ask("/company-news", symbol=symbol, **{"from": first, "to": last})
        if len(stories) < _TRUNCATES_NEAR or first == last:
            yield stories
            if len(stories) >= _TRUNCATES_NEAR:  # one day cannot be halved
                yield Capped(datetime.fromtimestamp(min(story["datetime"] for story in stories), UTC))
            if not stories and last < datetime.now(UTC).date() - _FREE_HISTORY:
                yield Remark("a free Finnhub key reaches back one year")
            return
        middle = first + (last - first) // 2
        yield from self._between(symbol, first, middle)
        yield from self._between(symbol, middle + timedelta(1), last)

    def _ask(self, path: str, **parameters: object) -> list[dict[str, Any]]:
        try:
            reply = self.client.json(path, token=self.client.key, **parameters)
        except SourceError as error:
            if NOT_IN_PLAN in error.message:
                raise NotCovered from None
            raise
        if isinstance(reply, dict):
            raise SourceError(str(reply.get("error"))[:300])
        return [{name: item.get(name) for name in _FIELDS} for item in reply]
