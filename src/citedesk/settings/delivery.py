"""Addresses hold secrets, so they are variables of the environment, and never settings that a run records."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote, unquote_plus

VARIABLE = "CITEDESK_SEND_TO"
DEFAULT = "default"
"""This is the name of the destination that `CITEDESK_SEND_TO` itself holds."""

_BEFORE_ADDRESS = re.compile(r"[\s,]+(?=[a-z][a-z0-9+]*://)", re.I)
_PASSWORD = re.compile(r"://[^:/?]*:([^?]+)@|://[^:/?]*:([^/@]+)@")
_PARAMETER = re.compile(r"[?&]([^=&]+)=([^&]+)")
_SECRET_PARAMETER = re.compile(r"pass|token|key|secret|auth|sig", re.I)
_TOKEN = re.compile(r"(?=.*\d|.+[A-Z]|.{20})[\w%+=~.-]{8,}")
"""A token has a digit or an inner capital, or is long. An ordinary word must not be struck out of every text."""
_SHORTEST_PASSWORD = 5


def variable_of(name: str) -> str:
    """Return the variable that holds a destination's addresses."""
    return VARIABLE if name == DEFAULT else f"{VARIABLE}_{name.upper()}"


def addresses_by_name(environment: Mapping[str, str]) -> dict[str, list[str]]:
    """Return each destination's addresses, the default's first. Spaces or commas part one from the next."""
    found: dict[str, list[str]] = {}
    for variable, value in sorted(environment.items()):
        if re.fullmatch(rf"{VARIABLE}(_\w+)?", variable) and (listed := value.strip(" \t\r\n,")):
            name = variable.removeprefix(VARIABLE).removeprefix("_").lower() or DEFAULT
            found.setdefault(name, []).extend(_BEFORE_ADDRESS.split(listed))
    return found


def address_secrets(environment: Mapping[str, str]) -> set[str]:
    """Return every address and each secret part of one, as written, decoded and URL-encoded."""
    secrets = set()
    for addresses in addresses_by_name(environment).values():
        for part in (part for address in addresses for part in _secret_parts(address)):
            plain = unquote(part)
            if len(plain) >= _SHORTEST_PASSWORD and not plain.isdecimal():
                encoded = {quote(plain, safe=""), quote(plain), quote_plus(plain)}
                secrets |= {part, plain, unquote_plus(part), *encoded}
    return secrets


def without_password(address: str) -> str:
    """Return the address with no password before its host."""
    return _PASSWORD.sub("://", address, count=1)


def _secret_parts(address: str) -> Iterator[str]:
    if "://" in address or _TOKEN.fullmatch(address):
        yield address
    if password := _PASSWORD.search(address):
        yield password[1] or password[2]
    place = without_password(address).partition("://")[2].partition("?")[0]
    before_path, _, path = place.partition("/")
    pieces = [piece for piece in re.split("[:@]", before_path) if "." not in piece] + re.split("[/:]", path)
    for name, value in _PARAMETER.findall(address):
        if _SECRET_PARAMETER.search(name):
            yield value
        pieces += re.split(r"[\s/]", unquote(value))
    yield from (piece for piece in pieces if _TOKEN.fullmatch(piece))
