"""This part of "Risks" names the risks that the last 90 days' adverse events point to."""

import re
from collections.abc import Iterator

from citedesk.i18n import Phrase
from citedesk.present.note.quoting import first_sentence, without_tickers
from citedesk.present.note.sections.guidance import change_of_guidance
from citedesk.present.note.sections.happened import day_of
from citedesk.present.note.sections.named_risk import AUTHORITIES, NamedRisk, is_small_beside_revenue
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.signals.company_names import CompanyNames
from citedesk.signals.phrases import COMPANY
from citedesk.signals.stated_moves import contradicts, stated_move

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
    (Phrase("Safety and operations."), ("incident",), r"."),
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
_PER_POINT_OF_FALL, _OF_AN_AUTHORITY, _SAID_AFRESH = 0.2, 1.0, 1.5


def risks_in_the_news(note: NoteWriter) -> list[NamedRisk]:
    """Return the weightiest event's line for each risk that the news points to."""
    found = [risk for event in note.evidence.events for risk in _risks_of(note, event)]
    best: dict[str, NamedRisk] = {}
    for risk in sorted(found, key=lambda risk: -risk.weight):
        best.setdefault(risk.name, risk)
    return list(best.values())


def _risks_of(note: NoteWriter, event: CompanyEvent) -> Iterator[NamedRisk]:
    headline, day = without_tickers(event.headline), note.day(day_of(event, note.evidence))
    weight = event.importance - _PER_POINT_OF_FALL * min(event.stock_return or 0, 0)
    change = change_of_guidance(event)
    if change == "withdrawn":
        sentence = Phrase(
            "The company withdrew its guidance on {day}, so future profit is harder to judge", day=day
        )
        yield NamedRisk(Phrase("Earnings outlook."), weight + _CLEAR_MOVE, event.ref, sentence)
    elif change == "cut":
        sentence = Phrase("The company cut its guidance on {day}", day=day)
        yield NamedRisk(Phrase("Earnings outlook."), weight, event.ref, sentence)
    if event.kind == "management" and _A_CHIEF_LEAVES.search(headline):
        sentence = Phrase("News of a top executive's departure reached the market on {day}", day=day)
        is_felt = (event.stock_return or 0) <= -_CLEAR_MOVE
        yield NamedRisk(Phrase("Leadership."), weight if is_felt else _LEAST_WEIGHT, event.ref, sentence)
    if not _is_adverse(note, event, headline):
        return
    for name, kinds, words in _THEMES:
        if event.kind in kinds and re.search(words, headline, re.I):
            weight += _OF_AN_AUTHORITY * bool(AUTHORITIES.search(f"{headline} {event.lead}"))
            if quoted := _words_for(event, headline, words):
                weight += _SAID_AFRESH * (quoted != headline)
                sentence = Phrase("{day}: “{words}”", day=day, words=note.verbatim(quoted))
                yield NamedRisk(name, weight, event.ref, sentence)
            return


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


def _words_for(event: CompanyEvent, headline: str, theme: str) -> str:
    """Return the story's first sentence if it names the risk, since the table of events has the headline."""
    opening = first_sentence(event.lead)
    if opening and re.search(theme, opening, re.I) and not stated_move(opening):
        return opening
    return "" if contradicts(headline, event.stock_return) else headline
