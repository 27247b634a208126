"""Rendering templates, so that other people's words stay words in both Markdown and HTML."""

import re
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from citedesk.present.labels import label, turn_label
from citedesk.present.translation import translate
from citedesk.text.formatting import format_day, format_value, label_language, one_line

_ACTIVE = re.compile(
    r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-](?=\s|#)|(?<=^\d)[.)](?=\s)|(?<=https):|(?<=http):|(?<=www)\."
)


def render(template: str, lang: str, *, package: str = "citedesk.present", **values: Any) -> str:
    """`package` has templates that come before these. `layout` names the one that a page extends."""
    helpers = {
        "lang": label_language(lang),
        "layout": "base.html",
        "t": partial(label, lang=lang),
        "_": partial(translate, lang=lang),
        "turn": partial(turn_label, lang=lang),
        "number": partial(format_value, lang=lang),
        "day": partial(format_day, lang=lang),
    }
    return _environment(package).get_template(template).render(helpers | values)


def markdown_text(text: object) -> str:
    return _ACTIVE.sub(r"\\\g<0>", re.sub(r"[\r\n]", " ", str(text)))


def web_link(url: str | None) -> str | None:
    """Only http(s) addresses are links."""
    if url and re.match(r"https?://[^\s/]", url, re.I):
        return quote(one_line(url), safe=":/?#@!$&+,;=%~")
    return None


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("citedesk.present")]),
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "md": markdown_text,
        "web_link": web_link,
        "minus": lambda text: re.sub(r"(?<![\w])-(?=\d)", "−", text),
        "minute": lambda at: f"{at:%Y-%m-%d %H:%M}",
    }
    return environment
