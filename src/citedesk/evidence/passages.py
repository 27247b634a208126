"""This module chooses the passages of a company's documents that the desk reads. Roles have no tools, so code chooses.

The choice depends on the documents alone, and so is kept for every date on which the same ones are known and recent.
"""

import threading
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import polars as pl

from citedesk.documents.form_parts import in_part
from citedesk.documents.kinds import Kind, kind_of
from citedesk.documents.ranking import Ranking
from citedesk.documents.ranking_repeats import are_alike
from citedesk.documents.ranking_statements import sheets_of, statement_rows
from citedesk.documents.search_names import names_in_reports, own_names
from citedesk.documents.search_query import read_query
from citedesk.documents.stored import (
    NO_PASSAGES,
    StoredDocument,
    as_passage,
    document_table,
    documents_known,
)
from citedesk.documents.titled_parts import business_opening
from citedesk.evidence import passage_topics as topics
from citedesk.evidence.passage_places import passages_of_changes, surroundings_of
from citedesk.evidence.risk_changes import ReadTable, risk_changes
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.documents import Passage, PassageTopic, RiskChanges

MOST_PASSAGES, FOCUS_PASSAGES = 16, 4
_ANNUAL_FOR, _RESULTS_FOR, _CALLS_AND_NOTES_FOR, _NEWS_FOR = map(timedelta, (550, 400, 200, 120))
_RELEASE_BEFORE_REPORT = timedelta(60)
"""A release or a call from longer before the latest report is about an earlier quarter."""
_MOST_NOTES, _MOST_RELEASES, _MOST_FOCUS_DOCUMENTS, _MOST_CACHED = 3, 6, 20, 2_048


class FromDocuments(NamedTuple):
    """This is the part of a stock's evidence that comes from its documents."""

    passages: tuple[Passage, ...]
    """The most useful come first."""
    risk_changes: RiskChanges | None
    surroundings: dict[str, tuple[str, str]]
    """This gives the text before and after each passage, by its id."""


class _Recent(NamedTuple):
    """These are the documents that are not stale at a cutoff. Each field has the newest first."""

    annual: tuple[StoredDocument, ...]
    report: tuple[StoredDocument, ...]
    """This is the latest annual or quarterly report, with any report to shareholders that came with it."""
    report_is_new: bool
    """What an older report expected has since happened, or not."""
    releases: tuple[StoredDocument, ...]
    amendment: tuple[StoredDocument, ...]
    call: tuple[StoredDocument, ...]
    notes: tuple[StoredDocument, ...]


_kept: dict[object, FromDocuments] = {}
_lock = threading.Lock()


def from_documents(view: AsOf, company: Company, focus: str | None = None) -> FromDocuments:
    """Return the passages that bear most on a decision, and what is new in the risk factors.

    `focus` is a user's question. The passages that best answer it come first, in addition to the others.
    The passages of the changed risk factors that won no place come last, so that every change can be cited.
    """
    documents = documents_known(view, [company.id])
    if not documents:
        return FromDocuments((), None, {})
    recent, names = _recent(documents, view.cutoff), own_names(view, company)
    key = (tuple(documents), recent, focus, *names)
    if found := _kept.get(key):
        return found

    read = cache(lambda document: document_table(view, [document]))
    changes = risk_changes(documents, read) if recent.annual or recent.report else None
    chosen = list(_answers(focus, names, documents, read)) if focus else []
    most = len(chosen) + MOST_PASSAGES
    changed_risks = passages_of_changes(changes, documents, read) if changes else []
    risks = [one for one in changed_risks if one.topic == "new_risk"]
    for topic, candidates in _wanted(recent, risks, read):
        fresh = (one for one in candidates if not any(are_alike(one.text, other.text) for other in chosen))
        if len(chosen) < most and (passage := next(fresh, None)):
            chosen.append(passage.model_copy(update={"topic": topic}))
    placed = {one.id for one in chosen}
    chosen += [one for one in changed_risks if one.id not in placed]
    found = FromDocuments(tuple(chosen), changes, surroundings_of(chosen, documents, read))
    with _lock:
        _kept[key] = found
        if len(_kept) > _MOST_CACHED:
            del _kept[next(iter(_kept))]
    return found


def _recent(documents: Sequence[StoredDocument], cutoff: datetime) -> _Recent:
    def newest(kinds: tuple[Kind, ...], within: timedelta, most: int = 1) -> tuple[StoredDocument, ...]:
        fresh = [one for one in reversed(documents) if cutoff - one.known_at <= within]
        return tuple(one for one in fresh if kind_of(one) in kinds)[:most]

    report = newest(("annual", "quarterly"), _RESULTS_FOR)
    exhibit = newest(("shareholders_report",), _RESULTS_FOR)
    if report and exhibit and exhibit[0].known_at.date() >= report[0].known_at.date():
        report += exhibit
    return _Recent(
        annual=newest(("annual",), _ANNUAL_FOR),
        report=report,
        report_is_new=bool(newest(("annual", "quarterly"), _NEWS_FOR)),
        releases=newest(("release",), _NEWS_FOR, _MOST_RELEASES),
        amendment=newest(("amendment",), _NEWS_FOR),
        call=newest(("transcript",), _CALLS_AND_NOTES_FOR),
        notes=newest(("note",), _CALLS_AND_NOTES_FOR, _MOST_NOTES),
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
    results = _best(release, topics.HEADLINE_RESULTS, order_weight=1.5)
    announcements = [
        *filter(None, [_best(_prose(recent.amendment, read), topics.RESTATEMENT)]),
        *announcements,
    ]
    totals, sales_by_part = _tables(recent.report, read)
    # A discussion gives the whole company's results before each segment's.
    sales, profit = (_best(discussion, cues, order_weight=0.5) for cues in (topics.SALES, topics.PROFIT))
    spoken = [*_best(call, topics.HEADLINE_RESULTS), *_best(call, topics.ANYTHING)]
    guidance = _best(release, topics.OUTLOOK), _best(call, topics.OUTLOOK)
    expectations = _best(discussion, topics.OUTLOOK, least=2) if recent.report_is_new else []
    trends = _best(discussion, topics.TRENDS, least=4)
    outlook = [*guidance[0], *guidance[1], *expectations, *trends]
    notes = [
        _best(_rows([one], read).filter(topics.IS_FIT), topics.ANYTHING, order_weight=1)
        for one in recent.notes
    ]
    one_offs = _best(pl.concat([release, discussion]), topics.ONE_OFF, least=3, bonus=topics.CURRENT)
    cases = (one.filter(~in_part("risk_factors")) for one in (report, annual))
    legal = [passage for one in cases for passage in _best(one, topics.LEGAL, least=2, bonus=topics.CURRENT)]
    liquidity = _best(discussion, topics.LIQUIDITY, least=2)
    business = _best(
        business_opening(_rows(recent.annual, read)).filter(topics.SAYS_SOMETHING).head(4),
        topics.BUSINESS,
        order_weight=1,
    )
    return [
        ("results", results or totals or sales),
        ("outlook", outlook),
        *(("note", note) for note in notes[:1]),
        ("results", profit or results),
        ("new_risk", risks),
        ("business", business),
        ("call", spoken),
        *(("announcement", one) for one in announcements[:1]),
        ("one_off", one_offs),
        ("liquidity", liquidity),
        ("results", sales or results),
        ("legal", legal),
        ("results", sales_by_part),
        *(("note", note) for note in notes[1:]),
        ("outlook", guidance[1] or trends or outlook),
        ("new_risk", risks),
        *(("announcement", one) for one in announcements[1:2]),
        ("call", spoken),
        ("results", results or sales),
        *(("note", note) for note in notes[:1]),
        ("new_risk", risks),
        ("outlook", outlook),
        *(("announcement", one) for one in announcements[:1]),
        ("one_off", one_offs),
        ("legal", legal),
        ("results", profit),
        ("results", sales),
        ("liquidity", liquidity),
    ]


def _rows(documents: Sequence[StoredDocument], read: ReadTable) -> pl.DataFrame:
    """Return the passages of these documents, with the columns that cues are matched in."""
    return pl.concat([NO_PASSAGES, *map(read, documents)]).with_columns(
        words=pl.col("text").str.to_lowercase(), label=pl.col("heading").str.to_lowercase()
    )


def _prose(documents: Sequence[StoredDocument], read: ReadTable) -> pl.DataFrame:
    return _rows(documents, read).filter(topics.SAYS_SOMETHING)


def _tables(report: Sequence[StoredDocument], read: ReadTable) -> tuple[list[Passage], list[Passage]]:
    """Return the candidates for a table of the whole company's results, and for one of its sales by part.

    Some discussions give figures only in tables, and some give no summary, so the income statement stands in.
    """
    rows = _rows(report, read)
    tables = _discussion(rows).filter(kind="table")
    statement = rows[statement_rows(sheets_of(rows), "income")].filter(kind="table")
    totals = _best(tables, topics.TOTALS) or _best(statement, topics.ANYTHING, order_weight=4)
    return totals, _best(tables, topics.SALES_BY_PART, order_weight=0.2)


def _discussion(report: pl.DataFrame) -> pl.DataFrame:
    """Return management's discussion or, if the report's items were not found, all of it."""
    if report["section"].is_null().all():
        return report
    return report.filter(in_part("discussion"))


def _releases(recent: _Recent, read: ReadTable) -> tuple[pl.DataFrame, list[list[Passage]]]:
    """Return the latest release of results, and the candidates from each other recent announcement."""
    results, announcements = _prose([], read), []
    for document in recent.releases:
        passages = _prose([document], read)
        if not _best(passages, topics.HEADLINE_RESULTS, least=4):
            substance = pl.col("section").str.contains(r"2\.02|9\.01").not_()
            body = passages.filter(substance.fill_null(document.form != "8-K"))
            announcements.append(_best(body, topics.ANYTHING, order_weight=4))
        elif results.is_empty() and not any(
            report.known_at - document.known_at > _RELEASE_BEFORE_REPORT for report in recent.report
        ):
            results = passages
    return results, [candidates for candidates in announcements if candidates]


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
