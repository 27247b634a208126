"""This part of "Risks" names the risks that the last 90 days' adverse events point to."""

import re
from collections.abc import Iterator

from citedesk.evidence.price_path import move_ids
from citedesk.i18n import Phrase
from citedesk.present.note.excerpts import split_sentences
from citedesk.present.note.quoting import without_tickers
from citedesk.present.note.sections.guidance import change_of_guidance
from citedesk.present.note.sections.happened import day_of
from citedesk.present.note.sections.named_risk import AUTHORITIES, NamedRisk, is_small_beside_revenue
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.phrases import COMPANY
from citedesk.signals.stated_moves import contradicts

_OF_THE_LAW = ("legal", "regulatory", "distress")
_THEMES: tuple[tuple[Phrase, tuple[str, ...], str], ...] = (
    (Phrase("Tariffs."), ("policy", "regulatory", "guidance", "price_move"), r"tariff|arancel|trade war"),
    (Phrase("Investigation."), _OF_THE_LAW, r"\bprobe|investiga|subpoena|inquiry|\braid|\bindict"),
    (
        Phrase("Litigation."),
        _OF_THE_LAW,
        r"\b(?:sue[sd]|(?:law)?suits?|judge|jury|verdict|ruling|court|fined|class action|prosecution"
        r"|demandad[ao]|condena)",
    ),
    (
        Phrase("Regulation."),
        ("regulatory", "policy"),
        r"\b(?:bans?|banned|caps?|curbs?|restrict\w*|rejects?|blocks?|revokes?|sanction\w*|warning letter|crackdown)\b",
    ),
    (Phrase("Solvency and accounts."), ("distress",), r"."),
    (
        Phrase("Safety and operations."),
        ("incident",),
        r"\b(?:crash|recall|fire\b|explo[sd]|blast|outage|ground(?:s|ed|ing)|spill|leak|derail|accident|contamina"
        r"|injur|kill|death|safety|defect|halt|shut|strike|incendio|retira)"
        r"|\b(?:cyber ?attack|ciberataque|hack|breach|ransomware)\w*(?:$|[,:;.]| (?:at|on|of|in|that|\w+(?:s|ed))\b)",
    ),
)
"""Each has a name, the kinds of event that can point to it, and the words that the headline must have."""
_IN_ITS_FAVOUR = re.compile(
    r"\b(?:wins?|won|defeats|beats|clears?|cleared|approv\w*|nod|dismiss\w*|pauses|reverses|lifts|relief|exempt\w*|favou?r\w*|settles"
    r"|(?:drops|ends|closes) (?:\S+ ){0,3}(?:probe|case|(?:law)?suit|investigation))\b",
    re.I,
)
_A_CHIEF_LEAVES = re.compile(
    r"\b(?:ceo|cfo|chief \w+)\b.*\b(?:steps? down|resign|quits?|exit|ousted|fired|depart)|\b(?:ousts|fires)\b",
    re.I,
)
_CLEAR_MOVE = 3.0
_LEAST_WEIGHT = 5.5
_PER_POINT_OF_FALL, _OF_AN_AUTHORITY = 0.2, 1.0


def risks_in_the_news(note: NoteWriter) -> list[NamedRisk]:
    """Return the weightiest event's line for each risk that the news points to. No event is listed twice."""
    found = [risk for event in note.evidence.events for risk in _risks_of(note, event)]
    best: dict[str, NamedRisk] = {}
    for risk in sorted(found, key=lambda risk: -risk.weight):
        if all(risk.source != other.source for other in best.values()):
            best.setdefault(risk.name, risk)
    return list(best.values())


def _risks_of(note: NoteWriter, event: CompanyEvent) -> Iterator[NamedRisk]:
    """A headline loses any sentence that reports another move than its session's."""
    whole = without_tickers(event.headline)
    headline = whole
    if contradicts(whole, event.stock_return):
        kept = (part for part in split_sentences(whole) if not contradicts(part, event.stock_return))
        headline = max(kept, key=len, default="").strip()
    if not headline:
        return
    for name, weight in _names_and_weights(note, event, headline):
        yield NamedRisk(name, weight, event.ref, _dated(note, event, headline))


def _names_and_weights(
    note: NoteWriter, event: CompanyEvent, headline: str
) -> Iterator[tuple[Phrase, float]]:
    weight = event.importance - _PER_POINT_OF_FALL * min(event.stock_return or 0, 0)
    change = change_of_guidance(event)
    if change == "withdrawn":
        yield Phrase("Earnings outlook."), weight + _CLEAR_MOVE
    elif change == "cut":
        yield Phrase("Earnings outlook."), weight
    if event.kind == "management" and _A_CHIEF_LEAVES.search(headline):
        is_felt = (event.stock_return or 0) <= -_CLEAR_MOVE
        yield Phrase("Leadership."), weight if is_felt else _LEAST_WEIGHT
    if not _is_adverse(note, event, headline):
        return
    for name, kinds, words in _THEMES:
        if event.kind in kinds and re.search(words, headline, re.I):
            yield name, weight + _OF_AN_AUTHORITY * bool(AUTHORITIES.search(f"{headline} {event.lead}"))
            return


def _dated(note: NoteWriter, event: CompanyEvent, headline: str) -> str:
    """Quote a headline after its day and, if that is known, the stock's move in that session."""
    values = {"day": note.day(day_of(event, note.evidence)), "words": note.verbatim(headline)}
    if event.session is None or not note.has(move := move_ids(event.session)[0]):
        return Phrase("{day}: “{words}”", **values)
    values["move"] = note.show(move, unsigned=True)
    if note.value(move) < 0:
        return Phrase("{day}, when the stock fell {move}: “{words}”", **values)
    return Phrase("{day}, when the stock rose {move}: “{words}”", **values)


def _is_adverse(note: NoteWriter, event: CompanyEvent, headline: str) -> bool:
    """A case that the company brings or wins is not adverse, and nor is news on which the price clearly rose."""
    if _IN_ITS_FAVOUR.search(headline) or (event.stock_return or 0) >= _CLEAR_MOVE:
        return False
    plaintiff, *sues = re.split(r" [Ss]ues ", headline)
    if sues and COMPANY in CompanyNames([note.evidence.ticker], [note.evidence.name or ""], []).marked(
        plaintiff
    ):
        return False
    return not is_small_beside_revenue(note, headline)
