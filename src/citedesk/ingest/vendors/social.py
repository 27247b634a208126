"""This module reads StockTwits' streams and Reddit's listings, and fetches from StockTwits."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any
from urllib.parse import quote

from citedesk.ingest.raw import RawTable
from citedesk.ingest.vendors.client import Client, SourceError
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.source import Capped, Source, Wanted
from citedesk.market.symbols import is_us_stock

_MOST_PAGES = 5
"""A fetch takes at most this many pages of 30 posts. StockTwits allows about 200 requests an hour."""


def read(document: dict[str, Any], context: ImportContext) -> list[RawTable] | None:
    """Return the posts in a saved reply, or None if it is neither StockTwits' nor Reddit's."""
    if "messages" in document and "cursor" in document:
        return [_stream(document)]
    if document.get("kind") == "Listing":
        posts = (
            {
                "id": post["id"],
                "created_utc": int(post["created_utc"]),
                "text": "\n".join(filter(None, (post.get(part) for part in ("title", "selftext", "body")))),
            }
            for post in (child["data"] for child in document["data"]["children"])
        )
        return [RawTable.of_records(posts, "Reddit's listing", kind="posts")]
    return None


def _stream(document: dict[str, Any]) -> RawTable:
    def row(message: dict[str, Any]) -> dict[str, Any]:
        joined, written = (message.get("user") or {}).get("join_date"), message["created_at"]
        age = joined and (date.fromisoformat(written[:10]) - date.fromisoformat(joined)).days
        return {"id": message["id"], "created_at": written, "text": message["body"], "account_age_days": age}

    symbol = (document.get("symbol") or {}).get("symbol")
    return RawTable.of_records(
        map(row, document["messages"]), "StockTwits' stream", kind="posts", ticker=symbol
    )


class StockTwits(Source):
    """StockTwits gives the latest posts on US stocks."""

    name, kinds, url, requests_per_second = "stocktwits", ("posts",), "https://api.stocktwits.com/api/2", 1
    optional = True

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        super().__init__(client, settings)
        # It often refuses whatever is not a browser, and no wait changes that.
        client.waits, client.blocks_with_403, client.one_at_a_time = False, True, True

    def covers(self, wanted: Wanted) -> bool:
        """Return whether the ticker is a US stock."""
        return is_us_stock(wanted.ticker)

    def fetch(self, wanted: Wanted) -> Iterator[RawTable | Capped]:
        """Yield pages of posts, newest first, and say so if they stop short of the span's start."""
        older: dict[str, int] = {}
        for _ in range(_MOST_PAGES):
            reply = self.client.json(
                f"/streams/symbol/{quote(wanted.ticker.replace('-', '.'))}.json", **older
            )
            if "messages" not in reply:
                raise SourceError(str(reply.get("errors"))[:300])
            yield _stream(reply)
            oldest = min((message["created_at"] for message in reply["messages"]), default="")
            if not reply["cursor"].get("more") or oldest < str(wanted.since):
                return
            older = {"max": reply["cursor"]["max"]}
        yield Capped()
