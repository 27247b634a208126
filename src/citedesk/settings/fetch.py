"""These settings say what is fetched from live sources."""

from collections.abc import Sequence
from datetime import date

from pydantic import PositiveFloat, field_validator

from citedesk.market.symbols import normalize
from citedesk.records.base import Options, listed
from citedesk.settings.declaring import setting

COMPANY_KINDS = ("prices", "news", "statements", "filings", "releases", "insiders", "posts", "feeds")
KINDS = (*COMPANY_KINDS, "market_news", "macro")


class FetchOptions(Options):
    """These settings go under `[fetch]`."""

    sources: tuple[str, ...] | None = setting(
        None,
        "Use only these sources, in this order.",
        flag="LIST",
        default_in_words="finnhub,yahoo,alphavantage,edgar,stocktwits,feeds,fred",
        manual="sources.md",
    )
    kinds: tuple[str, ...] | None = setting(
        None, f"Fetch only these kinds of data: {', '.join(KINDS)}.", flag="LIST", default_in_words="all"
    )
    start: date | None = setting(
        None,
        "How far back to go.",
        flag="DATE",
        default_in_words="five years of prices, two annual reports, a quarter of insiders' trades and a month of news",
    )
    feeds: tuple[str, ...] = setting((), "The addresses of RSS or Atom feeds. `{ticker}` is filled in.")
    series: tuple[str, ...] = setting(
        ("GDP", "UNRATE", "CPIAUCSL", "FEDFUNDS", "DGS10"), "The FRED series to fetch.", flag="LIST"
    )
    benchmark: str | None = setting(
        None, "The index to fetch.", flag="TICKER", default_in_words="the main index of each stock's market"
    )
    peer_count: int | None = setting(
        None,
        "Also fetch the prices and statements of this many companies of each stock's industry.",
        flag="N",
        default_in_words="none, but 4 for `analyze --fetch` on up to three stocks",
        manual="sources.md#peers",
        ge=0,
        le=12,
    )
    modules: tuple[str, ...] = setting(
        (),
        "Modules, or .py files in the workspace, that hold your own sources.",
        manual="sources.md#your-own-source",
    )
    urls: dict[str, str] = setting({}, "Another address for a source, such as a proxy's, by its name.")
    rates: dict[str, PositiveFloat] = setting({}, "The most requests a second to a source, by its name.")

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
