"""This module says how a setting is declared, and how its flag and its row in the manual are read from that."""

from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import Field

from citedesk.records.base import Options


class Setting(NamedTuple):
    """This is what the command line and the manual need to know about a setting."""

    name: str
    annotation: Any
    """This is its type without the `| None`."""
    meaning: str
    default: str | None
    """The default is given in words, and is None where the setting is simply unset."""
    flag: str | None
    """This word stands for the value in `--help`. It is empty for a switch, and None where there is no flag."""
    manual: str | None
    """This page of the manual says more."""

    @property
    def choices(self) -> tuple[str, ...]:
        """Return the values that it can take, if they are a fixed list."""
        return get_args(self.annotation) if get_origin(self.annotation) is Literal else ()


def setting(
    default: Any,
    meaning: str,
    *,
    flag: str | None = None,
    default_in_words: str | None = None,
    manual: str | None = None,
    **constraints: Any,
) -> Any:
    """Declare a field of an `Options` class. `constraints` are Pydantic's, such as `ge=0`."""
    shown: dict[str, Any] = {
        "flag": flag,
        "default": default_in_words or _in_words(default),
        "manual": manual,
    }
    return Field(default, description=meaning, json_schema_extra=shown, **constraints)


def settings_of(options: type[Options]) -> dict[str, Setting]:
    """Return the settings that a class declares or inherits, by name."""
    found = {}
    for name, field in options.model_fields.items():
        shown: Any = field.json_schema_extra
        found[name] = Setting(name, _without_none(field.annotation), field.description or "", **shown)
    return found


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        return reduce(or_, (member for member in get_args(annotation) if member is not NoneType))
    return annotation


def _in_words(default: object) -> str | None:
    if default is None or default in ((), {}):
        return None
    if isinstance(default, bool):
        return "true" if default else "false"
    if isinstance(default, tuple):
        return ",".join(map(str, default))
    return str(default)
