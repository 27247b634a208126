"""This module finds a sentence's figures, with their value, precision, sign and unit.

`mentions` reads their meaning.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from citedesk.text.language import Dialect, lowered
from citedesk.text.numerals import DIGITS, SCALE_LETTERS, SCALE_WORDS, WORDS, any_of, read_digits, read_words
from citedesk.text.vocabulary import NOT_A_NAME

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
_UNITS: dict[str, tuple[str, float]] = {name: (code, 1.0) for name, code in CURRENCIES.items()} | {
    name: meaning
    for meaning, names in {
        (PERCENT, 1.0): "%,％,percent,per cent,pct,por ciento",
        (
            POINTS,
            1.0,
        ): "percentage point,percentage points,pp,p.p.,ppt,pts,punto porcentual,puntos porcentuales",
        (POINTS, 0.01): "basis point,basis points,bp,bps,pb,punto básico,puntos básicos",
        (MULTIPLE, 1.0): "x,×,times,fold,veces",
        (DOLLARS, 1.0): "dollar,dollars,dólar,dólares",
        (DOLLARS, 0.01): "cent,cents,¢,centavos",
        ("EUR", 1.0): "euro,euros",
        ("EUR", 0.01): "céntimos,euro cents",
        ("GBP", 1.0): "pounds,libras",
        ("GBP", 0.01): "pence,p,peniques",
        ("JPY", 1.0): "yen,yenes",
        ("CNY", 1.0): "yuan,yuanes",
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
_TIMES = r"(?:\s(?:x|times)\s|\s?×\s{0,9}|x)[(\[]?[-−$€£\u2060]{0,2}\d"
"""Between two numbers these multiply, and are no unit."""

_FIGURE = re.compile(
    rf"""(?=[-−–+($€£¥₹\d.{{]|(?<![a-z])[a-z])
    (?P<sign>(?<![\w%)])[-−–+]|\b(?:minus|negative)\s)?
    (?P<open>\()?
    (?:(?P<currency>(?<![a-z]){any_of(CURRENCIES)}|[$€£¥₹])\s{{0,2}})?
    (?P<inner_sign>(?(currency)[-−]|(?!)))?(?P<inner_open>(?(currency)\(|(?!)))?
    (?:(?P<digits>(?<![\d]){DIGITS})|(?P<words>{WORDS})|{PLACEHOLDER})
    (?P<early_close>(?(open)\s?\)|(?(inner_open)\s?\)|(?!))))?
    (?:[\s-]?(?P<scale>{any_of(_SCALES)})(?![a-zà-ÿ&]))?
    (?:(?!{_TIMES})(?:[\s-]|\sde\s|\sof\s)?(?P<unit>{any_of(_UNITS)})(?:(?<!\w)|(?!\w|/[a-z]\b))(?<![$€£](?=\s?\d)))?
    (?P<close>(?(open)\)|(?!)))?""",
    re.X,
)
_NAMES = re.compile(
    r"""\b(?:
        https?://\S{1,2000} | id\s[\w-]{0,40}\d | macd\s?\(\d\d,\s?\d\d,\s?\d\)
      | (?:rating|calificación)\s[−-]?[0-2]\b(?![.,]\d)
      | (?:s&p(?:\s?/?\s?(?:asx|tsx|midcap|smallcap))?|russell|nasdaq|ftse|nikkei|ibex|cac|dax|stoxx|fortune|dow|csi
           |nifty|mag(?:nificent)?)[\s-]?(?:7|seven|30|35|40|50|100|200|225|250|300|400|500|600|[123]000)\b
           (?![.,]\d|\s?%)
      | (?:form|item|note|section|chapter|rule|level|tier|phase|round|step|table|figure|page|ifrs|ias|asc|asu|topic
           |nota|fase|ronda|no\.)\s\d{1,4}(?:[.-]\d{1,3}){0,2}\b(?![.,]\d|\s?%)
      | (?:10-[kq]|[68]-k|20-f|13[dfg]|s-[14]|401\(?k\)?|24/7|12-1|7-eleven)(?!\w)
      | \d\s(?:of|de)\s(?:the\s|los\s)?\d\s(?:risk\s)?(?:analysts|voices|analistas|voces)
      | \d{1,3}(?:st|nd|rd|th|\.?[ºª]|-(?=,\s|\s(?:and|or|to)\s))
    ) | \#\d{1,3}\b | \[\^?\d{1,3}(?:,\s?\d{1,3}){0,9}\]""",
    re.X,
)
_EXACT_NAMES = re.compile(r"(?<![\d$€£.,])(?:3M\b|\d{4,6}\.[A-Z]{1,2}\b|\d{1,4}[年月日])")
_LIST_MARKER = re.compile(r"[\s#>*]{0,12}(?:\d{1,2}(?:\.\d)?[.)]|\(\d{1,2}\))(?=\s|\Z)")
_MULTIPLES = {
    "doubled": 100,
    "duplicó": 100,
    "duplicaron": 100,
    "tripled": 200,
    "triplicó": 200,
    "halved": -50,
}
_MULTIPLIED = re.compile(rf"\b{any_of(_MULTIPLES)}\b(?!\sdown)")
_RANGE = re.compile(r"\s?(?:[-–—]|to|and|or|a|al|y el|y|o)\s?", re.I)
_WORD_BEFORE = re.compile(r"([A-Za-zÀ-ÿ][A-Za-zÀ-ÿ\d/&]{0,30})([ -]?)$")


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
    """This is the word before, where the two may be a name: `iphone` in `iPhone 16`."""
    soft: bool = False
    """This is true for what is probably no figure at all, such as part of a name or a small count in words.
    """


def mask_names(sentence: str) -> str:
    """Blank out what has digits and is no figure: links, index names, form numbers, list markers."""
    found = [
        _LIST_MARKER.match(sentence),
        *_NAMES.finditer(lowered(sentence)),
        *_EXACT_NAMES.finditer(sentence),
    ]
    for start, end in (match.span() for match in found if match):
        sentence = sentence[:start] + MASK * (end - start) + sentence[end:]
    return sentence


def find_figures(sentence: str, dialect: Dialect, *, accounting: bool = False) -> list[Figure]:
    """Return the figures of a sentence whose names and dates are masked. `accounting` reads (5) as −5."""
    if GAP in sentence:
        places = [place for place, character in enumerate(sentence) if character != GAP]
        closed_up = find_figures(sentence.replace(GAP, ""), dialect, accounting=accounting)
        return [replace(f, start=places[f.start], end=places[f.end - 1] + 1) for f in closed_up]
    matches = _FIGURE.finditer(lowered(sentence))
    found = [figure for match in matches if (figure := _figure(match, sentence, dialect, accounting))]
    for match in _MULTIPLIED.finditer(lowered(sentence)) if not accounting else ():
        change = _MULTIPLES[match[0]]
        found.append(Figure(*match.span(), abs(change), abs(change) / 5, 1 if change > 0 else -1, PERCENT))
    found.sort(key=lambda figure: figure.start)
    for index, (low, high) in reversed(list(enumerate(pairwise(found)))):
        if _RANGE.fullmatch(sentence, low.end, high.start):
            found[index] = _share_suffix(low, found[index + 1])
    return found


def _figure(match: re.Match[str], sentence: str, dialect: Dialect, accounting: bool) -> Figure | None:
    unit, worth = _UNITS.get(" ".join((match["unit"] or "").split()), ("", 1.0))
    if match["currency"] and (not unit or unit in ("days", "weeks", "months", "years", DOLLARS)):
        unit, worth = CURRENCIES.get(match["currency"], ""), 1.0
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
        soft = value <= 4 and scale == 1 and (not unit or unit.islower()) and unit != POINTS
        return Figure(start, end, value * scale * worth, step * scale * worth, sign, unit, scale, soft=soft)

    number = read_digits(match["digits"], dialect.decimal)
    if number is None:
        return None
    value, step = number
    follows, soft = _name_before(match, sentence) if bare and not sign else ("", False)
    soft = soft or (bare and step == 1 and "a" <= match.string[end : end + 1] <= "z")  # 5G, 3nm
    return Figure(
        start, end, value * scale * worth, step * scale * worth, sign, unit, scale, None, follows, soft
    )


def _name_before(match: re.Match[str], text: str) -> tuple[str, bool]:
    """Return the word that may form a name with this number, and whether it surely does."""
    start = match.start()
    before = _WORD_BEFORE.search(text, max(start - 33, 0), start)
    if not before or before[1].lower() in NOT_A_NAME or "," in match["digits"]:
        return "", False
    word, gap = before.groups()
    if gap != " ":
        return word.lower(), True
    if word.islower():
        return "", False
    # A capital says little at the start of a sentence, or in a headline set in title case.
    earlier = text[max(before.start() - 60, 0) : before.start()].split()
    later = text[match.end() : match.end() + 30].split()
    plain_case = any(other.islower() for other in (*earlier[-3:], *later[:1]))
    return word.lower(), not word.istitle() or (bool(earlier) and plain_case)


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
