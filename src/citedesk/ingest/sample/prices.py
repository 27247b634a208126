"""This module simulates the sample's prices, with the effects planted in them.

Each week, each of four families of signal is standardised across the companies and moves the next week's
expected return by `EFFECT` of a week's own volatility, so that is about its IC. The rest is noise.
"""

import numpy as np
import polars as pl

from citedesk.ingest.sample.companies import SECTORS, Accounts, Companies
from citedesk.market.calendar import Indices
from citedesk.market.prices import Floats

EFFECT = 0.016
_MARKET_DRIFT, _MARKET_VOLATILITY, _SECTOR_VOLATILITY = 0.07 / 252, 0.009, 0.004
_SURPRISE_FADES_IN_SESSIONS = 31
_QUARTER = 63


def simulate_worth(
    companies: Companies,
    accounts: Accounts,
    known: Indices,
    week_ends: Indices,
    moods: tuple[Floats, Floats],
    effects: float,
    random: np.random.Generator,
) -> Floats:
    """Return the log of what one original share is worth with its dividends, as sessions × companies.

    `known` is the session from which each filing is known. `moods` is each week's news and crowd opinion.
    """
    sessions, count = len(companies.days), len(companies)
    volatility, everyone = random.uniform(0.011, 0.024, count), np.arange(count)
    worth = random.standard_normal((sessions, count)) * volatility - volatility**2 / 2
    worth += random.normal(_MARKET_DRIFT, _MARKET_VOLATILITY, (sessions, 1))
    worth += random.normal(0, _SECTOR_VOLATILITY, (sessions, len(SECTORS)))[:, companies.sector]
    book = np.log(accounts.equity / accounts.shares)
    worth[0] = book[(known <= 0).sum(axis=0) - 1, everyone] + random.normal(0.7, 0.4, count)

    news, crowd = moods
    done, drift = 0, np.zeros(count)
    for week, end in enumerate(week_ends):
        worth[done + 1 : end + 1] += drift
        np.cumsum(worth[done : end + 1], axis=0, out=worth[done : end + 1])
        quarter = (known <= end).sum(axis=0) - 1
        fresh = np.exp((known[quarter, everyone] - end) / _SURPRISE_FADES_IN_SESSIONS)
        momentum = worth[end - 21] - worth[end - 252] if end >= 252 else np.zeros(count)
        families = (
            _standard(book[quarter, everyone] - worth[end])
            + _standard(accounts.surprise[quarter, everyone]) * fresh,
            _standard(momentum) - _standard(worth[end] - worth[done]),
            news[week],
            crowd[week],
        )
        # The crowd is right for a week, and gives half of that back the week after.
        pull = sum(map(_standard, families)) - (_standard(crowd[week - 1]) / 2 if week else 0)
        done, drift = end, effects * EFFECT * pull * volatility / np.sqrt(5)
    return worth


def price_tables(
    companies: Companies, worth: Floats, random: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return bars as traded, and the splits and dividends behind their jumps.

    Every other company pays dividends.
    """
    bars, actions = [], []
    for company in range(len(companies)):
        session = np.arange(companies.delisted[company])
        ex_dates = (session % _QUARTER == 10 + company % 40) & (company % 2 == 0)
        payout, ratio = 0.003 + 0.001 * (company % 5), companies.split_ratio[company]
        shares = np.where(session >= companies.split[company], ratio, 1)
        close = np.exp(worth[session, company]) / (1 + payout) ** np.cumsum(ex_dates) / shares
        move = np.diff(worth[session, company], prepend=worth[0, company])
        # A fifth of a day's variance falls overnight.
        opening = close * np.exp(-0.8 * move + random.normal(0, 0.4 * move.std(), len(move)))
        above, below = np.exp(np.abs(random.normal(0, move.std() / 2, (2, len(move)))))
        levels = {
            "open": opening,
            "high": np.maximum(opening, close) * above,
            "low": np.minimum(opening, close) / below,
            "close": close,
        }
        volume = (
            random.lognormal(13 + company % 3, 0.3, len(move)) * (1 + 20 * np.abs(move)) * shares
        ).round()
        rows = pl.DataFrame(
            {
                "date": companies.days[session],
                "ticker": companies.symbols(np.full(len(move), company), session),
                **levels,
            }
        )
        cents = (
            pl.when(pl.col("close") >= 2)
            .then(pl.col(name).round(2))
            .otherwise(pl.col(name).round_sig_figs(4))
            for name in levels
        )
        bars.append(rows.with_columns(*cents, volume=volume))
        events = rows.select(
            "ticker",
            _company=company,
            ex_date="date",
            dividend=pl.when(pl.Series(ex_dates)).then((pl.col("close") * payout).round_sig_figs(3)),
            split=pl.when(pl.Series(session == companies.split[company])).then(float(ratio)),
        )
        actions.append(events.filter(pl.coalesce("dividend", "split").is_not_null()))
    return pl.concat(bars), pl.concat(actions)


def _standard(values: Floats) -> Floats:
    spread = values.std()
    return (
        np.asarray(((values - values.mean()) / spread).clip(-3, 3))
        if spread > 1e-12
        else np.zeros(len(values))
    )
