"""What the user can say to settle how a file is read."""

from dataclasses import dataclass, fields
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS
from citedesk.market.schema import BASES
from citedesk.market.symbols import normalize

_CHOICES = {"kind": tuple(KINDS), "basis": BASES, "date_order": ("dmy", "mdy"), "decimal": (".", ",")}


@dataclass(frozen=True)
class ImportOptions:
    kind: str | None = None
    ticker: str | None = None
    tz: str | None = None
    """The zone of times that name none."""
    basis: str | None = None
    date_order: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, choices = getattr(self, field.name), _CHOICES.get(field.name)
            if value is not None and choices and value not in choices:
                flag, allowed = field.name.replace("_", "-"), ", ".join(map(repr, choices))
                raise CitedeskError("bad_option", f"--{flag} cannot be {value!r}. Use one of {allowed}.")
        if self.ticker is not None and normalize(self.ticker) is None:
            raise CitedeskError(
                "bad_option", f"--ticker {self.ticker!r} is not a symbol such as AAPL or BRK.B."
            )
        try:
            ZoneInfo(self.tz or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = f"--tz {self.tz!r} is not a time zone. Use a name such as UTC or America/New_York."
            raise CitedeskError("bad_option", message) from None
