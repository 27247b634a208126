"""This module holds what every record and every group of settings has in common."""

from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

SCHEMA_VERSION = 1
_LONGEST_REPR, _LONGEST_VALUE, _MOST_ITEMS = 400, 80, 8


class Record(BaseModel):
    """A record is a frozen result that can be written as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {"schema_version": SCHEMA_VERSION, **self.model_dump(mode="json")}

    def _repr_html_(self) -> str:
        """Show the record in a notebook.

        Drawing is the work of a higher layer, which is looked up by name, and so is loaded only by a notebook.
        """
        from pkgutil import resolve_name

        html: str = resolve_name("citedesk.present.notebook.display:as_html")(self)
        return html

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Show the first fields that have a value, each cut short, so that a whole report is never printed."""
        length = 0
        for name, value in super().__repr_args__():
            if value is None or (isinstance(value, list | dict) and not value):
                continue
            shown = _Shortened(value)
            length += len(f"{name}={shown!r}, ")
            if length > _LONGEST_REPR:
                yield None, _Shortened(...)
                return
            yield name, shown


class _Shortened:
    """This stands for a value in a record's `repr`."""

    def __init__(self, value: object) -> None:
        self._text = _shorten(value)

    def __repr__(self) -> str:
        return self._text


def _shorten(value: object) -> str:
    if value is ...:
        return "…"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | dict) and len(value) > _MOST_ITEMS:
        return f"<{len(value):,} items>"
    text = repr(value)
    if len(text) <= _LONGEST_VALUE:
        return text
    if isinstance(value, BaseModel):
        return f"{type(value).__name__}(…)"
    if isinstance(value, list | dict):
        return "<1 item>" if len(value) == 1 else f"<{len(value)} items>"
    return f"{text[:_LONGEST_VALUE]}…"


class Options(BaseModel):
    """Options are a group of settings. A misspelt name is an error, never ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid", allow_inf_nan=False)


def is_empty(value: object) -> bool:
    """Say whether a field can be left out of the JSON."""
    return not value


def listed(value: object) -> object:
    """Split a list that is given as one string, as a flag or a variable has to be."""
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def currency_code(code: str | None) -> str | None:
    """Return a whole currency's code in capitals. Anything else, such as pence, is refused."""
    if code is None:
        return None
    from babel.numbers import is_currency

    if not is_currency(code.strip().upper()):
        raise ValueError("give a currency's code, such as USD, EUR or GBP")
    return code.strip().upper()


def plain_address(url: str | None) -> str | None:
    """Refuse an address that could carry a key, since settings are journalled."""
    if url is not None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give an address such as http://localhost:8080/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError(
                "leave credentials out of it: a model's key goes in CITEDESK_API_KEY, a server's in tokenRef"
            )
    return url
