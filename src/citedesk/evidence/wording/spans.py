"""This module knows the words for the periods that companies report."""

import re

from citedesk.text.numerals import any_of
from citedesk.text.periods import MONTHS

QUARTER, HALF, YEAR_TO_DATE, YEAR = SPANS = ("quarter", "half", "year_to_date", "year")
"""These are the lengths of period, shortest first. Nine months count as the year to date."""
PART_OF_YEAR = (HALF, YEAR_TO_DATE)

_YEAR = r"(?:19|20)\d\d"
_SHORT_YEAR = r"(?:\s?'?(?:20)?\d\d)?"
# Both patterns read lower-case text whose hyphens are spaces.
PERIOD = re.compile(
    rf"""(?:
      (?P<year_to_date>year\sto\sdate|ytd|so\sfar\sthis\s(?:fiscal\s)?year|(?:first\s)?(?:nine|9)\smonths?
        | (?:36|39|40|thirty\s(?:six|nine)|forty)\sweeks?|(?:first\s)?three\squarters|9m{_SHORT_YEAR}
        | (?:primeros\s)?nueve\s(?:primeros\s)?meses|tres\sprimeros\strimestres|acumulad[oa]s?
        | (?:hasta|(?:de|entre)\senero\s[ay])\sseptiembre|en\slo\sque\sva\sdel?\saño)
    | (?P<half>(?:first|second|1st|2nd)\shalf|half\syear(?:ly)?|(?:first\s)?(?:six|6)\smonths?|first\stwo\squarters
        | (?:2[4678]|twenty\s(?:four|six|seven|eight))\sweeks?|(?:h[12]|[12]h){_SHORT_YEAR}
        | (?:primer\s|segundo\s)?semestre|semestral(?:es)?|(?:primeros\s)?seis\s(?:primeros\s)?meses
        | (?:hasta|(?:de|entre)\senero\s[ay])\sjunio|primera\smitad)
    | (?P<quarter>(?:(?:first|second|third|fourth|1st|2nd|3rd|4th|final|last|holiday)\s)?(?:fiscal\s)?quarter(?:ly)?
        | (?:f?q[1-4]|[1-4][qt]){_SHORT_YEAR}|(?:first\s)?(?:three|3)\smonths?
        | (?:1[23467]|twelve|thirteen|fourteen|sixteen)\sweeks?
        | (?:(?:primer|segundo|tercer|cuarto|último)\s)?trimestre|trimestral(?:es)?|hasta\smarzo)
    | (?P<year>(?:full|fiscal|the|this|next)\s(?:fiscal\s)?year(?!\s(?:ago|earlier|before|over|on|to\sdate)\b)
        | annual|yearly
        | (?:twelve|12)\smonths?|(?:5[23]|fifty\s(?:two|three))\sweeks?|[fc]y{_SHORT_YEAR}|(?:fiscal\s)?{_YEAR}
        | anual(?:es)?|ejercicio|año)
    )(?!\w)""",
    re.X,
)
_MONTH = rf"{any_of(MONTHS)}\b\.?"
DATE = re.compile(
    rf"""(?:(?:\d\d?\s(?:de\s)?)?{_MONTH}(?:\s\d\d?(?:st|nd|rd|th)?\b)?(?:,?\s(?:de\s)?{_YEAR})?
    | (?:mon|tues|wednes|thurs|fri|satur|sun)day|lunes|martes|miércoles|jueves|viernes)(?!\w)""",
    re.X,
)


def year_in(words: str) -> int | None:
    """Return the year that a period's words name, in four digits or as in "FY25"."""
    match = re.search(rf"{_YEAR}|(?:y|q[1-4]|[1-4][qth]|h[12]|9m)\s?'?(\d\d)$", words)
    if not match:
        return None
    return 2000 + int(match[1]) if match[1] else int(match[0])
