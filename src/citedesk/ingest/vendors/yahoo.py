"""This module reads Yahoo Finance's saved charts, and fetches its prices, actions and news through yfinance."""

import json
import math
import threading
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import cache, cached_property
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from citedesk.errors import CitedeskError, missing_extra
from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors.client import RetryableError, SourceError, ThrottledError
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.source import Capped, Industry, Source, Wanted
from citedesk.ingest.vendors.yahoo_industry import industry_of

_FORMAT = "Yahoo's chart"
_LEVELS = ("open", "high", "low", "close")
_UP_TO_DATE = timedelta(days=5)
_STORIES = 30
_REFUSALS = (401, 403)
_T = TypeVar("_T")
_latest = threading.local()
"""Its `response` is the last one that this thread got from Yahoo."""
Bars = list[dict[str, Any]]


def read(document: dict[str, Any], context: ImportContext) -> list[RawTable] | None:
    """Return the tables in a saved chart, or None if the document is not Yahoo's."""
    if not isinstance(chart := document.get("chart"), dict):
        return None
    if not chart.get("result"):
        raise no_table(
            f"it is an error from Yahoo: {str((chart.get('error') or {}).get('description'))[:200]}."
        )
    return [table for result in chart["result"] for table in _read_chart(result)]


def _read_chart(result: dict[str, Any]) -> list[RawTable]:
    meta, stamps = result["meta"], result.get("timestamp")
    if not stamps:
        raise no_table("Yahoo's reply holds no bars. Ask it for a span that has trading days.")
    if (step := meta.get("dataGranularity", "1d")) != "1d":
        raise CitedeskError("not_daily", f"its bars are {step} long. Ask Yahoo for daily ones.")
    zone = ZoneInfo(meta["exchangeTimezoneName"])

    def day(stamp: float) -> date:
        return datetime.fromtimestamp(stamp, UTC).astimezone(zone).date()

    columns = result["indicators"]["quote"][0] | (result["indicators"].get("adjclose") or [{}])[0]
    bars = {day(at): {"date": day(at)} | {k: v[n] for k, v in columns.items()} for n, at in enumerate(stamps)}
    events = result.get("events") or {}
    for event in events.get("splits", {}).values():
        bars.setdefault(at := day(event["date"]), {"date": at})["split"] = (
            event["numerator"] / event["denominator"]
        )
    for event in events.get("dividends", {}).values():
        bars.setdefault(at := day(event["date"]), {"date": at})["dividend"] = event["amount"]

    taken, session = (
        meta.get("regularMarketTime", stamps[-1]),
        meta.get("currentTradingPeriod", {}).get("regular"),
    )
    unfinished = session and session["start"] <= taken < session["end"] and bars.get(day(taken))
    if unfinished:
        unfinished["close"] = None
    # Its levels reflect every split up to when it was asked for, and it lists only those within its span.
    rows = [bars[at] for at in sorted(bars)]
    if "splits" in events and day(taken) - max(bars) <= _UP_TO_DATE:
        prices = _table(as_traded(rows), meta, basis="traded")
    else:
        prices = _table(rows, meta, basis="splits", adjusted_through=str(day(taken)))
    if unfinished:
        prices.remarks.append(("the last session was still open", "its bar left out"))
    return [_company(meta), prices]


def as_traded(bars: Bars) -> Bars:
    """Take later splits out of levels, volumes and dividends. The bars run oldest first, up to today."""
    later, undone = 1.0, []
    for bar in reversed(bars):
        scaled = {name: _times(bar.get(name), later) for name in (*_LEVELS, "dividend")}
        volume = _times(bar.get("volume"), 1 / later, digits=15)
        undone.append(
            {"date": bar["date"], "split": bar.get("split"), "volume": volume and round(volume)} | scaled
        )
        later *= bar.get("split") or 1
    return undone[::-1]


def _times(value: float | None, factor: float, digits: int = 7) -> float | None:
    """Multiply and round a value. Yahoo's numbers are single precision, so past seven digits they are noise."""
    return None if value is None or math.isnan(value) else float(f"{value * factor:.{digits}g}")


def _table(bars: Bars, meta: Mapping[str, Any], **implied: str) -> RawTable:
    return RawTable.of_records(bars, _FORMAT, kind="prices", ticker=meta.get("symbol"), **implied)


def _company(meta: Mapping[str, Any]) -> RawTable:
    row = {"name": meta.get("longName"), "currency": meta.get("currency"), "type": meta.get("instrumentType")}
    return RawTable.of_records(
        [row | {"type": row["type"] or "equity"}], _FORMAT, kind="companies", ticker=meta.get("symbol")
    )


class Yahoo(Source):
    """Yahoo gives prices and news. Its terms allow personal use only."""

    name, kinds = "yahoo", ("prices", "news", "peers")
    _news_refusal: str | None = None

    def fetch(self, wanted: Wanted) -> Iterator[RawTable | Capped | Industry]:
        """Yield the latest stories, the stock's industry, or the bars as traded and the company's details."""
        stock = self._library.Ticker(wanted.ticker, session=_session(self.client.url))
        if wanted.kind == "news":  # only the latest: it takes no dates
            items = self._ask(lambda: self._news(stock))
            stories = ({"id": item["id"]} | _story(item["content"]) for item in items)
            yield RawTable.of_records(stories, kind="news")
            if len(items) >= _STORIES:
                yield Capped()
            return
        if wanted.kind == "peers":
            if industry := industry_of(wanted.ticker, self._json):
                yield industry
            return
        # With no end, so that every split that the levels reflect is among the rows.
        history = self._ask(lambda: stock.history(start=str(wanted.since), auto_adjust=False, actions=True))
        names = {"Stock Splits": "split", "Dividends": "dividend"}
        rows = history.rename(columns=lambda name: names.get(name, name.lower())).to_dict("records")
        known = self._ask(stock.get_history_metadata)
        meta = {name: known.get(name) for name in ("longName", "currency", "instrumentType")}
        yield _table(
            as_traded([r | {"date": at.date()} for at, r in zip(history.index, rows, strict=True)]),
            {},
            basis="traded",
        )
        yield _company(meta)

    def _news(self, stock: Any) -> Any:
        """Return the stories. They come from a host of their own, so a block there leaves prices alone."""
        if self._news_refusal:
            raise SourceError(self._news_refusal)
        try:
            return _checked_news(stock)
        except SourceError as error:
            if _latest.response.status_code in _REFUSALS:
                self._news_refusal = error.message
            raise

    def _json(self, url: str, parameters: dict[str, str]) -> Any:
        """Return a reply through yfinance's connection, which holds the cookie and the crumb that Yahoo wants."""
        connection = self._library.data.YfData(session=_session(self.client.url))
        return self._ask(lambda: connection.get_raw_json(url, params=parameters))

    def _ask(self, request: Callable[[], _T]) -> _T:
        errors = self._library.exceptions

        def once() -> _T:
            self._library.data.YfData.cache_get.cache_clear()  # it keeps failures too, and would repeat them
            try:
                return request()
            except errors.YFRateLimitError:
                raise ThrottledError from None
            except errors.YFTickerMissingError as error:
                raise SourceError(f"it has no such symbol, or no prices for it ({error.rationale})") from None
            except OSError as error:
                status = getattr(getattr(error, "response", None), "status_code", 0)
                if status == 404:
                    raise SourceError("it has no such symbol") from None
                if status in _REFUSALS:
                    raise SourceError(f"it answered HTTP {status}") from None
                if (name := type(error).__name__) in ("ConnectionError", "DNSError", "ProxyError"):
                    raise SourceError(f"it cannot be reached ({name})", lasting=True) from None
                raise RetryableError(f"it is failing ({name})") from None
            except json.JSONDecodeError:
                raise RetryableError("it is failing (its reply was not JSON)") from None

        return self.client.with_retries(once)

    @cached_property
    def _library(self) -> Any:
        try:
            import yfinance
        except ImportError:
            raise SourceError(missing_extra("It", "vendors").message, lasting=True) from None
        yfinance.config.debug.hide_exceptions = False  # or a failure passes for a stock with no prices
        return yfinance


@cache
def _session(other_address: str) -> Any:
    """Return a session like yfinance's own that notes each response, and goes to `other_address` if one is set.

    yfinance keeps one session and its cookies for the whole process, so this one is kept too.
    """
    from curl_cffi.requests import Session

    class ObservedSession(Session[Any]):
        """This session lets the caller see a response that yfinance does not pass on."""

        def request(self, method: Any, url: Any, *arguments: Any, **options: Any) -> Any:
            if other_address:
                url = f"{other_address}/{url.partition('.com')[2].lstrip('/')}"
            _latest.response = super().request(method, url, *arguments, **options)
            return _latest.response

    return ObservedSession(impersonate="chrome")


def _checked_news(stock: Any) -> Any:
    """Return the stock's stories, or raise for a refusal, which yfinance takes for a stock with no news."""
    stories = stock.get_news(count=_STORIES)
    if stories:
        return stories
    status = _latest.response.status_code
    if status >= 500:
        raise SourceError(
            f"it is failing (HTTP {status}); try again later"
        )  # yfinance would repeat its answer
    if status >= 400:
        raise SourceError(f"it answered HTTP {status}")
    if _latest.response.json().get("data") is None:
        raise SourceError("its reply held no list of stories")
    return stories


def _story(content: Mapping[str, Any]) -> dict[str, Any]:
    return {name: content.get(name) for name in ("title", "summary", "pubDate", "provider", "canonicalUrl")}
