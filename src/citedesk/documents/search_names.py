"""This module says what companies are called, and which of them a query names."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

import polars as pl

from citedesk.documents.search_index import stems_of
from citedesk.documents.search_terms import vocabulary
from citedesk.documents.stored import STORY
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, NEWS
from citedesk.market.symbols import MARKET

_WORD = re.compile(r"\$?[^\W_]+(?:[.-][A-Z]\b)?")
_NAME_WORD = re.compile(r"[^\W_]+")
_LEGAL_FORM = re.compile(
    r"^the | (?:(?:inc|incorporated|corp|corporation|co|company|com|ltd|limited|plc|llc|lp|holdings?|group|sa|nv|ag|se"
    r"|s a|n v|the|de|new|and|class [a-c]|common stock)(?: |$))+$"
)
_SEC_COVER = r"(?i)securities\s+and\s+exchange\s+commission\s+washington"
_REGISTRANT = re.compile(
    r"(?:(?:\d?[A-Z][\w.'’-]{0,30}|&),? ){1,5}"
    r"(?i:inc|incorporated|corp|corporation|company|co|plc|ltd|limited|n\.v|s\.a)\b"
    r"|^.{2,60}(?=\s\((?i:exact name of registrant))",
    re.M,
)
_LONGEST_NAME, _SHORTEST_FIRST_WORD, _COVER_PASSAGES = 5, 4, 6


@lru_cache(maxsize=20_000)
def short_name(name: str) -> str:
    """Return a company's name as a person would type it: `amazon` for `Amazon.com, Inc.`."""
    return _LEGAL_FORM.sub("", " ".join(_NAME_WORD.findall(name.lower())))


def own_names(view: AsOf, company: Company) -> list[str]:
    """Return the symbol and the name that the store has for a company."""
    return [view.symbol(company), *_with_initials([short_name(company.name or "")])]


def _with_initials(names: Collection[str]) -> list[str]:
    """Return the names, and the initials that they also go by, such as `jj` for `J&J`."""
    initials = ("".join(word[0] for word in name.split()) for name in names if " " in name)
    return [*names, *(letters for letters in initials if not is_ordinary(letters))]


def names_in_reports(passages: pl.DataFrame) -> list[str]:
    """Return the names that reports' covers give their company, which the store may know only by its symbol."""
    openings = passages.filter(pl.col("number") <= _COVER_PASSAGES, pl.col("form").ne_missing(STORY))
    covers = openings.group_by("whole", maintain_order=True).agg(pl.col("text").str.join("\n"))["text"]
    found = (_REGISTRANT.search(cover) for cover in covers.filter(covers.str.contains(_SEC_COVER)).head(2))
    return _with_initials({short_name(name[0]) for name in found if name})


def companies_with_texts(view: AsOf) -> dict[str, Company]:
    """Return the companies that have documents or stories, by id."""
    keys = sorted({*view.first_known(DOCUMENTS), *view.first_known(NEWS)} - {MARKET})
    return {key: view.listed.get(key) or view.owner(key) for key in keys}


def companies_named(view: AsOf, query: str) -> dict[Company, str]:
    """Return the companies with documents or stories that the query names, each with the words that name it."""
    return named_among({view.symbol(one): one for one in companies_with_texts(view).values()}, query)


def named_among(by_symbol: Mapping[str, Company], query: str) -> dict[Company, str]:
    """Return those of these companies that the query names, each with the words that name it.

    A symbol counts in capitals or after a `$`. A name's first word counts with a capital, if no other name starts
    with it. A word that search knows, such as `AI` or `outlook`, names no company unless it has a `$`.
    """
    by_name: dict[str, list[Company]] = defaultdict(list)
    by_first_word: dict[str, list[Company]] = defaultdict(list)
    for company in by_symbol.values():
        if short := short_name(company.name or ""):
            by_name[short].append(company)
            by_first_word[short.split()[0]].append(company)

    words, named = _WORD.findall(query), {}
    for start, word in enumerate(words):
        runs = [" ".join(words[start : start + length]).lower() for length in range(_LONGEST_NAME, 0, -1)]
        name = next((run for run in runs if run in by_name), None)
        namesakes = by_first_word.get(word.lower(), []) if len(word) >= _SHORTEST_FIRST_WORD else []
        if word.startswith("$") and word[1:].upper() in by_symbol:
            named[by_symbol[word[1:].upper()]] = word
        elif name and not is_ordinary(name):
            named |= dict.fromkeys(by_name[name], name)
        elif len(word) > 1 and word in by_symbol and not is_ordinary(word):
            named[by_symbol[word]] = word
        elif len(namesakes) == 1 and word[0].isupper() and not is_ordinary(word):
            named[namesakes[0]] = word
    return named


def is_ordinary(words: str) -> bool:
    """Say whether search knows these words as English or as finance, so that they name no company."""
    known = vocabulary()
    return words.lower() in known.stop | known.instructions or known.knows(stems_of([words])[0])
