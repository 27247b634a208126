"""This module reads the vocabulary of search from the data file beside it."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from citedesk.documents.search_index import Stems, stems_of


@dataclass(frozen=True)
class Vocabulary:
    """This is what search knows of English and of finance. The data file describes each part."""

    stop: frozenset[str]
    """Stop words and instructions are not stemmed, since `compute` would then take `computing` with it."""
    instructions: frozenset[str]
    intents: dict[str, list[str]]
    minor: frozenset[Stems]
    gives_reason: tuple[Stems, ...]
    same: dict[Stems, list[Stems]]
    related: dict[Stems, list[Stems]]
    statements_named: dict[Stems, list[str]]
    statements_holding: dict[Stems, list[str]]

    def knows(self, term: Stems) -> bool:
        """Say whether this is a term of the thesaurus or of a financial statement."""
        tables = (self.same, self.related, self.statements_named, self.statements_holding, self.minor)
        return any(term in table for table in tables)


@cache
def vocabulary() -> Vocabulary:
    """Return the vocabulary, with its terms stemmed as an index stems them."""
    data = tomllib.loads(files(__package__).joinpath("search_terms.toml").read_text(encoding="utf-8"))
    lists = [
        *(data[name] for name in ("minor", "gives_reason")),
        *data["same"],
        *(terms for pair in data["related"].items() for terms in pair),
        *(terms for statement in data["statements"].values() for terms in statement.values()),
    ]
    written = ",".join(lists).split(",")
    stemmed = dict(zip(written, stems_of(written), strict=True))

    def terms_in(text: str) -> list[Stems]:
        return list(dict.fromkeys(stemmed[term] for term in text.split(",")))

    same: dict[Stems, list[Stems]] = defaultdict(list)
    for group in map(terms_in, data["same"]):
        for term in group:
            same[term] += [other for other in group if other != term]
    related: dict[Stems, list[Stems]] = defaultdict(list)
    for asked, answered in data["related"].items():
        for term in terms_in(asked):
            related[term] += [other for other in terms_in(answered) if other != term]
    named: dict[Stems, list[str]] = defaultdict(list)
    holding: dict[Stems, list[str]] = defaultdict(list)
    for name, statement in data["statements"].items():
        for term in terms_in(statement["names"]):
            named[term].append(name)
        for term in terms_in(statement["holds"]):
            for spelling in (term, *same.get(term, ())):
                holding[spelling].append(name)
    return Vocabulary(
        stop=frozenset(_listed(data["stop"])),
        instructions=frozenset(_listed(data["instructions"])),
        intents={intent: _listed(cues) for intent, cues in data["intents"].items()},
        minor=frozenset(terms_in(data["minor"])),
        gives_reason=tuple(terms_in(data["gives_reason"])),
        same=dict(same),
        related=dict(related),
        statements_named=dict(named),
        statements_holding=dict(holding),
    )


def _listed(text: str) -> list[str]:
    return [term.strip() for term in text.split(",")]
