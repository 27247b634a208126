"""This module reads whose figures a sentence gives: a company's, or a segment's."""

import re
from dataclasses import dataclass

from citedesk.text.measures import MEASURES, PARTS
from citedesk.text.periods import MONTHS
from citedesk.text.terms import NO_TERMS, Terms, terms_in

_CAPITALISED = r"(?:[A-ZÁÉÍÓÚ]|[ie][A-Z])[\w&-]{1,30}"
_CAPITALISED_WORD = re.compile(rf"\b{_CAPITALISED}")
_OWNER = re.compile(
    rf"""(?<![\w&-])(?P<name>{_CAPITALISED}(?:\s(?:&\s)?{_CAPITALISED}){{0,3}})\.?
    (?: \s?\((?P<symbol>[A-Za-z]{{2,10}}:\s?[A-Z.]{{1,6}}|[A-Z]{{2,5}})\)
      | (?P<possessive>['’]s\b|(?<=s)['’](?=\s))
      | ,?\s{{1,2}}(?:(?:also|has|had|just)\s)?
        (?P<reports>reported(?!\sthat)|reports(?!\sthat)|posted|posts|earned|earns|generated|booked|closed|trades
          |shares|[Ss]tock|ganó|facturó|cerró)\b
      | \s(?:(?:net|gross|operating|quarterly|total)\s)?
        (?:unit|segment|division|business|revenues?|sales|earnings|profits?|income|margins?|EPS|had|rose|fell|grew|gained|lost
          |jumped|dropped|declined|climbed|surged|plunged|tumbled|slid|rallied|returned
          |is\s(?:up|down)|was\s(?:up|down))\b
      | \s(?P<verb>[a-z]{{2,20}})\b
    )""",
    re.X,
)
_OWNS_A_MEASURE = re.compile(
    r"""\s(?:\S{1,20}(?<![sd])\s|(?:gross|diluted|adjusted|reported|consolidated)\s){0,3}?
    (?:[$€£{\d]|is\b|was\b|(?:revenue|sales|earnings|profit|income|loss|margin|eps|stock|share|price|p/e|multiple
       |dividend|cash|debt|assets|equity|growth|return|rsi|market\scap|buyback|guidance|ingresos))""",
    re.I | re.X,
)
"""In "Acme's quarterly sales" the name owns the figure. In "Trump's tariffs hit sales" it need not."""
_OPENS_A_CLAUSE = re.compile(r"(?:\A[\s\-•#>\d.)]*|[:;]\s+|\b(?:while|whereas|but|and|as)\s)\Z")
_SPEAKS = frozenset(
    "said says notes noted argues argued sees saw thinks believes warned warns told wrote called calls rates "
    "estimates analyst analysts and or of in".split()
)
"""A name before one of these is a speaker's, or only the start of a phrase."""
NAMES_NOBODY = (
    MEASURES
    | terms_in(" ".join(MONTHS))
    | terms_in(
        "monday tuesday wednesday thursday friday rival peer gross operating adjusted gaap diluted basic eps "
        "stock rsi macd mfi atr sma ema vwma bollinger ttm ytd h q management board analyst analysts wall street "
        "investor investors insider insiders market other common free flow holdings ebitda p/e momentum volume "
        "guidance ceo cfo ai gdp cpi nyse nasdaq"
    )
    | {"net"}
)


@dataclass(frozen=True, slots=True)
class Owner:
    """An owner is a name that a sentence gives figures to, as in "Acme's margin" or "Acme earned"."""

    end: int
    terms: Terms
    surely_a_name: bool
    """The first word of a sentence has a capital whatever it is, so "Shipments rose" may name nobody."""
    reports: bool = False
    """It does what only a company does, such as reporting results."""
    possesses: bool = False
    is_listed: bool = False
    """It is given a symbol in brackets, or a stock."""
    only_acts: bool = False
    """It is just the subject of some verb, so it owns the figures only if it is known to be a company."""
    is_symbol: bool = False
    """It is written as a stock's symbol is."""

    @property
    def is_subject(self) -> bool:
        """Say whether it is surely a company, so that the figures after it are likely to be its own."""
        return self.surely_a_name and (self.reports or self.is_listed)

    @property
    def is_company(self) -> bool:
        """Say whether it is named as a company is, and not as a part of one."""
        return (self.reports or self.possesses) and self.terms.isdisjoint(PARTS)


def find_owners(sentence: str) -> list[Owner]:
    """Return the owners that a sentence names, in order."""
    owners = []
    for match in _OWNER.finditer(sentence):
        name, start, end = match["name"], match.start(), match.end("name")
        terms, is_symbol = name_terms(name), name.isupper() and len(name) in (3, 4)
        if terms and match["verb"]:
            if match["verb"] not in _SPEAKS and _OPENS_A_CLAUSE.search(sentence, max(start - 12, 0), start):
                owners.append(Owner(end, terms, surely_a_name=False, only_acts=True, is_symbol=is_symbol))
        elif terms and match["possessive"] and not _OWNS_A_MEASURE.match(sentence, match.end()):
            owners.append(Owner(end, terms, surely_a_name=False, possesses=True, only_acts=True))
        elif terms:
            is_first_word = " " not in name and not sentence[:start].strip(" \t\n-•#>0123456789.)")
            plain = is_first_word and name.istitle() and terms.isdisjoint(PARTS)
            listed = bool(match["symbol"]) or match["reports"] in ("shares", "stock", "Stock")
            reports, possesses = bool(match["reports"]) and not listed, bool(match["possessive"])
            sure = not plain or reports or possesses or bool(match["symbol"])
            owners.append(Owner(end, terms, sure, reports, possesses, listed, is_symbol=is_symbol))
    return owners


def name_terms(name: str) -> Terms:
    """Return the terms that tell a name from others: `Acme Holdings Inc.` has one."""
    return terms_in(name) - NAMES_NOBODY if name else NO_TERMS


def capitalised_terms(sentence: str) -> Terms:
    """Return the terms of the words that have a capital, which may be names."""
    return NO_TERMS.union(*words_with_capitals(sentence))


def words_with_capitals(text: str) -> list[Terms]:
    """Return the terms of each word that has a capital, in order."""
    return [terms_in(word) for word in _CAPITALISED_WORD.findall(text)]
