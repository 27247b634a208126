"""This module chooses a backtest's stocks, the calendar that they share, and the currency they are measured in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, moment_of
from citedesk.market.exchange_rates import rate_symbols
from citedesk.market.identity import Company
from citedesk.market.joint_calendar import joint_calendar
from citedesk.market.rate_history import RateHistory
from citedesk.market.schema import PRICES
from citedesk.market.universe import candidates
from citedesk.settings.backtest import BacktestOptions
from citedesk.text.formatting import whole_currency

ONE_EXCHANGE_FOR_A_MODEL = (
    "A real model reads evidence that ranks a stock within its own exchange, so it cannot be set beside a rule "
    "that ranks several together. Give --universe the stocks of one exchange, or leave out --model."
)
_MOST_NAMED, _MOST_NAMED_IN_A_GAP = 8, 40
_DAY = np.timedelta64(1, "D")


class RateGap(NamedTuple):
    """These companies trade in a currency that has no rate on some of their days, from `first` to `last`."""

    currency: str
    base: str
    companies: list[str]
    first: date
    last: date


@dataclass(frozen=True)
class Membership:
    """This says which companies a backtest takes, and how they are measured together."""

    view: AsOf
    """The view ends where the backtest does."""
    companies: list[str]
    calendar: Calendar
    home: Calendar
    """This is the calendar of the exchange with the most stocks."""
    currency: str | None
    """Returns are converted to this. It is None for one exchange, unless a currency was asked for."""


def wanted(market: AsOf, options: BacktestOptions, *, one_exchange: bool) -> Membership:
    """Return the named universe, or else every exchange's stocks, or with `one_exchange` the largest one's."""
    if options.benchmark:
        market.company(options.benchmark)  # a misspelt one would be traded as a stock
    named = [market.company(ticker) for ticker in options.universe or ()]
    stocks = named or [company for company in market.listed.values() if company.kind == "stock"]
    if not stocks:
        raise CitedeskError(
            "no_data",
            "The store has no stock prices. Add some with `citedesk import PATH`.",
            in_app=Phrase("There are no stock prices yet. Add some under Add data."),
        )
    home, *others = (name for name, _ in Counter(stock.exchange for stock in stocks).most_common())
    if one_exchange and named and others:
        raise CitedeskError("bad_option", ONE_EXCHANGE_FOR_A_MODEL)

    def listed_on(exchange: str) -> list[Company]:
        view = _ended(market, market.calendar(exchange), options)
        return [view.listed[key] for key in candidates(view, exchange, options.universe, options.benchmark)]

    chosen = listed_on(home)
    # Funds are ranked among themselves, and never among another exchange's stocks.
    if not one_exchange and (named or not any(company.seems_fund for company in chosen)):
        chosen += [company for name in others for company in listed_on(name) if named or company.is_business]
    return _membership(market, chosen, home, options)


def without(
    market: AsOf, members: Membership, gaps: Sequence[RateGap], options: BacktestOptions
) -> Membership:
    """Return the membership less the companies that lack rates. At least one must remain."""
    lacking = {key for gap in gaps for key in gap.companies}
    rest = [members.view.listed[key] for key in members.companies if key not in lacking]
    return _membership(market, rest, members.home.name, options, members.currency)


def rate_gaps(members: Membership, start: np.datetime64) -> list[RateGap]:
    """Find the companies that trade on some day from `start` on without a fresh rate to the base currency."""
    view, base, by_currency = members.view, members.currency, defaultdict(list)
    if base is None:
        return []
    for key in members.companies:
        by_currency[whole_currency(view.listed[key].currency)[0]].append(key)
    rates, gaps = RateHistory(view), []
    for currency in sorted(by_currency.keys() - {base}):
        bars = view.rows(PRICES, by_currency[currency], after=moment_of(start - _DAY), columns=["day"])
        closes = bars["known_at"].unique()
        # A day's rate is known only after that day's stocks have closed, so one that starts with them is in time.
        now, next_day = (rates.fresh(currency, base, closes.to_numpy() + wait) for wait in (0 * _DAY, _DAY))
        lacking = bars.filter(
            pl.col("known_at").is_in(closes.filter(np.isnan(now) & np.isnan(next_day)).implode())
        )
        if len(lacking):
            days = lacking["day"].sort()
            gaps.append(RateGap(currency, base, sorted(lacking["company"].unique()), days[0], days[-1]))
    return gaps


def describe_gap(view: AsOf, gap: RateGap) -> Phrase:
    """Name the stocks that a gap in the rates leaves out, and say how to bring them in."""
    return Phrase(
        "Left out ({count:,}): {tickers}. Rates from {currency} to {base} are missing between {first} and {last}. "
        "Get them with `citedesk fetch {symbols} --start {first}`, or import their closes under that ticker, "
        "or test other dates with --start and --end.",
        count=len(gap.companies),
        tickers=first_few([view.symbol(view.listed[key]) for key in gap.companies], _MOST_NAMED_IN_A_GAP),
        currency=gap.currency,
        base=gap.base,
        first=str(gap.first),
        last=str(gap.last),
        symbols=" ".join(rate_symbols(gap.currency, gap.base)),
    )


def first_few(symbols: Sequence[str], most: int = _MOST_NAMED) -> str:
    """Return the first few symbols as --universe takes them."""
    shown = sorted(symbols)[:most]
    return ",".join([*shown, "…"] if len(symbols) > most else shown)


def _membership(
    market: AsOf,
    chosen: Sequence[Company],
    home: str,
    options: BacktestOptions,
    settled: str | None = None,
) -> Membership:
    """The base currency is the one that was asked for, or was `settled` earlier, or else the home exchange's."""
    sizes = Counter(company.exchange for company in chosen)
    if sizes and home not in sizes:
        home = sizes.most_common(1)[0][0]
    calendar = joint_calendar([market.calendar(name) for name in sorted(sizes) or [home]])
    currency = options.currency
    if currency is None and len(sizes) > 1:
        currency = settled or usual_currency([company for company in chosen if company.exchange == home])
    keys = sorted(company.id for company in chosen)
    return Membership(_ended(market, calendar, options), keys, calendar, market.calendar(home), currency)


def usual_currency(companies: Sequence[Company]) -> str:
    """Return the whole currency that most of these companies trade in."""
    return Counter(whole_currency(company.currency)[0] for company in companies).most_common(1)[0][0]


def _ended(market: AsOf, calendar: Calendar, options: BacktestOptions) -> AsOf:
    return market.at(min(calendar.close_on(options.end), market.cutoff)) if options.end else market
