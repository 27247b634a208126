"""This module finds a language's catalogue, month names and number separators.

Babel is imported only where it is needed, so that commands in English start quickly.
"""

import io
import re
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import GNUTranslations

ENGLISH = "en"
CATALOG_FOLDER = Path(__file__).parent
_CODES_BY_NAME = {"spanish": "es", "español": "es"}


@cache
def translated_languages() -> list[str]:
    """Return the codes of the languages that have a catalogue."""
    return sorted(path.stem for path in CATALOG_FOLDER.glob("*.po"))


@lru_cache(maxsize=256)
def label_language(lang: str) -> str:
    """Return the language of labels and numbers: `es` for `es-MX`, and English for one with no catalogue."""
    first_word = re.split(r"[\W\d_]", lang.lower(), maxsplit=1)[0]
    code = _CODES_BY_NAME.get(first_word, first_word)
    return code if code in translated_languages() else ENGLISH


@cache
def translations(language: str) -> "GNUTranslations":
    """Return a language's catalogue. It is compiled in memory, so no compiled file can fall out of date."""
    from gettext import GNUTranslations

    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (CATALOG_FOLDER / f"{language}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return GNUTranslations(compiled)


def month_name(day: date, lang: str) -> str:
    """Return the full name of the day's month."""
    return _month_name(day.month, label_language(lang))


@cache
def _month_name(month: int, language: str) -> str:
    """A research note dates hundreds of figures, and Babel is slow to look a name up."""
    from babel import Locale

    return str(Locale.parse(language).months["format"]["wide"][month])


def localize_number(number: str, lang: str) -> str:
    """Give a number in English notation the language's separators: `1,234.5` is `1.234,5` in Spanish."""
    language = label_language(lang)
    return number if language == ENGLISH else number.translate(_separators(language))


@cache
def _separators(language: str) -> dict[int, str]:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return str.maketrans({",": get_group_symbol(language), ".": get_decimal_symbol(language)})
