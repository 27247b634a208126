"""This module tells the checker whom a stock's evidence is about, and which other companies it knows of."""

from citedesk.records.evidence import Evidence
from citedesk.signals.company_names import CompanyNames, companies_tagged


def own_names(evidence: Evidence) -> str:
    """Return the company's symbol and names. With no name in the evidence, one is learnt from its stories."""
    if evidence.blind:
        return evidence.ticker
    names = [evidence.name] if evidence.name else []
    found = CompanyNames([evidence.ticker], names, () if names else _texts(evidence))
    return " ".join([evidence.ticker, *names, *map(str.title, found.spellings)])


def other_names(evidence: Evidence) -> list[str]:
    """Return the symbol, and the name if it is known, of each peer and each company that a story gives a symbol."""
    if evidence.blind:
        return []
    rows = [row.label for exhibit in evidence.exhibits if exhibit.id == "peers" for row in exhibit.rows]
    peers = rows[1:-1]  # they stand between the company's own row and their median
    names = dict.fromkeys(peers, "") | companies_tagged(_texts(evidence), {*evidence.universe, *peers})
    return [f"{symbol} {name}".strip() for symbol, name in names.items() if symbol != evidence.ticker]


def _texts(evidence: Evidence) -> list[str]:
    return [text for story in evidence.news for text in (story.headline, story.lead)]
