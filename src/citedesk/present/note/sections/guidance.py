"""This part of "What happened" gives the company's guidance, and what it has lately done to it."""

import re
from typing import Literal

from citedesk.catalog import CATALOG
from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.quoting import FIGURE, best_quote, counting, quote_of_the_period, without_tickers
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.note import Block

Change = Literal["withdrawn", "cut", "raised", "kept"]

_IN_A_FILING = counting(
    rf"(?:\bexpects?\b|anticipat|guidance|outlook|forecast).*(?:{FIGURE})|(?<!draft )guidance|outlook",
    FIGURE,
    r"revenue|sales|earnings|margin|\beps\b",
    r"full[- ]year|next quarter|fiscal",
)
_WITH_FIGURES = counting(
    rf"^(?!.*\banalysts?\b).*(?:\bexpects\b|\bsees\b|guidance|outlook|forecast).*(?:{FIGURE})", r"\bfrom\b"
)
_VERBS: dict[Change, str] = {
    "withdrawn": "suspend|withdr|pull|scrap",
    "cut": "cut|slash|lower|trim",
    "raised": "rais|lift|boost",
    "kept": "(?:re)?affirm|maintain|reiterat",
}
_OF_GUIDANCE = (
    r"\w*(?: (?!on |as |after |to |amid |draft |its? own )\S+){0,4} (?:guidance|outlook|forecast)\b"
)
_OF_OTHERS = re.compile(
    r"\b(?:analysts?|ratings?|price target|moody|fitch|(?:draft|fda|cms|irs|regulatory) guidance)\b"
    r"|\b(?:oil|gdp|market|industry|demand|price|economic) (?:outlook|forecast)",
    re.I,
)
"""An analyst's forecast, a regulator's guidance and a view of a market are not the company's guidance."""
_MOST_CHANGES = 2


def guidance(note: NoteWriter) -> list[Block]:
    """Return the guidance that is in force, from the documents and then from later stories that no analyst retells."""
    evidence = note.evidence
    blocks: list[Block] = []
    if stated := [key for key in evidence.facts if key.endswith("_guidance") and key in CATALOG]:
        blocks.append(note.bullets(_guided(note, key) for key in stated))
    own = quote_of_the_period(evidence, ("outlook",), _IN_A_FILING)
    given_at = next((one.known_at for one in evidence.passages if own and one.id == own.source), None)
    if own:
        blocks += [
            note.paragraph(Phrase("On the outlook, the company said:")),
            note.quotation(own.source, own.words),
        ]
    analyst = note.said_by("news")
    explained = {key for point in analyst.points for key in point.cites} if analyst else set()
    changed = []
    for event in evidence.events:
        if given_at and event.known_at <= given_at:
            break
        if event.ref not in explained and (change := change_of_guidance(event)):
            changed.append((event, change))
        if event.kind == "results":  # results replace the guidance that came before them
            break
    if changed:
        blocks.append(note.paragraph(*(_told(note, *one) for one in reversed(changed[:_MOST_CHANGES]))))
    return blocks


def change_of_guidance(event: CompanyEvent) -> Change | None:
    """Return what an event says that the company did to its own guidance."""
    for text in (without_tickers(event.headline), event.lead):
        for change, verbs in _VERBS.items():
            if re.search(rf"\b(?:{verbs}){_OF_GUIDANCE}", text, re.I) and not _OF_OTHERS.search(text):
                return change if event.kind in ("results", "guidance", "management", "distress") else None
    return None


def _told(note: NoteWriter, event: CompanyEvent, change: Change) -> str:
    """Say what was done and when, with the story's figures if it has any."""
    day = note.day(event.session or note.evidence.as_of)
    news = {
        "withdrawn": Phrase("Guidance was withdrawn on {day}", day=day),
        "cut": Phrase("Guidance was cut on {day}", day=day),
        "raised": Phrase("Guidance was raised on {day}", day=day),
        "kept": Phrase("Guidance was confirmed on {day}", day=day),
    }[change]
    quote = best_quote(event.ref, event.lead, _WITH_FIGURES)
    if quote is None:
        return Phrase("{news}{source}.", news=news, source=note.cite(event.ref))
    return Phrase(
        "{news}: “{words}”{source}", news=news, words=note.verbatim(quote.words), source=note.cite(event.ref)
    )


def _guided(note: NoteWriter, key: str) -> str:
    fact, name = note.evidence.facts[key], CATALOG[key].name
    if fact.span:
        name = Phrase("{name} ({span})", name=name, span=label(fact.span, note.lang))
    if note.has(f"{key}_high"):
        return Phrase(
            "{name}: {low} to {high}.", name=name, low=note.show(key), high=note.show(f"{key}_high")
        )
    return Phrase("{name}: {figure}.", name=name, figure=note.show(key))
