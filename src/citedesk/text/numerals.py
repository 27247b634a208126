"""This module reads the value of a number written in digits or in words."""

import re
from collections.abc import Iterable


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for any of the words. It is a trie, which fails far quicker than a flat alternation."""
    groups: dict[str, list[str]] = {}
    optional = False
    for word in words:
        if word:
            groups.setdefault(word[0], []).append(word[1:])
        else:
            optional = True
    branches = [(r"\s" if head == " " else re.escape(head)) + any_of(rest) for head, rest in groups.items()]
    if not branches:
        return ""
    if len(branches) == 1 and not optional:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'?' if optional else ''}"


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * i for i, forms in enumerate(words.split()) for word in forms.split("/")}


SMALL_NUMBERS = (
    _counted("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen", 0)
    | _counted("fifteen sixteen seventeen eighteen nineteen", 15)
    | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
    | _counted("cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince", 0)
    | _counted("dieciséis diecisiete dieciocho diecinueve veinte veintiuno/veintiún veintidós", 16)
    | _counted("veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve", 23)
    | _counted("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
    | _counted("cien/ciento doscientos/doscientas trescientos/trescientas cuatrocientos", 100, 100)
    | _counted("quinientos/quinientas seiscientos setecientos ochocientos novecientos", 500, 100)
)
SCALE_WORDS = {
    "thousand": 1e3, "million": 1e6, "millions": 1e6, "billion": 1e9, "billions": 1e9, "trillion": 1e12,
    "lakh": 1e5, "crore": 1e7, "mil": 1e3, "millón": 1e6, "millon": 1e6, "millones": 1e6,
    "mil millones": 1e9, "millardo": 1e9, "millardos": 1e9, "billón": 1e12, "billones": 1e12,
    "milliard": 1e9, "milliards": 1e9, "millionen": 1e6, "milliarden": 1e9,
    "万": 1e4, "亿": 1e8, "億": 1e8, "万亿": 1e12, "兆": 1e12,
}  # fmt: skip
SCALE_LETTERS = {
    "k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6, "mill": 1e6, "b": 1e9, "bn": 1e9, "bln": 1e9,
    "bil": 1e9, "t": 1e12, "tn": 1e12, "trn": 1e12,
}  # fmt: skip

DIGITS = (
    r"\d{1,3}(?:[\u00a0\u202f\u2009']\d{3}){1,6}(?:[.,]\d{1,12})?|\d{1,30}(?:[.,]\d{1,30}){0,7}|\.\d{1,12}"
)
_SMALL = any_of(SMALL_NUMBERS)
_BIG = any_of(["hundred", "thousand", "mil"])
_SCALE = any_of(SCALE_WORDS)
WORDS = (
    rf"\b(?:{_SMALL}(?:(?:[ -]|\sand\s|\sy\s|\spoint\s|\scoma\s){_SMALL}|\s{_BIG}(?!\smillones)){{0,8}}"
    rf"|a\shundred|mil(?!\smillones)|(?:half\sa|medio|an?|un)(?=\s{_SCALE}\b)|un(?=\spor\sciento|\spunto\s))\b"
)


def read_digits(digits: str, decimal: str) -> tuple[float, float] | None:
    """Return the value and the size of its last digit. `decimal` settles only what the digits leave open."""
    digits = re.sub(r"[\u00a0\u202f\u2009']", "", digits)
    marks = [char for char in digits if char in ".,"]
    if not marks:
        return float(digits), 1.0
    whole, _, tail = digits.rpartition(marks[-1])
    if len(marks) == 1:
        grouped = len(tail) == 3 and 0 < len(whole) <= 3 and int(whole) > 0 and marks[0] != decimal
    else:
        grouped = marks[-1] == marks[0]
    if grouped:
        whole, tail = digits, ""
    groups = re.split(r"[.,]", whole)
    if any(len(group) not in (2, 3) for group in groups[1:]) or (groups[1:] and len(groups[-1]) != 3):
        return None  # a version, an address or a list
    return float(f"{''.join(groups) or 0}.{tail or 0}"), 10.0 ** -len(tail)


def read_words(words: str) -> tuple[float, float]:
    """Return the value and the size of its last digit, for text that matches `WORDS`."""
    whole, *fraction = re.split(r"\s(?:point|coma)\s", words.lower(), maxsplit=1)
    total = current = 0.0
    for word in re.split(r"[\s-]+", whole):
        if word in ("half", "medio"):
            return 0.5, 0.1
        if word == "hundred":
            current = (current or 1) * 100
        elif word in ("thousand", "mil"):
            total, current = total + (current or 1) * 1000, 0
        else:
            current += 1 if word in ("a", "an", "un") else SMALL_NUMBERS.get(word, 0)
    tail = "".join(str(SMALL_NUMBERS.get(word, "")) for part in fraction for word in part.split())
    return total + current + float(f"0.{tail or 0}"), 10.0 ** -len(tail)
