"""This module finds the numbers that a tool only repeats from the model's own arguments."""

import re
from collections.abc import Iterator
from typing import Any

_NUMBER = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d(?:T[\d:.]+)?|(?<![$€£¥\d.,])(?:19|20)\d\d(?![\d%]|[.,]\d))"
    r"|(?<![\d.])(?P<digits>\d{1,18}(?:,\d{3}){0,6}(?:\.(?P<decimals>\d{1,18}))?)"
    r"(?:\s?(?P<scale>%|(?:thousand|million|billion|trillion|bn|[kmb])\b))?",
    re.I | re.ASCII,
)
_SCALES = {"%": 0.01, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "trillion": 1e12}
_SCALES |= dict.fromkeys(("b", "bn", "billion"), 1e9)
_LARGEST = 1e300


class Echoes:
    """These are the numbers in one call's arguments, whether they were given as numbers or within text."""

    def __init__(self, arguments: Any) -> None:
        self._given = set(_numbers_in(arguments))

    def repeats(self, value: float) -> bool:
        """Say whether a number in the result is one of the arguments, perhaps rounded to cents."""
        return any(abs(value) in (given, round(given, 2)) for given in self._given)

    def struck_from(self, text: str) -> str:
        """Return the text without the arguments' numbers, even rounded or rescaled. Dates and years stay."""
        return _NUMBER.sub(lambda found: "…" if self._is_repeated(found) else found[0], text)

    def _is_repeated(self, found: re.Match[str]) -> bool:
        if found["date"]:
            return False
        written, half_step = float(found["digits"].replace(",", "")), 0.5 / 10 ** len(found["decimals"] or "")
        return any(
            abs(given / scale - written) <= half_step for given in self._given for scale in _scales(found)
        )


def _scales(found: re.Match[str]) -> set[float]:
    return {1.0, _SCALES[found["scale"].casefold()]} if found["scale"] else {1.0}


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, dict):
        yield from _numbers_in([*value, *value.values()])
    elif isinstance(value, list):
        for part in value:
            yield from _numbers_in(part)
    elif isinstance(value, str):
        for found in _NUMBER.finditer(value):
            if found["digits"]:
                yield from (float(found["digits"].replace(",", "")) * scale for scale in _scales(found))
            elif found["date"].isdecimal():
                yield float(found["date"])
    elif is_number(value):
        yield abs(float(value))


def is_number(value: object) -> bool:
    """Say whether a value in JSON is a number that a float can hold."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST
