"""Wiring a fetch: its settings, its sources and their keys."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from typing import Any, TypedDict

from dotenv import set_key

from citedesk.errors import CitedeskError
from citedesk.ingest.fetching import Fetch
from citedesk.ingest.vendors import SOURCES
from citedesk.ingest.vendors.client import Client
from citedesk.ingest.vendors.edgar import CONTACT as CONTACT
from citedesk.ingest.vendors.edgar import checked_contact
from citedesk.ingest.vendors.source import Source
from citedesk.market.cutoff import When
from citedesk.market.symbols import has_market_suffix, normalize
from citedesk.records.imports import FetchResult
from citedesk.settings.fetch import FetchOptions
from citedesk.workspace.home import Home
from citedesk.workspace.settings import FILE, override


class FetchOverrides(TypedDict, total=False):
    sources: str | Sequence[str] | None
    kinds: str | Sequence[str] | None
    start: str | date | None
    feeds: str | Sequence[str] | None
    series: str | Sequence[str] | None
    benchmark: str | None
    modules: str | Sequence[str] | None
    urls: Mapping[str, str] | None
    rates: Mapping[str, float] | None


def fetch(
    home: Home,
    tickers: Sequence[str],
    as_of: When,
    overrides: Mapping[str, Any],
    on_progress: Callable[[str, float], None] | None,
) -> FetchResult:
    options = override(
        FetchOptions(benchmark=home.settings.benchmark), home.settings.fetch, f" under [fetch] in {FILE}"
    )
    options = override(options, overrides)
    if bad := [
        ticker for ticker in (*tickers, options.benchmark) if ticker is not None and not normalize(ticker)
    ]:
        raise CitedeskError("bad_option", f"{bad[0][:40]!r} is not a symbol such as AAPL or BRK.B.")
    for symbol in filter(None, map(normalize, tickers)):
        if "." in symbol and not has_market_suffix(symbol) and not home.present().owner(symbol).name:
            message = f"The market of {symbol} is unknown. First import a companies table with its name and exchange."
            raise CitedeskError("bad_option", message)
    if home.environment.get(CONTACT):
        checked_contact(home.environment[CONTACT])
    with ExitStack() as stack:
        sources = []
        for kind in _chosen(home, options):
            key = home.environment.get(kind.key or "", "").strip()
            client = Client(
                options.urls.get(kind.name, kind.url), key, options.rates.get(kind.name, kind.a_second)
            )
            stack.callback(client.close)
            sources.append(kind(client, options.model_dump()))
        redact = home.redactor([source.key for source in sources if source.key])
        symbols = list(dict.fromkeys(filter(None, map(normalize, tickers))))
        day = home.present().cutoff_for(None, as_of)[0].date() if as_of else None
        return Fetch(home.store, sources, options, redact, day).run(symbols, on_progress or (lambda *_: None))


def remember_contact(home: Home, contact: str) -> None:
    contact = checked_contact(contact.strip())
    home.path.mkdir(parents=True, exist_ok=True)
    set_key(home.path / ".env", CONTACT, contact, encoding="utf-8")
    home.environment = {**home.environment, CONTACT: contact}


def _chosen(home: Home, options: FetchOptions) -> list[type[Source]]:
    """A user's own come first."""
    own = [kind for name in options.modules for kind in _sources_in(name, home)]
    known = {kind.name: kind for kind in (*own, *SOURCES, *own)}
    if unknown := {*(options.sources or ()), *options.urls, *options.rates} - known.keys():
        raise CitedeskError(
            "bad_option", f"There is no source {min(unknown)!r}. They are: {', '.join(known)}."
        )
    return [known[name] for name in options.sources or known]


def _sources_in(name: str, home: Home) -> list[type[Source]]:
    from citedesk.tools.loading import load_module

    found = [
        item
        for item in vars(load_module(name, home.path)).values()
        if isinstance(item, type) and issubclass(item, Source) and item is not Source and item not in SOURCES
    ]
    if not found or not all(hasattr(kind, "name") and hasattr(kind, "kinds") for kind in found):
        raise CitedeskError(
            "bad_module", f"{name} needs a subclass of citedesk.Source with a name and kinds."
        )
    return found
