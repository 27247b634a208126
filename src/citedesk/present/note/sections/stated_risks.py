"""This part of "Risks" quotes the filings: what is new in the risk factors, or else lawsuits and liquidity."""

import re
import shlex
from datetime import date

from citedesk.i18n import Phrase
from citedesk.present.note.quoting import Score, best_quote, counting, quote_from
from citedesk.present.note.writing import NoteWriter
from citedesk.records.documents import Passage, RiskChange
from citedesk.records.note import Block

_MOST_CHANGES, _LONGEST_TITLE = 3, 220
_AMOUNT = r"[$€£¥] ?\d|\d ?%"
_CONCRETE = counting(
    r"\w", _AMOUNT, r"\b20\d\d\b", r"\b(?:tariffs?|fine[sd]?|ban|lawsuits?|imposed|announced)\b"
)
_LEGAL = counting(
    r"lawsuit|complaint|class action|investigation|court|jury|subpoena|fine|plaintiff|prosecut|settle",
    _AMOUNT,
    r"billion|criminal|antitrust",
    r"alleg|opened|filed|seeks|reached|ruled",
)
_STRAINED = counting(
    r"going concern|substantial doubt|not in compliance|covenant (?:breach|violation)"
    r"|downgrade|may not be (?:able|sufficient)"
)


def stated_risks(note: NoteWriter) -> list[Block]:
    """Return what is new in the risk factors or, failing that, what the filings say of lawsuits and of cash."""
    evidence, found = note.evidence, note.evidence.risk_changes
    if any(gap.code == "not_a_company" for gap in evidence.gaps):
        return []
    command = f"citedesk fetch {shlex.quote(evidence.ticker)} --kinds filings"
    if found is None:
        missing = Phrase(
            "The store has no recent annual or quarterly report, so its risk factors are not covered."
        )
        return [*_legal_and_liquidity(note), note.gap(missing, command)]
    filed = next((one.day for one in evidence.passages if one.document == found.document), None)
    day = note.day(filed or found.known_at.date())
    if not found.compared_with:
        missing = Phrase(
            "What is new in the risk factors is not known: the report of {day} could not be compared with an "
            "earlier annual one.",
            day=day,
        )
        return [*_legal_and_liquidity(note), note.gap(missing, command)]
    citable = {passage.id for passage in evidence.passages}
    changes = [change for change in found.changes if change.passage_id in citable]
    if added := _added(note, changes):
        opening = Phrase(
            "The report of {day} says this in its risk factors, which earlier ones did not.", day=day
        )
        return [note.paragraph(opening), *added, *_dropped(note, changes)]
    nothing = Phrase("The report of {day} adds nothing of substance to the risk factors.", day=day)
    return [note.paragraph(nothing), *_dropped(note, changes), *_legal_and_liquidity(note)]


def _added(note: NoteWriter, changes: list[RiskChange]) -> list[Block]:
    """Quote the most substantial change to each of the first few risks."""
    by_risk: dict[str, RiskChange] = {}
    for change in changes:
        if change.change != "dropped":
            by_risk.setdefault(change.heading or change.passage_id, change)
    return [block for change in list(by_risk.values())[:_MOST_CHANGES] for block in _change(note, change)]


def _dropped(note: NoteWriter, changes: list[RiskChange]) -> list[Block]:
    for change in changes:
        if change.change == "dropped" and change.heading:
            sentence = Phrase(
                "The report no longer lists this risk: “{risk}”{source}",
                risk=note.verbatim(change.heading, _LONGEST_TITLE),
                source=note.cite(change.passage_id),
            )
            return [note.paragraph(sentence)]
    return []


def _change(note: NoteWriter, change: RiskChange) -> list[Block]:
    own = [sentence for sentence in change.sentences if sentence != change.heading] or change.sentences
    quote = best_quote(change.passage_id, "\n".join(own), _CONCRETE)
    if quote is None:
        return []
    lead = Phrase("New risk.") if change.change == "new" else Phrase("Added to a known risk.")
    title = (
        note.verbatim(change.heading, _LONGEST_TITLE) if change.heading and change.heading not in own else ""
    )
    return [note.paragraph(note.strong(lead), title), note.quotation(quote.source, quote.words)]


def _legal_and_liquidity(note: NoteWriter) -> list[Block]:
    """Quote the filings on a lawsuit, and on liquidity if they show strain. A routine assurance is no risk."""
    blocks: list[Block] = []
    topics: dict[str, tuple[Phrase, Score]] = {
        "liquidity": (Phrase("Liquidity."), _STRAINED),
        "legal": (Phrase("Legal proceedings."), lambda sentence: _live_case(sentence, note.evidence.as_of)),
    }
    for topic, (lead, score) in topics.items():
        passages = {one.id: one for one in note.evidence.passages if one.topic == topic}
        quotes = filter(None, (quote_from(passage, score) for passage in passages.values()))
        if quote := max(quotes, key=lambda quote: quote.score, default=None):
            blocks.append(note.paragraph(note.strong(lead), _from_where(note, passages[quote.source])))
            blocks.append(note.quotation(quote.source, quote.words))
    return blocks


def _live_case(sentence: str, today: date) -> float:
    """Score a sentence on a lawsuit. One with neither a recent date nor an amount is of no use."""
    years = [int(year) for year in re.findall(r"\b20\d\d\b", sentence)]
    is_recent = max(years, default=0) >= today.year - 1
    return _LEGAL(sentence) if is_recent or re.search(_AMOUNT, sentence) else 0


def _from_where(note: NoteWriter, passage: Passage) -> str:
    return Phrase("The filing of {day} says:", day=note.day(passage.day or passage.known_at.date()))
