"""This module checks the rating that a sentence says a broker gave."""

import re
from collections.abc import Iterator

from citedesk.checker.findings import Finding
from citedesk.checker.sources import Item
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.text.numerals import any_of
from citedesk.text.owners import name_terms
from citedesk.text.terms import terms_in

_SIDES = {
    name: side
    for side, names in {
        "buy": "buy,strong buy,overweight,outperform,market outperform,sector outperform,accumulate",
        "hold": "hold,neutral,equal-weight,equal weight,market perform,sector perform,peer perform,in-line",
        "sell": "sell,strong sell,underweight,underperform,market underperform,reduce",
    }.items()
    for name in names.split(",")
}
RATING_WORDS = {name.split()[-1] for name in _SIDES}
_NAME = any_of(_SIDES)
_RATING = re.compile(
    rf"""\b(?:(?:(?:up|down)grad\w{{1,3}}|cuts?|cutting|raise[sd]|lower(?:s|ed)|moved|rating)\b[^.;]{{0,60}}?\bto\s
      | (?:maintain|reiterat|reaffirm|initiat|rate)\w{{0,4}}\b[^.;]{{0,40}}?\s(?=\w[\w -]{{2,20}}\b))
    ["“'‘]?(?P<after_verb>{_NAME})\b(?![ -](?:back|the|side|off|its|on\s[a-z]))
    | \b(?P<before_noun>{_NAME})["”'’]?\srating\b""",
    re.I | re.X,
)
_NOT_A_BROKER = terms_in(" ".join(_SIDES)) | terms_in("securities capital research bank bull bear")


def ratings(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on a rating, if a source tells of a rating by the same broker."""
    said = _RATING.search(sentence.text)
    if said is None:
        return
    names = name_terms(" ".join(re.findall(r"\b[A-Z]\w+", sentence.text[: said.end()])))
    broker = names - sentence.company_terms - _NOT_A_BROKER
    prose = sentence.matcher.index.prose
    told: dict[str, tuple[Item, str]] = {}
    for term in sorted(broker)[:4]:
        for _, item, passage in prose.sentences_about(frozenset({term})):
            if term in passage.names - prose.company_terms or passage.names & broker - prose.company_terms:
                found = _RATING.finditer(item.text, passage.start, passage.end)
                told |= {_side(rating): (item, _name(rating)) for rating in found}
    if not told:
        return
    agrees = _side(said) in told
    item, name = told[_side(said)] if agrees else next(iter(told.values()))
    finding = Finding("supported" if agrees else "contradicted", f"{item.id} has {name}", kind="statement")
    yield Statement(*said.span(said.lastgroup or 0), finding, item.id)


def _name(rating: re.Match[str]) -> str:
    return rating["after_verb"] or rating["before_noun"]


def _side(rating: re.Match[str]) -> str:
    return _SIDES.get(" ".join(_name(rating).lower().split()), "")
