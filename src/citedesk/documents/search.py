"""This module finds the passages of documents and stories that answer a query.

The company and the cutoff choose the rows first, and only those are indexed. So a later document can affect nothing,
and one company's search takes no longer in a large store.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate
from pathlib import PurePath

import polars as pl

from citedesk.documents.form_parts import Part, in_part
from citedesk.documents.kinds import kind_of
from citedesk.documents.ranking import Ranking
from citedesk.documents.search_names import companies_named, names_in_reports, own_names
from citedesk.documents.search_query import LONGEST_QUERY, read_query
from citedesk.documents.stored import (
    STORY,
    StoredDocument,
    as_passage,
    document_table,
    documents_known,
    story_table,
)
from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.documents import SearchResults
from citedesk.text.formatting import one_line

MOST_RESULTS = 100
MOST_PASSAGES, MOST_STORIES = 30_000, 20_000
"""One search reads no more than this, the newest first. It is about 60 annual reports."""
_NOTE = "note"
_ONLY_THE_NEWEST = "Only the newest"
_PARTS: dict[str, Part] = {
    "business": "business",
    "risks": "risk_factors",
    "risk factors": "risk_factors",
    "md&a": "discussion",
    "mda": "discussion",
    "legal": "legal",
    "legal proceedings": "legal",
}
_ITEM = re.compile(r"(?:part (?P<part>i+),? ?)?(?:item ?)?(?P<item>\d{1,2}(?:\.\d\d|\.?[a-k])?)\.?")


@dataclass(frozen=True)
class Filters:
    """These narrow a search. One that is None narrows nothing."""

    ticker: str | None = None
    document: str | None = None
    """This is a file's name."""
    form: str | None = None
    """This is a form such as `10-K`, or `release`, `transcript`, `note` or `story`."""
    section: str | None = None
    """This is an item such as `Item 1A`, or `business`, `risks`, `mda` or `legal`."""
    companies: Sequence[str] | None = None
    """These tickers stand in for the companies that the query names. An empty list keeps to none."""


def search(view: AsOf, query: str, filters: Filters, limit: int) -> SearchResults:
    """Return the passages known by the view's cutoff that best answer the query."""
    if not 1 <= limit <= MOST_RESULTS:
        raise CitedeskError("bad_option", f"The limit is {limit}. Give one from 1 to {MOST_RESULTS}.")
    in_section = _in_section(filters.section) if filters.section else None
    notes = [f"Only the first {LONGEST_QUERY:,} characters were read."] if len(query) > LONGEST_QUERY else []
    query = one_line(query[:LONGEST_QUERY])
    companies = _companies(view, query, filters, notes)
    ids = [company.id for company in companies] or None
    documents = _documents(view, ids, filters, notes)
    stories = story_table(_stories(view, ids, filters, notes))
    passages = pl.concat([document_table(view, documents), stories]).rechunk()

    if filters.document:
        companies = {view.owner(one.symbol): one.symbol for one in documents} | companies
    names = [name for company, word in companies.items() for name in (word, *own_names(view, company))]
    wanted = read_query(query, [*names, *names_in_reports(passages)] if len(companies) == 1 else [])
    rows = Ranking(passages).best(wanted, limit, in_section)
    if not wanted.concepts:
        notes.append("The query has no word to search for.")
    elif passages.is_empty():
        notes.append(
            "No such document or story was known by the cutoff. Check the ticker, the filters and the date, "
            "or add some with `citedesk fetch` or `citedesk import`."
        )
    elif in_section is not None and passages.filter(in_section).is_empty():
        notes.append("None of the documents has that section, or their items were not found. Try without it.")
    elif not rows and wanted.required:
        notes.append("No passage has every quoted phrase. Try without the quotes.")
    return SearchResults(
        query=query,
        cutoff=view.cutoff,
        results=[as_passage(row) for row in rows],
        tickers=sorted(map(view.symbol, companies)),
        documents_searched=len(documents),
        stories_searched=stories["whole"].n_unique(),
        notes=notes,
    )


def left_out_the_oldest(results: SearchResults) -> bool:
    """Say whether there were more documents or stories than one search reads."""
    return any(note.startswith(_ONLY_THE_NEWEST) for note in results.notes)


def _companies(view: AsOf, query: str, filters: Filters, notes: list[str]) -> dict[Company, str]:
    """Return the companies to keep to, each with the word that named it."""
    if filters.ticker:
        return {view.owner(filters.ticker): filters.ticker}
    if filters.companies is not None:
        return {view.owner(ticker): ticker for ticker in filters.companies}
    named = {} if filters.document else companies_named(view, query)
    if named:
        symbols = ", ".join(sorted(map(view.symbol, named)))
        notes.append(f"The search kept to {symbols}, which the query names. Give a ticker to search another.")
    return named


def _documents(
    view: AsOf, companies: list[str] | None, filters: Filters, notes: list[str]
) -> list[StoredDocument]:
    """Return the documents to search, the newest first. A text that was imported twice counts from the first time."""
    known = sorted(documents_known(view, companies), key=lambda one: (one.known_at, one.symbol, one.text_id))
    if filters.document:
        known = [one for one in known if _file_name(one.source) == _file_name(filters.document)]
        if not known:
            raise CitedeskError(
                "unknown_document",
                f"No document named {one_line(filters.document, 80)!r} was known by the cutoff. "
                "Check the name, the ticker and the date. Each result of a search names its document.",
            )
    if filters.form:
        known = [one for one in known if _is_of_form(one, _form_name(filters.form))]
    first_copies = {one.text_id: one for one in reversed(known)}
    newest = sorted(first_copies.values(), key=lambda one: one.known_at, reverse=True)
    before = accumulate((one.passages for one in newest), initial=0)
    kept = [one for one, passages in zip(newest, before, strict=False) if passages < MOST_PASSAGES]
    if len(kept) < len(newest):
        notes.append(
            f"{_ONLY_THE_NEWEST} {len(kept):,} of {len(newest):,} documents were searched, back to "
            f"{kept[-1].known_at:%Y-%m-%d}. Give a ticker, a document, a form or an earlier date to reach the rest."
        )
    return kept


def _stories(view: AsOf, companies: list[str] | None, filters: Filters, notes: list[str]) -> pl.DataFrame:
    if filters.document or filters.section or _form_name(filters.form or STORY) != STORY:
        return NEWS.empty()
    times = view.rows(NEWS, companies, columns=["day"])["known_at"]
    if len(times) <= MOST_STORIES:
        return view.rows(NEWS, companies)
    oldest = times.top_k(MOST_STORIES).sort()[0]
    notes.append(
        f"{_ONLY_THE_NEWEST} {MOST_STORIES:,} of {len(times):,} stories were searched, back to {oldest:%Y-%m-%d}. "
        "Give a ticker or an earlier date to reach the rest."
    )
    stories = view.rows(NEWS, companies, after=oldest - timedelta(microseconds=1))
    return stories.sort("known_at", "headline", "id").tail(MOST_STORIES)


def _in_section(section: str) -> pl.Expr:
    name = one_line(section).lower()
    if name in _PARTS:
        return in_part(_PARTS[name])
    if item := _ITEM.fullmatch(name):
        part = f"(part {item['part']}, )?" if item["part"] else "(part i+, )?"
        return pl.col("section").str.contains(f"(?i)^{part}item {re.escape(item['item'])}$")
    raise CitedeskError(
        "bad_option",
        f"{one_line(section, 40)!r} is not a section. Give an item such as `1A`, or business, risks, mda or legal.",
    )


def _file_name(name: str) -> str:
    return PurePath(name.strip()).name.casefold().removesuffix(".gz")


def _is_of_form(document: StoredDocument, form: str) -> bool:
    return kind_of(document) == form or _form_name(document.form or _NOTE).startswith(form)


def _form_name(form: str) -> str:
    return re.sub(r"[\s-]", "", form).casefold().removeprefix("form")
