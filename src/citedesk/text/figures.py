"""This module finds a sentence's figures, with their value, precision, sign and unit.

`mentions` reads their meaning.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from citedesk.text.language import Dialect, lowered
from citedesk.text.names import name_around, name_spans
from citedesk.text.numerals import (
    DIGITS,
    FIRST_WORDS,
    FRACTIONS,
    HAN_START,
    PERCENT_WORDS,
    SCALE_LETTERS,
    SCALE_WORDS,
    WORDS,
    any_of,
    opening_of,
    read_digits,
    read_words,
)
from citedesk.text.proportions import find_proportions

PERCENT, POINTS, MULTIPLE, DOLLARS = "%", "pp", "x", "$"
MASK = "\ue000"
"""This stands in for each character of something already accounted for, such as a date."""
GAP = "\u2060"
"""This stands in for markup inside a figure, such as the braces of LaTeX's `1{,}234`. It is read as nothing."""

_CODES = "USD EUR GBP JPY CNY HKD CAD AUD CHF INR MXN BRL KRW SEK PLN SGD".split()
CURRENCIES = {code.lower(): code for code in _CODES} | {
    "$": DOLLARS, "us$": "USD", "u$s": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "hk$": "HKD",
    "s$": "SGD", "r$": "BRL", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "rs": "INR", "rs.": "INR",
    "rmb": "CNY",
}  # fmt: skip
MONEY = frozenset(CURRENCIES.values())
_UNITS: dict[str, tuple[str, float]] = {name: (code, 1.0) for name, code in CURRENCIES.items()} | {
    name: meaning
    for meaning, names in {
        (PERCENT, 1.0): ",".join(["%", "pc", "パーセント", *PERCENT_WORDS]),
        (POINTS, 1.0): "percentage point,percentage points,pp,p.p.,ppt,pts,punto porcentual,"
        "puntos porcentuales,"
        "prozentpunkte,prozentpunkten,points de pourcentage,pontos percentuais,punti percentuali,个百分点",
        (POINTS, 0.01): "basis point,basis points,bp,bps,pb,punto básico,puntos básicos,basispunkte,"
        "points de base,pontos-base,punti base,个基点",
        (MULTIPLE, 1.0): "x,×,times,fold,veces,fach,fois,vezes,volte,倍",
        (DOLLARS, 1.0): "dollar,dollars,dólar,dólares,dollari,ドル,달러",
        (DOLLARS, 0.01): "cent,cents,¢,centavos",
        ("USD", 1.0): "us-dollar,美元,美金,米ドル",
        ("HKD", 1.0): "港元,港币",
        ("BRL", 1.0): "reais",
        ("KRW", 1.0): "원",
        ("EUR", 1.0): "euro,euros,欧元,ユーロ",
        ("EUR", 0.01): "céntimos,euro cents",
        ("GBP", 1.0): "pounds,libras,英镑",
        ("GBP", 0.01): "pence,p,peniques",
        ("JPY", 1.0): "yen,yenes,円,日元",
        ("CNY", 1.0): "yuan,yuanes,元,人民币",
        ("INR", 1.0): "rupees",
        ("days", 1.0): "day,days,días,sessions,sesiones",
        ("weeks", 1.0): "week,weeks,semanas",
        ("months", 1.0): "month,months,meses",
        ("years", 1.0): "year,years,años",
    }.items()
    for name in names.split(",")
}
_SCALES = SCALE_WORDS | SCALE_LETTERS
PLACEHOLDER = r"\{\{?\s?(?P<slot>[^{}\s]{1,60})\s?\}\}?"
_LATIN = r"a-zà-öø-ÿ\d_"
"""Only these join a word. Chinese and Japanese put no space between a word and a number."""
_TIMES = r"(?:\s(?:x|times)\s|\s?×\s{0,9}|x)[(\[]?[-−$€£\u2060]{0,2}\d"
"""Between two numbers these multiply, and are no unit."""
_OPENING = opening_of([*FIRST_WORDS, *CURRENCIES, "minus", "negative"])

_FIGURE = re.compile(
    rf"""(?=[-−–+($€£¥₹\d.{{{FRACTIONS}]|(?<![a-z]){_OPENING}|{HAN_START})
    (?P<sign>(?<![{_LATIN}%)])[-−–+]|\b(?:minus|negative)\s)?
    (?P<open>\()?
    (?:(?P<currency>(?<![a-z]){any_of(CURRENCIES)}|[$€£¥₹])\s{{0,2}})?
    (?P<inner_sign>(?(currency)[-−]|(?!)))?(?P<inner_open>(?(currency)\(|(?!)))?
    (?:(?P<digits>(?<![\d]){DIGITS})|(?P<words>{WORDS})|{PLACEHOLDER})
    (?P<early_close>(?(open)\s?\)|(?(inner_open)\s?\)|(?!))))?
    (?:[\s-]?(?P<scale>{any_of(_SCALES)})(?![a-zà-ÿ&]))?
    (?:(?!{_TIMES})(?:[\s-]|\s(?:de|of|di)\s|\sd['’])?(?P<unit>(?!(?<!\d)pc\b){any_of(_UNITS)})
       (?:(?<![{_LATIN}])|(?![{_LATIN}]|/[a-z]\b))(?<![$€£](?=\s?\d)))?
    (?P<close>(?(open)\)|(?!)))?""",
    re.X,
)
_OTHER_MARKS = str.maketrans("٫٬٪％－＋￥", ".,%%-+¥")
_SPACED = re.compile(
    rf"""(?<![\w.,])(?<!\d[ ])(?P<first>[1-9]\d{{0,2}})(?P<groups>(?:[ ]\d{{3}}){{1,4}})(?![ ]?\d|[.,]\d{{3}})
        (?P<amount>(?:[.,]\d\d?)?\s(?:{any_of([*SCALE_WORDS, "euros", "dollars", *map(str.lower, _CODES)])}\b|€))?""",
    re.X,
)
_HAS_SPACED = re.compile(r"\d \d{3}")
_RANGE = re.compile(r"\s?(?:[-–—]|to|and|or|a|al|y el|y|o)\s?", re.I)


@dataclass(frozen=True, slots=True)
class Figure:
    """A figure is one number as it is written, at a position in a text."""

    start: int
    end: int
    value: float
    """The value has no sign, and has its scale applied."""
    step: float
    """This is what the last digit is worth: 0.01 billion in `2.87 billion`."""
    sign: int = 0
    """This is the sign as written, or 0 if none was."""
    unit: str = ""
    scale: float = 1.0
    slot: str | None = None
    """This is the id in a placeholder such as `{close}`, which has no value of its own."""
    follows: str = ""
    """This is the word before, where the two may be a name: `iphone` in `iPhone 16`, `kursziel` in `Kursziel 310`."""
    soft: bool = False
    """This is true for a number that is known to be part of a name, and for a small count in words."""


def mask_names(sentence: str) -> str:
    """Blank out what has digits and is no figure: links, index names, form numbers, list markers."""
    for start, end in list(name_spans(sentence)):
        sentence = sentence[:start] + MASK * (end - start) + sentence[end:]
    return sentence


def find_figures(sentence: str, dialect: Dialect, *, accounting: bool = False) -> list[Figure]:
    """Return the figures of a sentence whose names and dates are masked. `accounting` reads (5) as −5."""
    if GAP in sentence:
        places = [place for place, character in enumerate(sentence) if character != GAP]
        closed_up = find_figures(sentence.replace(GAP, ""), dialect, accounting=accounting)
        return [replace(f, start=places[f.start], end=places[f.end - 1] + 1) for f in closed_up]
    text = lowered(sentence) if sentence.isascii() else lowered(sentence).translate(_OTHER_MARKS)
    if _HAS_SPACED.search(text):
        text = _SPACED.sub(lambda match: _join_groups(match, dialect), text)
    found = [
        figure
        for match in _FIGURE.finditer(text)
        if (figure := _figure(match, sentence, dialect, accounting))
    ]
    if not accounting:
        found = _with_proportions(found, text)
    if not sentence.isascii():
        found = _join_myriads(found)
    for index, (low, high) in reversed(list(enumerate(pairwise(found)))):
        if _RANGE.fullmatch(sentence, low.end, high.start):
            found[index] = _share_suffix(low, found[index + 1])
    return found


def _join_groups(match: re.Match[str], dialect: Dialect) -> str:
    """Bind "12 500" with a space that does not break, unless it may as well be two numbers in a row."""
    is_one = (
        " 0" in match["groups"] or match["amount"] or (dialect.decimal == "," and len(match["first"]) < 3)
    )
    if not is_one:
        return match[0]
    return match["first"] + match["groups"].replace(" ", "\u202f") + (match["amount"] or "")


def _with_proportions(figures: list[Figure], text: str) -> list[Figure]:
    """Add the proportions in words. "Two-thirds" takes the place of its "two"; "two and a half" stays whole."""
    for start, end, value, step, sign, is_multiple in find_proportions(text):
        if not any(f.start < end and start < f.end and (f.start < start or f.end >= end) for f in figures):
            figures = [figure for figure in figures if not start <= figure.start < end]
            figures.append(Figure(start, end, value, step, sign, MULTIPLE if is_multiple else PERCENT))
    return sorted(figures, key=lambda figure: figure.start)


def _join_myriads(figures: list[Figure]) -> list[Figure]:
    """Make one figure of an amount that is written in falling scales, such as 3兆5000億円."""
    joined: list[Figure] = []
    for figure in figures:
        last = joined[-1] if joined else None
        if last and last.end == figure.start and not last.unit and figure.value < last.scale >= 1e4:
            joined[-1] = replace(figure, start=last.start, value=last.value + figure.value, sign=last.sign)
        else:
            joined.append(figure)
    return joined


def _figure(match: re.Match[str], sentence: str, dialect: Dialect, accounting: bool) -> Figure | None:
    unit, worth = _UNITS.get(" ".join((match["unit"] or "").split()), ("", 1.0))
    if match["currency"] and (not unit or unit in ("days", "weeks", "months", "years", DOLLARS)):
        unit, worth = CURRENCIES.get(match["currency"], ""), 1.0
    if match.string.endswith("百分之", 0, match.start()):
        unit = PERCENT
    scale = _SCALES.get(" ".join((match["scale"] or "").split()), 1.0)
    closed = match["early_close"] or match["close"]
    # In prose a bracket is an aside, as in "sales (5%)", unless it cuts through the figure: $(5), (5)%.
    cuts = match["inner_open"] or (match["early_close"] and (match["unit"] or match["scale"]))
    bracketed = bool(closed and (accounting or cuts))
    written = match["sign"] or match["inner_sign"]
    sign = 1 if written == "+" else -1 if written or bracketed else 0
    start, end = match.span()
    if match["open"] and not bracketed and not match["sign"]:
        start += 1
        if match[0].endswith(")"):
            end -= 1
    if match["slot"]:
        return Figure(start, end, 0.0, 0.0, sign, unit, scale, slot=match["slot"])

    bare = not unit and scale == 1
    if match["words"]:
        if match["words"] == "once" and not dialect.spanish:
            return None
        value, step = read_words(match["words"])
        is_count = unit in ("", "days", "weeks", "months", "years") or match["unit"] in ("times", "veces")
        soft = value <= 4 and step == 1 and scale == 1 and is_count
        return Figure(start, end, value * scale * worth, step * scale * worth, sign, unit, scale, soft=soft)

    number = read_digits(match["digits"], dialect.decimal)
    if number is None and bare:
        return None
    # An amount with its marks out of place, such as $1,23,4, is still a claim.
    value, step = number or (float(re.sub(r"\D", "", match["digits"])), 1.0)
    follows, soft = name_around(sentence, *match.span("digits")) if bare and not sign else ("", False)
    return Figure(
        start, end, value * scale * worth, step * scale * worth, sign, unit, scale, None, follows, soft
    )


def _share_suffix(low: Figure, high: Figure) -> Figure:
    """In "10-15%" and "$1.2 to $1.4 billion" the first number takes what only the second spells out."""
    if low.slot or high.slot or low.unit not in ("", high.unit):
        return low
    if (
        high.unit == PERCENT
        and not low.unit
        and low.step < 1
        and abs(low.value * 100 - high.value) <= high.step
    ):
        return low  # "0.25 or 25%" says one thing twice
    low = replace(low, unit=high.unit, soft=low.soft and not high.unit and high.scale == 1)
    if low.scale == 1 and high.scale != 1 and low.value * high.scale <= 20 * high.value:
        return replace(low, value=low.value * high.scale, step=low.step * high.scale, scale=high.scale)
    return low
