"""This module writes the top of page one: the call beside the plain rule's, and what the reader brought to it."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.sections.missing import page_one_warnings
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.note import Block, Paragraph, Section, Table

_LONGEST_FOCUS = 200


def call_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return the table of the call, with what kind of call it is."""
    cells = {}
    if note.analysis.by_model:
        cells[Phrase("The desk's call")] = _in_plain_words(note, outlook.action)
        cells[Phrase("The plain rule")] = _in_plain_words(note, note.analysis.rule.action)
    else:
        cells[Phrase("The rule's call")] = _in_plain_words(note, outlook.action)
    calls = list(range(len(cells)))
    columns = [note.words(title) for title in cells]
    shown = [*cells.values()]
    titles = {
        "close": note.ledger.figures["close"].label,
        "market_cap": Phrase("Market value"),
        "base_value": Phrase("Base case, mechanical") if outlook.ranges else Phrase("Base-case value"),
    }
    for key, title in titles.items():
        if note.has(key):
            columns.append(note.words(title))
            shown.append(note.show(key))
    blocks: list[Block] = [
        Table(id="call", title="", columns=columns, rows=[note.row(*shown)], prose_columns=calls),
        Paragraph(text=note.text(*_kind_of_call(note)), style="small"),
        *page_one_warnings(note),
    ]
    if focus := note.evidence.focus:
        blocks.append(note.paragraph(_focus(note, focus)))
    return Section(id="call", title=note.words(Phrase("The call")), blocks=blocks, place="page_one")


def position_section(note: NoteWriter) -> Section:
    """Return the user's position, which has no blocks if the evidence has none."""
    sentences = []
    if note.has("position_weight") and note.value("position_weight") == 0:
        sentences.append(Phrase("Your portfolio does not hold it."))
    elif note.has("position_weight"):
        sentences.append(Phrase("It makes up {share} of your portfolio.", share=note.show("position_weight")))
    if note.has("position_gain"):
        change = note.show("position_gain", unsigned=True)
        if note.value("position_gain") >= 0:
            sentences.append(Phrase("The position has gained {change} on its cost.", change=change))
        else:
            sentences.append(Phrase("The position has lost {change} on its cost.", change=change))
    if note.has("horizon"):
        sentences.append(Phrase("Your horizon, in sessions, is {count}.", count=note.show("horizon")))
    blocks: list[Block] = [note.paragraph(*sentences)] if sentences else []
    return Section(id="position", title=note.words(Phrase("Your position")), blocks=blocks, place="page_one")


def _in_plain_words(note: NoteWriter, action: Action | None) -> str:
    call = note.strong(label(action or "no_answer", note.lang))
    if action == "buy":
        return Phrase("{call}: expected to beat the market", call=call)
    if action == "sell":
        return Phrase("{call}: expected to lag the market", call=call)
    return Phrase("{call}: no view either way", call=call) if action else call


def _kind_of_call(note: NoteWriter) -> list[str]:
    analysis = note.analysis
    sentences: list[str] = (
        [] if analysis.by_model else [Phrase("No model was used, so the only call is the rule's.")]
    )
    if analysis.model == "simulated":
        sentences = [
            Phrase("No model was used: this call comes from a simulated desk, which adds noise to the rule.")
        ]
    if analysis.rule.basis == "universe":
        sentences.append(
            Phrase(
                "The rule is a short-horizon ranking of this stock against the others in the universe, and not a "
                "valuation."
            )
        )
    else:
        sentences.append(
            Phrase(
                "The rule is a short-horizon ranking, and not a valuation. With too few others to compare, it "
                "ranks today against this ticker's own past."
            )
        )
    if analysis.stability and analysis.stability.agreement < 1:
        sentences.append(Phrase("The desk was run several times, and not every run reached this call."))
    elif analysis.stability:
        sentences.append(Phrase("The desk was run several times, and every run reached this call."))
    return sentences


def _focus(note: NoteWriter, focus: str) -> str:
    words = note.verbatim(focus, _LONGEST_FOCUS)
    if note.analysis.by_model:
        return Phrase("The desk was asked to focus on “{focus}”.", focus=words)
    return Phrase(
        "The focus, “{focus}”, steers the choice of passages, and not the rule's call.", focus=words
    )
