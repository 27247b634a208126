"""This module finds given words and phrases in a text, so that a page can mark them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

UNSPACED_SCRIPTS = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""These ranges of characters are of scripts that do not set every word apart."""
_LETTER = rf"[^\W_{UNSPACED_SCRIPTS}]"


class Piece(NamedTuple):
    """A piece is a stretch of text that is all marked, or not marked at all."""

    text: str
    is_marked: bool


class Marker:
    """A marker finds whole words and phrases, whatever their case and spacing. They are only ever text to it."""

    def __init__(self, phrases: Iterable[str]) -> None:
        longest_first = sorted({phrase for phrase in phrases if phrase.strip()}, key=len, reverse=True)
        patterns = [_pattern_of(phrase.strip()) for phrase in longest_first]
        self._pattern = re.compile(f"({'|'.join(patterns)})", re.I) if patterns else None

    def pieces(self, text: str) -> list[Piece]:
        """Cut a text into pieces, which together are the whole of it."""
        parts = self._pattern.split(text) if self._pattern else [text]
        return [Piece(part, place % 2 == 1) for place, part in enumerate(parts) if part]

    def found_in(self, text: str) -> list[str]:
        """Return each stretch of the text that would be marked."""
        return [piece.text for piece in self.pieces(text) if piece.is_marked]


def _pattern_of(phrase: str) -> str:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    return before + r"\s+".join(map(re.escape, phrase.split())) + after
