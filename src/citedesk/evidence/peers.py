"""This module chooses the companies that a stock is compared with."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

import polars as pl

from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.schema import STATEMENTS
from citedesk.market.universe import candidates
from citedesk.records.exhibits import PeerBasis
from citedesk.settings.signals import EvidenceOptions
from citedesk.text.formatting import one_line, whole_currency

NEAREST_IN_SIZE = Phrase(
    "No peers by industry were known, so these are the universe's stocks nearest in size"
)
MOST_PEERS, _MOST_NAMED, _ENOUGH = 8, 12, 3
_SIZE_LASTS = timedelta(days=500)
_CLASS_IN_SYMBOL = re.compile(r"-(?:[A-Z]|P[A-Z]|PR[A-Z]?)(?=$|\.)")
_CLASS_IN_NAME = re.compile(r"(?i)\W+(?:(?:class|cl|series|serie|clase)\W+[a-z]\b.*|[abc]\W*)$")

_Size = tuple[str, str, float]
"""A size is an item (revenue at a yearly rate, or else assets), its currency and its amount."""


@dataclass(frozen=True)
class PeerGroup:
    """These are a stock's peers, nearest first, with the way that they were chosen."""

    basis: PeerBasis
    description: Phrase
    companies: list[Company]
    absent: list[str] = field(default_factory=list)
    """The settings name these tickers, which have no recent prices."""


def choose_peers(
    view: AsOf, company: Company, options: EvidenceOptions, *, most_by_size: int = MOST_PEERS
) -> PeerGroup:
    """Return the peers in the settings, or else those of the narrowest industry with three, or else the universe's."""
    if (named := _named_for(view, company, options.peers)) is not None:
        found = {ticker: view.find(ticker) for ticker in named}
        alive = _alive(view, [other for other in found.values() if other])
        absent = [one_line(ticker, 24) for ticker, other in found.items() if other not in alive]
        peers = _distinct(company, alive, {}, len(alive))
        if len(peers) > _MOST_NAMED:
            peers = _nearest(view, company, [peers])
        return PeerGroup("setting", Phrase("Peers named in the settings"), peers, absent)
    if not company.is_business:
        return PeerGroup(
            "universe", Phrase("A fund, an index or a coin has no peers unless they are named"), []
        )

    businesses = [other for other in view.listed.values() if other.is_business]
    best: PeerGroup | None = None
    tiers: list[list[Company]] = []
    for basis, description, members in _industries(company, businesses):
        tiers.append(members)
        group = PeerGroup(basis, description, _nearest(view, company, tiers) if members else [])
        if len(group.companies) > (len(best.companies) if best else 0):
            best = group
        if len(group.companies) >= _ENOUGH:
            break
    if best:
        return best
    members = [
        view.listed[key] for key in candidates(view, company.exchange, options.universe, options.benchmark)
    ]
    return PeerGroup("universe", NEAREST_IN_SIZE, _nearest(view, company, [members], most_by_size))


def _named_for(
    view: AsOf, company: Company, setting: Sequence[str] | Mapping[str, Sequence[str]] | None
) -> Sequence[str] | None:
    if not isinstance(setting, Mapping):
        return setting
    return next((peers for ticker, peers in setting.items() if view.owner(ticker).id == company.id), None)


def _industries(company: Company, others: list[Company]) -> Iterator[tuple[PeerBasis, Phrase, list[Company]]]:
    """Yield ever wider groups that the company belongs to, each with its members."""

    def with_code(digits: int) -> list[Company]:
        return [other for other in others if other.sic and f"{other.sic:04}"[:digits] == code[:digits]]

    code = f"{company.sic or 0:04}"
    if company.sic:
        yield "sic", Phrase("Peers by industry: SIC code {code}", code=code), with_code(4)
    if company.industry:
        members = [other for other in others if _same_words(other.industry, company.industry)]
        yield "industry", Phrase("Peers by industry: {name}", name=one_line(company.industry, 60)), members
    if company.sic:
        for digits in (3, 2):
            yield (
                "sic_group",
                Phrase("Peers by industry: SIC group {code}", code=code[:digits]),
                with_code(digits),
            )
    if company.sector:
        members = [other for other in others if _same_words(other.sector, company.sector)]
        yield "sector", Phrase("Peers by sector: {name}", name=one_line(company.sector, 60)), members


def _same_words(one: str | None, other: str) -> bool:
    return one is not None and one.casefold().split() == other.casefold().split()


def _nearest(
    view: AsOf, company: Company, tiers: list[list[Company]], most: int = MOST_PEERS
) -> list[Company]:
    """Return the live companies of the narrowest tiers, and within a tier those nearest in size."""
    tier_of = {other.id: place for place, tier in reversed(list(enumerate(tiers))) for other in tier}
    alive = _alive(view, [view.listed[key] for key in tier_of if key != company.id])
    sizes = _sizes(view, [company, *alive]) if alive else {}
    own = sizes.get(company.id)

    def order(other: Company) -> tuple[int, float, bool, float, str]:
        size = sizes.get(other.id)
        distance = abs(math.log(size[2] / own[2])) if size and own and size[:2] == own[:2] else math.inf
        abroad = other.exchange != company.exchange
        return tier_of[other.id], distance, abroad, -size[2] if size else 0.0, view.symbol(other)

    return _distinct(company, sorted(alive, key=order), sizes, most)


def _alive(view: AsOf, companies: list[Company]) -> list[Company]:
    """Return those of the companies whose latest close is recent enough to use, in the order given."""
    live: set[str] = set()
    for exchange in {company.exchange for company in companies}:
        calendar = view.calendar(exchange)
        keys = sorted({company.id for company in companies if company.exchange == exchange})
        grid = price_grid(view, keys, calendar, calendar.session_at(view.cutoff) - MAX_AGE)
        live |= {key for key, is_live in zip(keys, grid.live[-1], strict=True) if is_live}
    return [company for company in companies if company.id in live]


def _sizes(view: AsOf, companies: list[Company]) -> dict[str, _Size]:
    """Return the size of each company that has filed a recent statement."""
    columns = ["metric", "period_start", "period_end", "value", "currency"]
    rows = view.rows(
        STATEMENTS, [company.id for company in companies], after=view.cutoff - _SIZE_LASTS, columns=columns
    )
    days = (pl.col("period_end") - pl.col("period_start")).dt.total_days()
    latest = (
        rows.filter(pl.col("metric").is_in(["revenue", "assets"]), pl.col("value") > 0)
        .sort(pl.col("metric") == "revenue", "period_end", days, "known_at")
        .unique("company", keep="last")
        .select(
            "company",
            "metric",
            "currency",
            pl.when(days > 0).then(pl.col("value") * 365 / days).otherwise("value"),
        )
    )
    return {
        key: (item, currency or whole_currency(view.listed[key].currency)[0], amount)
        for key, item, currency, amount in latest.iter_rows()
    }


def _distinct(
    company: Company, others: Iterable[Company], sizes: Mapping[str, _Size], most: int
) -> list[Company]:
    """Return the first of the others, with one share class of each and none of the company's own."""
    kept = [company]
    for other in others:
        if len(kept) > most:
            break
        if not any(_same_issuer(other, one, sizes) for one in kept):
            kept.append(other)
    return kept[1:]


def _same_issuer(one: Company, other: Company, sizes: Mapping[str, _Size]) -> bool:
    """Say whether two listings are one company's, by their SEC number, symbol or name, or by its exact revenue."""
    if one.cik and other.cik:
        return one.cik == other.cik
    if _CLASS_IN_SYMBOL.sub("", one.id) == _CLASS_IN_SYMBOL.sub("", other.id):
        return True
    if one.name and other.name:
        return _same_words(_CLASS_IN_NAME.sub("", one.name), _CLASS_IN_NAME.sub("", other.name))
    return one.id[:3] == other.id[:3] and one.id in sizes and sizes[one.id] == sizes.get(other.id)
