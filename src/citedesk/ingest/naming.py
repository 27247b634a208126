"""The ticker in the name of a file or a sheet."""

import re

from citedesk.market.symbols import normalize

_GENERIC = frozenset(
    "data datos dato price daily news posts stock quote file test table export chart bars ohlc ohlcv close book "
    "sheet hoja libro my all new old a b the input split divs raw tmp temp feed fund fin tweet story get rss atom "
    "macro hist eod out copy form".split()
)
_WELL_KNOWN = {
    "s&p 500": "^GSPC", "dow jones": "^DJI", "nasdaq 100": "^NDX", "nasdaq composite": "^IXIC", "ibex 35": "^IBEX",
    "ftse 100": "^FTSE", "cac 40": "^FCHI", "dax": "^GDAXI", "nikkei 225": "^N225", "euro stoxx 50": "^STOXX50E",
    "bitcoin": "BTC-USD", "ethereum": "ETH-USD",
}  # fmt: skip
_SUFFIXES = re.compile(
    r"(?:\.(?:csv|tsv|txt|parquet|pq|gz|xlsx?|xlsm|ods|json|jsonl|ndjson|xml|rss|atom))+$", re.I
)
_BOILERPLATE = re.compile(
    r"datos hist\w+|hist\w+ (?:data|prices|del?)\b|\bdel?\b|- investing\.com|stock price history|\(\w+\)",
    re.I,
)


def ticker_in(name: str, *, capitals_only: bool = False) -> str | None:
    """`AAPL.csv`, `aapl_us_d.csv`, `prices_AAPL.csv` or `Datos históricos del IBEX 35.csv`."""
    stem = _SUFFIXES.sub("", name)
    if known := _WELL_KNOWN.get(" ".join(_BOILERPLATE.sub(" ", stem.replace("\u0301", "")).lower().split())):
        return known
    first, *rest = re.split(r"[\s_()]+|-(?=\w{4,})|(?<=[a-z]{3})-", stem)
    if _is_symbol(first) and (
        first.isupper() or (len(first) <= 5 and not capitals_only and not _is_generic(first))
    ):
        return normalize(first)
    others = [
        word for word in rest if word.isupper() and _is_symbol(word) and word not in ("USD", "EUR", "US")
    ]
    return normalize(others[0]) if len(others) == 1 else None


def _is_symbol(word: str) -> bool:
    too_plain = _is_generic(word) and len(word) > 3
    return bool(normalize(word)) and not too_plain and not re.fullmatch(r"CIK\d+|(?:Q|FY)\d+|\d[\d-]*", word)


def _is_generic(word: str) -> bool:
    plain = re.sub(r"\d+$", "", word.lower())
    return plain in _GENERIC or plain.removesuffix("s") in _GENERIC
