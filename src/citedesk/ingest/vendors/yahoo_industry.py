"""This module finds the other companies of a stock's industry, in two requests to Yahoo."""

import math
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from citedesk.ingest.vendors.source import Industry
from citedesk.market.symbols import listing_of, normalize

_PROFILES = "https://query2.finance.yahoo.com/v10/finance/quoteSummary"
_INDUSTRIES = "https://query1.finance.yahoo.com/v1/finance/industries"
_SMALLEST_WEIGHT = 1e-6


def industry_of(ticker: str, ask: Callable[[str, dict[str, str]], Any]) -> Industry | None:
    """Return the industry and its largest US members, or None for what has no industry, such as a fund."""
    summary = ask(f"{_PROFILES}/{quote(ticker, safe='')}", {"modules": "assetProfile", "formatted": "false"})
    profile = (summary["quoteSummary"]["result"] or [{}])[0].get("assetProfile") or {}
    if not profile.get("industryKey"):
        return None
    listed = ask(
        f"{_INDUSTRIES}/{quote(profile['industryKey'], safe='')}",
        {"formatted": "true", "lang": "en-US", "region": "US"},
    )
    weights, names = dict[str, float](), set[str]()
    # The stock comes first, so that of several share classes it is the others that are passed over.
    for company in sorted(listed["data"].get("topCompanies") or [], key=lambda c: c.get("symbol") != ticker):
        symbol = normalize(company.get("symbol") or "")
        name = str(company.get("name") or symbol)
        if symbol and name not in names and listing_of(symbol).kind == "stock":
            names.add(name)
            weights[symbol] = max((company.get("marketWeight") or {}).get("raw") or 0, _SMALLEST_WEIGHT)
    own = weights.pop(ticker, _SMALLEST_WEIGHT)  # one that is not among the largest is nearest to the last
    nearest = sorted(weights, key=lambda symbol: abs(math.log(weights[symbol] / own)))
    return Industry(profile.get("industry") or profile["industryKey"], profile.get("sector"), nearest)
