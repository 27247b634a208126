"""This module holds the options with which a user settles how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS, field_of
from citedesk.market.schema import BASES
from citedesk.market.symbols import normalize

_CHOICES = {"kind": tuple(KINDS), "basis": BASES, "date_order": ("dmy", "mdy"), "decimal": (".", ",")}


@dataclass(frozen=True)
class ImportOptions:
    """These options override what an import would work out for itself. Each is checked when it is given."""

    kind: str | None = None
    ticker: str | None = None
    tz: str | None = None
    """Times that name no zone are taken to be in this one."""
    basis: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """This maps a field to the heading that holds it, or to "" if no column does."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                flag, allowed = name.replace("_", "-"), ", ".join(map(repr, choices))
                raise CitedeskError("bad_option", f"--{flag} cannot be {value!r}. Use one of {allowed}.")
        object.__setattr__(self, "columns", dict(_by_field(*pair) for pair in self.columns.items()))
        if self.ticker is not None and normalize(self.ticker) is None:
            raise CitedeskError(
                "bad_option", f"--ticker {self.ticker!r} is not a symbol such as AAPL or BRK.B."
            )
        try:
            ZoneInfo(self.tz or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = f"--tz {self.tz!r} is not a time zone. Use a name such as UTC or America/New_York."
            raise CitedeskError("bad_option", message) from None


def _by_field(name: str, heading: str) -> tuple[str, str]:
    """Return a `--map` pair as a field and a heading, whichever way round the user wrote it."""
    for one, other in ((name, heading), (heading, name)):
        if found := field_of(one):
            return found[0], other
    message = f"--map {name}={heading} names no field. Write FIELD=HEADING, as in --map close=Settle."
    raise CitedeskError("bad_option", message)
