"""These records hold what the app's search box finds."""

from citedesk.records.base import Record
from citedesk.records.documents import Passage
from citedesk.records.journal import RunSummary


class FoundCompany(Record):
    """This is a company whose ticker or name fits a query."""

    ticker: str
    name: str | None
    sector: str | None
    has_prices: bool
    """One without prices is known only by its documents or stories."""


class FoundReport(Record):
    """This is a run whose company, kind or focus fits a query."""

    run: RunSummary
    focus: str | None = None
    """This is given if the query's words are in it."""


class Found(Record):
    """These are the companies and the reports that a query means, the best first."""

    companies: list[FoundCompany]
    reports: list[FoundReport]
    tickers: list[str]
    """The query names these companies outright, or the search was kept to this one."""
    topic: str
    """This is the query without those companies' names, and is what to look for in their passages."""


class FoundPassage(Record):
    """This is a passage that answers a query."""

    passage: Passage
    matched: list[str]
    """These words and phrases of it are the query's, in any inflection, or their synonyms."""


class FoundPassages(Record):
    """These are the passages that best answer a query, the best first."""

    results: list[FoundPassage]
    tickers: list[str]
    """The search kept to these companies. If there are none, it did not keep to any."""
    documents_searched: int
    stories_searched: int
    oldest_left_out: bool
    """There were more documents or stories than one search reads."""
