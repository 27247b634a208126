"""This module finds the ticker in the name of a file or a sheet."""

import re

from citedesk.market.symbols import VENUES, has_market_suffix, normalize

_GENERIC = frozenset(
    "data datos dato price daily news posts stock quote file test table export chart bars ohlc ohlcv close book "
    "sheet hoja libro my all new old a b the input split divs raw tmp temp feed fund fin tweet story get rss atom "
    "macro hist eod out copy form".split()
)
_PUBLISHERS = frozenset("CNBC WSJ FT BBC CNN WSB REUTERS YAHOO".split())
_NAMED_LIKE_VENUES = frozenset(
    "BATS.L BME.L BME.MC LSE.L JSE.L JSE.JO AMS.MC AMS.SW AMS.L ASX.AX BSE.NS BSE.BO NZX.NZ TASE.TA GPW.WA VIE.PA "
    "CVE.TO FRA.DE SSE.L STO.AX TPE.WA SGX.SI".split()
)
"""These stocks have a market's name for a symbol, so `BATS_L` is not the stock `L` on the market `BATS`."""
_COINS = frozenset("BTC ETH SOL XRP ADA BNB DOGE LTC".split())
_WELL_KNOWN = {
    "s&p 500": "^GSPC", "dow jones": "^DJI", "nasdaq 100": "^NDX", "nasdaq composite": "^IXIC", "ibex 35": "^IBEX",
    "ftse 100": "^FTSE", "cac 40": "^FCHI", "dax": "^GDAXI", "nikkei 225": "^N225", "euro stoxx 50": "^STOXX50E",
    "bitcoin": "BTC-USD", "ethereum": "ETH-USD",
}  # fmt: skip
DATA_SUFFIXES = "csv|tsv|txt|parquet|pq|xls[xm]?|ods|jsonl?|ndjson|xml|rss|atom"
_SUFFIXES = re.compile(rf"(?:\.(?:{DATA_SUFFIXES}|gz))+$", re.I)
_BOILERPLATE = re.compile(
    r"datos hist\w+|hist\w+ (?:data|prices|del?)\b|\bdel?\b|- investing\.com|stock price history|\(\w+\)",
    re.I,
)


def ticker_in(name: str, *, capitals_only: bool = False) -> str | None:
    """Return the ticker in a name such as `aapl_us_d.csv` or `Datos históricos del IBEX 35.csv`, if it has
    one.
    """
    stem = _SUFFIXES.sub("", name)
    if known := _WELL_KNOWN.get(" ".join(_BOILERPLATE.sub(" ", stem.replace("\u0301", "")).lower().split())):
        return known
    if (pair := re.match(r"([A-Z\d]+)_([A-Z\d.]+)(?![^\W_])", stem)) and (joined := _joined(*pair.groups())):
        return joined
    first, *rest = re.split(r"[\s_(),]+|-(?=\w{4,})|(?<=[a-z]{3})-", stem)
    if _is_symbol(first) and (
        first.isupper() or (len(first) <= 5 and not capitals_only and not _is_generic(first))
    ):
        return normalize(first)
    others = [
        word for word in rest if word.isupper() and _is_symbol(word) and word not in ("USD", "EUR", "US")
    ]
    return normalize(others[0]) if len(others) == 1 else None


def _joined(first: str, second: str) -> str | None:
    """Return the symbol that two parts make, as in `NASDAQ_MSFT`, `SAN_MC`, `BRK_B` or `BTC_USD`."""
    if f"{first}.{second}" in _NAMED_LIKE_VENUES:
        return f"{first}.{second}"
    if first in VENUES and (len(first) > 2 or first == "US") and not second.isdecimal():
        return normalize(f"{first}:{second}")
    if has_market_suffix(second) or second in ("A", "B"):
        return normalize(f"{first}.{second}")
    return f"{first}-{second}" if first in _COINS and second in ("USD", "EUR", "USDT") else None


def _is_symbol(word: str) -> bool:
    too_plain = (_is_generic(word) and len(word) > 3) or word.upper() in _PUBLISHERS
    return bool(normalize(word)) and not too_plain and not re.fullmatch(r"CIK\d+|(?:Q|FY)\d+|\d[\d-]*", word)


def _is_generic(word: str) -> bool:
    plain = re.sub(r"\d+$", "", word.lower())
    return plain in _GENERIC or plain.removesuffix("s") in _GENERIC
