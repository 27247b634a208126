"""This module splits a text into sentences, and tells its language and decimal mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_WORD = re.compile(r"\w+")
_ENGLISH = frozenset("the of in and to was were is it its for by on with at from million".split())
_SPANISH = frozenset(
    "el la los las de del en un una uno y por con que se su es fue mil millones unidades".split()
)
_SPANISH_LETTER = re.compile("[ñ¿¡áíóú]")
_CONTINENTAL_LETTER = re.compile("[äöüßèàçãõ]")
_CONTINENTAL = frozenset(
    "der die das und um auf von bei stieg prozent millionen milliarden mio mrd le les des du et une est pour "
    "milliard milliards il di della sono milioni miliardi em foi uma".split()
)
"""These are German, French, Italian and Portuguese, which write a decimal comma."""
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}(?![\d,])|\d\.\d{3}[,.]\d")
_DECIMAL_POINT = re.compile(r"\d\.\d{1,2}(?![\d.])|\d,\d{3}[.,]\d")
_SAMPLE = 3_000

_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Inc|Corp|Co|Ltd|Mrs?|Ms|Dr|Sra?|No|vs|approx|aprox|Rs|EE|e\.g|i\.e|Jan|Feb|Mar|Apr|Aug"
    r"|Jun|Jul|Sept?|Oct|Nov|Dec|Nos|Fig|Sec|St|Jr|Mio|Mrd|Tsd|ca|bzw|incl|excl|est|(?<![\d.] )pp?)$"
)
_OPENS_A_SENTENCE = re.compile(r"\s{1,3}(?:The|This|These|That|It|Its|We|Our|They|In|However|But)[ ,]")
_LEFT_HANGING = re.compile(
    r"(?:[a-z],|\b(?:the|an?|of|to|in|on|at|by|for|from|with|and|or|as|than|its|our|their|was|were|is|are"
    r"|del?|el|la|los|las|en|y|por|con))[ \r]{0,2}$"
)
_WRAPPED_LINE = re.compile(r"\n[a-z][^\n=|:]{55,200}[a-z][ \r]{0,2}\Z")
_BOUNDARY = re.compile(
    r"""(?=[.!?…。！？\n]|[ ][•▪●◦])  # most places fail this quick test
    (?: [.!?…]["”')*]{0,3}(?:[ ]?\[[^\[\]\n]{1,80}\]){0,8}(?=\s{1,20}[A-ZÁÉÍÓÚ¿¡"“(*\d$€£{])
    | [。！？][」』”）]{0,2}(?:[ ]?\[[^\[\]\n]{1,80}\]){0,8}(?=[\s\S])
    | \n(?=[ \t]{0,20}(?:\r?\n|[-*+#>|][ \t#]|[•▪●◦*]|(?P<may_go_on>\d{1,3}[.)][ ]|[A-ZÁÉÍÓÚ¿¡])))
    | (?<=[^\s•▪●◦])[ ](?=[•▪●◦]))""",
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
    words = _WORD.findall(sample)
    english = sum(map(_ENGLISH.__contains__, words))
    spanish = sum(map(_SPANISH.__contains__, words)) + len(_SPANISH_LETTER.findall(sample))
    continental = sum(map(_CONTINENTAL.__contains__, words)) + len(_CONTINENTAL_LETTER.findall(sample))
    if english > max(spanish, continental):
        return Dialect(spanish=False, decimal=".")
    lean = len(_DECIMAL_COMMA.findall(sample)) - len(_DECIMAL_POINT.findall(sample))
    comma = lean > 0 or (lean == 0 and max(spanish, continental) > english)
    return Dialect(spanish=spanish > english and spanish >= continental, decimal="," if comma else ".")


def lowered(text: str) -> str:
    """Return the text in lower case at the same length. Matching that is twice as quick as ignoring case."""
    return text.replace("İ", "i").lower()


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield each sentence's start and end. A citation just after the full stop belongs to the sentence."""
    start = 0
    for match in _BOUNDARY.finditer(text):
        at = match.start()
        is_abbreviation = text[at] == "." and _ABBREVIATION.search(text, max(at - 8, 0), at)
        if is_abbreviation and not _OPENS_A_SENTENCE.match(text, match.end()):
            continue
        if match["may_go_on"] and _is_wrapped(text, at):
            continue
        yield start, match.end()
        start = match.end()
    if start < len(text):
        yield start, len(text)


def _is_wrapped(text: str, at: int) -> bool:
    """Return whether a line ends only because the page is no wider, as in text from a PDF."""
    if _LEFT_HANGING.search(text, max(at - 10, 0), at):
        return True
    line_start = text.rfind("\n", max(at - 210, 0), at)
    return line_start >= 0 and text[at + 1].isupper() and bool(_WRAPPED_LINE.match(text, line_start, at))


def sentence_at(text: str, position: int) -> tuple[int, int]:
    """Return the start and the end of the sentence that holds a position, or of the text if none does."""
    return next((span for span in sentences(text) if span[1] > position), (0, len(text)))
