"""This part of "What happened" gives the last results and guidance, in the company's words where it can."""

import math
import re
from datetime import timedelta

from citedesk.evidence.next_report import latest_period, length_of
from citedesk.i18n import Phrase
from citedesk.present.note.quoting import FIGURE, best_quote, counting, quote_of_the_period, sums_in
from citedesk.present.note.sections.guidance import change_of_guidance, guidance
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Fact
from citedesk.records.note import Block, Heading, Paragraph

_SALES_AS_SUBJECT = r"(?:^\W*|, )(?:total |consolidated |worldwide |net )*(?:revenues?|sales) (?!and\b)"
_RESULTS = counting(
    r"\b(?:revenues?|sales|earnings|income|loss|margin|eps)\b",
    FIGURE,
    r"quarter|three months|\bQ[1-4]\b",
    r"due (?:primarily )?to|driven by|reflect",
    _SALES_AS_SUBJECT,
    _SALES_AS_SUBJECT,  # the whole company's sales count twice
)
_REVENUE_IN_A_STORY = re.compile(
    r"(?:^|[.;,:] |\b(?:total|quarterly|Q[1-4]|its|and) )(?:revenues?|net sales) "
    r"(?:of|was|were|came in at|(?:rose|fell|grew|increased|declined)(?: [\d.]+%)? to) "
    r"(?P<sum>(?:US)?\$\d[\d,]*(?:\.\d+)? (?:billion|million))",
    re.I,
)
"""This finds the whole company's revenue, and not a segment's or a forecast."""
_ROUNDING = 0.03
_RETOLD_WITHIN = timedelta(days=14)
_NEXT_RESULTS_AFTER = timedelta(days=98)
"""Results that are told this long after a period's end are those of a later period."""


def last_results(note: NoteWriter) -> list[Block]:
    """Return the part, if there are words to quote. The figures are in the section on the financials."""
    results, guided = _results(note), guidance(note)
    blocks = [*results, *guided, *_conflict(note)]
    if blocks:
        blocks.insert(0, Heading(text=note.words(Phrase("The last results and guidance"))))
    if latest_period(note.evidence) and not guided and not any(map(change_of_guidance, note.evidence.events)):
        blocks.append(
            note.gap(Phrase("No guidance for the coming periods was found in the filings and stories."))
        )
    return blocks


def _results(note: NoteWriter) -> list[Block]:
    evidence, latest = note.evidence, latest_period(note.evidence)
    blocks: list[Block] = []
    if quote := quote_of_the_period(evidence, ("results", "call"), _RESULTS):
        if latest:
            period = note.day(latest.period_end)
            blocks.append(
                note.paragraph(Phrase("Of the period to {period}, the company said:", period=period))
            )
        blocks.append(note.quotation(quote.source, quote.words))
    told = next((event for event in evidence.events if event.kind == "results"), None)
    # A story can misstate a figure, so it is quoted only while there is no statement to go by.
    if told and (latest is None or _tells_a_later_period(told, latest)):
        newer = Phrase(
            "Results have been announced that the available statements do not yet hold{source}.",
            source=note.cite(told.ref),
        )
        blocks.append(note.paragraph(newer))
        if told.stories and (quote := best_quote(told.ref, told.lead, _RESULTS)):
            blocks.append(note.quotation(quote.source, quote.words))
    return blocks


def _tells_a_later_period(results: CompanyEvent, latest: Fact) -> bool:
    """Say whether results came long after a statement's period, and well after the statement was filed."""
    after_its_end = results.known_at.date() - latest.period_end
    return after_its_end > _NEXT_RESULTS_AFTER and results.known_at - latest.known_at > _RETOLD_WITHIN


def _conflict(note: NoteWriter) -> list[Block]:
    """Warn if the story of the last results gives another revenue than the statements."""
    revenue = note.evidence.facts.get("revenue")
    told = next((one for one in note.evidence.events if one.kind == "results" and one.stories), None)
    if not (
        revenue and told and timedelta(0) < told.known_at.date() - revenue.period_end <= _NEXT_RESULTS_AFTER
    ):
        return []
    stated = _REVENUE_IN_A_STORY.search(f"{told.headline}. {told.lead}")
    if stated is None or revenue.unit != "USD" or length_of(revenue) > _NEXT_RESULTS_AFTER:
        return []
    if math.isclose(sums_in(stated["sum"])[0], revenue.value, rel_tol=_ROUNDING):
        return []
    warning = Phrase(
        "A story{source} gives the quarter's revenue as “{stated}”, but the statements give {revenue}. This note uses "
        "the statements, and the story's other figures should be checked.",
        source=note.cite(told.ref),
        stated=note.verbatim(stated["sum"]),
        revenue=note.show("revenue"),
    )
    return [Paragraph(text=note.text(warning), style="warning")]
