"""This module finds the earnings releases and periodic reports among a company's documents."""

import re
from datetime import datetime
from typing import NamedTuple

from citedesk.documents.stored import StoredDocument, documents_known
from citedesk.evidence.texts import LONGEST_HEADLINE, LONGEST_LEAD
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.signals.headlines import announces_results
from citedesk.text.formatting import one_line
from citedesk.text.leads import lead_of

_PERIODIC = {"10-K": "Annual", "20-F": "Annual", "40-F": "Annual", "10-Q": "Quarterly"}
_MAY_BE_RELEASES = ("EX-99", "8-K", "6-K")
_RESULTS_ITEM = "Item 2.02"
_OPENING_PASSAGES = 6
_SENTENCE_END = re.compile(r"\n|(?<=[a-z]{3}\.) (?=[A-Z])")


class FiledReport(NamedTuple):
    """This is a document that gives a period's results."""

    text_id: str
    file: str
    known_at: datetime
    headline: str
    lead: str
    """Only a press release has a lead. A form opens with its cover page."""
    is_periodic: bool
    """An annual or quarterly report can come weeks after the release that made its results known."""


def filed_reports(view: AsOf, company: Company, after: datetime) -> list[FiledReport]:
    """Return the company's earnings releases, and its annual and quarterly reports, oldest first."""
    recent = [document for document in documents_known(view, [company.id]) if document.known_at > after]
    return [report for document in recent if (report := _as_report(view, document))]


def _as_report(view: AsOf, document: StoredDocument) -> FiledReport | None:
    form = document.form or ""
    if form in _PERIODIC:
        period = f" for the period to {document.period_end}" if document.period_end else ""
        return _report(document, f"{_PERIODIC[form]} report ({form}) filed{period}", "")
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
    return FiledReport(
        document.text_id, one_line(document.source), document.known_at, headline, lead, is_periodic
    )
