"""`fetch` wires the live sources to their settings and keys."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from dotenv import set_key

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.fetching import Fetch
from citedesk.ingest.vendors import SOURCES
from citedesk.ingest.vendors.client import Client
from citedesk.ingest.vendors.edgar import CONTACT, Edgar, checked_contact
from citedesk.ingest.vendors.source import Source
from citedesk.market.cutoff import When
from citedesk.market.symbols import has_market_suffix, normalize
from citedesk.records.imports import FetchResult
from citedesk.records.runs import OnShare, ignore_progress
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import listed_tickers
from citedesk.runtime.settings import override
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.workspace import FILE


def fetch(
    runtime: Runtime,
    tickers: Sequence[str],
    as_of: When,
    overrides: Mapping[str, Any],
    on_progress: OnShare | None,
) -> FetchResult:
    """Bring these stocks up to date from the sources that the settings choose."""
    tickers = listed_tickers(tickers) or []
    options = checked_options(runtime, tickers, overrides)
    with ExitStack() as stack:
        sources = []
        for kind in _chosen(runtime, options):
            key = runtime.environment.get(kind.key or "", "").strip()
            client = Client(
                options.urls.get(kind.name, kind.url),
                key,
                options.rates.get(kind.name, kind.requests_per_second),
            )
            stack.callback(client.close)
            sources.append(kind(client, options.model_dump()))
        redact = runtime.redactor([source.key for source in sources if source.key])
        symbols = list(dict.fromkeys(filter(None, map(normalize, tickers))))
        day = runtime.present().cutoff_for(None, as_of)[0].date() if as_of else None
        return Fetch(runtime.store, sources, options, redact, day).run(
            symbols, on_progress or ignore_progress
        )


def checked_options(runtime: Runtime, tickers: Sequence[str], overrides: Mapping[str, Any]) -> FetchOptions:
    """Return the settings of a fetch, or raise an error for whatever would keep it from starting."""
    options = override(
        FetchOptions(benchmark=runtime.settings.benchmark),
        runtime.settings.fetch,
        f" under [fetch] in {FILE}",
    )
    options = override(options, overrides)
    if bad := [
        ticker for ticker in (*tickers, options.benchmark) if ticker is not None and not normalize(ticker)
    ]:
        written = repr(bad[0][:40])
        raise CitedeskError(
            "bad_option", Phrase("{text} is not a symbol such as AAPL or BRK.B.", text=written)
        )
    for symbol in filter(None, map(normalize, tickers)):
        if "." in symbol and not has_market_suffix(symbol) and not runtime.present().owner(symbol).name:
            message = f"The market of {symbol} is unknown. First import a companies table with its name and exchange."
            raise CitedeskError("bad_option", message)
    if runtime.environment.get(CONTACT):
        checked_contact(runtime.environment[CONTACT])
    return options


def contact_of(runtime: Runtime) -> str | None:
    """Return the name and email that the SEC is given, if there are any."""
    return runtime.environment.get(CONTACT)


def lacks_contact(runtime: Runtime, tickers: Sequence[str]) -> bool:
    """Say whether a fetch of these stocks would ask the SEC, if it had a contact. Bad tickers are refused."""
    options = checked_options(runtime, tickers, {})
    asks_sec = options.sources is None or Edgar.name in options.sources
    in_the_us = any(not has_market_suffix(normalize(ticker) or "") for ticker in tickers)
    return asks_sec and in_the_us and not contact_of(runtime)


def remember_contact(runtime: Runtime, contact: str) -> None:
    """Keep the name and email for the SEC in the workspace's `.env`."""
    contact = checked_contact(contact.strip())
    runtime.path.mkdir(parents=True, exist_ok=True)
    set_key(runtime.path / ".env", CONTACT, contact, encoding="utf-8")
    runtime.environment = {**runtime.environment, CONTACT: contact}


def _chosen(runtime: Runtime, options: FetchOptions) -> list[type[Source]]:
    """A user's own sources come first."""
    own = [kind for name in options.modules for kind in _sources_in(name, runtime)]
    known = {kind.name: kind for kind in (*own, *SOURCES, *own)}
    if unknown := {*(options.sources or ()), *options.urls, *options.rates} - known.keys():
        raise CitedeskError(
            "bad_option", f"There is no source {min(unknown)!r}. They are: {', '.join(known)}."
        )
    return [known[name] for name in options.sources or known]


def _sources_in(name: str, runtime: Runtime) -> list[type[Source]]:
    from citedesk.tools.loading import load_module

    found = [
        item
        for item in vars(load_module(name, runtime.path)).values()
        if isinstance(item, type) and issubclass(item, Source) and item is not Source and item not in SOURCES
    ]
    if not found or not all(hasattr(kind, "name") and hasattr(kind, "kinds") for kind in found):
        raise CitedeskError(
            "bad_module", f"{name} needs a subclass of citedesk.Source with a name and kinds."
        )
    return found
