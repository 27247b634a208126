"""This module reads and edits a plain list of tickers. An edit leaves a person's comments and layout as they are."""

import re
from collections.abc import Collection, Sequence

from citedesk.errors import CitedeskError
from citedesk.market.symbols import normalize

HEADER = "# One ticker on each line. Anything after a # is a comment.\n"
_SECTION = r"###[^,\r\n]*"
"""TradingView writes a section's title among the symbols, as in `###Banks,NYSE:JPM`."""
_PIECE = re.compile(
    rf"""{_SECTION}(?=,\S)|\#[^\r\n]*|(?P<name>[^\s,;|"'\#]+(?:[ ][A-Z]{{2}}[ ](?i:Equity)\b)?)"""
)
_HEADINGS = ("ticker", "tickers", "symbol", "symbols")


def names_in(text: str) -> list[str]:
    """Return what stands between the spaces, commas and lines of a text, apart from comments and a heading."""
    names = [piece["name"] for piece in _PIECE.finditer(text) if piece["name"]]
    return names[1:] if names and names[0].lower().rstrip(":") in _HEADINGS else names


def is_table(text: str) -> bool:
    """Say whether a text's first line heads several columns, of which one has the tickers."""
    first = next((names for line in text.splitlines() if (names := _PIECE.findall(line)) and names[0]), [])
    headings = [name.lower() for name in first if name]
    return len(headings) > 1 and any(heading in _HEADINGS for heading in headings)


def symbols_of(names: Sequence[str]) -> list[str]:
    """Return tickers in their stored spelling, in order and without repeats. Anything else is refused."""
    if bad := [name for name in names if not normalize(name)]:
        raise CitedeskError("bad_ticker", f"{bad[0][:40]!r} is not a symbol. Write one like AAPL or BP.L.")
    return list(dict.fromkeys(filter(None, map(normalize, names))))


def with_tickers(text: str, tickers: Sequence[str]) -> str:
    """Add tickers at the end, one on each line."""
    if tickers and text and not text.endswith("\n"):
        text += "\n"
    return text + "".join(f"{ticker}\n" for ticker in tickers)


def without_tickers(text: str, tickers: Collection[str]) -> str:
    """Take tickers out, however they are spelt. A line that loses its last ticker goes, with its comment."""

    def kept(piece: re.Match[str]) -> str:
        return "" if piece["name"] and normalize(piece["name"]) in tickers else piece[0]

    lines = []
    for line in text.splitlines(keepends=True):
        rest = _PIECE.sub(kept, line)
        if rest == line:
            lines.append(line)
        elif names_in(rest):
            lines.append(re.sub(r"([,;|])(?: *[,;|])+", r"\1", rest).lstrip(" ,;|"))
    return "".join(lines)
