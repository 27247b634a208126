"""This module reads and fetches Alpha Vantage's daily prices and news, and reads its saved statements."""

import threading
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors.client import Client, SourceError, ThrottledError
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.source import Source, Wanted
from citedesk.market.symbols import MARKET, is_us_stock

_FORMAT = "Alpha Vantage's reply"
_ERRORS = ("Error Message", "Information", "Note")
_REPORTS = {"annualReports": "year", "quarterlyReports": "quarter"}
_PAGE, _MOST_PAGES = 1_000, 10
_COMPACT_DAYS = 140
_RELEVANT = 0.2


class _PremiumOnlyError(SourceError):
    """Alpha Vantage keeps what was asked for to paying users."""


def read(document: dict[str, Any], context: ImportContext) -> list[RawTable] | None:
    """Return the tables in a saved reply, or None if it is not Alpha Vantage's."""
    if "Meta Data" in document:
        return [_prices(document)]
    if "feed" in document and "sentiment_score_definition" in document:
        return [_news(document["feed"], context.ticker)]
    if "symbol" in document and document.keys() & _REPORTS.keys():
        return [_statements(document)]
    if len(document) == 1 and next(iter(document)) in _ERRORS:
        raise no_table("it is an error or a notice from Alpha Vantage, with no data. Download it again.")
    return None


def _prices(document: dict[str, Any]) -> RawTable:
    meta = {name.partition(" ")[2]: value for name, value in document["Meta Data"].items()}
    if "Time Series (Daily)" not in document:
        raise no_table("it is not Alpha Vantage's daily series, which is the one that citedesk reads.")
    day, _, clock = meta.get("Last Refreshed", "").partition(" ")
    unfinished = day if "" < clock < "16:00" else None
    bars = ({"date": at} | bar for at, bar in document["Time Series (Daily)"].items() if at != unfinished)
    return RawTable.of_records(bars, _FORMAT, kind="prices", ticker=meta["Symbol"], basis="traded")


def _statements(document: dict[str, Any]) -> RawTable:
    rows = (
        {"ticker": document["symbol"], "period": period} | report
        for key, period in _REPORTS.items()
        for report in document.get(key, ())
    )
    return RawTable.of_records(rows, _FORMAT, kind="statements", decimal=".")


def _news(feed: list[dict[str, Any]], ticker: str | None, zone: str | None = None) -> RawTable:
    """Return the stories. With no ticker given, each goes to every stock that it is more than a mention of."""

    def row(item: dict[str, Any]) -> dict[str, Any]:
        named = [
            tag["ticker"]
            for tag in item.get("ticker_sentiment", ())
            if ":" not in tag["ticker"]
            and (tag["ticker"] in common or float(tag["relevance_score"]) >= _RELEVANT)
        ]
        story = {name: item.get(name) for name in ("title", "summary", "time_published", "source", "url")}
        return story if ticker else story | {"tickers": named}

    # The one that was asked for is in every story.
    tags = [{tag["ticker"] for tag in item.get("ticker_sentiment", ())} for item in feed]
    common = set.intersection(*tags) if tags else set()
    return RawTable.of_records(map(row, feed), _FORMAT, kind="news", tz=zone)


class AlphaVantage(Source):
    """Alpha Vantage gives prices and news for US stocks."""

    name, kinds, key = "alphavantage", ("prices", "news", "market_news"), "ALPHAVANTAGE_API_KEY"
    url = "https://www.alphavantage.co"
    requests_per_second = (
        0.5  # it allows one a second, but two that are sent a second apart can arrive closer
    )

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        super().__init__(client, settings)
        client.one_at_a_time = True
        self._key_is_free, self._finding_out = False, threading.Lock()

    def covers(self, wanted: Wanted) -> bool:
        """Return whether the ticker is a US stock."""
        return is_us_stock(wanted.ticker)

    def fetch(self, wanted: Wanted) -> Iterator[RawTable]:
        """Yield the bars with their splits and dividends, or the stories."""
        return self._bars(wanted) if wanted.kind == "prices" else self._stories(wanted)

    def _bars(self, wanted: Wanted) -> Iterator[RawTable]:
        is_long = (wanted.until - wanted.since).days > _COMPACT_DAYS
        whole = self._whole_history(wanted.ticker) if is_long else None
        bars = _prices(whole or self._ask("TIME_SERIES_DAILY", symbol=wanted.ticker, outputsize="compact"))
        if is_long and not whole:
            bars.remarks.append(("a free Alpha Vantage key gives 100 bars", "the earlier ones left out"))
        yield bars
        for function, day, value, field in (
            ("SPLITS", "effective_date", "split_factor", "split"),
            ("DIVIDENDS", "ex_dividend_date", "amount", "dividend"),
        ):
            events = self._ask(function, symbol=wanted.ticker)["data"]
            yield RawTable.of_records(({"ex_date": e[day], field: e[value]} for e in events), kind="actions")

    def _whole_history(self, ticker: str) -> dict[str, Any] | None:
        """Return every bar, or None for a free key. That is found out once, as it has 25 requests a day."""
        with self._finding_out:
            if self._key_is_free:
                return None
            try:
                return self._ask("TIME_SERIES_DAILY", symbol=ticker, outputsize="full")
            except _PremiumOnlyError:
                self._key_is_free = True
                return None

    def _stories(self, wanted: Wanted) -> Iterator[RawTable]:
        """Yield pages of stories, newest first. After a full page, ask for the one that ends where it did."""
        about = {"topics": "financial_markets"} if wanted.ticker == MARKET else {"tickers": wanted.ticker}
        until = {"time_to": f"{wanted.until + timedelta(1):%Y%m%dT0000}"}
        for _ in range(_MOST_PAGES):
            span = {"time_from": f"{wanted.since:%Y%m%dT0000}"} | until
            feed = self._ask("NEWS_SENTIMENT", limit=_PAGE, sort="LATEST", **about, **span)["feed"]
            # Its times name no zone. New York's reading is later than UTC's, so it is never too early.
            yield _news(feed, wanted.ticker, "America/New_York")
            if len(feed) < _PAGE:
                return
            oldest = min(item["time_published"] for item in feed)
            until = {"time_to": f"{datetime.fromisoformat(oldest):%Y%m%dT%H%M}"}
        raise SourceError(
            f"it has more than {_PAGE * _MOST_PAGES:,} stories, and the oldest were left. Give a later --start"
        )

    def _ask(self, function: str, **parameters: object) -> dict[str, Any]:
        """Return the reply to one query, or raise the error in it, since errors come with status 200."""

        def once() -> dict[str, Any]:
            reply: dict[str, Any] = self.client.json(
                "/query", function=function, apikey=self.client.key, **parameters
            )
            said = next((str(reply[name]) for name in _ERRORS if name in reply), None)
            if said is None:
                return reply
            if said.startswith("No articles found"):
                return {"feed": []}
            if "per minute" in said or "per second" in said or "spreading out" in said:
                raise ThrottledError
            if "per day" in said or "apikey is invalid" in said:
                raise SourceError(said[:300], lasting=True)
            if "premium" in said:
                raise _PremiumOnlyError(said[:300])
            raise SourceError(said[:300])

        return self.client.with_retries(once, counted=False)
