"""This module renders templates, so that other people's words stay words in both Markdown and HTML."""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, meta

from citedesk.i18n import Phrase, label_language, localize_number, restore_phrase, translate
from citedesk.present.labels import label, term, turn_label
from citedesk.text.formatting import format_day, format_value, one_line, without_controls

_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-](?=\s|#)|(?<=^\d)[.)](?=\s)|(?<=https):|(?<=http):|(?<=www)\."
)


def render(template: str, lang: str, *, package: str = "citedesk.present", **values: Any) -> str:
    """Return a report or a page, with no control or bidirectional characters in it.

    The templates of `package` come before this package's. The value `layout` names the one that a page extends.
    """
    environment = _environment(package, label_language(lang))
    return without_controls(environment.get_template(template).render({"layout": "base.html"} | values))


def compile_templates(names: Iterable[str], lang: str, *, package: str) -> None:
    """Compile templates now, with all that they include, so that their first rendering need not."""
    environment = _environment(package, label_language(lang))
    found = list(names)
    for name in found:  # the list grows as it is read
        environment.get_template(name)
        source, _, _ = _loader(package).get_source(environment, name)
        for other in meta.find_referenced_templates(environment.parse(source)):
            if other and other not in found:
                found.append(other)


def markdown_text(text: object) -> str:
    """Escape text so that Markdown shows it as it is, on one line."""
    # Control characters go first: taking one out later could join two harmless parts into a link.
    line = without_controls(re.sub(r"[\r\n]", " ", str(text)))
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", line)


def web_link(url: str | None) -> str | None:
    """Return the address made safe for a link, or None unless it is an http(s) one."""
    if url and re.match(r"https?://[^\s/]", url, re.I):
        return quote(one_line(url), safe=":/?#@!$&+,;=%~")
    return None


@cache
def _loader(package: str) -> ChoiceLoader:
    return ChoiceLoader([PackageLoader(package), PackageLoader("citedesk.present")])


@cache
def _environment(package: str, lang: str) -> Environment:
    environment = Environment(
        loader=_loader(package),
        extensions=["jinja2.ext.i18n"],
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    # Templates write placeholders as the code does: `_("Held out from {day}", day=start)`.
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        gettext=lambda *text, **values: translate(Phrase(*text, **values), lang),
        ngettext=lambda *text, **values: translate(Phrase.plural(*text, **values), lang),
        pgettext=lambda *text, **values: translate(Phrase.in_context(*text, **values), lang),
    )
    environment.globals |= {
        "lang": lang,
        "label": partial(label, lang=lang),
        "turn": partial(turn_label, lang=lang),
        "number": partial(format_value, lang=lang),
        "day": partial(format_day, lang=lang),
    }
    environment.filters |= {
        "translate": partial(translate, lang=lang),
        "translate_term": lambda value: translate(term(value), lang),
        "translate_stored": lambda english, stored: translate(restore_phrase(english, stored), lang),
        "localize_number": partial(localize_number, lang=lang),
        "md": markdown_text,
        "web_link": web_link,
        "minus": lambda text: re.sub(r"(?<![\w])-(?=\d)", "−", text),
        "minute": lambda at: f"{at:%Y-%m-%d %H:%M}",
    }
    return environment
