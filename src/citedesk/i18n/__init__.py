"""This package holds the message catalogue, which says the product's own words in the reader's language.

English stands in the code as `Phrase("...")` and in templates as `_("...")`. Each other language is one
`.po` file in this folder, which `make messages` brings up to date.
"""

from citedesk.i18n.languages import ENGLISH, label_language, localize_number, month_name
from citedesk.i18n.phrases import (
    Phrase,
    StoredPhrase,
    recognize_phrase,
    restore_phrase,
    store_phrases,
    translate,
)

__all__ = [
    "ENGLISH",
    "Phrase",
    "StoredPhrase",
    "label_language",
    "localize_number",
    "month_name",
    "recognize_phrase",
    "restore_phrase",
    "store_phrases",
    "translate",
]
