"""This module reads and edits a plain list of tickers. An edit leaves a person's comments and layout as they are."""

import re
from collections.abc import Collection, Sequence

from citedesk.errors import CitedeskError
from citedesk.market.symbols import VENUES, normalize

HEADER = "# One ticker on each line. Anything after a # is a comment.\n"
_COMMENT = re.compile(r"###[^,]*(?=,[A-Z_]+:)|#.*")
"""TradingView writes a section's title among the symbols, as in `###Banks,NYSE:JPM`."""
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")
_NAME = re.compile(r"""(?:[A-Za-z]+: +)?[^\s,;|"'“”]+(?: [A-Z]{2} (?i:Equity)\b)?""")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\x1a]")
_HEADINGS = ("ticker", "tickers", "symbol", "symbols")
_BROKERS_LINE = re.compile(r"(?:DES|SYM),(?P<symbol>[^,]+),(?:STK,|IND,|SMART)")
_BROKERS_OTHER_LINE = re.compile(
    r"DES,[^,]+,(?:OPT|FUT|FOP|CASH|BOND|WAR|CFD),|(?:COLUMN,\d+|HED,.*)$|sep=.$"
)
_FIGURE = re.compile(r"[-+$€£]?\d+[.,]\d+%?|\d{4}-\d\d-\d\d|[A-Z]{2}[0-9A-Z]{9}\d")
"""A price, a date or an ISIN has only the characters of a symbol, but is none."""
_WORD = re.compile(r"[A-Z][^\W\dA-Z_].*|[A-Z]’[A-Z][^\W\dA-Z_].*")
_LEGAL_FORM = re.compile(r"INC\.?|(?:Inc|Corp|Ltd)\.?|plc")
_DERIVATIVE = re.compile(r"/[A-Z0-9]{1,5}(?:\[\w+\])?(?::\w+)?|\S+\d!|[-.]?[A-Z.]{1,6} *\d{6}[CP][\d.]+")


def names_in(text: str) -> list[str]:
    """Return the symbols of a text as they are written, without its comments, title, heading and descriptions."""
    lines = [names for line in text.splitlines() if (names := _names_on(line))]
    if len(lines) > 1 and _is_title(lines[0]) and all(names[0] == names[0].upper() for names in lines[1:]):
        del lines[0]
    if lines and lines[0][0].lower().rstrip(":") in _HEADINGS:
        del lines[0][0]
    if _has_spaces_within_symbols(lines):
        return [" ".join(names) for names in lines if names]
    return [name for names in lines for name in names]


def is_table(text: str) -> bool:
    """Say whether a text's first line heads several columns, of which one has the tickers."""
    first = next((names for line in text.splitlines() if (names := _split(line))), [])
    return len(first) > 1 and any(name.lower() in _HEADINGS for name in first)


def is_derivative(name: str) -> bool:
    """Say whether a name is an option's or a future's, as brokers and charting sites write them."""
    return bool(_DERIVATIVE.fullmatch(name))


def symbols_of(names: Sequence[str]) -> list[str]:
    """Return tickers in their stored spelling, in order and without repeats. Anything else is refused."""
    if bad := [name for name in names if not normalize(name) or _FIGURE.fullmatch(name)]:
        raise CitedeskError("bad_ticker", f"{bad[0][:40]!r} is not a symbol, such as AAPL or BP.L.")
    return list(dict.fromkeys(filter(None, map(normalize, names))))


def with_tickers(text: str, tickers: Sequence[str]) -> str:
    """Add tickers at the end, one on each line."""
    if tickers and text and not text.endswith("\n"):
        text += "\n"
    return text + "".join(f"{ticker}\n" for ticker in tickers)


def without_tickers(text: str, tickers: Collection[str]) -> str:
    """Take tickers out, however they are spelt. A line that loses its last ticker goes, with its comment."""

    def kept(name: re.Match[str]) -> str:
        return "" if normalize(name[0]) in tickers else name[0]

    lines = []
    for line in text.splitlines(keepends=True):
        names = _names_on(line)
        goes = [normalize(name) in tickers for name in names]
        if names and (all(goes) or normalize(" ".join(names)) in tickers):
            continue
        if any(goes):
            listed, mark, comment = (line, "", "") if line.startswith("###") else line.partition("#")
            line = (
                re.sub(r"([,;|])(?: *[,;|])+", r"\1", _NAME.sub(kept, listed)).lstrip(" ,;|") + mark + comment
            )
        lines.append(line)
    return "".join(lines)


def _split(line: str) -> list[str]:
    return _NAME.findall(_BULLET.sub("", _COMMENT.sub("", _INVISIBLE.sub("", line))))


def _names_on(line: str) -> list[str]:
    if listed := _BROKERS_LINE.match(line):
        return [listed["symbol"]]
    if _BROKERS_OTHER_LINE.match(line):
        return []
    names = [name for name in _split(line) if not is_derivative(name)]
    return names[:1] if len(names) > 1 and names[0] == names[0].upper() and _describes(names[1:]) else names


def _describes(words: list[str]) -> bool:
    """Say whether what follows a symbol is its company's name or its figures, and not more symbols."""
    if any(_FIGURE.fullmatch(word) or _LEGAL_FORM.fullmatch(word) for word in words):
        return True
    return bool(_WORD.fullmatch(words[0])) and sum(word.isupper() for word in words) <= 1


def _has_spaces_within_symbols(lines: list[list[str]]) -> bool:
    """Say whether each line is one symbol, though some have a market (`BP LN`) or a class (`BRK B`) after it."""
    endings = [names[1] for names in lines if len(names) == 2]
    if any(len(names) > 2 for names in lines):
        return False
    if all(ending in VENUES for ending in endings):
        return "US" in endings or len(endings) == len(lines) > 1
    return all(ending in ("A", "B") for ending in endings) and len(endings) < len(lines)


def _is_title(names: list[str]) -> bool:
    is_a_phrase = len(names) > 1 and bool(_WORD.fullmatch(names[0])) and not names[1].isupper()
    return is_a_phrase or names[-1].endswith(":") or "watchlist" in " ".join(names).lower()
