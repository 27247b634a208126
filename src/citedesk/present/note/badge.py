"""This module words the call that heads a research note, in every format."""

from typing import NamedTuple

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import label
from citedesk.records.note import ResearchNote


class Badge(NamedTuple):
    """The style is the call's action, or `tentative` for a call that is to be drawn small and with no colour."""

    text: str
    style: str


def badge_of(note: ResearchNote, lang: str | None = None) -> Badge:
    """Return a note's badge. `lang` is the reader's, if it is not the note's."""
    lang = lang or note.lang
    call = label(note.action, lang)
    if note.on_prices_alone:
        return Badge(translate(Phrase("{call}, on prices alone", call=call), lang), "tentative")
    return Badge(call, note.action)
