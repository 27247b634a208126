"""This module gives each symbol one spelling, and says what a symbol implies about its market."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from citedesk.text.formatting import whole_currency

DEFAULT_EXCHANGE = "XNYS"
ALWAYS_OPEN = "24/7"

MARKET = "MARKET"
"""Stories that are about no one company are filed under this symbol."""

_SUFFIXES = {
    "AS": ("XAMS", "EUR"), "AX": ("XASX", "AUD"), "BA": ("XBUE", "ARS"), "BO": ("XBOM", "INR"),
    "BR": ("XBRU", "EUR"), "CO": ("XCSE", "DKK"), "DE": ("XETR", "EUR"), "HE": ("XHEL", "EUR"),
    "HK": ("XHKG", "HKD"), "IR": ("XDUB", "EUR"), "IS": ("XIST", "TRY"), "JO": ("XJSE", "ZAc"),
    "KS": ("XKRX", "KRW"), "L": ("XLON", "GBp"), "LS": ("XLIS", "EUR"), "MC": ("XMAD", "EUR"),
    "MI": ("XMIL", "EUR"), "MX": ("XMEX", "MXN"), "NS": ("XBOM", "INR"), "NZ": ("XNZE", "NZD"),
    "OL": ("XOSL", "NOK"), "PA": ("XPAR", "EUR"), "SA": ("BVMF", "BRL"), "SI": ("XSES", "SGD"),
    "SN": ("XSGO", "CLP"), "SS": ("XSHG", "CNY"), "ST": ("XSTO", "SEK"), "SW": ("XSWX", "CHF"),
    "SZ": ("XSHG", "CNY"), "T": ("XTKS", "JPY"), "TA": ("XTAE", "ILA"), "TO": ("XTSE", "CAD"),
    "TW": ("XTAI", "TWD"), "VI": ("XWBO", "EUR"), "WA": ("XWAR", "PLN"), "AT": ("ASEX", "EUR"),
    "BD": ("XBUD", "HUF"), "BK": ("XBKK", "THB"), "F": ("XFRA", "EUR"), "IC": ("XICE", "ISK"),
    "JK": ("XIDX", "IDR"), "KL": ("XKLS", "MYR"), "KQ": ("XKRX", "KRW"), "NE": ("XTSE", "CAD"),
    "SR": ("XSAU", "SAR"), "TWO": ("XTAI", "TWD"), "V": ("XTSE", "CAD"),
    "SH": ("XSHG", "CNY"), "BJ": ("XSHG", "CNY"), "UK": ("XLON", "GBp"), "JP": ("XTKS", "JPY"),
    "CN": ("XTSE", "CAD"),
}  # fmt: skip
_INDICES = {
    "^AEX": "AS", "^AXJO": "AX", "^MERV": "BA", "^NSEI": "NS", "^BSESN": "BO", "^BFX": "BR", "^OMXC25": "CO",
    "^GDAXI": "DE", "^STOXX50E": "DE", "^OMXH25": "HE", "^HSI": "HK", "^ISEQ": "IR", "XU100.IS": "IS",
    "^J203.JO": "JO", "^KS11": "KS", "^FTSE": "L", "^FTMC": "L", "PSI20.LS": "LS", "^IBEX": "MC",
    "FTSEMIB.MI": "MI", "^MXX": "MX", "^NZ50": "NZ", "OSEBX.OL": "OL", "^FCHI": "PA", "^BVSP": "SA",
    "^STI": "SI", "^IPSA": "SN", "000001.SS": "SS", "^OMX": "ST", "^SSMI": "SW", "^N225": "T",
    "^TA125.TA": "TA", "^GSPTSE": "TO", "^TWII": "TW", "^ATX": "VI", "WIG20.WA": "WA",
}  # fmt: skip
"""Each index is given with the suffix of its market. A market's first index is its benchmark."""
BENCHMARKS = {DEFAULT_EXCHANGE: "^GSPC", ALWAYS_OPEN: "BTC-USD"} | {
    _SUFFIXES[suffix][0]: index for index, suffix in reversed(_INDICES.items())
}
VENUES = {
    name: suffix
    for suffix, names in {
        "": "US UN UW UQ UR UA UP UF NASDAQ NYSE NYSEARCA AMEX BATS XNAS XNYS", ".L": "LON LSE LN", ".MC": "BME SM",
        ".DE": "ETR XETR XETRA GY GR", ".PA": "EPA FP", ".AS": "AMS NA", ".MI": "BIT MIL IM", ".SW": "SWX SIX SW VX",
        ".TO": "TSX CN CT", ".AX": "ASX AU", ".HK": "HKG HKEX HK", ".T": "TYO JP JT", ".NS": "NSE IN", ".MX": "BMV",
        ".BO": "BSE IB", ".SS": "SSE SHA CG", ".SZ": "SZSE SHE CS", ".KS": "KRX KS", ".KQ": "KOSDAQ",
        ".TW": "TWSE TPE TT", ".SI": "SGX SP", ".SA": "BVMF BMFBOVESPA BZ", ".ST": "STO OMXSTO SS",
        ".CO": "CPH OMXCOP DC", ".HE": "HEL OMXHEX FH", ".OL": "OSL NO", ".BR": "EBR BB", ".LS": "ELI",
        ".VI": "VIE AV", ".WA": "GPW WSE PW", ".JO": "JSE SJ", ".TA": "TASE TLV", ".NZ": "NZX NZE NZ",
        ".IS": "BIST IST TI", ".JK": "IDX IJ", ".BK": "BKK TB", ".KL": "MYX KLSE MK", ".V": "TSXV CVE",
        ".F": "FWB FRA", ".SR": "TADAWUL",
    }.items()
    for name in names.split()
}  # fmt: skip
"""This maps the names that Google, TradingView and Bloomberg give a market to its suffix."""
_OTHER_NAMES = {
    name: suffix
    for suffix, names in {
        "": "USA OTC OTCMKTS OTCQX OTCQB PINK PNK CBOE ARCA ARCX XASE IEX IEXG NYSEAMERICAN NYSEMKT NYQ NMS NGM "
        "NCM NGS PCX ASE BTS NAS NYS NSDQ NASDAQGS NASDAQGM NASDAQCM NASDAQNMS CBOEBZX NEWYORK",
        ".L": "LONDON UK", ".NS": "XNSE NSI", ".BO": "BOM BOMBAY", ".SS": "SHH SHANGHAI SH",
        ".SZ": "XSHE SHZ SHENZHEN", ".T": "TOKYO JPX", ".HK": "HONGKONG SEHK", ".TO": "TORONTO TOR", ".AX": "SYDNEY",
        ".MC": "MADRID MCE", ".PA": "PARIS PAR", ".AS": "AMSTERDAM", ".MI": "MILAN", ".DE": "GER IBIS",
        ".F": "FRANKFURT", ".SW": "ZURICH EBS",
    }.items()
    for name in names.split()
}  # fmt: skip
"""These name a market in an exchange column or in `--market`, though never within a symbol."""
_CHARTED_INDICES = {
    name: index
    for index, names in {
        "^GSPC": "SP:SPX TVC:SPX CBOE:SPX", "^DJI": "DJ:DJI DJCFD:DJI TVC:DJI", "^NDX": "NASDAQ:NDX TVC:NDX",
        "^IXIC": "NASDAQ:IXIC TVC:IXIC", "^RUT": "RUSSELL:RUT TVC:RUT", "^VIX": "CBOE:VIX TVC:VIX",
        "^FTSE": "FTSE:UKX TVC:UKX", "^GDAXI": "XETR:DAX", "^FCHI": "EURONEXT:PX1 TVC:CAC40",
        "^STOXX50E": "TVC:SX5E", "^N225": "TVC:NI225", "^HSI": "HSI:HSI TVC:HSI", "^NSEI": "NSE:NIFTY",
        "^BSESN": "BSE:SENSEX", "^AXJO": "ASX:XJO", "^GSPTSE": "TSX:TSX", "^SSMI": "SIX:SMI", "^IBEX": "BME:IBC",
    }.items()
    for name in names.split()
}  # fmt: skip
"""TradingView writes an index like a stock, after its publisher or its market."""
_US_ENDINGS = re.compile(r"WS|WT|WI|RT|PR[A-Z]?|P[A-Z]|OQ|NAS|NYSE?")
"""After a point, these mark a US warrant, right or preferred share, or a US exchange."""
_CHINESE_INDEX = re.compile(r"000\d{3}\.S[SH]|399\d{3}\.SZ")
_SHARE_CLASSES = {"MKC.V"}
"""In these US symbols the share class looks like a market's suffix."""
_VALID = re.compile(r"\^?[A-Z0-9][A-Z0-9.&=_-]{0,19}")
_COIN = re.compile(r"[A-Z0-9]{2,10}-(USD[TC]?|EUR|GBP|CAD|AUD|JPY|CHF|CNY|INR|KRW|BRL|MXN|RUB|BTC|ETH)")


@dataclass(frozen=True)
class Listing:
    """A listing says where a symbol trades, in which currency, and what it is."""

    exchange: str
    currency: str
    kind: str
    """The kind is `stock`, `index` or `crypto`."""


@lru_cache(maxsize=1 << 15)
def normalize(text: str) -> str | None:
    """Return the stored spelling (`$brk/b` gives `BRK-B`), or None if the text is not a symbol."""
    symbol = _without_venue(unicodedata.normalize("NFKC", text).strip().upper().lstrip("$").rstrip("."))
    stem, dot, suffix = symbol.rpartition(".")
    if not (dot and suffix in _SUFFIXES) or symbol in _SHARE_CLASSES:
        stem, suffix = symbol, ""
    stem = re.sub(r"[./ ](?=[A-Z]$)|/", "-", stem)
    if suffix == "HK" and stem.isdecimal():
        stem = stem.lstrip("0").zfill(4)
    symbol = f"{stem}.{suffix}" if suffix else stem
    return symbol if _VALID.fullmatch(symbol) else None


def _without_venue(symbol: str) -> str:
    """Replace a market's name by its suffix, so that `LON:BP`, `BP:LN` and `BP LN Equity` give `BP.L`."""
    if symbol in _CHARTED_INDICES:
        return _CHARTED_INDICES[symbol]
    if re.fullmatch(r"SP:[A-Z][A-Z0-9]{2,}", symbol):  # SP is S&P before a symbol, and Singapore after one
        return f"^{symbol.removeprefix('SP:')}"
    first, *rest = re.split(r":\s*|\s+", symbol.removesuffix(" EQUITY"))
    if len(rest) == 1 and len(rest[0]) == 2 and rest[0] in VENUES and (len(first) < 3 or first not in VENUES):
        return first.rstrip("/") + VENUES[rest[0]]
    venue, _, bare = symbol.rpartition(":")
    return bare.strip().removesuffix(".US").removesuffix(VENUES.get(venue, "")) + VENUES.get(venue, "")


@lru_cache(maxsize=1 << 15)
def unknown_venue(text: str) -> str | None:
    """Return the market that a symbol is written with, as in `XYZ:ABC` or `ABC.XYZ`, if it is not a known one."""
    written = text.strip().upper()
    symbol = normalize(written) or ""
    if written in _CHARTED_INDICES or (has_market_suffix(symbol) and "." in symbol):
        return None
    first, colon, last = (part.strip() for part in written.rpartition(":"))
    if colon and suffix_of(first) != "" and last not in VENUES:
        return first
    _, point, ending = symbol.rpartition(".")
    return ending if point and not _US_ENDINGS.fullmatch(ending) else None


def suffix_of(market: str) -> str | None:
    """Return the suffix of a market such as `NSE` or `XLON`: "" for the US, and None for an unknown market."""
    name = re.sub(r"[^A-Z0-9]", "", market.upper())
    if name in VENUES or name in _OTHER_NAMES:
        return VENUES.get(name, _OTHER_NAMES.get(name))
    if name.startswith(("NASDAQGLOBAL", "NASDAQCAPITAL", "NEWYORKSTOCK")):
        return ""
    suffix = next((suffix for suffix, (code, _) in _SUFFIXES.items() if code == name), None)
    return suffix and f".{suffix}"


def is_bare(symbol: str) -> bool:
    """Return whether nothing in the symbol says where it trades."""
    return symbol != MARKET and symbol not in _INDICES and listing_of(symbol).exchange == DEFAULT_EXCHANGE


def with_suffix(symbol: str, suffix: str) -> str:
    """Return a bare stock's symbol on another market. Any other symbol is returned as it is."""
    if not (suffix and is_bare(symbol) and is_us_stock(symbol)) or "." in symbol:
        return symbol
    if symbol.isdecimal() and suffix in (".SS", ".SH", ".SZ", ".KS", ".KQ"):
        symbol = symbol.zfill(6)  # a spreadsheet drops the leading zeros
    return normalize(symbol + suffix) or symbol


def has_market_suffix(symbol: str) -> bool:
    """Return whether the symbol ends in a known market's suffix, such as `.L`."""
    return symbol.rpartition(".")[2] in _SUFFIXES


@lru_cache(maxsize=256)
def currency_of(exchange: str) -> str | None:
    """Return the currency that an exchange quotes in, if it is known."""
    return next((currency for code, currency in _SUFFIXES.values() if code == exchange), None)


@lru_cache(maxsize=1 << 15)
def listing_of(symbol: str) -> Listing:
    """Return what to assume of a symbol when no companies table says otherwise."""
    if coin := _COIN.fullmatch(symbol):
        return Listing(ALWAYS_OPEN, coin[1][:3], "crypto")
    if symbol.endswith("=X"):  # an exchange rate, quoted in its second currency
        return Listing("24/5", symbol[-5:-2], "index")
    suffix = _INDICES.get(symbol) or (symbol.rpartition(".")[2] if "." in symbol else "")
    exchange, currency = _SUFFIXES.get(suffix, (DEFAULT_EXCHANGE, "USD"))
    if (
        symbol.startswith("^")
        or symbol in _INDICES
        or symbol.endswith("=F")
        or _CHINESE_INDEX.fullmatch(symbol)
    ):
        return Listing(exchange, whole_currency(currency)[0], "index")
    return Listing(exchange, currency, "stock")


def is_us_stock(symbol: str) -> bool:
    """Return whether the symbol looks like that of a stock listed in the US."""
    listing = listing_of(symbol)
    return (listing.exchange, listing.kind) == (DEFAULT_EXCHANGE, "stock")
