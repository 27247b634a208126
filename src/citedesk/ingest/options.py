"""What the user can say to settle how a file is read, and what is fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, PositiveFloat, field_validator

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS, field_of
from citedesk.ingest.vendors import source
from citedesk.market.schema import BASES
from citedesk.market.symbols import normalize
from citedesk.records.base import Options, listed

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
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a field, the heading that holds it; or "" for none."""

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


class FetchOptions(Options):
    sources: tuple[str, ...] | None = None
    """The only ones to use, in the order to try them."""
    kinds: tuple[str, ...] | None = None
    start: date | None = None
    feeds: tuple[str, ...] = ()
    series: tuple[str, ...] = ("GDP", "UNRATE", "CPIAUCSL", "FEDFUNDS", "DGS10")
    benchmark: str | None = None
    modules: tuple[str, ...] = ()
    """Modules, or `.py` files in the workspace, that hold sources."""
    urls: dict[str, str] = Field(default_factory=dict)
    """By source, another address for it, such as a proxy's."""
    rates: dict[str, PositiveFloat] = Field(default_factory=dict)
    """By source, the most requests a second."""

    _lists = field_validator("sources", "kinds", "series", "modules", mode="before")(listed)

    @field_validator("kinds")
    @classmethod
    def _known_kinds(cls, kinds: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if not set(kinds or ()) <= set(source.KINDS):
            raise ValueError(f"choose among {', '.join(source.KINDS)}")
        return kinds

    @field_validator("feeds", mode="before")
    @classmethod
    def _addresses(cls, feeds: str | Sequence[str]) -> Sequence[str]:
        feeds = [feeds] if isinstance(feeds, str) else feeds
        if not all(str(url).startswith(("http://", "https://")) for url in feeds):
            raise ValueError("give http or https addresses")
        return feeds

    @field_validator("series")
    @classmethod
    def _series_ids(cls, series: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(normalize, series)):
            raise ValueError("give FRED's ids, such as GDP")
        return tuple(name.upper() for name in series)


def _by_field(name: str, heading: str) -> tuple[str, str]:
    """Written the other way round, it can only mean one thing."""
    for one, other in ((name, heading), (heading, name)):
        if found := field_of(one):
            return found[0], other
    message = f"--map {name}={heading} names no field. Write FIELD=HEADING, as in --map close=Settle."
    raise CitedeskError("bad_option", message)
