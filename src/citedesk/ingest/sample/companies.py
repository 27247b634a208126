"""This module makes the sample's companies and their accounts."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from citedesk.market.calendar import Calendar, Indices, Times
from citedesk.market.prices import Floats

SECTORS = (
    "Energy",
    "Foods",
    "Health",
    "Metals",
    "Motors",
    "Retail",
    "Software",
    "Telecom",
    "Water",
    "Freight",
)
_OPENINGS = [a + b for a, b in product("BCDFGHJKLMNPRSTVWZ", "aeiou")]
_MIDDLES = [a + b for a, b in product("bdlmnrstvx", "aeiou")]
_ENDINGS = ("ra", "lis", "na", "dor", "mex", "via", "ton", "quel")
MOST_COMPANIES = 4_000
_PAST_QUARTERS = 13
"""The accounts start this many quarters before the prices, so that earnings surprises have a history."""


@dataclass(frozen=True, eq=False)
class Companies:
    """Each array has an entry for each company.

    Sessions count from the first, and one past the last means never.
    """

    names: pl.Series
    tickers: pl.Series
    old_tickers: pl.Series
    sector: Indices
    renamed: Indices
    """This is the session from which `tickers` applies."""
    delisted: Indices
    split: Indices
    split_ratio: NDArray[np.int64]
    days: Times

    def __len__(self) -> int:
        return len(self.names)

    def symbols(self, company: Indices, session: Indices) -> pl.Series:
        """Return the symbol that each company had in the matching session."""
        before = pl.Series(session < self.renamed[company])
        return self.old_tickers.gather(company).zip_with(before, self.tickers.gather(company))


def make_companies(count: int, days: Times, random: np.random.Generator) -> Companies:
    """Make the companies.

    One in twenty changes its symbol, one in twenty splits, and one in thirty is delisted.
    """
    stems = random.permutation([a + b for a, b in product(_OPENINGS, _MIDDLES)])
    sector = random.integers(len(SECTORS), size=count)
    names = [
        f"{stem}{random.choice(_ENDINGS)} {SECTORS[kind]}" for stem, kind in zip(stems, sector, strict=False)
    ]
    order = iter(random.permutation(count))

    def some(share: int, otherwise: int) -> Indices:
        when = np.full(count, otherwise)
        for _ in range(count // share):
            when[next(order)] = random.integers(len(days) // 5, len(days) * 4 // 5)
        return when

    tickers = pl.Series(np.char.upper(stems))
    renamed = some(20, 0)
    old = tickers.gather(np.where(renamed > 0, count + np.cumsum(renamed > 0), np.arange(count)))
    delisted, split = some(30, len(days)), some(20, len(days))
    return Companies(
        pl.Series(names),
        tickers.head(count),
        old,
        sector,
        renamed,
        delisted,
        split,
        random.integers(2, 5, count),
        days,
    )


@dataclass(frozen=True, eq=False)
class Accounts:
    """The accounts are arrays of quarters × companies. Share counts are those before any split."""

    starts: Times
    filed: Times
    revenue: Floats
    net_income: Floats
    equity: Floats
    shares: Floats
    surprise: Floats

    @property
    def operating_cash_flow(self) -> Floats:
        """Return the cash that operations brought in."""
        return (self.net_income + 0.06 * self.revenue).round(-5)

    def known(self, calendar: Calendar, first: int) -> Indices:
        """Return the first session at whose close each filing is known."""
        return np.searchsorted(calendar.days, self.filed, side="right") - first


def make_accounts(companies: Companies, random: np.random.Generator) -> Accounts:
    """Make random quarterly accounts for every company."""
    first, last = (day.astype("datetime64[Y]").astype("datetime64[M]") for day in companies.days[[0, -1]])
    quarter = np.timedelta64(3, "M")
    months = np.arange(first - _PAST_QUARTERS * quarter, last + 4 * quarter, quarter)
    shape = (len(months) - 1, len(companies))
    size = np.exp(random.normal(np.log(8e8), 0.8, shape[1]))
    revenue = (size * np.exp(np.cumsum(random.normal(0.01, 0.03, shape), axis=0))).round(-5)
    net_income = (revenue * (random.normal(0.1, 0.04, shape[1]) + random.normal(0, 0.025, shape))).round(-5)
    equity = np.maximum(
        size * random.uniform(2, 4, shape[1]) + np.cumsum(net_income, axis=0) / 2, size / 2
    ).round(-5)
    changes = np.vstack([np.full((11, shape[1]), np.nan), net_income[4:] - net_income[:-4]])
    surprise = changes[7:] / np.maximum(sliding_window_view(changes, 8, axis=0).std(axis=2, ddof=1), 1)
    starts = months.astype("datetime64[D]")
    filed = np.busday_offset(starts[1:, None] + random.integers(22, 45, shape), 0, roll="forward")
    return Accounts(
        starts,
        filed,
        revenue,
        net_income,
        equity,
        (size / random.uniform(5, 15, shape[1])).round(-3),
        np.nan_to_num(surprise),
    )


def statements_table(companies: Companies, accounts: Accounts) -> pl.DataFrame:
    """Return the statements. Hidden columns give each one's company, quarter and session."""
    quarter, company = np.indices(accounts.filed.shape).reshape(2, -1)
    session = np.searchsorted(companies.days, accounts.filed.ravel())
    shares = accounts.shares[company] * np.where(
        session >= companies.split[company], companies.split_ratio[company], 1
    )
    income, equity = accounts.net_income.ravel(), accounts.equity.ravel()
    return pl.DataFrame(
        {
            "ticker": companies.symbols(company, session),
            "period_start": accounts.starts[quarter],
            "period_end": accounts.starts[quarter + 1] - np.timedelta64(1, "D"),
            "filed": accounts.filed.ravel(),
            "revenue": accounts.revenue.ravel(),
            "operating_income": (income + 0.04 * accounts.revenue.ravel()).round(-5),
            "net_income": income,
            "eps_diluted": (income / shares).round(2),
            "shares_diluted": shares,
            "assets": 2.5 * equity,
            "liabilities": 1.5 * equity,
            "equity": equity,
            "operating_cash_flow": accounts.operating_cash_flow.ravel(),
            "_company": company,
            "_quarter": quarter,
            "_session": session,
            "_surprise": accounts.surprise.ravel(),
        }
    ).filter(session < companies.delisted[company])
