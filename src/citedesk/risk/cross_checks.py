"""This module holds each position's stated value against its shares, at the file's price and at the store's."""

import math
from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from citedesk.market.asof import AsOf
from citedesk.market.exchange_rates import DOLLAR, ExchangeRates
from citedesk.market.identity import Company
from citedesk.market.prices import Floats, price_grid
from citedesk.market.schema import ACTIONS
from citedesk.records.portfolio import ISIN, Holdings, Position
from citedesk.text.formatting import whole_currency

_SAME_DAY = 1.05
"""A file's own value and price may be this many times apart, since brokers take them at different moments."""
_OTHER_RATE = 1.15
"""They may be this many times apart where the broker converted one of them at its own day's rate."""
_SOME_WEEKS = 1.5
"""A file's price and the store's last close may be this many times apart."""
_SESSIONS_BACK, _DAYS_BACK = 60, 90
_SPLITS = (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50)
_SMALLEST_SPLIT = 1.24
"""A smaller split cannot be told from some weeks' moves."""
_NEAR_A_RATIO = 0.15
_MOST_NAMED = 5


def conflicts_in(view: AsOf, holdings: Holdings) -> list[str]:
    """Describe what keeps the positions from being traded on. The holdings must have their currencies settled."""
    rates, currency = ExchangeRates(view), holdings.currency or DOLLAR
    found = list(_isins_with_no_ticker(view, holdings))
    priced = [
        position for position in holdings.positions if position.shares and (position.value or position.price)
    ]
    closes = _recent_closes(view, [company for p in priced if (company := view.find(p.ticker))])
    for position in priced:
        company = view.owner(position.ticker)
        conflict = _against_own_price(position, company, rates, currency)
        if conflict is None and company.id in closes:
            conflict = _against_the_store(view, position, company, closes[company.id], rates, currency)
        if conflict:
            found.append(conflict)
    return found


def _isins_with_no_ticker(view: AsOf, holdings: Holdings) -> Iterator[str]:
    unknown = {
        p.ticker: p.name for p in holdings.positions if ISIN.fullmatch(p.ticker) and not view.find(p.ticker)
    }
    if unknown:
        listed = [f"{isin} ({name[:30]})" if name else isin for isin, name in unknown.items()]
        more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
        first = next(iter(unknown))
        yield (
            f"ISINs need tickers: {', '.join(listed[:_MOST_NAMED])}{more}. Pass --map {first}=TICKER for each, or "
            f"list them under [ticker_map] in citedesk.toml. With --map {first}= it counts only at its value."
        )


def _recent_closes(view: AsOf, companies: list[Company]) -> dict[str, Floats]:
    """Return the last weeks' closes of each stock that is not stale, oldest first."""
    closes = {}
    for exchange in {company.exchange for company in companies}:
        ids, calendar = sorted({c.id for c in companies if c.exchange == exchange}), view.calendar(exchange)
        grid = price_grid(view, ids, calendar, calendar.session_at(view.cutoff) - _SESSIONS_BACK)
        for column, key in enumerate(ids):
            if grid.live[-1, column]:
                closes[key] = grid.close[:, column][~np.isnan(grid.close[:, column])]
    return closes


def _price_units(position: Position, company: Company) -> list[str]:
    """Return the units that the file's price can be in. Brokers label prices in pence as pounds."""
    named = position.currency or whole_currency(company.currency)[0]
    if named == "GBP":
        return [named, "GBp"]
    return [named, company.currency] if whole_currency(company.currency)[0] == named else [named]


def _value_units(position: Position, company: Company, currency: str) -> list[str]:
    """Return the units that the file's value can be in."""
    if position.value_currency:
        return [position.value_currency]
    return [*_price_units(position, company), currency]


def _against_own_price(
    position: Position, company: Company, rates: ExchangeRates, currency: str
) -> str | None:
    shares, price, value = position.shares, position.price, position.value
    if not shares or not value:
        return None
    if shares > 0 > value:
        return f"{_place(position)} has {shares:,.10g} shares but a negative value. Give a short negative shares."
    if not price:
        return None
    price_units = _price_units(position, company)
    if position.currency is None and position.value_currency:
        price_units.append(position.value_currency)
    pairs = [(unit, other) for unit in price_units for other in _value_units(position, company, currency)]
    ratios = []
    for price_unit, value_unit in pairs:
        rate = rates.find(price_unit, value_unit)
        if rate is None:
            if position.value_currency or position.currency is None:
                return None
            continue
        expected = abs(shares * price * rate)
        is_converted = whole_currency(price_unit)[0] != whole_currency(value_unit)[0]
        # A price is rounded to a cent at worst, and so is a value.
        rounding = 0.005 * abs(shares) * rate + 0.01
        if abs(abs(value) - expected) <= rounding or _near(
            abs(value) / expected, _OTHER_RATE if is_converted else _SAME_DAY
        ):
            return None
        ratios.append(abs(value) / expected)
    return (
        f"{_place(position)} has a stated value of {value:,.2f}, but {shares:,.10g} shares at its price of "
        f"{price:,.10g} make {shares * price:,.2f}. {_cause(ratios[0])} "
        "If that is not its present price, pass --map price= to leave the column out."
    )


def _against_the_store(
    view: AsOf, position: Position, company: Company, closes: Floats, rates: ExchangeRates, currency: str
) -> str | None:
    shares = abs(position.shares or 0)
    each, units = abs(position.price or 0), _price_units(position, company)
    if position.value:
        each, units = abs(position.value) / shares, _value_units(position, company, currency)
    prices = [each * rate for unit in units if (rate := rates.find(unit, company.currency))]
    last = float(closes[-1])
    if not prices or max(each, last) * shares < 1:
        return None  # there is no rate to compare at, or only dust that is rounded to cents
    price = min(prices, key=lambda found: abs(math.log(found / last)))
    stated = (
        f"{_place(position)} has a stated value of {each * shares:,.2f}, but {shares:,.10g} shares at the store's "
        f"close of {last:,.10g} {company.currency} make {shares * last:,.2f}."
    )
    splits = view.rows(ACTIONS, [company.id], after=view.cutoff - timedelta(_DAYS_BACK)).filter(kind="split")
    for day, ratio in splits.select("day", "value").iter_rows():
        fits_before = abs(math.log(price / last / ratio)) < abs(math.log(price / last))
        if fits_before and _near(price / last / ratio, _SOME_WEEKS) and not _near(ratio, _SMALLEST_SPLIT):
            return f"{stated} The file seems to date from before its {ratio:g}-for-1 split of {day}: export it again."
    if not position.value:  # a price with no value beside it may be the price paid
        return None
    # An older close vouches for the file only if no step as large as a split has come since.
    steps = np.flatnonzero(np.abs(np.diff(np.log(closes))) > math.log(_SOME_WEEKS))
    since = closes[steps[-1] + 1 :] if len(steps) else closes
    if _near(price / last, _SOME_WEEKS) or since.min() / _SAME_DAY <= price <= since.max() * _SAME_DAY:
        return None
    return f"{stated} {_cause(price / last)}"


def _cause(ratio: float) -> str:
    """Name what most likely makes a stated value this many times the computed one."""
    size = max(ratio, 1 / ratio)
    if math.isclose(size, 100, rel_tol=2 * _NEAR_A_RATIO):
        return "That is a mismatch of about 100 times: check for pence, a decimal mark, or a price given as the value."
    if math.isclose(size, 1_000, rel_tol=2 * _NEAR_A_RATIO):
        return "That is a mismatch of about 1,000 times: check --decimal, and for values in thousands."
    split = min(_SPLITS, key=lambda each: abs(math.log(size / each)))
    if math.isclose(size, split, rel_tol=_NEAR_A_RATIO):
        return (
            f"That is a mismatch of about {split} times, as a split would make: check that the shares and the prices "
            "date from the same side of it."
        )
    return f"That is a mismatch of {size:,.2f} times: check the ticker, the file's date, and its currency (--currency)."


def _near(ratio: float, times: float) -> bool:
    return 1 / times < ratio < times


def _place(position: Position) -> str:
    return f"{position.ticker} on line {position.line}" if position.line else position.ticker
