"""This module knows the numbers that claim nothing: references, labels, addresses and parts of names.

Any number that it does not know is a claim.
"""

import re
from collections.abc import Iterator
from functools import cache

from citedesk.text.language import lowered
from citedesk.text.numerals import SCALE_WORDS, SMALL_NUMBERS, any_of
from citedesk.text.vocabulary import NOT_A_NAME

_NO_AMOUNT = (
    r"(?![\w%]|[.,]\d|\s?[%€$£](?!\s?\d)"
    rf"|\s(?:{any_of(SCALE_WORDS)}|percent|per\scent|points|bps|times|dollars)\b)"
)
"""A number that goes on, or has a unit or a scale, is an amount whatever word is before it."""
_CLAUSES = r"(?:\([a-z\d]{1,4}\)){0,4}"
_CODE = rf"\d{{1,4}}(?:[a-z]\d?)?(?:[.-]\d{{1,4}}[a-z]?){{0,4}}{_CLAUSES}{_NO_AMOUNT}"
_ITEM = rf"(?:\d\.0\d|\d{{1,2}}[a-d]?|[1-6]0\d){_CLAUSES}{_NO_AMOUNT}"
_SHORT = rf"\d{{1,2}}[a-d]?(?:\.\d(?=[:.)]|\sshows))?{_NO_AMOUNT}"
_RANK = rf"[1-5][ab]?{_NO_AMOUNT}"


def _listed(number: str) -> str:
    """Return a pattern for "4", "4-6" or "4, 5 and 9"."""
    return rf"{number}(?:(?:,\s{number}){{0,12}}(?:,?\s(?:and|or|through|to|y|&)\s|[-–/]){number})?"


def _any(words: str) -> str:
    return any_of(words.split())


_DIVISION = _any(
    "section subsection chapter article paragraph exhibit appendix page footnote asc asu ifrs ias sfas sab "
    "subtopic topic sección artículo capítulo página anexo niif version versión"
)
_DIVISIONS = _any(
    "sections chapters articles paragraphs exhibits pages footnotes topics asus secciones artículos páginas"
)
_REFERENCES = rf"""
    {_DIVISION}\)?\s(?:no\.\s)?{_CODE}(?:\s(?:and|or)\s\d{{1,3}}\([a-z]\))? | {_DIVISIONS}\s{_listed(_CODE)}
  | {_any("level levels tier tiers phase phases scope stage pillar fase")}\s{_listed(_RANK)}
  | {_any("step round paso ronda nota")}\s{_SHORT} | steps\s{_listed(_SHORT)}
  | (?:(?<=see\s)|(?<=in\s)|(?<=under\s)|(?<=\())
    (?:(?:note|item|table|figure)\s{_SHORT}|(?:notes|items|tables)\s{_listed(_SHORT)})
  | \d{{1,2}}\s(?:u\.s\.c|c\.?f\.?r)\.?\s(?:§\s?)?{_CODE} | \d:\d\d-[a-z]{{2}}-\d{{3,6}}
  | nos?\.\s{_CODE} | (?<![\d.]\s)(?<!\.)pp?\.\s{_listed(_CODE)}
  | (?:file|registration|identification|id|patent|case)\s(?:no\.|number):?\s\d[\d,-]{{3,14}}\d
"""
_INDEXES = rf"""
    (?:s&p(?:\s?/?\s?(?:asx|tsx|midcap|smallcap))?|poor['’]s|russell|nasdaq|ftse|nikkei|ibex|cac|dax|stoxx|fortune|dow|csi
       |nifty|mag(?:nificent)?)[\s-]?(?:7|seven|30|35|40|50|100|200|225|250|300|400|500|600|[123]000){_NO_AMOUNT}
  | (?:10-[kq]|[68]-k|11-k|[24]0-f|13[dfg]|def\s14a|s-[1348]|40[13]\(?[kb]\)?|10b5-1|24/7|12-1|7-eleven|7[0-8]7\smax
       |six\sflags|five\sbelow)(?!\w)
  | (?:8k|10k)(?=\s(?:filing|report)\b) | 10q\b
  | macd\s?\(\d\d,\s?\d\d,\s?\d\)
"""
# The desk has four analysts and three risk voices. Any other count, or a poll of brokers, is a claim.
_THE_DESK = r"""
    (?:rating|calificación)\s[−-]?[0-2]\b(?![.,]\d)
  | [0-4]\s(?:of\s(?:the\s|our\s)?|de\s(?:los\s)?)4\s(?:analysts|analistas)
    (?!\s(?:who|that|cover|poll|survey|track|follow|rate|recommend|at\b|on\swall|que|encuest|consult|recomi))
  | [0-3]\s(?:of\s(?:the\s|our\s)?|de\s(?:l[oa]s\s)?)3\s(?:risk\s(?:analysts|voices)|voices|voces)
"""
_WORDING = rf"""
    (?:\d|{any_of(SMALL_NUMBERS)})\s(?:decimal\s(?:places?|points?)|decimal(?:e?s)?\b|significant\s(?:figures|digits))
  | nearest\s(?:0?\.0{{0,3}}1|10{{0,2}}|one)(?![.,]?\d)
  | one\sof\s(?:the|our|its|their|these|those)\s(?!\d|{any_of(SMALL_NUMBERS)}\b)
  | (?:is|are)\s(?:two|three)-?fold(?=[:.])
  | \d{{1,3}}(?:(?:st|nd|rd|th)\b|\.?[ºª]|-(?=,\s|\s(?:and|or|to)\s))
"""
_NAMES = rf"""\b(?: https?://\S{{1,2000}} | id\s[\w-]{{0,40}}\d | v\d{{1,2}}(?:\.\d{{1,3}}){{1,3}}{_NO_AMOUNT}
             | {_REFERENCES} | {_INDEXES} | {_THE_DESK} | {_WORDING})"""
_STATES = any_of(
    """Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Georgia Hawaii Idaho Illinois
    Indiana Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi Missouri
    Montana Nebraska Nevada Hampshire Jersey Mexico York Carolina Dakota Ohio Oklahoma Oregon Pennsylvania Island
    Tennessee Texas Utah Vermont Virginia Washington Wisconsin Wyoming D.C. AL AK AZ AR CA CO CT DC DE FL GA HI ID
    IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI
    WY""".split()
)
# In lower case these words are often plain nouns or verbs: "the figure 777", "we note 35 new stores".
_CAPITALISED = rf"""\b(?=[A-Z])(?:
        {_any("Rule Form Schedule Regulation Update RULE FORM SCHEDULE")}\s(?:No\.\s)?(?i:{_CODE})
      | {_any("Rules Forms Schedules")}\s(?i:{_listed(_CODE)})
      | (?:Item|ITEM)\s(?i:{_ITEM}) | (?:Items|ITEMS)\s(?i:{_listed(_ITEM)})
      | {_any("Note NOTE Table Figure Fig. Part PART Proposal Question Scenario Option Method Title Tabla")}
        \s(?:No\.\s)?{_SHORT}
      | {_any("Notes Tables Figures Parts Proposals Notas")}\s{_listed(_SHORT)}
      | (?:Suite|Box)\s\d{{1,6}}{_NO_AMOUNT}
    ) | ,\s(?:(?:New|North|South|West|Rhode)\s)?{_STATES},?\s\d{{5}}(?:-\d{{4}})?{_NO_AMOUNT}(?!\s[a-z]{{2,20}}s\b)"""
_NUMBERED = r"""(?=[\d(+\#\[§])(?:
        (?<![\d$€£.,])(?:
            3M\b(?!\s(?:users|shares|units|customers|subscribers|people)) | \d{4,6}\.[A-Z]{1,2}\b | \d{1,4}[年月日]
          | 7[0-8]7(?:X|-\d{1,3}[A-Z]{0,2})\b(?![.,]\d|\s?%|\s[mb]illion)
          | (?:\+?1[\s-])?(?:\(\d{3}\)\s?|\d{3}[.-])\d{3}[.-]\d{4}\b | \+\d{1,3}(?:[ -]\(?\d{1,4}\)?){2,4}[ -]\d{4}\b
          | \d\d-\d{7}\b | \d{10}-\d\d-\d{6}\b | 0\d\d-\d{5}\b
          | \d{1,5}\s(?:[A-Z][\w.]{0,20}\s){1,3}(?<!Wall\s)
            (?:Street|Avenue|Boulevard|Road|Drive|Parkway|Expressway|Plaza|Way)(?=,|\n|\Z))
      | (?:(?<=[a-z])|(?<=[a-z]\.))\([1-9]\)  # a footnote
      | \(1\)(?=\s[a-z]{2})(?!\s(?:[mb]illion|percent))
      | §§?\s?\d{1,4}(?:\.\d{1,4})? | \#\d{1,3}\b | \[\^?\d{1,3}(?:,\s?\d{1,3}){0,9}\]
      | (?:(?<=[:;,]\s)|(?<=\band\s)|(?<=\bor\s))\([1-9]\)(?=\s[A-Za-z]{2})(?!\s(?:[mb]illion|percent))
    )"""
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(
    r"""(?<![\w{\\.])(?<!\{\s)(?!(?:sma|ema|vwma|rsi|atr|mfi)_\d{1,3}\b)
        [a-z][a-z\d]{0,30}(?:\\?_[a-z\d]{1,30}){1,8}(?![\w%}]|[.,]\d)""",
    re.X,
)
_LIST_MARKER = re.compile(
    r"""[\s#>*•-]{0,12}(?:\d{1,2}(?:\.\d{1,2}){0,3}[.)]|\(\d{1,2}\))(?=\s|\Z)
      | \s{0,4}\#{1,6}\s{1,3}\d{1,2}(?:\.\d{1,2}){1,3}(?=\s[A-Z](?!illion|.illion))""",
    re.X,
)

_PRODUCTS = frozenset(
    """windows office microsoft dynamics xbox surface model boeing airbus flight falcon galaxy pixel android ios
    ipados macos watchos iphone ipad watch series switch playstation rtx gtx geforce ryzen radeon core xeon snapdragon
    gen gemini llama claude grok gpt wi-fi fi usb pcie hdmi bluetooth iso phillips forever century motel formula
    industry web basel""".split()
)
_MEASURES = NOT_A_NAME | frozenset(
    "pt tp ebit ebitda ev/ebitda eps fcf capex opex yoy qoq mom ytd cagr pe peg roa roi roic nav arr aum level".split()
)
_WORD_BEFORE = re.compile(r"([A-Za-zÀ-ÿ][A-Za-zÀ-ÿ\d/&]{0,30})[®™]?([ -]?)$")
_INSIDE_A_WORD = re.compile(r"(?<=[a-z]{2})\d[a-z]{3}")
_NAME_ENDING = re.compile(
    r"(?:nm|[A-Za-z]|(?![KMGT][WB]|[MK][TG]|SF|HP)[A-Z]{2}|[A-Za-z]{1,4}\d\w{0,9})\b(?<!\ds)"
)


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    """These are slow to compile, and a command should not wait for them before it has anything to read."""
    return tuple(re.compile(pattern, re.X) for pattern in (_NAMES, _CAPITALISED, _NUMBERED))


def name_spans(sentence: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of everything that has a number and is known to be no claim."""
    lower = lowered(sentence)
    if marker := _LIST_MARKER.match(sentence):
        yield marker.span()
    in_any_case, *in_digits = _patterns()
    yield from (match.span() for match in in_any_case.finditer(lower))
    if _DIGIT.search(sentence):
        yield from (match.span() for pattern in in_digits for match in pattern.finditer(sentence))
    if "_" in sentence:
        yield from (match.span() for match in _IDENTIFIER.finditer(lower))


def name_around(text: str, start: int, end: int) -> tuple[str, bool]:
    """Return the word that may form a name with the bare number here, and whether the number is surely in a name."""
    digits = text[start:end]
    is_whole = digits.isdecimal()
    ends_in_letters = is_whole and bool(_NAME_ENDING.match(text, end))  # 5G, 3nm
    if len(digits) == 1 and _INSIDE_A_WORD.match(text, start):
        return "", True  # net2phone
    before = _WORD_BEFORE.search(text, max(start - 33, 0), start)
    is_code = before is not None and len(before[0]) == 1  # the A of A100 is no article
    if not before or (before[1].lower() in _MEASURES and not is_code) or "," in digits:
        return "", ends_in_letters
    word, gap = before.groups()
    is_product = word.lower() in _PRODUCTS and len(digits) <= (5 if word == "ISO" else 4 if is_whole else 3)
    if not gap or (gap == "-" and not word.islower()):  # H100, COVID-19
        return word.lower(), is_product or (is_whole and (len(word) <= 3 or not word.islower()))
    if word.islower():
        return "", ends_in_letters
    has_mixed_case = word.isalpha() and not word.istitle() and not word.isupper()
    return word.lower(), is_product or ends_in_letters or (has_mixed_case and is_whole and len(digits) <= 2)
