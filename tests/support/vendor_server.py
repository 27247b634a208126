"""A loopback server that stands in for every vendor, and is as strict as they are: see `vendor_rules`."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from citedesk.ingest.vendors import SOURCES
from tests.support.markets import sessions
from tests.support.vendor_rules import Status, VendorRules


class VendorServer(ThreadingHTTPServer):
    """`routes` maps the end of a path to bytes, JSON, a `Status`, or a function of the query that gives one."""

    daemon_threads = True

    def __init__(self, speedup=100):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests = {"/v1/test/getcrumb": b"crumb"}, []
        self.rules, self.refused = VendorRules(speedup), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def configuration(self):
        urls = [f'{source.name} = "{self.url}"' for source in SOURCES]
        rates = [f"{source.name} = {source.requests_per_second * self.rules.speedup}" for source in SOURCES]
        return "\n".join(["[fetch.urls]", *urls, "[fetch.rates]", *rates])

    def asked(self, ending):
        return [query for path, query, _ in self.requests if path.endswith(ending)]


def in_turn(*replies):
    """The last one repeats."""
    queue = list(replies)
    return lambda query: queue.pop(0) if len(queue) > 1 else queue[0]


def chart(symbol, closes, split=None, last=None):
    """Yahoo's reply, with a last bar for `last` or today, whether or not the market has shut.

    `split` is (sessions ago, ratio).
    """
    today = last or datetime.now(UTC).date()
    days = [*sessions("2015-01-01", today - timedelta(1))[-len(closes) + 1 :], today]
    stamps = [int(datetime(day.year, day.month, day.day, 14, 30, tzinfo=UTC).timestamp()) for day in days]
    period = {"timezone": "EST", "start": stamps[-1], "end": stamps[-1] + 23_400, "gmtoffset": -18_000}
    meta = {
        "symbol": symbol,
        "currency": "USD",
        "instrumentType": "INDEX" if symbol.startswith("^") else "EQUITY",
        "longName": f"{symbol.title()} Inc.",
        "exchangeName": "NMS",
        "exchangeTimezoneName": "America/New_York",
        "regularMarketTime": stamps[-1] + 60,
        "priceHint": 2,
        "validRanges": ["1d", "max"],
        "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period),
    }
    quote = dict.fromkeys(("open", "high", "low", "close"), closes) | {"volume": [1_000] * len(closes)}
    result = {
        "meta": meta,
        "timestamp": stamps,
        "indicators": {"quote": [quote], "adjclose": [{"adjclose": closes}]},
    }
    if split:
        at = stamps[-split[0]]
        result["events"] = {"splits": {str(at): {"date": at, "numerator": split[1], "denominator": 1}}}
    return {"chart": {"result": [result], "error": None}}


def hours_ago(hours):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(hours=hours)


def yahoo_news(stories):
    """Yahoo's reply for (time, headline) pairs, which run newest first."""
    assets = [
        {
            "__typename": "Story",
            "id": title,
            "title": title,
            "contentAttributes": {"publishTime": at.isoformat()},
        }
        for at, title in stories
    ]
    return {"data": {"lightyearList": {"main": {"edges": [{"node": {"asset": asset}} for asset in assets]}}}}


def yahoo_industry(ticker, name, weights):
    """The routes by which Yahoo gives a stock's industry, and its members with their shares of its value."""
    key = name.lower().replace(" ", "-")
    profile = {"industry": name, "industryKey": key, "sector": "Technology"}
    members = [
        {"symbol": one, "name": one, "marketWeight": {"raw": weight}} for one, weight in weights.items()
    ]
    return {
        f"/quoteSummary/{ticker}": {"quoteSummary": {"result": [{"assetProfile": profile}], "error": None}},
        f"/industries/{key}": {"data": {"topCompanies": members}},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        path, query = unquote(address.path), dict(parse_qsl(address.query))
        self.server.requests.append((path, query, self.headers))
        route = next((r for ending, r in self.server.routes.items() if path.endswith(ending)), Status(404))
        reply = self.server.rules.answer(
            path, query, self.headers, lambda: route(query) if callable(route) else route
        )
        status = reply if isinstance(reply, Status) else Status(200)
        if status.code in (401, 403, 429):
            self.server.refused.append(path)
        body = (
            reply
            if isinstance(reply, bytes)
            else (status.body if reply is status else json.dumps(reply)).encode()
        )
        self.send_response(status.code)
        if status.retry_after:
            self.send_header("Retry-After", status.retry_after)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
