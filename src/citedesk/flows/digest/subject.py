"""This module works out which stocks a digest covers, and up to what moment."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from citedesk.errors import CitedeskError
from citedesk.flows import watchlists
from citedesk.flows.holdings import HoldingsSource, load_holdings
from citedesk.i18n import Phrase
from citedesk.journal.database import digest
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar
from citedesk.market.cutoff import When, parse_when, resolve_cutoff
from citedesk.market.identity import Company
from citedesk.market.schema import PRICES
from citedesk.market.symbols import normalize
from citedesk.market.universe import candidates
from citedesk.records.holdings_file import HoldingsFile
from citedesk.records.portfolio import Holdings
from citedesk.risk.currencies import with_currencies
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import listed_tickers
from citedesk.settings.workspace import Settings
from citedesk.text.formatting import one_line

_GONE_AFTER = timedelta(days=45)
"""A stock with no price for this long has left the universe. Until then, the digest says that it is stale."""
_DATE_IN_A_NAME = re.compile(r"(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d|(?:\d\d|[A-Za-z]{3})[-_.]\d\d[-_.]20\d\d")
_MOST_NAMED = 10


class Problem(NamedTuple):
    """This is something that a digest could not cover. Its wording is a phrase, where it has a translation."""

    code: str
    wording: str


@dataclass(frozen=True)
class Subject:
    """A subject is what the user asked for a digest of."""

    kind: Literal["watchlist", "tickers", "holdings", "universe"]
    key: str
    """Digests with the same key follow one another. It outlives edits to a watchlist or to a file of holdings."""
    tickers: list[str]
    """These are the stocks that were named or listed. Those held are in `holdings`."""
    watchlist: str | None = None
    holdings: Holdings | None = None


@dataclass(frozen=True)
class Covered:
    """These are the stocks of a subject that have prices, with the market at the digest's cutoff."""

    view: AsOf
    calendar: Calendar
    """This is the calendar of the exchange that closes last."""
    is_live: bool
    """The cutoff is the present, and not a moment that the user chose."""
    companies: dict[str, Company]
    """These are by the symbol that each had at the cutoff."""
    holdings: Holdings | None = None
    problems: list[Problem] = field(default_factory=list)


def subject_of(
    runtime: Runtime,
    settings: Settings,
    tickers: Sequence[str] | None,
    watchlist: watchlists.NameOrPath | None = None,
    holdings: HoldingsSource = None,
    columns: Mapping[str, str] | None = None,
) -> Subject:
    """Read the watchlist and the holdings. The subject is all that is given or, with nothing, the universe."""
    named, name, book = listed_tickers(tickers), None, None
    if watchlist is None and holdings is None:
        return subject_of_tickers(named, settings)
    identity: dict[str, object] = {"tickers": _spelt_alike(named)} if named else {}
    listed: list[str] = []
    if watchlist is not None:
        name, listed = watchlists.resolve(runtime, watchlist)
        identity["watchlist"] = _file_identity(watchlist) if watchlists.is_file(watchlist) else name
    if holdings is not None:
        book = load_holdings(holdings, settings, columns)
        if isinstance(holdings, HoldingsFile):
            identity["holdings"] = holdings.name
        elif isinstance(holdings, Mapping):
            identity["holdings"] = _spelt_alike(holdings)
        else:
            identity["holdings"] = _file_identity(holdings)
    kind: Literal["watchlist", "holdings"] = "holdings" if name is None else "watchlist"
    return Subject(kind, digest(identity), [*(named or ()), *listed], name, book)


def subject_of_tickers(tickers: Sequence[str] | None, settings: Settings) -> Subject:
    """Return the subject of these tickers in any order or, with None, that of the universe."""
    if tickers is None:
        return Subject("universe", digest({"universe": _spelt_alike(settings.universe or ())}), [])
    return Subject("tickers", digest({"tickers": _spelt_alike(tickers)}), list(tickers))


def subject_of_name(runtime: Runtime, name: str) -> Subject:
    """Return the subject of a named watchlist. No other file is read, so the name can come from a model."""
    name, tickers = watchlists.named(runtime, name)
    return Subject("watchlist", digest({"watchlist": name}), tickers, name)


def cover(market: AsOf, subject: Subject, as_of: When, settings: Settings) -> Covered:
    """Find the subject's stocks. The cutoff is the last of their closes on that date."""
    views, holdings = _ViewsByExchange(market, as_of), subject.holdings
    names = list(subject.tickers)
    if holdings is not None:
        holdings = with_currencies(market.on(None, as_of), holdings, settings.currency)
        names += [position.ticker for position in holdings.positions if position.shares != 0]
    if subject.kind == "universe":
        names = list(settings.universe or _universe(views, settings))
    found = {name: views.of(market.owner(name).exchange).find(name) for name in names}
    known = [company for company in found.values() if company]
    unknown = [name for name, company in found.items() if company is None]
    if not known:
        raise _nothing_to_cover(market.on(None, as_of), subject, unknown)
    last = max(sorted({company.exchange for company in known}), key=lambda name: views.of(name).cutoff)
    view = views.of(last)
    companies = {view.symbol(company): view.listed[company.id] for company in known}
    problems = [Problem("unknown_ticker", _no_prices(view, unknown))] if unknown else []
    return Covered(view, market.calendar(last), view.cutoff == market.cutoff, companies, holdings, problems)


class _ViewsByExchange:
    """This gives the market at what a date means on each exchange."""

    def __init__(self, market: AsOf, as_of: When) -> None:
        self.market, self._when = market, parse_when(as_of)
        self._views: dict[str, AsOf] = {}

    def of(self, exchange: str) -> AsOf:
        """Return the view at the exchange's close."""
        if exchange not in self._views:
            cutoff, _ = resolve_cutoff(self._when, self.market.calendar(exchange), self.market.cutoff)
            self._views[exchange] = self.market.at(cutoff)
        return self._views[exchange]


def _universe(views: _ViewsByExchange, settings: Settings) -> list[str]:
    """Return the symbols of the stocks that have traded lately. If none has, return them all, to be shown as stale."""
    every, recent = [], []
    for exchange in sorted({company.exchange for company in views.market.listed.values()}):
        view = views.of(exchange)
        members = candidates(view, exchange, None, settings.benchmark)
        bars = view.rows(PRICES, members, after=view.cutoff - _GONE_AFTER, columns=["day"])
        traded = set(bars["company"].unique())
        every += [view.symbol(view.listed[key]) for key in members]
        recent += [view.symbol(view.listed[key]) for key in members if key in traded]
    return recent or every


def _nothing_to_cover(view: AsOf, subject: Subject, unknown: list[str]) -> CitedeskError:
    if len(unknown) == 1:
        view.company(unknown[0])  # its error suggests near names
    if unknown:
        return CitedeskError("unknown_ticker", str(_no_prices(view, unknown)))
    if subject.kind == "universe":
        return CitedeskError("no_data", "No stock has a price by that date. Check --as-of, or fetch prices.")
    return CitedeskError(
        "usage", "There is no stock to cover. Name some, or a watchlist or holdings with some."
    )


def _no_prices(view: AsOf, tickers: list[str]) -> str:
    named = ", ".join(one_line(ticker, 40) for ticker in tickers[:_MOST_NAMED])
    if len(tickers) > _MOST_NAMED:
        named += f" (+{len(tickers) - _MOST_NAMED})"
    return Phrase(
        "No prices for {tickers} on or before {day}. Check the spelling, or fetch or import them.",
        tickers=named,
        day=view.cutoff.date(),
    )


def _spelt_alike(tickers: Iterable[str]) -> list[str]:
    return sorted({normalize(ticker) or ticker for ticker in tickers})


def _file_identity(path: str | os.PathLike[str]) -> str:
    """Return a file's full path without any date in its name, since brokers date each download."""
    full = Path(path).expanduser().resolve()
    return str(full.parent / _DATE_IN_A_NAME.sub("", full.name))
