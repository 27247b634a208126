"""This module says what a company filed in the period, and what is new in its risk factors."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from citedesk.documents.kinds import kind_of
from citedesk.documents.stored import StoredDocument, document_table, documents_known
from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.urgency import URGENCY, make_reason
from citedesk.evidence.releases import release_excerpts
from citedesk.evidence.risk_changes import risk_changes
from citedesk.i18n import Phrase
from citedesk.market.schema import DOCUMENTS, FILINGS
from citedesk.records.digest import Reason, ReasonSource
from citedesk.text.formatting import one_line

_MOST_NAMED, _LONGEST_RISK = 3, 160
_GRAVE_ITEMS = {
    "Item 1.03": Phrase("bankruptcy or receivership"),
    "Item 1.05": Phrase("a cybersecurity incident"),
    "Item 2.04": Phrase("a debt that falls due early"),
    "Item 2.06": Phrase("an impairment"),
    "Item 3.01": Phrase("a notice of delisting"),
    "Item 4.01": Phrase("a change of auditor"),
    "Item 4.02": Phrase("statements that can no longer be relied on"),
}
_OTHER_ITEMS = {
    "Item 1.01": Phrase("a material agreement"),
    "Item 2.01": Phrase("a completed purchase or sale"),
    "Item 2.05": Phrase("a restructuring"),
    "Item 5.02": Phrase("directors or officers"),
}
_GRAVE_URGENCY = 55.0


class Filing(NamedTuple):
    """This is a filing of the period. One that is only in EDGAR's index has no document."""

    form: str
    known_at: datetime
    name: str
    document: StoredDocument | None = None


def new_filings(period: Period, companies: Sequence[str]) -> dict[str, list[Filing]]:
    """Return each company's filings of the period. A user's own notes are not filings."""
    found, with_text = defaultdict(list), set()
    rows = period.view.rows(DOCUMENTS, companies, after=period.since)
    for *fields, accession in rows.select(*StoredDocument._fields, "accession").iter_rows():
        document = StoredDocument(*fields)
        if kind_of(document) != "note" or _is_plain_release(period, document):
            form = one_line(document.form or document.title or document.source, 60)
            found[document.company].append(Filing(form, document.known_at, document.source, document))
            with_text |= {accession, (document.company, form, period.day_of(document.known_at))}
    for row in period.view.rows(FILINGS, companies, after=period.since).iter_rows(named=True):
        form = one_line(row["form"] or "", 60)
        if with_text.isdisjoint([row["accession"], (row["company"], form, period.day_of(row["known_at"]))]):
            found[row["company"]].append(Filing(form, row["known_at"], row["accession"]))
    return found


def _is_plain_release(period: Period, document: StoredDocument) -> bool:
    """Say whether a document of no known form opens as a press release does, and states figures."""
    return bool(release_excerpts(period.view, document, period.view.listed[document.company].name, one_line))


def filing_reason(period: Period, filings: Sequence[Filing], announced: Sequence[Reason]) -> Reason | None:
    """Return one line for the filings, without those that the `announced` results and guidance stand for."""
    described = []
    for filing in sorted(filings, key=lambda filing: filing.known_at, reverse=True):
        items = _items_of(period, filing)
        if items or not any(_stands_for(reason, filing, period) for reason in announced):
            described.append((filing, items))
    if not described:
        return None
    described.sort(key=lambda pair: _GRAVE_ITEMS.keys().isdisjoint(pair[1]))
    names = []
    for filing, items in described[:_MOST_NAMED]:
        name = Phrase("{form} on {day}", form=filing.form, day=period.say(filing.known_at))
        if items:
            subjects = Phrase.joined(", ", [(_GRAVE_ITEMS | _OTHER_ITEMS)[item] for item in items])
            name = Phrase("{filing}, about {subjects}", filing=name, subjects=subjects)
        names.append(name)
    if len(described) > _MOST_NAMED:
        names.append(Phrase("and {count} more", count=len(described) - _MOST_NAMED))
    first, its_items = described[0]
    return make_reason(
        "filing",
        Phrase("Filed: {filings}.", filings=Phrase.joined("; ", names)),
        day=period.day_of(first.known_at),
        sources=[
            ReasonSource(kind="document", title=one_line(filing.name), known_at=filing.known_at)
            for filing, _ in described[:_MOST_NAMED]
        ],
        urgency=URGENCY["filing"] if _GRAVE_ITEMS.keys().isdisjoint(its_items) else _GRAVE_URGENCY,
    )


def _stands_for(reason: Reason, filing: Filing, period: Period) -> bool:
    """Say whether a reason cites a release, or gives the results of a filing that is known only from the index."""
    if filing.document:
        is_cited = any(source.title == one_line(filing.name) for source in reason.sources)
        return is_cited and kind_of(filing.document) in ("release", "note")
    days_apart = abs((period.day_of(filing.known_at) - (reason.day or date.min)).days)
    return reason.code == "results" and days_apart <= 1


def _items_of(period: Period, filing: Filing) -> list[str]:
    """Return the notable items of a current report."""
    if filing.document is None or not filing.form.startswith("8-K"):
        return []
    sections = set(period.view.passages(filing.document.company, filing.document.text_id)["section"])
    return [item for item in (*_GRAVE_ITEMS, *_OTHER_ITEMS) if item in sections]


def _most_telling(sentences: Sequence[str]) -> str:
    """Return the first sentence that has a date or an amount, or else the longest."""
    with_figures = (sentence for sentence in sentences if any(map(str.isdigit, sentence)))
    return next(with_figures, max(sentences, key=len))


def risk_reason(period: Period, company: str, filings: Sequence[Filing]) -> Reason | None:
    """Return the most substantial change that a report of the period made to the risk factors."""
    if not any(one.document and kind_of(one.document) in ("annual", "quarterly") for one in filings):
        return None
    view = period.view
    found = risk_changes(documents_known(view, [company]), cache(lambda one: document_table(view, [one])))
    if found is None or not found.changes or found.known_at <= period.since:
        return None
    change = found.changes[0]
    words = (
        change.heading if change.heading and change.change != "changed" else _most_telling(change.sentences)
    )
    values = {"form": one_line(found.form), "risk": one_line(words, _LONGEST_RISK)}
    if change.change == "new":
        line = Phrase("New risk factor in the {form}: “{risk}”", **values)
    elif change.change == "changed":
        line = Phrase("A risk factor in the {form} now says: “{risk}”", **values)
    else:
        line = Phrase("Risk factor dropped from the {form}: “{risk}”", **values)
    document = found.compared_with[0] if change.change == "dropped" else found.document
    known_at = None if change.change == "dropped" else found.known_at
    return make_reason(
        "risk_factor",
        line,
        day=period.day_of(found.known_at),
        figures={"new_sentences": found.new_sentences, "dropped_sentences": found.dropped_sentences},
        sources=[
            ReasonSource(kind="document", title=one_line(document), known_at=known_at, id=change.passage_id)
        ],
    )
