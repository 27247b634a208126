"""This part of "Risks" quotes the filings: what is new in the risk factors, live lawsuits, and strain on cash."""

import re
import shlex
from datetime import date

from citedesk.i18n import Phrase
from citedesk.present.note.history import has_gap
from citedesk.present.note.quoting import Quote, best_quote, counting, quote_from, sums_in
from citedesk.present.note.sections.named_risk import AUTHORITIES, NamedRisk, is_small_beside_revenue
from citedesk.present.note.writing import NoteWriter
from citedesk.records.documents import Passage, RiskChange
from citedesk.records.note import Block
from citedesk.text.periods import MONTHS

_MOST_CHANGES, _LONGEST_TITLE, _LONGEST_NAME = 2, 220, 60
_NEW_RISK, _LAWSUIT, _STRAIN = 9.0, 9.5, 15.0
"""These are weights, on the scale of an event's importance."""
_AMOUNT = r"[$€£¥] ?\d|\d ?%"
_CONCRETE = counting(
    r"\w", _AMOUNT, r"\b20\d\d\b", r"\b(?:tariffs?|fine[sd]?|ban|lawsuits?|imposed|announced)\b"
)
_AT_STAKE = counting(
    r"lawsuit|complaint|class action|investigation|\bcourts?\b|jury|subpoena|\bfines?\b|plaintiff"
    r"|prosecut|settle|trial",
    r"billion|\d ?%",
    AUTHORITIES.pattern,
    r"may impose|up to|seeks|awarded|reserve|accru|scheduled",
)
_OVER_AND_DONE = re.compile(r"\brevers(?:ed|al)\b|one-time|income tax|\bannulled\b", re.I)
_UNEXPLAINED = re.compile(r"\b[Tt]he (?:Commission|Department|Agency|Committee|Order|Decision)\b(?! of)")
_SUM_WITH_NO_SCALE = re.compile(r"[$€£] ?\d{1,3}(?:\.\d+)?(?![\d,.]*\d| ?[mb]illion| per)")
"""Some filings give every sum in millions, and say so only once."""
_MONTH_AND_YEAR = re.compile(r"(?:\b([A-Z][a-z]+) (?:\d{1,2}, )?)?\b(20\d\d)\b")
_GENERAL_HEADING = re.compile(
    r"legal proceedings|contingenc|general|other|commitments|^note|^item|^litigation$", re.I
)
_STRAINED = counting(
    r"going concern|substantial doubt|not in compliance|covenant (?:breach|violation)"
    r"|\bdowngraded\b|may not be sufficient"
)


def risks_in_the_filings(note: NoteWriter) -> list[NamedRisk]:
    """Return what the filings add to the risk factors, and what they say of lawsuits and of strain on cash."""
    return [*_added(note), *_lawsuit(note), *_strain(note)]


def about_the_risk_factors(note: NoteWriter) -> list[Block]:
    """Say that a risk factor was dropped, or that none was added, or why that is not known."""
    found = note.evidence.risk_changes
    if has_gap(note, "not_a_company"):
        return []
    command = f"citedesk fetch {shlex.quote(note.evidence.ticker)} --kinds filings"
    if found is None:
        missing = Phrase(
            "No recent annual or quarterly report was available, so its risk factors are not covered."
        )
        return [note.gap(missing, command)]
    filed = next((one.day for one in note.evidence.passages if one.document == found.document), None)
    day = note.day(filed or found.known_at.date())
    if not found.compared_with:
        missing = Phrase(
            "What is new in the risk factors is not known: the report of {day} could not be compared with an "
            "earlier annual one.",
            day=day,
        )
        return [note.gap(missing, command)]
    sentences = []
    if all(change.change == "dropped" for change in found.changes):
        sentences.append(
            Phrase("The report of {day} adds nothing of substance to the risk factors.", day=day)
        )
    if dropped := next((one for one in _changes(note) if one.change == "dropped" and one.heading), None):
        risk, source = note.verbatim(dropped.heading or "", _LONGEST_TITLE), note.cite(dropped.passage_id)
        sentences.append(
            Phrase("The report no longer lists this risk: “{risk}”{source}", risk=risk, source=source)
        )
    return [note.paragraph(*sentences)] if sentences else []


def _changes(note: NoteWriter) -> list[RiskChange]:
    found, citable = note.evidence.risk_changes, {passage.id for passage in note.evidence.passages}
    return [change for change in found.changes if change.passage_id in citable] if found else []


def _added(note: NoteWriter) -> list[NamedRisk]:
    """Quote the most substantial change to each of the first few risks."""
    passages = {passage.id: passage for passage in note.evidence.passages}
    by_risk: dict[str, NamedRisk] = {}
    for change in _changes(note):
        own = [sentence for sentence in change.sentences if sentence != change.heading] or change.sentences
        if change.change != "dropped" and (quote := best_quote(change.passage_id, "\n".join(own), _CONCRETE)):
            name = (
                Phrase("A new risk factor.")
                if change.change == "new"
                else Phrase("Added to the risk factors.")
            )
            if "tariff" in quote.words.lower():
                name = Phrase("Tariffs, new in the risk factors.")
            risk = _quoted(note, name, _NEW_RISK - len(by_risk), passages[change.passage_id], quote)
            by_risk.setdefault(change.heading or change.passage_id, risk)
    return list(by_risk.values())[:_MOST_CHANGES]


def _lawsuit(note: NoteWriter) -> list[NamedRisk]:
    """Quote the case with the most at stake, under its own heading if it has one."""
    passages = {one.id: one for one in note.evidence.passages if one.topic == "legal"}
    quotes = [
        quote_from(passage, lambda sentence: _live_case(note, sentence)) for passage in passages.values()
    ]
    quote = max(filter(None, quotes), key=lambda quote: quote.score, default=None)
    if quote is None:
        return []
    heading = passages[quote.source].heading or ""
    name = Phrase("Legal proceedings.")
    if 0 < len(heading) <= _LONGEST_NAME and not _GENERAL_HEADING.search(heading):
        name = Phrase("Litigation: “{matter}”.", matter=note.verbatim(heading))
    return [_quoted(note, name, _LAWSUIT, passages[quote.source], quote)]


def _strain(note: NoteWriter) -> list[NamedRisk]:
    for passage in note.evidence.passages:
        if passage.topic == "liquidity" and (quote := quote_from(passage, _STRAINED)):
            return [_quoted(note, Phrase("Liquidity."), _STRAIN, passage, quote)]
    return []


def _live_case(note: NoteWriter, sentence: str) -> float:
    """Score a sentence on a lawsuit. It must stand alone, be current, and name a large sum or an authority."""
    if any(sign.search(sentence) for sign in (_OVER_AND_DONE, _UNEXPLAINED, _SUM_WITH_NO_SCALE)):
        return 0
    has_large_sum = bool(sums_in(sentence)) and not is_small_beside_revenue(note, sentence)
    is_an_authoritys_step = AUTHORITIES.search(sentence) and _MONTH_AND_YEAR.search(sentence)
    if _is_stale(sentence, note.evidence.as_of) or not (has_large_sum or is_an_authoritys_step):
        return 0
    return _AT_STAKE(sentence)


def _is_stale(sentence: str, today: date) -> bool:
    """Say whether a sentence has dates, and all are from over a year ago."""
    months = [(int(year), MONTHS.get(month.lower(), 12)) for month, year in _MONTH_AND_YEAR.findall(sentence)]
    return bool(months) and max(months) < (today.year - 1, today.month)


def _quoted(note: NoteWriter, name: str, weight: float, passage: Passage, quote: Quote) -> NamedRisk:
    day = note.day(passage.day or passage.known_at.date())
    sentence = Phrase("The filing of {day} says: “{words}”", day=day, words=note.verbatim(quote.words))
    return NamedRisk(name, weight, quote.source, sentence)
