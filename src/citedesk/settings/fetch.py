"""What is fetched from live sources."""

from collections.abc import Sequence
from datetime import date

from pydantic import Field, PositiveFloat, field_validator

from citedesk.market.symbols import normalize
from citedesk.records.base import Options, listed

COMPANY_KINDS = ("prices", "news", "statements", "releases", "insiders", "posts", "feeds")
KINDS = (*COMPANY_KINDS, "market_news", "macro")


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
        if not set(kinds or ()) <= set(KINDS):
            raise ValueError(f"choose among {', '.join(KINDS)}")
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
