"""This module strikes keys out of whatever a model's server sends, since a server can echo the key.

Every reply from a server is made by `redacted_reply`, whether our own loop or a vendor's asked for it.
"""

import json
import re
import string
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from citedesk.models.interface import Finish, Reply, ToolCall, arguments_of
from citedesk.records.runs import Usage

_BACKSLASHES = r"\\{1,8}"
"""JSON within JSON doubles an escape's backslash at each level, and this allows for four levels."""
_ESCAPE_CHARACTERS = "\\unrt" + string.hexdigits


class Redactor:
    """Calling it on a text replaces each secret, however JSON has escaped it, with `[redacted]`."""

    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets = sorted(secrets, key=len, reverse=True)  # one secret may begin with another
        self._characters = "".join(self._secrets) + _ESCAPE_CHARACTERS

    def __call__(self, text: str) -> str:
        return self._pattern.sub("[redacted]", text) if self._secrets else text

    def split_undecided(self, text: str) -> tuple[str, str]:
        """Split a text before its ending, if that ending could turn out to be part of a secret."""
        decided = text.rstrip(self._characters) if self._secrets else text
        return decided, text[len(decided) :]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join("".join(map(_spellings, secret)) for secret in self._secrets))


class RedactedStream:
    """This passes on streamed text, and holds back its ending until that is known not to be a secret."""

    def __init__(self, redact: Redactor, on_text: Callable[[str], None]) -> None:
        self._redact, self._on_text = redact, on_text
        self._held = ""

    def feed(self, piece: str) -> None:
        """Take the next piece of the text."""
        decided, self._held = self._redact.split_undecided(self._held + piece)
        if decided:
            self._on_text(self._redact(decided))

    def finish(self) -> None:
        """Pass on what is still held, now that the text is complete."""
        if self._held:
            self._on_text(self._redact(self._held))
        self._held = ""


def redacted_reply(
    redact: Redactor,
    text: str,
    usage: Usage,
    finish: Finish,
    calls: Iterable[tuple[str, str, object]],
    native: str | None = None,
) -> Reply:
    """Return a reply with no secret in any part of it.

    Each of `calls` is an id, a tool's name, and its arguments, either as JSON text or already parsed.
    """
    tool_calls = []
    for call_id, name, arguments in calls:
        written = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
        tool_calls.append(ToolCall(redact(call_id), redact(name), arguments_of(redact(written))))
    storable = redact(text).encode(errors="replace").decode()  # a lone surrogate cannot be stored
    return Reply(storable, usage, finish, tuple(tool_calls), native and redact(native))


def _spellings(character: str) -> str:
    """Return a pattern for the character itself and for each of its JSON escapes."""
    code_units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    spellings = ["".join(f"{_BACKSLASHES}u(?i:{unit})" for unit in code_units)]
    if character in '"\\/\n\r\t':
        spellings.append(_BACKSLASHES + re.escape(json.dumps(character)[-2]))
    return f"(?:{'|'.join([*spellings, re.escape(character)])})"
