"""RSS and Atom feeds. Reddit's hold posts, and any other holds stories."""

import io
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlsplit

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors.client import SourceError
from citedesk.ingest.vendors.markup import words_of, xml_text
from citedesk.ingest.vendors.source import Source, Wanted
from citedesk.market.symbols import MARKET


def read_feed(text: str) -> RawTable:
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
    """Dates stay as they were written: the parser would take one with no zone for UTC."""
    return {
        "id": entry.get("id"),
        "published": entry.get("published") or dict.get(entry, "updated"),
        "title": words_of(entry.get("title", "")),
        "body": words_of(entry.get("summary", "")),
        "source": words_of(entry.get("source", {}).get("title") or feed.get("title", "")),
        "url": entry.get("link"),
    }


class Feeds(Source):
    """An address with `{ticker}` in it is asked for each stock. Any other is market-wide."""

    name, kinds, requests_per_second = "feeds", ("feeds",), 1

    def covers(self, wanted: Wanted) -> bool:
        return bool(self._addresses(wanted))

    def fetch(self, wanted: Wanted) -> Iterator[RawTable]:
        failures = []
        for address in self._addresses(wanted):
            try:
                yield read_feed(
                    xml_text(self.client.get(address.replace("{ticker}", quote(wanted.ticker, safe=""))))
                )
            except CitedeskError as error:
                failures.append(f"{urlsplit(address).hostname}: {error.message}")
        if failures:
            raise SourceError("; ".join(failures))

    def _addresses(self, wanted: Wanted) -> list[str]:
        return [url for url in self.settings["feeds"] if ("{ticker}" in url) != (wanted.ticker == MARKET)]
