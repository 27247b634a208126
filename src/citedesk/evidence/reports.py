"""This module finds when a company filed its results, from its documents, EDGAR's index and its statements."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

import polars as pl

from citedesk.documents.stored import StoredDocument
from citedesk.evidence.texts import LONGEST_HEADLINE, LONGEST_LEAD
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import DOCUMENTS, FILINGS, NEWS, STATEMENTS
from citedesk.signals.headlines import announces_results
from citedesk.signals.periods import SAME_END
from citedesk.text.formatting import one_line
from citedesk.text.leads import lead_of

_PERIODIC = {"10-K": "Annual", "20-F": "Annual", "40-F": "Annual", "10-Q": "Quarterly"}
_MAY_BE_RELEASES = ("EX-99", "8-K", "6-K")
_RESULTS_ITEM = "Item 2.02"
_OPENING_PASSAGES = 6
_SENTENCE_END = re.compile(r"\n|(?<=[a-z]{3}\.) (?=[A-Z])")
EDGAR_PUBLISHER = "SEC EDGAR"
"""This is the publisher of the story that the import makes of each earnings release in EDGAR's index."""
_FILED_WITHIN = timedelta(days=130)
"""A period that is first seen later than this after its end is a later statement's comparison, and no news."""


class FiledReport(NamedTuple):
    """This is a filing that gives a period's results."""

    origin: str
    known_at: datetime
    headline: str
    is_periodic: bool
    """An annual or quarterly report can come weeks after the release that made its results known."""
    period_end: date | None = None
    untimed_day: date | None = None
    """This is the day of a filing whose time is not known. It counts as known from the end of that day."""
    lead: str = ""
    """Only a press release has a lead. A form opens with its cover page."""
    file: str | None = None
    """This is the name of its document, if the store has the text."""


def filed_reports(view: AsOf, company: Company, after: datetime) -> list[FiledReport]:
    """Return every sign that results were filed. One filing can give several, of which its document is first."""
    finders = (_documents, _indexed_releases, _indexed_reports, _statements)
    return [report for find in finders for report in find(view, company, after)]


def _documents(view: AsOf, company: Company, after: datetime) -> Iterator[FiledReport]:
    rows = view.rows(DOCUMENTS, [company.id], after=after)
    for *fields, day in rows.select(*StoredDocument._fields, "day").iter_rows():
        if report := _as_report(view, StoredDocument(*fields)):
            yield report._replace(untimed_day=day)


def _indexed_releases(view: AsOf, company: Company, after: datetime) -> Iterator[FiledReport]:
    rows = view.rows(NEWS, [company.id], after=after, columns=("id", "headline", "publisher"))
    for row in rows.filter(publisher=EDGAR_PUBLISHER).iter_rows(named=True):
        if announces_results(row["headline"]):
            headline = lead_of(row["headline"], LONGEST_HEADLINE)
            yield FiledReport(row["id"], row["known_at"], headline, is_periodic=False)


def _indexed_reports(view: AsOf, company: Company, after: datetime) -> Iterator[FiledReport]:
    for row in view.rows(FILINGS, [company.id], after=after).iter_rows(named=True):
        if row["form"] in _PERIODIC:
            headline = _periodic_headline(row["form"], row["period_end"])
            yield FiledReport(
                row["accession"], row["known_at"], headline, True, row["period_end"], row["day"]
            )


def _statements(view: AsOf, company: Company, after: datetime) -> Iterator[FiledReport]:
    """Yield the first filing of each period's income. A filing date that is only assumed dates no event."""
    rows = view.rows(STATEMENTS, [company.id], columns=("metric", "period_end", "assumed", "day"))
    rows = rows.filter(pl.col("metric").is_in(["revenue", "net_income"]), ~pl.col("assumed").fill_null(False))
    firsts = rows.group_by("known_at", maintain_order=True).agg(pl.max("period_end"), pl.first("day"))
    newest = date.min
    for known_at, end, day in firsts.iter_rows():
        is_new = end > newest + SAME_END
        newest = max(newest, end)
        if is_new and known_at > after and known_at.date() - end <= _FILED_WITHIN:
            headline = f"Statements filed for the period to {end}"
            yield FiledReport(f"{view.symbol(company)} {end}", known_at, headline, True, end, day)


def _periodic_headline(form: str, period_end: date | None) -> str:
    period = f" for the period to {period_end}" if period_end else ""
    return f"{_PERIODIC[form]} report ({form}) filed{period}"


def _as_report(view: AsOf, document: StoredDocument) -> FiledReport | None:
    form = document.form or ""
    if form in _PERIODIC:
        return _report(document, _periodic_headline(form, document.period_end), "")
    if form and not form.startswith(_MAY_BE_RELEASES):
        return None
    passages = view.passages(document.company, document.text_id)
    if _RESULTS_ITEM in passages["section"]:
        return _report(document, f"Results of operations ({form}) filed", "")
    opening = passages.head(_OPENING_PASSAGES)
    text = "\n".join(opening.filter(kind="text")["text"])
    titles = [document.title, *opening["heading"]]
    # A document of no known form may be a user's note on the results, so only its title can make it a release.
    lines = [*titles, *_SENTENCE_END.split(text)[:20]] if form else titles[:2]
    headline = next((line for line in lines if line and announces_results(line)), None)
    if headline is None:
        return None
    following = text.partition(headline)[2].strip() or text
    return _report(document, lead_of(headline, LONGEST_HEADLINE), lead_of(following, LONGEST_LEAD))


def _report(document: StoredDocument, headline: str, lead: str) -> FiledReport:
    is_periodic = document.form in _PERIODIC
    period_end = document.period_end if is_periodic else None  # that of an 8-K is the day of its event
    file = one_line(document.source)
    return FiledReport(
        document.text_id, document.known_at, headline, is_periodic, period_end, lead=lead, file=file
    )
