"""A phrase is English text that remembers its message id and its values, so that it can be translated later."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from citedesk.i18n.languages import ENGLISH, label_language, localize_number, translations


@dataclass(frozen=True)
class StoredPhrase:
    """A record keeps this beside an English sentence, so that the sentence can be shown in another language."""

    id: str
    """This is the English text with its placeholders, which is the key in the catalogue."""
    values: dict[str, "str | int | float | StoredPhrase"] = field(default_factory=dict)
    """These fill the placeholders."""
    plural: str | None = None
    """This is the English plural, if the wording depends on the value `count`."""
    context: str | None = None
    """This tells apart phrases that are the same in English and differ in another language."""


class Phrase(str):
    """A phrase is an ordinary English string, which `translate` can also give in another language.

    Placeholders are those of `str.format`: `Phrase("It nets {net:.1f}%.", net=2.5)`. In a translation,
    numbers take the language's separators, values that are phrases are translated, and other text stays.
    A phrase with no values is not formatted. String operations return plain English, so use `Phrase.joined`.
    """

    stored: StoredPhrase

    def __new__(cls, english: str, /, **values: object) -> "Phrase":
        return cls.from_stored(StoredPhrase(english, _storable(values)))

    @classmethod
    def plural(cls, one: str, many: str, count: int, /, **values: object) -> "Phrase":
        """Return a phrase whose wording depends on a number, which fills the placeholder `count`."""
        return cls.from_stored(StoredPhrase(one, _storable({"count": count, **values}), plural=many))

    @classmethod
    def in_context(cls, context: str, english: str, /, **values: object) -> "Phrase":
        """Return a phrase whose English has several meanings, such as "Close". The context says which."""
        return cls.from_stored(StoredPhrase(english, _storable(values), context=context))

    @classmethod
    def number(cls, value: float, format_spec: str) -> "Phrase":
        """Return a number by itself, such as a table's cell."""
        return cls.from_stored(StoredPhrase("{number:" + format_spec + "}", {"number": value}))

    @classmethod
    def joined(cls, separator: str, parts: Iterable[str]) -> "Phrase":
        """Return the parts one after another. Each is translated by itself."""
        values: dict[str, object] = {f"part{place}": part for place, part in enumerate(parts)}
        layout = separator.join("{" + name + "}" for name in values)
        return cls.from_stored(StoredPhrase(layout, _storable(values)))

    @classmethod
    def from_stored(cls, stored: StoredPhrase) -> "Phrase":
        """Return the phrase that was stored."""
        phrase = super().__new__(cls, _render(stored, ENGLISH))
        phrase.stored = stored
        return phrase


def translate(text: str, lang: str) -> str:
    """Return a phrase in the reader's language. Any other text, such as a user's, stays as it is."""
    language = label_language(lang)
    if isinstance(text, Phrase) and language != ENGLISH:
        return _render(text.stored, language)
    return str(text)


def store_phrases(texts: Iterable[str | None]) -> list[StoredPhrase]:
    """Return what a record has to keep for these sentences to be translated later."""
    return [text.stored for text in texts if isinstance(text, Phrase)]


def restore_phrase(english: str, stored: Iterable[StoredPhrase]) -> Phrase:
    """Return a record's English sentence as a phrase again.

    If the record kept nothing for it, the sentence is its own message id. It is then translated if it has no
    values in it, and otherwise stays English.
    """
    for candidate in stored:
        phrase = Phrase.from_stored(candidate)
        if phrase == english:
            return phrase
    return Phrase(english)


def recognize_phrase(english: str, template: str) -> Phrase | None:
    """Return the phrase that an English sentence is, if it was made by filling in this template.

    A placeholder with a format, such as `{cost:.2f}`, is read as a number, and any other as text.
    """
    pattern, numbers = "", set()
    for words, name, format_spec, _ in Formatter().parse(template):
        pattern += re.escape(words)
        if name and format_spec:
            pattern += rf"(?P<{name}>-?\d+(?:\.\d+)?(?:e[+-]\d+)?)"
            numbers.add(name)
        elif name:
            pattern += rf"(?P<{name}>.*?)"
    found = re.fullmatch(pattern, english, re.DOTALL)
    if found is None:
        return None
    values = {name: float(text) if name in numbers else text for name, text in found.groupdict().items()}
    return Phrase(template, **values)


class _LocalizedFormatter(Formatter):
    """This formatter writes numbers and inner phrases in one language."""

    def __init__(self, language: str) -> None:
        self._language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, StoredPhrase):
            return _render(value, self._language)
        if isinstance(value, str):
            return format(value, format_spec)
        return localize_number(format(value, format_spec), self._language)


def _render(phrase: StoredPhrase, language: str) -> str:
    wording = _wording(phrase, language)
    if not phrase.values:
        return wording
    return _LocalizedFormatter(language).vformat(wording, (), phrase.values)


def _wording(phrase: StoredPhrase, language: str) -> str:
    """Return the phrase's text in the language, with its placeholders still to be filled."""
    if phrase.plural:
        count = phrase.values["count"]
        assert isinstance(count, int)
        if language == ENGLISH:
            return phrase.id if count == 1 else phrase.plural
        return translations(language).ngettext(phrase.id, phrase.plural, count)
    if language == ENGLISH or not phrase.id:  # gettext keeps the catalogue's header under the empty id
        return phrase.id
    if phrase.context:
        return translations(language).pgettext(phrase.context, phrase.id)
    return translations(language).gettext(phrase.id)


def _storable(values: dict[str, object]) -> dict[str, str | int | float | StoredPhrase]:
    """Return the values in forms that JSON can hold. A date, for one, becomes its text."""
    storable: dict[str, str | int | float | StoredPhrase] = {}
    for name, value in values.items():
        if isinstance(value, Phrase):
            storable[name] = value.stored
        elif isinstance(value, int | float):
            storable[name] = value
        else:
            storable[name] = str(value)
    return storable
