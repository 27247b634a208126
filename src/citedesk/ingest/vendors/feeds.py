"""This module reads and fetches RSS and Atom feeds. Reddit's hold posts, and any other holds stories."""

import io
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors.client import Client, SourceError
from citedesk.ingest.vendors.markup import html_to_text, xml_text
from citedesk.ingest.vendors.source import Capped, Source, Wanted
from citedesk.market.symbols import MARKET

_SMALLEST_CAP = 10
"""A feed does not say how many entries it keeps. One with this many is taken to have dropped older ones."""


def read_feed(text: str) -> RawTable:
    """Return a feed's entries as a table."""
    import feedparser

    # As a stream, or it would take the text for an address to fetch.
    parsed = feedparser.parse(io.BytesIO(text.encode()), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        raise no_table("it is markup, but not an RSS or Atom feed or an SEC ownership form.")
    format = "an Atom feed" if parsed.version.startswith("atom") else "an RSS feed"
    rows = [_entry(entry, parsed.feed) for entry in parsed.entries]
    if rows and all((urlsplit(row["url"] or "").hostname or "").endswith("reddit.com") for row in rows):
        posts = (
            {"id": r["id"], "published": r["published"], "text": f"{r['title']}\n{r['body']}"} for r in rows
        )
        return RawTable.of_records(posts, format, kind="posts")
    return RawTable.of_records(rows, format, kind="news", otherwise=MARKET)


def _entry(entry: Any, feed: Any) -> dict[str, Any]:
    """Return one entry as a row. Its date stays as written, since feedparser takes one with no zone for UTC."""
    return {
        "id": entry.get("id"),
        "published": entry.get("published") or dict.get(entry, "updated"),
        "title": html_to_text(entry.get("title", "")),
        "body": html_to_text(entry.get("summary", "")),
        "source": html_to_text(entry.get("source", {}).get("title") or feed.get("title", "")),
        "url": entry.get("link"),
    }


class Feeds(Source):
    """An address with `{ticker}` in it is asked for each stock. Any other is market-wide."""

    name, kinds, requests_per_second = "feeds", ("feeds",), 1
    optional = True

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        super().__init__(client, settings)
        # One site's block must not hold up another's feed. Reddit's lasts a minute, which is not waited for.
        self._clients = {_site(address): client.another() for address in settings["feeds"]}
        for own in self._clients.values():
            own.waits, own.blocks_with_403, own.one_at_a_time = False, True, True

    def covers(self, wanted: Wanted) -> bool:
        """Return whether any of the configured feeds applies to the ticker."""
        return bool(self._addresses(wanted))

    def fetch(self, wanted: Wanted) -> Iterator[RawTable | Capped]:
        """Yield each feed's entries. A feed that fails does not hold up the rest, and is named at the end."""
        failures = []
        for address in self._addresses(wanted):
            url = address.replace("{ticker}", quote(wanted.ticker, safe=""))
            try:
                entries = read_feed(xml_text(self._clients[_site(address)].get(url)))
                yield entries
                if len(entries.cells) >= _SMALLEST_CAP:
                    yield Capped()
            except CitedeskError as error:
                failures.append(f"{urlsplit(address).hostname}: {error.message}")
        if failures:
            raise SourceError("; ".join(failures))

    def _addresses(self, wanted: Wanted) -> list[str]:
        return [url for url in self.settings["feeds"] if ("{ticker}" in url) != (wanted.ticker == MARKET)]


def _site(address: str) -> str:
    """Return the name under which a feed's requests are limited. All of Reddit's feeds share one limit."""
    return "reddit.com" if (urlsplit(address).hostname or "").endswith("reddit.com") else address
