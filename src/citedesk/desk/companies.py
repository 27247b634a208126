"""This module tells the checker whom a stock's evidence is about, and which other companies it knows of."""

from datetime import date

from citedesk.evidence.audit.exhibit_facts import PEERS_MEDIAN
from citedesk.evidence.audit.fiscal_names import FiscalNames, has_two_names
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
    rows = [row for exhibit in evidence.exhibits if exhibit.id == "peers" for row in exhibit.rows]
    peers = {row.label: row.name or "" for row in rows if row.label != PEERS_MEDIAN}
    names = peers | companies_tagged(_texts(evidence), {*evidence.universe, *peers})
    names |= {symbol: name for symbol, name in peers.items() if name}
    return [f"{symbol} {name}".strip() for symbol, name in names.items() if symbol != evidence.ticker]


def fiscal_names(evidence: Evidence) -> FiscalNames:
    """Return the company's names for its periods. A year that ends in January or February answers to two."""
    ends = [date.fromisoformat(day) for one in evidence.exhibits if one.id == "years" for day in one.columns]
    return FiscalNames(ends, (0, 1) if ends and has_two_names(ends[-1]) else (0,))


def _texts(evidence: Evidence) -> list[str]:
    return [text for story in evidence.news for text in (story.headline, story.lead)]
