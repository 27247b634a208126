"""This part of "What happened" gives the last results and guidance, in the company's words where it can."""

from datetime import date, timedelta

from citedesk.catalog import CATALOG
from citedesk.evidence.next_report import latest_period, length_of
from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.quoting import Quote, Score, best_quote, counting, quote_from, without_tickers
from citedesk.present.note.writing import NoteWriter
from citedesk.records.documents import PassageTopic
from citedesk.records.evidence import Evidence
from citedesk.records.note import Block, Heading

_FIGURE = r"[$€£¥] ?\d|\d ?(?:%|percent|million|billion)"
_RESULTS = counting(
    r"\b(?:revenues?|sales|earnings|income|loss|margin|eps)\b",
    _FIGURE,
    r"quarter|three months|\bQ[1-4]\b",
    r"due (?:primarily )?to|driven by|reflect",
    r"^\W*(?:total |consolidated |net )*(?:revenues?|sales)\b",
)
_GUIDANCE = counting(
    rf"(?:\bexpects?\b|anticipat|guidance|outlook|forecast).*(?:{_FIGURE})|guidance|outlook",
    _FIGURE,
    r"revenue|sales|earnings|margin|\beps\b",
    r"full[- ]year|next quarter|fiscal",
)
_GUIDANCE_IN_A_STORY = counting(
    r"guidance|outlook|forecast", r"rais|lift|cut|slash|lower|suspend|withdr|affirm"
)
_LEAST_SCORE = 2
_LONGEST_QUARTER = timedelta(days=120)
_NEXT_RESULTS_AFTER = timedelta(days=98)
"""Results that are told this long after a period's end are those of a later period."""


def last_results(note: NoteWriter) -> list[Block]:
    """Return the part under its heading. The section on the financials names the gap if there are no statements."""
    blocks = [*_results(note), *_guidance(note)]
    return [Heading(text=note.words(Phrase("The last results and guidance"))), *blocks] if blocks else []


def _results(note: NoteWriter) -> list[Block]:
    evidence, latest = note.evidence, latest_period(note.evidence)
    blocks: list[Block] = []
    if as_filed := _as_filed(note):
        blocks.append(note.paragraph(*as_filed))
    if quote := _from_documents(evidence, ("results", "call"), _RESULTS):
        blocks.append(note.quotation(quote.source, quote.words))
    told = next((event for event in evidence.events if event.kind == "results" and event.stories), None)
    # A story can misstate a figure, so it is quoted only while there is no statement to go by.
    if told and (latest is None or told.known_at.date() - latest.period_end > _NEXT_RESULTS_AFTER):
        newer = Phrase(
            "Results have been announced that the statements in the store do not hold{source}.",
            source=note.cite(told.ref),
        )
        blocks.append(note.paragraph(newer))
        if quote := best_quote(told.ref, told.lead, _RESULTS):
            blocks.append(note.quotation(quote.source, quote.words))
    return blocks


def _as_filed(note: NoteWriter) -> list[str]:
    latest = latest_period(note.evidence)
    if latest is None or not latest.id.startswith("revenue"):
        return []
    values = {"day": note.day(latest.period_end), "revenue": note.show(latest.id)}
    if length_of(latest) <= _LONGEST_QUARTER:
        sentences = [Phrase("Revenue in the quarter to {day} was {revenue}.", **values)]
    elif latest.id == "revenue_ttm":
        sentences = [Phrase("Revenue in the year to {day} was {revenue}.", **values)]
    else:
        sentences = [Phrase("Revenue in the period to {day} was {revenue}.", **values)]
    facts = note.evidence.facts
    if "eps_diluted" in facts and facts["eps_diluted"].period_end == latest.period_end:
        eps = note.show("eps_diluted", unsigned=True)
        if note.value("eps_diluted") < 0:
            sentences.append(Phrase("The company lost {eps} a share.", eps=eps))
        else:
            sentences.append(Phrase("The company earned {eps} a share.", eps=eps))
    return list(sentences)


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
        if event.kind in ("rating", "analyst_view") or (given_at and event.known_at <= given_at):
            continue
        told = best_quote(event.ref, f"{without_tickers(event.headline)}\n{event.lead}", _GUIDANCE_IN_A_STORY)
        if told and told.score >= _LEAST_SCORE:
            day = note.day(event.session or evidence.as_of)
            blocks.append(note.paragraph(Phrase("The latest news of its guidance is from {day}:", day=day)))
            blocks.append(note.quotation(told.source, told.words))
            break
    if not blocks and _as_filed(note):
        blocks.append(
            note.paragraph(Phrase("No guidance was found in the documents and stories in the store."))
        )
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
