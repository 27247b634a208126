"""This module says what a company is called, and which other companies a text speaks of."""

import re
from datetime import timedelta

from citedesk.documents.search_names import short_name
from citedesk.evidence.texts import names_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, NEWS, STATEMENTS
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.phrases import COMPANY

_WORD = re.compile(r"[^\W_]+(?:[.-][A-Z]\b)?")
_NAMES_LEARNT_FROM = timedelta(days=90)
_MOST_NAMED = 12
_READ_FOR_NAMES = 100_000
"""Other companies are looked for in this many characters at the start of a text."""


def symbol_and_name(view: AsOf, company: Company) -> str:
    """Return the company as the checker is told of it, such as `AAPL Apple Inc.`."""
    return f"{view.symbol(company)} {company.name_on(view.day_of(company)) or ''}".strip()


def every_name(view: AsOf, company: Company) -> str:
    """Return the symbol and the name, with the company's earlier names, or with one that its stories give it."""
    given = symbol_and_name(view, company)
    stories = view.rows(NEWS, [company.id], after=view.cutoff - _NAMES_LEARNT_FROM)
    said = "".join(_WORD.findall(given.partition(" ")[2].lower()))
    further = [name for name in names_of(view, company, stories).whole if name.replace(" ", "") not in said]
    return " ".join([given, *(name.title() for name in further)])


def other_companies(view: AsOf, company: Company) -> list[Company]:
    """Return the other companies that have prices, statements or documents by the cutoff."""
    unlisted = {*view.first_known(STATEMENTS), *view.first_known(DOCUMENTS)} - view.listed.keys()
    known = [*view.listed.values(), *map(view.owner, sorted(unlisted))]
    # An id can be a later symbol, so it must not decide the order.
    return sorted((other for other in known if other.id != company.id), key=view.symbol)


def companies_spoken_of(text: str, view: AsOf, others: list[Company]) -> list[Company]:
    """Return those of the companies that the text names, as far as the first dozen."""
    text = text[:_READ_FOR_NAMES]
    places = {word: place for place, word in reversed(list(enumerate(_WORD.findall(text))))}
    capitalised = {word.lower(): place for word, place in places.items() if not word.islower()}
    candidates = []
    for company in others:
        name_words = short_name(company.name or "").split()[:2]
        found = [places.get(view.symbol(company)), *map(capitalised.get, name_words)]
        if mentions := [place for place in found if place is not None]:
            candidates.append((min(mentions), company))
    named: list[Company] = []
    for _, company in sorted(candidates, key=lambda pair: pair[0]):
        names = CompanyNames([view.symbol(company)], filter(None, [company.name]))
        if len(named) < _MOST_NAMED and COMPANY in names.marked(text):
            named.append(company)
    return named
