"""English phrases in Spanish, from `es.toml`. A phrase with `{}` in it also fits text that was stored in English."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from citedesk.text.formatting import label_language, localised

_SENTENCE_END = re.compile(r"(?<=[^A-Z]\.) (?=[A-Z0-9m])")
_NUMBER = re.compile(r"(?<![\w.:-])[-+−]?\d[\d,]*(?:\.\d+)?(?![\w:-]|\.\d)")
_LONGEST = 1_000


def translate(text: object, lang: str, *, numbers: bool = True) -> str:
    """What has no translation stays as it is, but for its numbers. Without `numbers`, it stays whole."""
    text = str(text)
    if label_language(lang) != "es" or len(text) > _LONGEST:
        return text
    if not numbers:
        return catalogue().get(text, text)
    return catalogue().get(text) or " ".join(map(_sentence, _SENTENCE_END.split(text)))


@cache
def catalogue() -> dict[str, str]:
    return tomllib.loads(files("citedesk.present").joinpath("es.toml").read_text(encoding="utf-8"))


def _sentence(text: str) -> str:
    if text in catalogue():
        return catalogue()[text]
    for pattern, spanish in _patterns():
        if found := pattern.fullmatch(text):
            return spanish.format(*map(_sentence, found.groups()))
    return _NUMBER.sub(lambda number: localised(number[0], "es"), text)


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The longest first, since it says the most."""
    phrases = sorted((phrase for phrase in catalogue() if "{}" in phrase), key=len, reverse=True)
    return [
        (re.compile(re.escape(phrase).replace(r"\{\}", "(.+?)")), catalogue()[phrase]) for phrase in phrases
    ]
