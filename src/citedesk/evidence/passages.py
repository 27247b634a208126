"""This module chooses the passages of a company's documents that the desk reads. Roles have no tools, so code chooses.

The choice depends on the documents alone, and so is kept for every date on which the same ones are known and recent.
"""

import threading
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import polars as pl

from citedesk.documents.form_parts import ANNUAL_FORMS, QUARTERLY_FORM, in_part
from citedesk.documents.ranking import Ranking
from citedesk.documents.ranking_repeats import are_alike
from citedesk.documents.search_names import names_in_reports, own_names
from citedesk.documents.search_query import read_query
from citedesk.documents.stored import (
    NO_PASSAGES,
    StoredDocument,
    as_passage,
    document_table,
    documents_known,
    passage_id,
)
from citedesk.evidence import passage_topics as topics
from citedesk.evidence.risk_changes import ReadTable, risk_changes
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.documents import Passage, PassageTopic, RiskChanges

MOST_PASSAGES, FOCUS_PASSAGES = 16, 4
_ANNUAL_FOR, _RESULTS_FOR, _CALLS_AND_NOTES_FOR, _NEWS_FOR = map(timedelta, (550, 400, 200, 120))
_RELEASE_BEFORE_REPORT = timedelta(60)
"""A release or a call from longer before the latest report is about an earlier quarter."""
_MOST_NOTES, _MOST_RELEASES, _MOST_FOCUS_DOCUMENTS, _MOST_CACHED = 3, 6, 20, 2_048
_SHORTEST_IN_REPORT, _SHORTEST_SPOKEN = 120, 40
_RELEASE_FORMS = ("8-K", "6-K", "EX-99")


class FromDocuments(NamedTuple):
    """This is the part of a stock's evidence that comes from its documents."""

    passages: tuple[Passage, ...]
    """The most useful come first."""
    risk_changes: RiskChanges | None


class _Recent(NamedTuple):
    """These are the documents that are not stale at a cutoff. Each field has the newest first."""

    annual: tuple[StoredDocument, ...]
    report: tuple[StoredDocument, ...]
    """This is the latest annual or quarterly report."""
    report_for_outlook: tuple[StoredDocument, ...]
    releases: tuple[StoredDocument, ...]
    call: tuple[StoredDocument, ...]
    notes: tuple[StoredDocument, ...]


_kept: dict[object, FromDocuments] = {}
_lock = threading.Lock()


def from_documents(view: AsOf, company: Company, focus: str | None = None) -> FromDocuments:
    """Return the passages that bear most on a decision, and what is new in the risk factors.

    `focus` is a user's question. The passages that best answer it come first, in addition to the others.
    """
    documents = documents_known(view, [company.id])
    if not documents:
        return FromDocuments((), None)
    recent, names = _recent(documents, view.cutoff), own_names(view, company)
    key = (tuple(documents), recent, focus, *names)
    if found := _kept.get(key):
        return found

    read = cache(lambda document: document_table(view, [document]))
    changes = risk_changes(documents, read) if recent.annual or recent.report else None
    chosen = list(_answers(focus, names, documents, read)) if focus else []
    most = len(chosen) + MOST_PASSAGES
    risks = _new_risks(changes, documents, read) if changes else []
    for topic, candidates in _wanted(recent, risks, read):
        fresh = (one for one in candidates if not any(are_alike(one.text, other.text) for other in chosen))
        if len(chosen) < most and (passage := next(fresh, None)):
            chosen.append(passage.model_copy(update={"topic": topic}))
    found = FromDocuments(tuple(chosen), changes)
    with _lock:
        _kept[key] = found
        if len(_kept) > _MOST_CACHED:
            del _kept[next(iter(_kept))]
    return found


def _recent(documents: Sequence[StoredDocument], cutoff: datetime) -> _Recent:
    def newest(forms: tuple[str | None, ...], within: timedelta, most: int = 1) -> tuple[StoredDocument, ...]:
        matching = [
            one for one in reversed(documents) if one.form in forms and cutoff - one.known_at <= within
        ]
        return tuple(matching[:most])

    reports = (*ANNUAL_FORMS, QUARTERLY_FORM)
    releases = tuple({one.form for one in documents if one.form and one.form.startswith(_RELEASE_FORMS)})
    return _Recent(
        annual=newest(ANNUAL_FORMS, _ANNUAL_FOR),
        report=newest(reports, _RESULTS_FOR),
        report_for_outlook=newest(reports, _NEWS_FOR),
        releases=newest(releases, _NEWS_FOR, _MOST_RELEASES),
        call=newest(("transcript",), _CALLS_AND_NOTES_FOR),
        notes=newest((None,), _CALLS_AND_NOTES_FOR, _MOST_NOTES),
    )


def _answers(
    focus: str, names: list[str], documents: Sequence[StoredDocument], read: ReadTable
) -> Iterator[Passage]:
    passages = pl.concat(map(read, documents[-_MOST_FOCUS_DOCUMENTS:]), rechunk=True)
    query = read_query(focus, [*names, *names_in_reports(passages)])
    for row in Ranking(passages).best(query, FOCUS_PASSAGES):
        yield as_passage(row | {"topic": "focus"})


def _wanted(
    recent: _Recent, risks: list[Passage], read: ReadTable
) -> list[tuple[PassageTopic, list[Passage]]]:
    """Return the places to fill, the most useful first, each with its candidates from the best down."""
    report, annual, call = (_prose(one, read) for one in (recent.report, recent.annual, recent.call))
    discussion = _discussion(report)
    release, announcements = _releases(recent, read)
    results = _best(release, topics.HEADLINE_RESULTS)
    sales, profit = _best(discussion, topics.SALES), _best(discussion, topics.PROFIT)
    spoken = [*_best(call, topics.HEADLINE_RESULTS), *_best(call, topics.ANYTHING)]
    guidance = _best(release, topics.OUTLOOK), _best(call, topics.OUTLOOK)
    expectations = _best(discussion, topics.OUTLOOK, least=2) if recent.report_for_outlook else []
    trends = _best(discussion, topics.TRENDS, least=4)
    outlook = [*guidance[0], *guidance[1], *expectations, *trends]
    notes = [_best(_prose([one], read), topics.ANYTHING) for one in recent.notes]
    one_offs = _best(pl.concat([release, discussion]), topics.ONE_OFF, least=2)
    legal = _legal_matters(report) or _legal_matters(annual)
    liquidity = _best(discussion, topics.LIQUIDITY, least=2)
    business = _best(annual.filter(in_part("business")).head(4), topics.BUSINESS, order_weight=1)
    return [
        ("results", results or sales),
        ("outlook", outlook),
        *(("note", note) for note in notes[:1]),
        ("results", profit),
        ("new_risk", risks),
        ("business", business),
        ("call", spoken),
        *(("announcement", one) for one in announcements[:1]),
        ("one_off", one_offs),
        ("liquidity", liquidity),
        ("results", sales),
        ("legal", legal),
        *(("note", note) for note in notes[1:]),
        ("outlook", guidance[1] or trends or outlook),
        ("new_risk", risks),
        *(("announcement", one) for one in announcements[1:2]),
        ("call", spoken),
        ("results", results or sales),
        *(("note", note) for note in notes[:1]),
        ("new_risk", risks),
        ("outlook", outlook),
        ("one_off", one_offs),
        ("legal", legal),
        ("results", profit),
        ("results", sales),
        ("liquidity", liquidity),
    ]


def _prose(documents: Sequence[StoredDocument], read: ReadTable) -> pl.DataFrame:
    """Return the passages of these documents that say something, with the columns that cues are matched in."""
    passages = pl.concat([NO_PASSAGES, *map(read, documents)]).with_columns(
        words=pl.col("text").str.to_lowercase(), label=pl.col("heading").str.to_lowercase()
    )
    form, length = pl.col("form"), pl.col("text").str.len_chars()
    says_something = (
        (pl.col("kind") == "text")
        & (length >= pl.when(form == "transcript").then(_SHORTEST_SPOKEN).otherwise(_SHORTEST_IN_REPORT))
        & (pl.col("speaker").str.to_lowercase().ne_missing("operator"))
        # Guidance often stands in one passage with its disclaimer.
        & (~pl.col("words").str.contains(topics.BOILERPLATE) | pl.col("words").str.contains(topics.FIGURE))
    )
    return passages.filter(form.is_null() | says_something)


def _discussion(report: pl.DataFrame) -> pl.DataFrame:
    """Return management's discussion or, if the report's items were not found, all of it."""
    if report["section"].is_null().all():
        return report
    return report.filter(in_part("discussion"))


def _legal_matters(report: pl.DataFrame) -> list[Passage]:
    """A case that had news in the report's year comes before the history of an old one."""
    year = pl.col("known_at").dt.offset_by("-3mo").dt.year().cast(pl.String)
    news = pl.col("text").str.count_matches(year, literal=True).clip(upper_bound=3)
    return _best(report.filter(~in_part("risk_factors")), topics.LEGAL, least=2, bonus=1.5 * news)


def _releases(recent: _Recent, read: ReadTable) -> tuple[pl.DataFrame, list[list[Passage]]]:
    """Return the latest release of results, and the candidates from each other recent announcement."""
    results, announcements = _prose([], read), []
    for document in recent.releases:
        passages = _prose([document], read)
        if not _best(passages, topics.HEADLINE_RESULTS, least=4):
            substance = pl.col("section").str.contains(r"2\.02|9\.01").not_()
            body = passages.filter(substance.fill_null(document.form != "8-K"))
            announcements.append(_best(body, topics.ANYTHING, order_weight=1))
        elif results.is_empty() and not any(
            report.known_at - document.known_at > _RELEASE_BEFORE_REPORT for report in recent.report
        ):
            results = passages
    return results, [candidates for candidates in announcements if candidates]


def _new_risks(changes: RiskChanges, documents: Sequence[StoredDocument], read: ReadTable) -> list[Passage]:
    report = next(
        one for one in documents if (one.source, one.known_at) == (changes.document, changes.known_at)
    )
    rows = {
        passage_id(row): row for row in read(report).filter(in_part("risk_factors")).iter_rows(named=True)
    }
    return [as_passage(rows[one.passage_id]) for one in changes.changes if one.passage_id in rows]


def _best(
    passages: pl.DataFrame,
    cues: topics.Cues,
    *,
    least: float = 0,
    order_weight: float = 0.02,
    bonus: pl.Expr | float = 0,
) -> list[Passage]:
    """Return the few passages with the most points. Each that comes before one costs it `order_weight` of a point."""
    if passages.is_empty():
        return []
    scored = passages.with_columns(points=topics.points(cues) + bonus).filter(pl.col("points") >= least)
    ranked = scored.sort(pl.int_range(pl.len()) * order_weight - pl.col("points"), maintain_order=True)
    return [as_passage(row) for row in ranked.head(5).iter_rows(named=True)]
