"""The rules that the real vendors enforce. The loopback server applies all of them unless a test lifts one."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass
class Status:
    code: int
    body: str = ""
    retry_after: str | None = None


def _json_error(code, **body):
    return Status(code, json.dumps(body))


_SEC_PATHS = ("/files/company_tickers", "/submissions/", "/api/xbrl/", "/Archives/")
_SEC_BLOCK = 600
_JITTER = 0.1
"""Requests that were sent a second apart may arrive this much closer together."""


class VendorRules:
    """`answer` gives a vendor's refusal, or else the route's reply as that vendor would cut it.

    Limits by the second are `speedup` times the real ones, so that tests are quick. Longer limits are the real ones.
    """

    def __init__(self, speedup):
        self.speedup, self.lifted = speedup, set()
        self.today = datetime.now(UTC).date()
        self.seconds_skipped, self.sec_blocked_until = 0, 0
        self.vintages = {}
        self._times = defaultdict(list)

    def forget(self):
        """Start afresh, as if on another day."""
        self._times.clear()
        self.sec_blocked_until = 0

    def block_sec(self):
        self.sec_blocked_until = self._now() + _SEC_BLOCK

    def answer(self, path, query, headers, reply):
        """`reply` is called for the route's own reply, unless the request is refused first."""
        vendor = self._vendor(path)
        if vendor is None or vendor in self.lifted:
            return reply()
        return getattr(self, f"_{vendor}")(path, query, headers.get("User-Agent", ""), reply)

    @staticmethod
    def _vendor(path):
        if path.startswith(_SEC_PATHS):
            return "edgar"
        if path == "/" or re.match(r"/v\d+/finance/", path):
            return "yahoo"
        starts = {"/streams/": "stocktwits", "/r/": "reddit", "/query": "alphavantage", "/series": "fred"}
        starts |= {"/company-news": "finnhub", "/news": "finnhub"}
        return next((vendor for start, vendor in starts.items() if path.startswith(start)), None)

    def _now(self):
        return time.monotonic() + self.seconds_skipped

    def _exceeds(self, name, most, seconds):
        times = self._times[name, seconds]
        times.append(self._now())
        return sum(at > times[-1] - seconds + _JITTER for at in times) > most

    def _edgar(self, path, query, agent, reply):
        if self._now() < self.sec_blocked_until or self._exceeds("edgar", 10 * self.speedup, 1):
            self.block_sec()
            return Status(429, "<html><title>SEC.gov | Request Rate Threshold Exceeded</title></html>")
        if not re.search(r"\S+ <?\S+@\S+\.\w+", agent):
            return Status(
                403, "<html><h1>Your Request Originates from an Undeclared Automated Tool</h1></html>"
            )
        return reply()

    def _yahoo(self, path, query, agent, reply):
        if not agent.startswith("Mozilla/"):
            return Status(429, "Too Many Requests")
        if "/quoteSummary/" in path and not query.get("crumb"):
            return _json_error(
                401, finance={"error": {"code": "Unauthorized", "description": "Invalid Crumb"}}
            )
        found = reply()
        if path == "/" and isinstance(found, dict) and "lightyearList" in (found.get("data") or {}):
            edges = found["data"]["lightyearList"]["main"]["edges"]  # the latest, whatever dates were wanted
            return {"data": {"lightyearList": {"main": {"edges": edges[:30]}}}}
        return found

    def _stocktwits(self, path, query, agent, reply):
        if "stocktwits_wants_a_browser" not in self.lifted and not agent.startswith("Mozilla/"):
            return Status(403, "<!DOCTYPE html><title>Just a moment...</title>")
        if self._exceeds("stocktwits", 200, 3_600):
            return _json_error(429, errors=[{"message": "Rate limit exceeded."}])
        found = reply()
        if isinstance(found, dict) and len(found.get("messages", ())) > 30:
            older = [post for post in found["messages"] if post["id"] <= int(query.get("max", 1 << 62))]
            cursor = {"more": len(older) > 30, "max": older[:30][-1]["id"] - 1}
            return found | {"messages": older[:30], "cursor": cursor}
        return found

    def _reddit(self, path, query, agent, reply):
        if not path.endswith(".rss"):
            return Status(403, "<html>Blocked</html>")
        return Status(429, retry_after="60") if self._exceeds("reddit", 1, 60) else reply()

    def _finnhub(self, path, query, agent, reply):
        if not query.get("token"):
            return _json_error(401, error="Please use an API key.")
        if self._exceeds("finnhub", 60 * self.speedup, 60):
            return _json_error(429, error="API limit reached. Please try again later.")
        if path == "/news":
            return reply()
        if not all(re.fullmatch(r"\d{4}-\d\d-\d\d", query.get(end, "")) for end in ("from", "to")):
            return _json_error(422, error="Wrong date format.")
        if re.search(r"\.[A-Z]{2}$", query["symbol"]):
            return _json_error(403, error="You don't have access to this resource.")
        if not isinstance(found := reply(), list):
            return found
        first = max(query["from"], str(self.today - timedelta(365)))
        inside = [
            story
            for story in found
            if first <= str(datetime.fromtimestamp(story["datetime"], UTC).date()) <= query["to"]
        ]
        return sorted(inside, key=lambda story: -story["datetime"])[:250]

    def _alphavantage(self, path, query, agent, reply):
        """Every refusal comes with status 200."""
        if not query.get("apikey"):
            return {"Error Message": "the parameter apikey is invalid or missing."}
        if self._exceeds("alphavantage", self.speedup, 1):
            return {
                "Information": "Please consider spreading out your free API requests more sparingly (1 request per "
                "second). Subscribe to a premium plan to lift the free key rate limit (25 requests per day)."
            }
        if self._exceeds("alphavantage", 25, 86_400):
            said = f"We have detected your API key as {query['apikey']} and our standard API rate limit is "
            return {
                "Information": said + "25 requests per day. Please subscribe to any of the premium plans."
            }
        if query.get("outputsize") == "full" or query["function"].endswith("_ADJUSTED"):
            return {"Information": "The outputsize=full parameter value is a premium feature."}
        if "." in query.get("tickers", ""):
            return {"Error Message": f"Invalid ticker format: {query['tickers']}."}
        found = reply()
        if isinstance(found, dict) and (bars := found.get("Time Series (Daily)")):
            return found | {"Time Series (Daily)": dict(sorted(bars.items(), reverse=True)[:100])}
        if isinstance(found, dict) and "feed" in found:
            first, last = query.get("time_from", ""), query.get("time_to", "9")
            inside = [item for item in found["feed"] if first <= item["time_published"][:13] <= last]
            inside.sort(key=lambda item: item["time_published"], reverse=True)
            if not inside:
                return {"Information": "No articles found. Please adjust the time range."}
            return found | {"feed": inside[: min(int(query.get("limit", 50)), 1_000)]}
        return found

    def _fred(self, path, query, agent, reply):
        def bad(message):
            return _json_error(400, error_code=400, error_message=f"Bad Request.  {message}")

        if not re.fullmatch(r"[a-z0-9]{32}", query.get("api_key", "")):
            return bad(
                "The value for variable api_key is not a 32 character alpha-numeric lower-case string."
            )
        if self._exceeds("fred", 120 * self.speedup, 60):
            return _json_error(429, error_code=429, error_message="Too Many Requests.  Exceeded Rate Limit")
        if query.get("file_type") != "json":
            return b"<?xml version='1.0'?><seriess/>"
        first, last = query.get("realtime_start", str(self.today)), query.get("realtime_end", "9999-12-31")
        if query["series_id"] in ("SP500", "DJIA") and first < str(self.today):
            return bad("The series does not exist in ALFRED but may exist in FRED.")
        inside = [day for day in self.vintages.get(query["series_id"], ()) if first <= day <= last]
        if path.endswith("/observations") and len(inside) > 2_000:
            return bad("This exceeds the maximum number of vintage dates allowed (2000).")
        found = reply()
        if isinstance(found, dict) and "vintage_dates" in found:
            self.vintages[query["series_id"]] = found["vintage_dates"]
        return found
