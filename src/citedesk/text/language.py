"""This module splits a text into sentences, and tells its language and decimal mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SPANISH = re.compile(
    r"\b(?:el|la|los|las|del?|en|un[ao]?|y|por|con|que|se|su|es|fue|mil|millones|unidades)\b|[ñ¿¡áíóú]"
)
_ENGLISH = re.compile(r"\b(?:the|of|in|and|to|was|were|is|its?|for|by|on|with|at|from|million)\b")
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?![\d,])|\d\.\d{3}[,.]\d")
_DECIMAL_POINT = re.compile(r"\d\.\d{1,2}(?![\d.])|\d,\d{3}[.,]\d")
_SAMPLE = 3_000

_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Inc|Corp|Co|Ltd|Mrs?|Ms|Dr|Sra?|No|vs|approx|aprox|Rs|EE|e\.g|i\.e|Jan|Feb|Mar|Apr|Aug"
    r"|Sept?|Oct|Nov|Dec)$"
)
_BOUNDARY = re.compile(
    r"""[.!?…。]["”')*]{0,3}(?:[ ]?\[[^\[\]\n]{1,80}\]){0,8}(?=\s{1,20}[A-ZÁÉÍÓÚ¿¡"“(*\d$€£{])
    | \n(?=[ \t]{0,20}(?:\n|[-*+•#>|][ \t#]|\d{1,3}[.)][ ]|[*A-ZÁÉÍÓÚ¿¡]))""",
    re.X,
)


@dataclass(frozen=True)
class Dialect:
    """A dialect is a text's language and its way of writing numbers."""

    spanish: bool
    decimal: str
    """This is the mark that makes `6.000` or `6,000` six rather than six thousand."""


def dialect_of(text: str) -> Dialect:
    """Return the dialect, judged from the text's own words and its unambiguous numbers."""
    sample = text[:_SAMPLE].lower()
    spanish, english = len(_SPANISH.findall(sample)), len(_ENGLISH.findall(sample))
    if english > spanish:
        return Dialect(spanish=False, decimal=".")
    lean = len(_DECIMAL_COMMA.findall(sample)) - len(_DECIMAL_POINT.findall(sample))
    comma = lean > 0 or (lean == 0 and spanish > english)
    return Dialect(spanish=spanish > english, decimal="," if comma else ".")


def lowered(text: str) -> str:
    """Return the text in lower case at the same length. Matching that is twice as quick as ignoring case."""
    return text.replace("İ", "i").lower()


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield each sentence's start and end. A citation just after the full stop belongs to the sentence."""
    start = 0
    for match in _BOUNDARY.finditer(text):
        at = match.start()
        if text[at] == "." and _ABBREVIATION.search(text, max(at - 8, 0), at):
            continue
        yield start, match.end()
        start = match.end()
    if start < len(text):
        yield start, len(text)
