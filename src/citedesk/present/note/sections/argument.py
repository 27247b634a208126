"""This module writes page one's argument: the thesis, the reasons and the case against, by a model or by code."""

from citedesk.i18n import Phrase
from citedesk.present.note.sections.reasons import reasons_of_code
from citedesk.present.note.sections.thesis import thesis_of_code
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.note import Block, Paragraph, Section
from citedesk.records.runs import Note


def thesis_section(note: NoteWriter) -> Section:
    """Return the manager's thesis. Without one, code says what the evidence shows."""
    manager = note.said_by("manager")
    blocks: list[Block]
    if manager and manager.thesis:
        blocks = [note.paragraph(note.point(point)) for point in manager.thesis]
    elif manager:
        if "thesis" in manager.withdrawn:
            missing = Phrase(
                "The fund manager's thesis did not pass the checks. Code wrote this summary instead."
            )
        else:
            missing = Phrase("The fund manager gave no thesis. Code wrote this summary instead.")
        blocks = [Paragraph(text=note.text(missing), style="warning"), *thesis_of_code(note)]
    else:
        blocks = thesis_of_code(note)
    return _section(note, "thesis", Phrase("Thesis"), blocks)


def reason_sections(note: NoteWriter, action: Action) -> list[Section]:
    """Return the reasons and the case against. Code's are about the stock, since the rule weighs none of them."""
    if manager := note.said_by("manager"):
        return _of_the_manager(note, manager)
    favourable, unfavourable = reasons_of_code(note)
    sides = [(Phrase("In its favour"), favourable), (Phrase("Against it"), unfavourable)]
    if action == "sell":
        sides.reverse()
    return [
        _section(note, key, title, [note.bullets(items)] if items else [])
        for key, (title, items) in zip(("reasons", "against"), sides, strict=True)
    ]


def _of_the_manager(note: NoteWriter, manager: Note) -> list[Section]:
    parts = [
        (
            "reasons",
            Phrase("Reasons"),
            manager.points,
            Phrase("The fund manager gave no reasons that passed the checks."),
        ),
        (
            "against",
            Phrase("The case against"),
            manager.against,
            Phrase("The fund manager gave no case against the call that passed the checks."),
        ),
    ]
    return [
        _section(note, key, title, [note.bullets(map(note.point, points)) if points else note.gap(missing)])
        for key, title, points, missing in parts
    ]


def _section(note: NoteWriter, key: str, title: str, blocks: list[Block]) -> Section:
    return Section(id=key, title=note.words(title), blocks=blocks, place="page_one")
