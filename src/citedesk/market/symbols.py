"""One spelling for each symbol, and what a symbol says about its market."""

import re
import unicodedata
from dataclasses import dataclass

DEFAULT_EXCHANGE = "XNYS"
ALWAYS_OPEN = "24/7"

_SUFFIXES = {
    "AS": ("XAMS", "EUR"), "AX": ("XASX", "AUD"), "BR": ("XBRU", "EUR"), "DE": ("XETR", "EUR"),
    "HK": ("XHKG", "HKD"), "KS": ("XKRX", "KRW"), "L": ("XLON", "GBp"), "LS": ("XLIS", "EUR"),
    "MC": ("XMAD", "EUR"), "MI": ("XMIL", "EUR"), "MX": ("XMEX", "MXN"), "NS": ("XBOM", "INR"),
    "PA": ("XPAR", "EUR"), "SA": ("BVMF", "BRL"), "SS": ("XSHG", "CNY"), "ST": ("XSTO", "SEK"),
    "SW": ("XSWX", "CHF"), "SZ": ("XSHG", "CNY"), "T": ("XTKS", "JPY"), "TO": ("XTSE", "CAD"),
    "WA": ("XWAR", "PLN"),
}  # fmt: skip
_VALID = re.compile(r"\^?[A-Z0-9][A-Z0-9.&=_-]{0,19}")
_COIN = re.compile(r"[A-Z0-9]{2,10}-(USD|EUR|GBP|USDT)")


@dataclass(frozen=True)
class Listing:
    exchange: str
    currency: str
    kind: str
    """`stock`, `index` or `crypto`."""


def normalize(text: str) -> str | None:
    """The stored spelling (`$brk/b` gives `BRK-B`, `09992.HK` gives `9992.HK`), or None if not a symbol."""
    symbol = (
        unicodedata.normalize("NFKC", text)
        .strip()
        .upper()
        .lstrip("$")
        .rstrip(".")
        .rpartition(":")[2]
        .removesuffix(".US")
    )
    stem, dot, suffix = symbol.rpartition(".")
    if not (dot and suffix in _SUFFIXES):
        stem, suffix = symbol, ""
    stem = re.sub(r"[./ ](?=[A-Z]$)|/", "-", stem)
    if suffix == "HK" and stem.isdecimal():
        stem = stem.lstrip("0").zfill(4)
    symbol = f"{stem}.{suffix}" if suffix else stem
    return symbol if _VALID.fullmatch(symbol) else None


def listing_of(symbol: str) -> Listing:
    """What to assume of a symbol when no companies table says otherwise."""
    if coin := _COIN.fullmatch(symbol):
        return Listing(ALWAYS_OPEN, coin[1][:3], "crypto")
    suffix = symbol.rpartition(".")[2] if "." in symbol else ""
    exchange, currency = _SUFFIXES.get(suffix, (DEFAULT_EXCHANGE, "USD"))
    return Listing(exchange, currency, "index" if symbol.startswith("^") else "stock")
