"""`make messages` runs this module, which brings each catalogue up to date with the code and the templates.

A language code given as an argument starts a catalogue for that language.
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from citedesk.i18n.languages import CATALOG_FOLDER, translated_languages

_EXTRACTORS = [
    ("**.py", "python"),
    ("**.html", "jinja2.ext:babel_extract"),
    ("**.md", "jinja2.ext:babel_extract"),
]
_OPTIONS = {"**.html": {"silent": "false"}, "**.md": {"silent": "false"}}
"""Jinja's extractor would otherwise pass over a template that it cannot parse."""
_KEYWORDS = {
    **DEFAULT_KEYWORDS,
    "Phrase": DEFAULT_KEYWORDS["gettext"],
    "plural": DEFAULT_KEYWORDS["ngettext"],
    "in_context": DEFAULT_KEYWORDS["pgettext"],
}


def source_messages(package: Path = CATALOG_FOLDER.parent) -> Catalog:
    """Return every message in the package's code and templates."""
    catalog = Catalog()
    for _file, _line, message, _comments, context in extract_from_dir(
        package, _EXTRACTORS, _OPTIONS, _KEYWORDS
    ):
        catalog.add(message, context=context)
    return catalog


def update_catalog(path: Path, source: Catalog) -> list[str]:
    """Add the new messages to a catalogue, drop those no longer used, and return those left to translate."""
    if path.exists():
        with path.open("rb") as file:
            catalog = read_po(file)
    else:
        catalog = Catalog(locale=path.stem, project="citedesk", header_comment="", fuzzy=False)
    catalog.update(source, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalog:
        message.flags.discard("python-format")  # Babel takes the "% a" of "5% a year" for a placeholder
    with path.open("wb") as file:
        write_po(file, catalog, width=0, sort_output=True, ignore_obsolete=True)
    return [str(message.id) for message in catalog if not any(message.string or ())]


if __name__ == "__main__":
    messages = source_messages()
    for language in sorted({*translated_languages(), *sys.argv[1:]}):
        for english in update_catalog(CATALOG_FOLDER / f"{language}.po", messages):
            print(f"{language}.po needs a translation of: {english}")
