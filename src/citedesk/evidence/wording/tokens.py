"""This module cuts a sentence into amounts, periods and words, each tagged with the parts that it can play."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from citedesk.evidence.wording.spans import DATE, PERIOD, SPANS, year_in
from citedesk.text.figures import CURRENCIES, DOLLARS, PERCENT, POINTS, Figure, find_figures
from citedesk.text.language import Dialect, lowered
from citedesk.text.mentions import mask_periods
from citedesk.text.numerals import any_of

_MONEY = frozenset(CURRENCIES.values())
_PLAIN = str.maketrans({"-": " ", "‑": " ", "’": "'", "\xa0": " ", "\n": " ", "*": " "})
_WORD = re.compile(r"'s\b|(?<=s)'(?!\w)|\w+(?:[&.]\w+)*|[,()?]")
_FOOTNOTE = re.compile(r"[¹²³⁴⁵]|(?<=[a-z]{3})\d(?![\w.,%])|(?<=[a-z]{3}\s)\d(?=\s(?:of|was|were|is)\s)")
_WIDEST_RANGE = 20
"""The ends of a range are never this many times apart."""
_RANGE_ENDS = ({"amount"}, {"amount", "number"})
_SHORT_CENTS = re.compile(r"c\b|(?=\s?cps\b)")
_DASH = re.compile(r"\s?[-–—]\s?")
_QUALIFIERS = ("qualifier", "whole", "diluted", "basic", "gaap", "adjusted")
METRICS = ("revenue", "operating_income", "net_income", "eps")
MODIFIERS = (*_QUALIFIERS, "period", "date", "earlier", "rolling")
"""These can stand before a measure's name without making it the name of something else."""


@dataclass(frozen=True)
class Token:
    """A token is an amount, a period, a term of `terms.toml`, a mark or an unknown word."""

    text: str
    """The text is in lower case."""
    start: int
    end: int
    tags: frozenset[str]
    capital: bool = False
    figure: Figure | None = None
    upper: Figure | None = None
    """This is the other end, if the amount is a range."""
    span: str = ""
    year: int | None = None

    def has(self, *tags: str) -> bool:
        """Say whether the token has any of these tags."""
        return not self.tags.isdisjoint(tags)


EDGE = Token("", 0, 0, frozenset({"edge"}))


class Tokens(list[Token]):
    """These are a sentence's tokens. Beyond either end there is only `EDGE`."""

    def at(self, place: int) -> Token:
        """Return the token at a place."""
        return self[place] if 0 <= place < len(self) else EDGE

    def before(self, place: int, *skipped: str) -> int:
        """Return the nearest place before this one whose token has none of these tags."""
        place -= 1
        while self.at(place).has(*skipped):
            place -= 1
        return place

    def after(self, place: int, *skipped: str) -> int:
        """Return the nearest place after this one whose token has none of these tags."""
        place += 1
        while self.at(place).has(*skipped):
            place += 1
        return place

    def mention(self, *tags: str) -> bool:
        """Say whether any token has one of these tags."""
        return any(token.has(*tags) for token in self)

    def any_has(self, start: int, end: int, *tags: str) -> bool:
        """Say whether a token from `start` up to, but not including, `end` has one of these tags."""
        return any(token.has(*tags) for token in self[max(start, 0) : max(end, 0)])


@cache
def _terms() -> tuple[re.Pattern[str], dict[str, frozenset[str]]]:
    tags = defaultdict(set)
    lists = tomllib.loads(files(__package__).joinpath("terms.toml").read_text(encoding="utf-8"))
    for tag, terms in lists.items():
        for term in terms.split(","):
            tags[term.strip()].add(tag)
    pattern = re.compile(rf"{any_of(tags)}(?:(?<!\w)|(?![\w&]))")
    return pattern, {term: frozenset(found) for term, found in tags.items()}


@cache
def _measures() -> re.Pattern[str]:
    return re.compile(
        rf"\b{any_of(term for term, tags in _terms()[1].items() if tags.intersection(METRICS))}"
    )


def names_a_measure(text: str) -> bool:
    """Say whether the text could name revenue or a profit. This is far quicker than reading it."""
    return bool(_measures().search(lowered(text).translate(_PLAIN)))


def tokenize(sentence: str, dialect: Dialect) -> Tokens:
    """Return the tokens that matter, with each range and each period as one token."""
    tokens = _without_asides(list(_scan(sentence, dialect)))
    kept = [token for token in tokens if token.tags != {"filler"}]
    return _with_ranges(_with_whole_periods(kept), sentence)


def _scan(sentence: str, dialect: Dialect) -> Iterator[Token]:
    plain = _FOOTNOTE.sub(" ", lowered(sentence).translate(_PLAIN))
    found = find_figures(mask_periods(sentence)[0], dialect)
    figures = {figure.start: figure for figure in found}
    for bare in (figure for figure in found if not figure.unit):
        if cents := _SHORT_CENTS.match(plain, bare.end):
            figures[bare.start] = replace(_in_cents(bare), end=cents.end(), soft=False)
    terms, tags_of = _terms()
    position = 0
    while position < len(plain):
        figure = figures.get(position)
        if figure and (tag := _figure_tag(figure, dialect)):
            yield Token(plain[position : figure.end], position, figure.end, frozenset({tag}), figure=figure)
            position = figure.end
            continue
        matches = [pattern.match(plain, position) for pattern in (terms, DATE, PERIOD, _WORD)]
        match = max(filter(None, matches), key=lambda found: found.end(), default=None)
        if not match:
            position += 1
            continue
        text, capital = match[0], not sentence[position : match.end()].islower()
        token = Token(text, position, match.end(), frozenset({"word"}), capital)
        if match.re is terms:
            # "May" is more often the month.
            tags = frozenset({"date"}) if text == "may" and capital else tags_of[" ".join(text.split())]
            token = replace(token, tags=tags | ({"measure"} if tags.intersection(METRICS) else set()))
        elif match.re is DATE:
            token = replace(token, tags=frozenset({"date"}))
        elif match.re is PERIOD:
            token = replace(token, tags=frozenset({"period"}), span=match.lastgroup or "", year=year_in(text))
        elif text in ("'s", "'"):
            token = replace(token, tags=frozenset({"possessive"}))
        elif text in ",()?":
            token = replace(token, tags=frozenset({text}))
        elif figure and not figure.soft:
            token = replace(token, end=figure.end, tags=frozenset({"number"}), figure=figure)
        elif text.endswith(("ly", "mente")) and not capital:
            token = replace(token, tags=frozenset({"filler"}))
        yield token
        position = max(token.end, position + 1)


def _in_cents(figure: Figure) -> Figure:
    return replace(
        figure, value=round(figure.value / 100, 9), step=figure.step / 100, unit=figure.unit or DOLLARS
    )


def _figure_tag(figure: Figure, dialect: Dialect) -> str | None:
    if figure.slot:
        return None
    if figure.unit in (PERCENT, POINTS) and not figure.soft:
        return "percent"
    # The Spanish press writes "gana 300 millones", and leaves the currency understood.
    understood = dialect.spanish and not figure.unit and figure.scale >= 1e6
    return "amount" if figure.unit in _MONEY or understood else None


def _without_asides(tokens: list[Token]) -> list[Token]:
    """Drop what is in brackets, such as a symbol or "(loss)", unless it has an amount or qualifies a measure."""
    kept: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.has("("):
            opened.append(len(kept))
        if not (token.has(")") and opened):
            kept.append(token)
            continue
        start = opened.pop()
        inside = kept[start + 1 :]
        alone = inside[0] if len(inside) == 1 else EDGE
        if (
            alone.figure and alone.has("amount") and start and kept[start - 1].has("link", "be")
        ):  # "EPS of ($0.16)"
            kept[start:] = [replace(alone, figure=replace(alone.figure, sign=-1))]
        elif any(other.has("amount") for other in inside):
            kept.append(token)
        else:
            qualifies = all(other.has("gaap", "adjusted", "diluted", "basic", "filler") for other in inside)
            excludes = bool(inside) and inside[0].has("excluding")
            marks = [replace(inside[0], tags=frozenset({"adjusted"}))] if excludes else []
            kept[start:] = inside if qualifies else marks
    return kept


def _with_whole_periods(tokens: list[Token]) -> Tokens:
    """Join the parts of a period, as in "the third quarter of fiscal 2024". The shortest length is its own."""
    joined = Tokens()
    for token in tokens:
        place = len(joined) - 1
        while joined.at(place).text in ("of", "the", "fiscal", "de", "del"):
            place -= 1
        first = joined.at(place)
        if first.has("period") and token.has("period", "date"):
            span = min(first.span, token.span or first.span, key=SPANS.index)
            year = first.year or token.year or year_in(token.text)
            joined[place:] = [replace(first, end=token.end, span=span, year=year)]
        else:
            joined.append(token)
    return joined


def _with_ranges(tokens: Tokens, sentence: str) -> Tokens:
    joined = Tokens()
    for token in tokens:
        place = len(joined) - 1 if joined.at(len(joined) - 1).figure else len(joined) - 2
        first = joined.at(place)
        if not (first.figure and token.figure) or first.tags | token.tags not in _RANGE_ENDS:
            joined.append(token)
            continue
        between, link = sentence[first.end : token.start], joined.at(joined.before(place, "hedge"))
        opened = link.text.endswith(("between", "entre")) or joined.at(place - 1).text == "entre"
        # "From $4 to $5" and "up $1 to $5" are movements.
        moves = link.has("versus", "move", "difference")
        word = between.strip().lower()
        if (
            _DASH.fullmatch(between)
            or (word in ("and", "y") and opened)
            or (word in ("to", "a") and not moves)
        ):
            low = _lower_end(first.figure, token.figure)
            joined[place:] = [
                replace(first, end=token.end, tags=frozenset({"amount"}), figure=low, upper=token.figure)
            ]
        else:
            joined.append(token)
    return joined


def _lower_end(low: Figure, high: Figure) -> Figure:
    """Give a range's first figure what only its second spells out, as in "$5.1-5.3 billion" or "67-71 cents"."""
    if low.scale == 1 and low.value * high.scale <= high.value:
        low = replace(low, value=low.value * high.scale, step=low.step * high.scale, scale=high.scale)
    if high.scale == 1 and low.value > _WIDEST_RANGE * high.value > 0:
        low = _in_cents(low)
    return replace(low, unit=low.unit or high.unit)
