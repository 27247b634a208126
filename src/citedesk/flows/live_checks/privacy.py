"""This module makes a report fit to share, whatever a server has echoed into it."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from citedesk.ingest.vendors.edgar import CONTACT
from citedesk.models.redaction import Redactor
from citedesk.text.formatting import one_line
from citedesk.text.identity import without_identity

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW", re.I)
_SHORTEST, _TELLING_PART = 4, 8
"""A shorter value would match ordinary words. A longer piece of a secret is struck out as the whole would be."""
_CREDENTIALS = re.compile(r"://([^/\s]+)@")
_PARAMETER = re.compile(r"[?&][^=&]+=([^&#]{8,})|(?:password|user)\s*=\s*'?([^\s'&]+)|/([\w-]{20,})")
"""This matches a long value in a query, a database's user or password, and a token in a path."""
_MASKED = re.compile(r"[\w-]*(?:\*{3,}|•{3,})[\w-]*|[\w-]+(?:\.{3}|…)[\w-]+")
"""A provider that refuses a key can quote its first and last characters, with the rest masked."""
_WORD = re.compile(r"[\w%+~-]+")


class Privacy:
    """Calling it on a text strikes out keys, the SEC's contact, credentials, the user's name and own folders."""

    def __init__(
        self, environment: Mapping[str, str], keys: Iterable[str], addresses: Iterable[str], home: Path
    ) -> None:
        """`keys` names more variables that hold secrets, and `addresses` may have credentials in them."""
        names = {*filter(_SECRET_NAME.search, environment), *keys} - {CONTACT}
        secrets = {environment.get(name, "").strip() for name in names}
        secrets = {secret for secret in secrets if secret.lower() not in ("true", "false", "none")}
        for address in (*addresses, *(value for value in environment.values() if "://" in value)):
            secrets.update(_secrets_in(address))
        contact = environment.get(CONTACT, "").strip()
        secrets.add(contact)
        secrets = {secret for secret in secrets if len(secret) >= _SHORTEST}
        self._redact = Redactor(
            {form for one in secrets for form in (one, quote(one, safe=""), quote_plus(one))}
        )
        self._tokens = [secret.lower() for secret in secrets - {contact}]
        self._names = {word.lower() for word in _WORD.findall(contact.partition("@")[0]) if len(word) > 2}
        self._folders = {"[folder]": Path.cwd(), "[workspace]": home}

    def __call__(self, text: str) -> str:
        text = without_identity(_MASKED.sub("[redacted]", self._redact(text)), self._folders)
        return one_line(_WORD.sub(lambda word: self._unless_private(word[0]), text))

    def _unless_private(self, word: str) -> str:
        """A message that was cut short, or a server that masks a key, leaves a piece of a secret."""
        lower = word.lower()
        is_piece = len(word) >= _TELLING_PART and any(
            token.startswith(lower) or token.endswith(lower) or (not word.isalpha() and lower in token)
            for token in self._tokens
        )
        return "[redacted]" if is_piece or lower in self._names else word


def _secrets_in(address: str) -> Iterator[str]:
    for credentials in _CREDENTIALS.findall(address):
        yield base64.b64encode(unquote(credentials).encode(errors="replace")).decode()
        for part in credentials.split(":", 1):
            if part not in ("citedesk", "postgres"):  # these name nobody
                yield from (part, unquote(part))
    for groups in _PARAMETER.findall(address):
        value = "".join(groups)
        yield from (value, unquote(value))
