"""This module reads the time that a figure is about: dates, years, quarters and spans such as "20 sessions"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from citedesk.text.language import lowered
from citedesk.text.numerals import SCALE_WORDS, SMALL_NUMBERS, any_of, opening_of
from citedesk.text.vocabulary import SUBJECTS

Period = frozenset[tuple[str, int | str]]
"""A period is a set of pairs of dimension and value, such as ("year", 2024). An absent dimension is open.

Two dimensions are not time, but are held in the same way: an indicator's `window`, and a measure's `variety`.
"""

NO_PERIOD: Period = frozenset()
_REMEMBERED = 16_384


def _numbered(names: str) -> dict[str, int]:
    return {name: i for i, forms in enumerate(names.split(), 1) for name in forms.split("/")}


MONTHS = _numbered(
    "january/jan/enero/ene february/feb/febrero march/mar/marzo april/apr/abril/abr may/mayo june/jun/junio "
    "july/jul/julio august/aug/agosto/ago september/sep/sept/septiembre october/oct/octubre "
    "november/nov/noviembre december/dec/diciembre/dic"
)
_WEEKDAYS = _numbered(
    "monday/lunes tuesday/martes wednesday/miércoles thursday/jueves friday/viernes saturday/sábado "
    "sunday/domingo"
)
_ORDINALS = _numbered("first/1st/primer/primero second/2nd/segundo third/3rd/tercer fourth/4th/cuarto")
_LENGTHS = {
    name: length
    for length, names in {
        "session": "session,sessions,trading day,trading days,trading sessions,sesión,sesiones,period,periods",
        "day": "day,days,día,días,jornada",
        "week": "week,weeks,semana,semanas",
        "month": "month,months,mes,meses",
        "quarter": "quarter,quarters,trimestre,trimestres",
        "year": "year,years,año,años,ejercicio",
    }.items()
    for name in names.split(",")
}
_ADJECTIVES = {
    name: span
    for span, names in {
        "day": "today,yesterday,hoy,ayer,intraday",
        "week": "weekly,semanal",
        "month": "monthly,mensual",
        "quarter": "quarterly,trimestral,trimestrales",
        "year": "annual,yearly,full-year,full year,full fiscal year,ttm,anual,anuales",
        "ytd": "year-to-date,year to date,ytd,en lo que va de año",
    }.items()
    for name in names.split(",")
}
_SAME_SPAN = {
    ("session", 1): "day", ("session", 5): "week", ("day", 5): "week", ("day", 7): "week",
    ("session", 20): "month", ("session", 21): "month", ("day", 20): "month", ("day", 30): "month",
    ("week", 4): "month", ("month", 3): "quarter", ("week", 13): "quarter", ("day", 90): "quarter",
    ("month", 12): "year", ("week", 52): "year", ("week", 53): "year", ("quarter", 4): "year",
    ("session", 252): "year", ("day", 365): "year",
}  # fmt: skip

_MONTH = rf"{any_of(MONTHS)}\b\.?"
_YEAR = r"(?:19|20)\d\d"
_LATIN = r"a-zà-ÿ\d_"
"""Chinese and Japanese put no space around a date, so their letters do not count as part of its word."""
_NOT_AN_AMOUNT = (
    rf"(?![.,]?\d|\s?[%€$£]|\s(?:{any_of(SCALE_WORDS)}|percent|dollars|euros|units|shares\b(?!\s\w+ed\b)"
    r"|employees|stores|jobs|people|workers|points|unidades|empleados|tiendas|puntos)\b)"
)
_COUNT = rf"\d{{1,3}}|{any_of(SMALL_NUMBERS)}"
_ONE_LENGTH = any_of(name for name in _LENGTHS if not name.endswith("s") or name == "mes")
_LINE = r"(?:simple\s|exponential\s)?(?:moving|averages?|[sed]?mas?|vwma|rsi|atr|mfi|high|low|range|line)\b"
_FIRST_WORDS = (
    "fy,cy,year,yoy,y/y,interanual,quarter,qoq,q/q,sequentially,sma,ema,vwma,rsi,atr,mfi,media,"
    "the,this,last,past,latest,recent,a ,an ,el ,la ,esta,este,último,del"
).split(",")
"""These are the words that the pattern spells out at the start of a branch. A new branch adds its own."""
_OPENING = opening_of([*_FIRST_WORDS, *MONTHS, *_WEEKDAYS, *_ORDINALS, *_ADJECTIVES, *SMALL_NUMBERS])
_PATTERN = re.compile(
    rf"""(?<![{_LATIN}$€£¥₹.,])(?=[qtfh]?\d|{_OPENING})(?<![$€£]\s)(?:
      (?P<iso>(?P<iso_year>{_YEAR})-(?P<iso_month>[01]\d)-(?P<iso_day>[0-3]\d)(?:t[\d:.+z-]{{5,21}})?)
    | (?P<clock>\d\d?:\d\d(?::\d\d)?|\d\d?\s?[ap]\.?m\b)
    | (?P<slashed>\d\d?[/.-]\d\d?[/.-](?P<slashed_year>{_YEAR})|\d\d?/\d\d?/\d\d)
    | (?P<date>(?:(?P<day>[0-3]?\d)(?:st|nd|rd|th)?[\s-](?:de\s|of\s)?(?P<month>{_MONTH})
        | (?P<month2>{_MONTH})\s{{1,2}}(?P<day2>[0-3]?\d)(?:st|nd|rd|th)?\b{_NOT_AN_AMOUNT}
        | (?P<month3>{_MONTH})(?=,?\s(?:de\s)?{_YEAR}))
        (?:(?:\s?,\s?|[\s-](?:del?\s)?)(?P<date_year>{_YEAR})\b)?)
    | (?P<month_quarter>{_MONTH})[\s-]quarter
    | (?P<quarter>(?:[qt](?P<q>[1-4])|(?P<q2>[1-4])[qt]
        | (?P<q3>{any_of(_ORDINALS)})[\s-](?:fiscal\s)?(?:quarter|trimestre))
        (?:\s?(?:of\s|del?\s)?(?:fiscal\s|[fc]y\s?)?(?P<quarter_year>{_YEAR}|(?<=[qty])\d\d|['’]\d\d))?)
    | (?P<fiscal>(?:[fc]y\s?'?|f|h[12]\s?|[12]h)(?P<fiscal_year>{_YEAR}|\d\d))
    | (?P<year>{_YEAR})(?:[/–-]\d\d(?!\d))?s?{_NOT_AN_AMOUNT}
    | (?P<yearly>year[\s-](?:on|over)[\s-]year|yoy|y/y|interanual(?:es)?|a\syear\s(?:earlier|ago|before|later))
    | (?P<sequential>quarter[\s-](?:on|over)[\s-]quarter|qoq|q/q|sequentially|intertrimestral)
    | (?P<line>(?:sma|ema|vwma|rsi|atr|mfi)(?:\s?\(|[\s_-])?(?P<line_length>9|10|12|14|20|26|50|100|200)\)?(?![.,]\d)
        | (?:media|rsi|atr|mfi|ema|sma)\s(?:móvil\s)?(?:exponencial\s)?de\s
          (?P<line_length2>\d{{1,3}})\s(?:sesiones|días)
        | (?P<line_length3>\d{{1,3}})(?:[\s-](?:day|session|period|week)s?)?
          (?=(?:-?,?\s(?:(?:and|or)\s)?\d{{1,3}}(?:[\s-](?:day|session|week)s?)?){{0,2}}\s{_LINE}))
    | (?P<span>(?:\d\d?[-–]|(?P<other_count>three|six|nine)-?\sand\s)?(?P<count>{_COUNT})
        (?P<joint>[\s-])(?:(?:reported|fiscal|calendar|full)\s)?(?P<length>{any_of(_LENGTHS)}))
    | (?P<weekday>{any_of(_WEEKDAYS)})
    | (?P<adjective>{any_of(_ADJECTIVES)})
    | (?:the|this|last|past|latest|recent|an?|el|la|est[ae]|últim[oa]|del)\s(?:fiscal\s)?
        (?!(?<=\ba\s)quarter\sof\b|(?<=\bby\sa\s)quarter)(?P<bare>{_ONE_LENGTH})(?![\s-](?:on|over|to)[\s-][yqd])
    )(?![{_LATIN}])""",
    re.X,
)
_BASELINE = re.compile(
    r"\b(?:from|since|than|versus|vs\.?|against|compared\s(?:to|with)|desde|frente\sal?|respecto\s(?:al?|del?))"
    r"\s(?:the\s|el\s|same\s|fiscal\s|year\s|prior\s){0,3}$",
    re.I,
)
_AS_TIME = re.compile(
    r"\b(?:in|over|during|last|past|next|coming|trailing|previous|prior|latest|recent|first|within|the|for"
    r"|en|últim[oa]s|próxim[oa]s|primeros|durante|a)\s$",
    re.I,
)
_INDICATOR = re.compile(r"\A(?:sma|ema|vwma|rsi|atr|mfi|media)")
_NEXT_WORD = re.compile(r"\A ([a-z]+)")
_LEADS_TO_AMOUNT = frozenset("is at near target stop entry reach reaches reached hit hits".split())
_LEADS_TO_YEAR = frozenset(
    "in of for the its our their a by since from to through until during and or fiscal year early late than vs "
    "ended ending versus with on en de del para desde hasta y el".split()
)
_DATED_THINGS = frozenset(
    "results was is has as includes reflects increases figures estimates levels highs lows plans targets goals "
    "forecasts returns gains losses costs expenses notes".split()
)


@dataclass(frozen=True, slots=True)
class PeriodSpan:
    """This is an expression of time, with its position in a sentence."""

    start: int
    end: int
    period: Period
    base: Period = NO_PERIOD
    """This is the time that it names as the base of a comparison, as in "up from 2023"."""
    indicator: str = ""
    """This is a word of it that bears on the figure, such as `rsi` in "RSI (14)" or `latest` in "latest quarter"."""


def find_periods(sentence: str) -> Iterator[PeriodSpan]:
    """Yield each expression of time. One that names the base of a comparison ("up from 2023") sets no period."""
    next_in_list = None  # where "six months" would begin, after "for the three months and"
    for match in _PATTERN.finditer(lowered(sentence)):
        before = sentence[max(match.start() - 40, 0) : match.start()]
        if match["span"]:
            if match["joint"] != "-" and match.start() != next_in_list and not _AS_TIME.search(before):
                continue  # a length of time that is itself the figure: "the term is 7 years"
            if sentence.startswith(" and ", match.end()) and match["joint"] != "-":
                next_in_list = match.end() + len(" and ")
        if match["year"] and _is_amount(before, sentence[match.end() : match.end() + 30]):
            continue
        if match["line_length"] and match[0][:3] in ("rsi", "mfi") and match["line_length"] != "14":
            continue  # a reading, not a length
        period = frozenset(_dimensions(match))
        if match["line"]:
            yield PeriodSpan(
                match.start(), match.end(), period, indicator="".join(_INDICATOR.findall(match[0]))
            )
        elif _BASELINE.search(before):
            versus = frozenset(pair for pair in period if pair[0] == "versus")
            yield PeriodSpan(match.start(), match.end(), versus, period - versus)
        elif match["bare"] and match[0].startswith("latest"):
            yield PeriodSpan(match.start(), match.end(), period, indicator="latest")
        else:
            yield PeriodSpan(match.start(), match.end(), period)


def _is_amount(before: str, after: str) -> bool:
    """Return whether four digits that could be a year are an amount, as in "the target is 2050"."""
    previous, following = (lowered(before).split() or ["in"])[-1], "".join(_NEXT_WORD.findall(after))
    if previous in _LEADS_TO_AMOUNT or following in ("level", "support", "resistance"):
        return True
    counted = following.endswith("s") and following not in SUBJECTS and following not in _DATED_THINGS
    return counted and previous.isalpha() and previous not in _LEADS_TO_YEAR and before.split()[-1].islower()


def _dimensions(match: re.Match[str]) -> Iterator[tuple[str, int | str]]:
    found = {name.rstrip("23"): text for name, text in match.groupdict().items() if text}
    for name in ("iso_year", "slashed_year", "date_year", "quarter_year", "fiscal_year", "year"):
        if name in found:
            year = int(found[name].lstrip("'’"))
            yield "year", year + 2000 if year < 100 else year
    if "iso" in found:
        yield from (("month", int(found["iso_month"])), ("day", int(found["iso_day"])))
    if "month" in found:
        yield "month", MONTHS.get(found["month"].rstrip("."), 0)
    if "month_quarter" in found:
        yield from (("month", MONTHS.get(found["month_quarter"].rstrip("."), 0)), ("span", "quarter"))
    if "day" in found:
        yield "day", int(found["day"])
    if "q" in found:
        yield "span", "quarter"
        yield "quarter", int(found["q"]) if found["q"].isdecimal() else _ORDINALS.get(found["q"], 0)
    if "yearly" in found or "sequential" in found:
        yield "versus", "year" if "yearly" in found else "quarter"
    if "line_length" in found:
        yield "window", int(found["line_length"])
    if "span" in found:
        count = int(found["count"]) if found["count"].isdecimal() else SMALL_NUMBERS.get(found["count"], 0)
        yield from span_of(count, _LENGTHS.get(" ".join(found["length"].split()), ""))
    if "other_count" in found:  # "the three and six months"
        yield from span_of(SMALL_NUMBERS[found["other_count"]], _LENGTHS.get(found["length"], ""))
    if "weekday" in found:
        yield from (("span", "day"), ("weekday", _WEEKDAYS.get(found["weekday"], 0)))
    if "adjective" in found:
        yield "span", _ADJECTIVES.get(" ".join(found["adjective"].split()), "")
    if "bare" in found and found["bare"] != "period":
        yield from span_of(1, _LENGTHS.get(" ".join(found["bare"].split()), ""))


def span_of(count: int, length: str) -> Period:
    """Return a length of time under the name that its near equals share, so that 20 sessions are a month."""
    unit = "session" if length == "day" else length
    name = _SAME_SPAN.get((length, count)) or (length if count == 1 else f"{count} {unit}s")
    exact = {("sessions", count)} if length == "session" and count > 1 else set()
    return frozenset({("span", name), *exact})


def day_of(day: date) -> Period:
    """Return the period of one calendar day."""
    return frozenset(
        {("year", day.year), ("month", day.month), ("day", day.day), ("weekday", day.isoweekday())}
    )


@lru_cache(maxsize=_REMEMBERED)
def conflict(one: Period, other: Period) -> bool:
    """Return whether both periods speak of some dimension and have no value of it in common."""
    if not one or not other:
        return False
    shared = {dimension for dimension, _ in one} & {dimension for dimension, _ in other}
    return bool(shared - {dimension for dimension, _ in one & other})


@lru_cache(maxsize=_REMEMBERED)
def values_of(period: Period, dimension: str) -> tuple[int, ...]:
    """Return the numbers that a period gives one dimension, such as its years, in order."""
    return tuple(sorted(value for name, value in period if name == dimension and isinstance(value, int)))


@lru_cache(maxsize=_REMEMBERED)
def only(period: Period, *dimensions: str) -> Period:
    """Return the part of a period that is in these dimensions."""
    return frozenset(pair for pair in period if pair[0] in dimensions)


@lru_cache(maxsize=_REMEMBERED)
def without(period: Period, *dimensions: str) -> Period:
    """Return the period with these dimensions left open."""
    return frozenset(pair for pair in period if pair[0] not in dimensions)


@lru_cache(maxsize=_REMEMBERED)
def fill_period(period: Period, fallback: Period) -> Period:
    """Return `period`, with the dimensions that it leaves open taken from `fallback`."""
    taken = {dimension for dimension, _ in period}
    return period | {pair for pair in fallback if pair[0] not in taken}
