"""A plain reader of the figures in an English sentence. It shares no code with the checker."""

import re
from typing import NamedTuple

SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
YEAR = re.compile(r"(?<![\d$.])(?<!\d,)(?:19[89]|20[0-3])\d(?![\d%]|[.,]\d)")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_NOT_A_FIGURE = re.compile(
    rf"\d{{4}}-\d\d-\d\d|{_MONTH} \d\d?\b|\b\d\d? {_MONTH}|{YEAR.pattern}|\b(?:[Nn]ote|Item|Topic|ASC|IFRS) \d+\w?"
    r"|\b10-[KQ]\b|\b(?:Q|FY|H)\d+|\b\d+[- ](?:week|day|month|session)s?\b|^\(?\d\)|S&P 500|\b[A-Z]+-\d+\w*"
    r"|§ ?[\w.-]+|\bExhibits? [\d.]+(?: and [\d.]+)?|\bITEM \d+\w?|\b[A-Z]\d[A-Z]\b"
)
_FIGURE = re.compile(
    rf"(?P<currency>[$€£] ?)?(?<![\d.])(?P<number>{NUMBER})"
    r"(?: ?(?P<scale>thousand|[mb]illion|trillion|bn|[mMBT])\b|(?P<percent> ?%| percent\b(?!age)))?"
)
_ABBREVIATIONS = {"m": "million", "b": "billion", "bn": "billion", "t": "trillion"}
_BOUND = re.compile(
    r"\b(?:over|under|above|below|than|least|up to|exceed\w*|topped|(?:excess|north|shy|short) of)(?: approximately)? $"
)
_HEDGE = re.compile(
    rf"\b(?:approximately|about|around|roughly|nearly|almost|near|some) $|~$|{_BOUND.pattern}"
)
_SENTENCE_BREAK = re.compile(r"(?<!\b[A-Z]\.)(?<!Inc\.)(?<!No\.)(?<!vs\.)(?<=[.:]) +(?=[A-Z•])|\n")


class Figure(NamedTuple):
    start: int
    end: int
    number_start: int
    number: str
    currency: str
    scale: str
    is_percent: bool
    is_hedged: bool
    """A word such as "about" or "over" comes before it, so a figure near it may be as true."""
    is_bound: bool
    """That word is one such as "over", so a figure far from it may be true too."""

    @property
    def is_amount(self):
        """Say whether it is written as a quantity, which the 737 of an aircraft's name is not."""
        return bool(self.currency or self.scale or self.is_percent or not self.number.isdigit())

    @property
    def value(self):
        return float(self.number.replace(",", ""))

    @property
    def decimals(self):
        return len(self.number.partition(".")[2])

    @property
    def significant_digits(self):
        digits = re.sub(r"\D", "", self.number).lstrip("0")
        return len(digits if self.decimals else digits.rstrip("0"))

    def is_rounding_of(self, value):
        return abs(abs(value) - self.value) <= 0.5001 * 10**-self.decimals

    def with_value(self, value):
        """Return a figure that is written in the same way, and has another value."""
        grouping = "," if "," in self.number or self.value < 1000 else ""
        return self._replace(number=f"{abs(value):{grouping}.{self.decimals}f}")


def figures_in(text):
    """Return every number that is not part of a date, a period or a reference."""
    masked = _NOT_A_FIGURE.sub(lambda found: "_" * len(found[0]), text)
    figures = []
    for found in _FIGURE.finditer(masked):
        scale = (found["scale"] or "").lower()
        figures.append(
            Figure(
                *found.span(),
                found.start("number"),
                found["number"],
                (found["currency"] or "").strip(),
                _ABBREVIATIONS.get(scale, scale),
                is_percent=bool(found["percent"]),
                is_hedged=bool(_HEDGE.search(text[: found.start()].lower())),
                is_bound=bool(_BOUND.search(text[: found.start()].lower())),
            )
        )
    return figures


def with_number(text, figure, number):
    return text[: figure.number_start] + number + text[figure.number_start + len(figure.number) :]


def sentences_in(text):
    return [sentence.strip("• ") for sentence in _SENTENCE_BREAK.split(text) if sentence.strip("• ")]
