"""This module reads the value of a number written in digits or in words."""

import re
import unicodedata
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


def opening_of(words: Iterable[str]) -> str:
    """Return a pattern for the first letters of any of the words.

    A long pattern that looks ahead for these gives up at once on most words, and takes half the time.
    """
    return any_of(sorted({word[:3] for word in words}))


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
_GERMAN_UNITS = _counted("ein/eine/einer zwei drei vier fünf sechs sieben acht neun", 1)
_GERMAN_TENS = _counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
_ITALIAN_UNITS = _counted("uno due tre/tré quattro cinque sei sette otto nove", 1)
_ITALIAN_TENS = _counted("venti trenta quaranta cinquanta sessanta settanta ottanta novanta", 20, 10)
_OTHER_NUMBERS = (
    _GERMAN_UNITS
    | _GERMAN_TENS
    | _counted("zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 10)
    | {f"{unit}und{ten}": m + n for unit, m in _GERMAN_UNITS.items() for ten, n in _GERMAN_TENS.items()}
    | _ITALIAN_UNITS
    | _ITALIAN_TENS
    | _counted("dieci undici dodici tredici quattordici quindici sedici diciassette diciotto diciannove", 10)
    | {
        (ten[:-1] if unit[0] in "uo" else ten) + unit: m + n
        for unit, m in _ITALIAN_UNITS.items()
        for ten, n in _ITALIAN_TENS.items()
    }
    | _counted("un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize", 1)
    | _counted("vingt trente quarante cinquante soixante", 20, 10)
    | _counted("um dois/duas três quatro cinco seis sete oito nove dez onze doze treze catorze quinze", 1)
    | _counted("dezesseis dezessete dezoito dezenove", 16)
    | _counted("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa", 20, 10)
    | {"hundert": 100, "cem": 100, "vingts": 20}
)
"""These are read only before a scale or a word for percent, as many are also English words."""
_HAN_DIGITS = _counted("零/〇 一 二/两/兩 三 四 五 六 七 八 九", 0)
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000}
SCALE_WORDS = {
    "thousand": 1e3, "million": 1e6, "millions": 1e6, "billion": 1e9, "billions": 1e9, "trillion": 1e12,
    "lakh": 1e5, "crore": 1e7, "mil": 1e3, "millón": 1e6, "millon": 1e6, "millones": 1e6,
    "mil millones": 1e9, "millardo": 1e9, "millardos": 1e9, "billón": 1e12, "billones": 1e12,
    "milliard": 1e9, "milliards": 1e9, "millionen": 1e6, "milliarden": 1e9,
    "trillions": 1e12, "lakhs": 1e5, "crores": 1e7,
    "tausend": 1e3, "tsd": 1e3, "tsd.": 1e3, "mio": 1e6, "mio.": 1e6, "milliarde": 1e9, "mrd": 1e9, "mrd.": 1e9,
    "billionen": 1e12, "mille": 1e3, "mds": 1e9, "mila": 1e3, "milione": 1e6, "milioni": 1e6, "miliardo": 1e9,
    "miliardi": 1e9, "mld": 1e9, "milhão": 1e6, "milhões": 1e6, "mil milhões": 1e9, "bilhão": 1e9, "bilhões": 1e9,
    "trilhão": 1e12, "trilhões": 1e12, "miljoen": 1e6, "miljard": 1e9, "тыс": 1e3, "млн": 1e6, "млрд": 1e9,
    "千": 1e3, "万": 1e4, "萬": 1e4, "百万": 1e6, "百萬": 1e6, "千万": 1e7, "千萬": 1e7, "亿": 1e8, "億": 1e8,
    "十亿": 1e9, "十億": 1e9, "百亿": 1e10, "百億": 1e10, "千亿": 1e11, "千億": 1e11, "万亿": 1e12, "兆": 1e12,
    "만": 1e4, "억": 1e8, "조": 1e12,
}  # fmt: skip
SCALE_LETTERS = {
    "k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6, "mill": 1e6, "b": 1e9, "bn": 1e9, "bln": 1e9,
    "bil": 1e9, "t": 1e12, "tn": 1e12, "trn": 1e12, "md": 1e9,
}  # fmt: skip

PERCENT_WORDS = (
    "percent,per cent,pct,por ciento,prozent,pour cent,por cento,per cento,percento,procent".split(",")
)

FRACTIONS = "¼-¾⅐-⅞"
DIGITS = (
    rf"(?:\d{{1,3}}\s?)?[{FRACTIONS}]|\d{{1,3}}(?:[\u00a0\u202f\u2009'’]\d{{3}}){{1,6}}(?:[.,]\d{{1,12}})?"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,7}|\.\d{1,12}"
)
_SMALL = any_of(SMALL_NUMBERS)
_BIG = any_of(["hundred", "thousand", "mil", "dozen"])
_SCALE = any_of(SCALE_WORDS)
_OTHER = any_of(_OTHER_NUMBERS)
_HAN = "".join([*_HAN_DIGITS, *_HAN_PLACES])
HAN_START = f"[{_HAN}]"
_HAN_NUMBER = rf"[{_HAN}]{{1,8}}(?:点[{_HAN}]{{1,4}})?"
WORDS = (
    rf"\b(?:{_SMALL}(?:(?:[ -]|\sand\s|\sy\s|\spoint\s|\scoma\s){_SMALL}|\s{_BIG}(?!\smillones)){{0,8}}"
    r"(?:[\s-]and[\s-](?:a|one)[\s-]half|\sy\smedio)?"
    rf"|a\shundred|(?:half\s)?a\sdozen|una\sdocena|mil(?!\smillones)"
    rf"|(?:half\sa|medio)(?=\s(?:{_SCALE}|percent|percentage|punto)\b)"
    rf"|(?:an?|un)(?=\s{_SCALE}\b)|un(?=\spor\sciento|\spunto\s)"
    rf"|{_OTHER}(?:(?:-|\set?\s){_OTHER}){{0,3}}(?=\s(?:{_SCALE}|{any_of(PERCENT_WORDS)})\b))(?:\b|(?=fold\b))"
    rf"|(?<=百分之){_HAN_NUMBER}|(?<![\d统唯第{_HAN}])(?!千万){_HAN_NUMBER}(?=[万萬亿億兆倍円]|[美日港欧]?元|个百分点)"
)
FIRST_WORDS = (*SMALL_NUMBERS, *_OTHER_NUMBERS, "a ", "an ", "un ", "una", "half", "medio", "mil")
"""A match of `WORDS` in Latin letters begins with one of these."""


def read_digits(digits: str, decimal: str) -> tuple[float, float] | None:
    """Return the value and the size of its last digit. `decimal` settles only what the digits leave open."""
    if not digits[-1].isdecimal():  # 2½
        return float(digits[:-1].strip() or 0) + unicodedata.numeric(digits[-1]), 0.01
    if digits.isdecimal():
        return float(digits), 1.0
    digits = re.sub(r"[\u00a0\u202f\u2009'’]", "", digits)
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
    if words[0] in _HAN:
        return _read_han(words)
    whole, *fraction = re.split(r"\s(?:point|coma)\s", words.lower(), maxsplit=1)
    parts = re.split(r"[\s-]+", re.sub(r"and[\s-](?:a|one)[\s-]half", "half", whole))
    if parts[0] in ("half", "medio"):
        return (6.0, 1.0) if parts[-1] == "dozen" else (0.5, 0.1)
    total = current = 0.0
    for word in parts:
        if word in ("half", "medio"):
            return total + current + 0.5, 0.1
        if word in ("hundred", "dozen", "docena"):
            current = (current or 1) * (100 if word == "hundred" else 12)
        elif word in ("thousand", "mil"):
            total, current = total + (current or 1) * 1000, 0
        elif word in ("vingt", "vingts") and current == 4:  # quatre-vingt
            current = 80
        else:
            current += 1 if word in ("a", "an") else SMALL_NUMBERS.get(word) or _OTHER_NUMBERS.get(word, 0)
    tail = "".join(str(SMALL_NUMBERS.get(word, "")) for part in fraction for word in part.split())
    return total + current + float(f"0.{tail or 0}"), 10.0 ** -len(tail)


def _read_han(numeral: str) -> tuple[float, float]:
    """Return the value and the size of the last digit of a Chinese or Japanese numeral, such as 三百二十."""
    whole, _, fraction = numeral.partition("点")
    total = digit = 0
    for character in whole:
        if character in _HAN_PLACES:
            total, digit = total + (digit or 1) * _HAN_PLACES[character], 0
        else:
            digit = digit * 10 + _HAN_DIGITS[character]
    tail = "".join(str(_HAN_DIGITS.get(character, "")) for character in fraction)
    return total + digit + float(f"0.{tail or 0}"), 10.0 ** -len(tail)
