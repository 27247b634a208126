"""This module puts a fact's source, which is stored in English, into the reader's language."""

import re

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import label
from citedesk.present.note.exhibit_figures import source_in_words

_WORDINGS = {
    r"mean of (?P<count>\d+) stocks": Phrase("mean of {count} stocks"),
    r"ranked among (?P<count>\d+) stocks": Phrase("ranked among {count} stocks"),
    r"ranked against its own past": Phrase("ranked against its own past"),
    r"the trader's proposal": Phrase("the trader's proposal"),
    r"the desk's (?P<call>buy|sell|hold) of (?P<day>[\d-]+)": Phrase("the desk's {call} of {day}"),
    r"passage (?P<id>\w+) of (?P<file>.+)": Phrase("passage {id} of {file}"),
    r"story (?P<id>\S+)": Phrase("story {id}"),
    r"read by (?P<model>.+)": Phrase("read by {model}"),
    r"calculated as (?P<formula>.+)": Phrase("calculated as {formula}"),
    r"for (?P<period>.+)": Phrase("for {period}"),
    r"(?P<file>.+) \(adjusted\)": Phrase("{file} (adjusted)"),
    r"with (?P<file>\S+)": Phrase("with {file}"),
}


def source_name(source: str, lang: str) -> str:
    """Return a source in this language. The names of files, filings and models stay as they are."""
    return ", ".join(source_part(part, lang) for part in source_in_words(source, lang).split(", "))


def source_part(part: str, lang: str) -> str:
    """Return one of a source's parts, which commas set apart, in this language."""
    for pattern, wording in _WORDINGS.items():
        if found := re.fullmatch(pattern, part):
            values = found.groupdict()
            if "call" in values:
                values["call"] = label(values["call"], lang).lower()
            return translate(wording, lang).format(**values)
    return part
