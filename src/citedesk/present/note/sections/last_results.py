"""This part of "What happened" gives the last results and guidance, in the company's words where it can."""

from datetime import date, timedelta

from citedesk.catalog import CATALOG
from citedesk.evidence.next_report import latest_period
from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.quoting import Quote, Score, best_quote, counting, quote_from, without_tickers
from citedesk.present.note.writing import NoteWriter
from citedesk.records.documents import PassageTopic
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.note import Block, Heading

_FIGURE = r"[$€£¥] ?\d|\d ?(?:%|percent|million|billion)"
_SALES_AS_SUBJECT = r"(?:^\W*|, )(?:total |consolidated |worldwide |net )*(?:revenues?|sales) (?!and\b)"
_RESULTS = counting(
    r"\b(?:revenues?|sales|earnings|income|loss|margin|eps)\b",
    _FIGURE,
    r"quarter|three months|\bQ[1-4]\b",
    r"due (?:primarily )?to|driven by|reflect",
    _SALES_AS_SUBJECT,
    _SALES_AS_SUBJECT,  # the whole company's sales count twice
)
_GUIDANCE = counting(
    rf"(?:\bexpects?\b|anticipat|guidance|outlook|forecast).*(?:{_FIGURE})|guidance|outlook",
    _FIGURE,
    r"revenue|sales|earnings|margin|\beps\b",
    r"full[- ]year|next quarter|fiscal",
)
_GUIDANCE_IN_A_STORY = counting(
    r"^(?!.*\b(?:analysts?|ratings?|price target)\b).*\b(?:rais|lift|boost|cut|slash|lower|trim|suspend|withdr|pull"
    r"|(?:re)?affirm|maintain|reiterat)\w*(?: (?!on |as |after )\S+){0,4} (?:guidance|outlook|forecast)"
)
"""This finds a company's own change to its guidance, and not an analyst's forecast or a regulator's guidance."""
_LEAST_SCORE = 2
_RETOLD_WITHIN = timedelta(days=14)
_NEXT_RESULTS_AFTER = timedelta(days=98)
"""Results that are told this long after a period's end are those of a later period."""


def last_results(note: NoteWriter) -> list[Block]:
    """Return the part, under a heading if it has quotations. The figures are in the section on the financials."""
    opening, results, guidance = _when_reported(note), _results(note), _guidance(note)
    no_guidance = Phrase("No guidance was found in the documents and stories in the store.")
    if not results and not guidance:
        return [note.paragraph(opening, no_guidance)] if opening else []
    blocks: list[Block] = [Heading(text=note.words(Phrase("The last results and guidance")))]
    if opening:
        blocks.append(note.paragraph(opening))
    return [*blocks, *results, *(guidance or [note.paragraph(no_guidance)])]


def _when_reported(note: NoteWriter) -> str:
    evidence, latest = note.evidence, latest_period(note.evidence)
    if latest is None:
        return ""
    end, period = latest.period_end, note.day(latest.period_end)
    for event in evidence.events:
        if event.kind == "results" and end < event.known_at.date() <= end + _NEXT_RESULTS_AFTER:
            cited = note.cite(event.ref)
            return Phrase(
                "The last results are for the period to {period}{source}.", period=period, source=cited
            )
    return Phrase("The last results in the store are for the period to {period}.", period=period)


def _results(note: NoteWriter) -> list[Block]:
    evidence, latest = note.evidence, latest_period(note.evidence)
    blocks: list[Block] = []
    if quote := _from_documents(evidence, ("results", "call"), _RESULTS):
        blocks.append(note.quotation(quote.source, quote.words))
    told = next((event for event in evidence.events if event.kind == "results"), None)
    # A story can misstate a figure, so it is quoted only while there is no statement to go by.
    if told and (latest is None or _tells_a_later_period(told, latest)):
        newer = Phrase(
            "Results have been announced that the statements in the store do not hold{source}.",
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


def _guidance(note: NoteWriter) -> list[Block]:
    evidence = note.evidence
    blocks: list[Block] = []
    if stated := [key for key in evidence.facts if key.endswith("_guidance") and key in CATALOG]:
        blocks.append(note.bullets(_guided(note, key) for key in stated))
    own = _from_documents(evidence, ("outlook",), _GUIDANCE)
    given_at = next((one.known_at for one in evidence.passages if own and one.id == own.source), None)
    if own:
        blocks += [
            note.paragraph(Phrase("On the outlook, the company said:")),
            note.quotation(own.source, own.words),
        ]
    for event in evidence.events:
        if given_at and event.known_at <= given_at:
            break
        told = best_quote(event.ref, f"{without_tickers(event.headline)}\n{event.lead}", _GUIDANCE_IN_A_STORY)
        if told:
            day = note.day(event.session or evidence.as_of)
            blocks.append(note.paragraph(Phrase("The latest news of its guidance is from {day}:", day=day)))
            blocks.append(note.quotation(told.source, told.words))
        if told or event.kind == "results":  # results replace the guidance that came before them
            break
    return blocks


def _guided(note: NoteWriter, key: str) -> str:
    fact, name = note.evidence.facts[key], CATALOG[key].name
    if fact.span:
        name = Phrase("{name} ({span})", name=name, span=label(fact.span, note.lang))
    if note.has(f"{key}_high"):
        return Phrase(
            "{name}: {low} to {high}.", name=name, low=note.show(key), high=note.show(f"{key}_high")
        )
    return Phrase("{name}: {figure}.", name=name, figure=note.show(key))


def _from_documents(evidence: Evidence, topics: tuple[PassageTopic, ...], score: Score) -> Quote | None:
    """Return the best quote from the documents that came after the latest period. Older ones tell of another."""
    latest = latest_period(evidence)
    ended = latest.period_end if latest else date.min
    current = [one for one in evidence.passages if one.topic in topics and one.known_at.date() > ended]
    quotes = [quote for one in current if (quote := quote_from(one, score)) and quote.score >= _LEAST_SCORE]
    return max(quotes, key=lambda quote: quote.score, default=None)
