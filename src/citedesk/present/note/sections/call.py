"""This module writes the top of page one: the call, the rule's cross-check, and what the reader brought to it."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.history import has_gap
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.sections.missing import page_one_warnings
from citedesk.present.note.sections.rule import SIGNALS, is_price_signal
from citedesk.present.note.sections.saved_rule import saved_rule_on_page_one
from citedesk.present.note.sections.scenarios import why_there_are_no_values
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.note import Block, Paragraph, Section, Table

_LONGEST_FOCUS = 200


def call_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return the table of the one call, with what kind of call it is and the rule's cross-check."""
    kind, call = _the_call(note, outlook.action)
    columns, shown = [note.words(kind)], [call]
    titles = {"close": note.ledger.figures["close"].label, "market_cap": Phrase("Market value")}
    if not outlook.ranges:  # a mechanical value would be read as a target
        titles["base_value"] = Phrase("Base-case value")
    for key, title in titles.items():
        if note.has(key):
            columns.append(note.words(title))
            shown.append(note.show(key))
    blocks: list[Block] = [
        Table(id="call", title="", columns=columns, rows=[note.row(*shown)]),
        Paragraph(
            text=note.text(*_kind_of_call(note), why_there_are_no_values(note, outlook)), style="small"
        ),
        *saved_rule_on_page_one(note),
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


def _the_call(note: NoteWriter, action: Action) -> tuple[str, str]:
    """Return whose call it is, and the call in plain words. With nothing to compare, no market is spoken of."""
    if is_price_signal(note):
        return Phrase("Price signal"), Phrase(
            "{call}, against its own past", call=note.strong(SIGNALS[action])
        )
    call, by_model = note.strong(label(action, note.lang)), note.analysis.by_model
    whose = Phrase("The desk's call") if by_model else Phrase("The rule's call")
    if action == "hold" and by_model:
        return whose, Phrase("{call}: neither add nor sell", call=call)
    if action == "hold":
        return whose, Phrase("{call}: no clear signal", call=call)
    if note.analysis.rule.basis == "own_history" and not by_model:
        return whose, Phrase("{call}, against its own past", call=call)
    if by_model and has_gap(note, "no_market", "no_benchmark"):
        return whose, call
    if action == "buy":
        return whose, Phrase("{call}: expected to beat the market", call=call)
    return whose, Phrase("{call}: expected to lag the market", call=call)


def _about_the_rule(note: NoteWriter) -> list[str]:
    analysis = note.analysis
    if analysis.by_model:
        answer = note.strong(label(analysis.rule.action or "no_answer", note.lang))
        return [
            Phrase(
                "Quantitative cross-check: {answer}. That is a fixed rule's ranking for about a week ahead, and no "
                "valuation.",
                answer=answer,
            )
        ]
    if is_price_signal(note):
        return [
            Phrase(
                "This note rests on prices alone. The signal looks about a week ahead, and is no valuation."
            )
        ]
    if analysis.model == "simulated":
        return [
            Phrase("No model was used: this call comes from a simulated desk, which adds noise to the rule.")
        ]
    return [
        Phrase(
            "No AI model was used, so the only call is the rule's: a ranking for about a week ahead, and no valuation."
        )
    ]


def _kind_of_call(note: NoteWriter) -> list[str]:
    analysis, sentences = note.analysis, _about_the_rule(note)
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
