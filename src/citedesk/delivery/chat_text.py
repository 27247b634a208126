"""This module fits a message to a chat service, so that nothing in it acts as markup or calls on anyone."""

import html
import re
from collections.abc import Callable

from citedesk.delivery.parcel import Parcel
from citedesk.text.formatting import one_line, without_controls

_SLACK_HEADER, _SLACK_SECTION, _TELEGRAM_MESSAGE, _DISCORD_MESSAGE = 150, 3000, 4096, 2000
_MENTION_OR_EMOJI = re.compile(r"@(?=[\w&!])|:(?=[\w+-]+:)")
_DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]#]|^ *\d*[-.](?= |#)", re.M)
_ZERO_WIDTH_SPACE = "\u200b"
_CUT = "\n…"


def for_slack(parcel: Parcel) -> tuple[str, str]:
    """Return the header, which Apprise escapes, and the escaped text of a plain section."""
    header = _inert(_shortened_line(parcel.subject, _SLACK_HEADER, _as_html))
    return header, _fitted(_short_form(parcel), _SLACK_SECTION, _as_html)


def for_slack_workflow(parcel: Parcel) -> str:
    """Return the subject and the text as one escaped text."""
    return _fitted(f"{parcel.subject}\n{_short_form(parcel)}", _SLACK_SECTION, _as_html)


def for_telegram(parcel: Parcel) -> str:
    """Return the message in Telegram's HTML, with the subject in bold."""
    heading = f"<b>{_as_html(parcel.subject)}</b>\n"
    return heading + _fitted(_short_form(parcel), _TELEGRAM_MESSAGE - _length(heading), _as_html)


def for_discord(parcel: Parcel) -> str:
    """Return the message in Discord's Markdown, with the subject in bold."""
    heading = f"**{_as_markdown(parcel.subject)}**\n"
    return heading + _fitted(_short_form(parcel), _DISCORD_MESSAGE - _length(heading), _as_markdown)


def for_another_service(parcel: Parcel, limit: int) -> tuple[str, str]:
    """Return a title and a plain text, for a service whose markup is not known."""

    def without_tags(text: str) -> str:
        return re.sub(r"<(?=\S)|\](?=\()", rf"\g<0>{_ZERO_WIDTH_SPACE}", _inert(text))

    return without_tags(parcel.subject), _fitted(_short_form(parcel), limit, without_tags)


def _short_form(parcel: Parcel) -> str:
    """No service takes an empty text."""
    return without_controls(parcel.message.short or parcel.message.text).strip() or parcel.subject


def _inert(text: str) -> str:
    """No service has an escape for `@everyone` or `:smile:`, but an invisible space stops both."""
    return _MENTION_OR_EMOJI.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def _as_html(text: str) -> str:
    return html.escape(_inert(text), quote=False)


def _as_markdown(text: str) -> str:
    return _DISCORD_MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", _inert(text))


def _fitted(text: str, limit: int, escape: Callable[[str], str]) -> str:
    """Escape the text, and keep as many whole lines as fit. It is cut first, so that no escape is cut in two."""
    if _length(whole := escape(text)) <= limit:
        return whole
    room = limit - _length(_CUT)
    kept = []
    for line in text.split("\n"):
        room -= _length(escape(line)) + 1
        if room < 0:
            break
        kept.append(escape(line))
    return "\n".join(kept) + _CUT if kept else escape(_shortened_line(text, limit, escape))


def _shortened_line(text: str, limit: int, escape: Callable[[str], str]) -> str:
    """Cut the text at a word, so that it fits once it is escaped."""
    characters = limit
    while _length(escape(line := one_line(text, characters))) > limit and characters > 1:
        characters = characters * 9 // 10
    return line


def _length(text: str) -> int:
    """The services count UTF-16 units, of which an emoji takes two."""
    return len(text.encode("utf-16-le", "replace")) // 2
