"""This module assembles the sample market's tables and writes them."""

import os
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.sample.businesses import BUSINESSES
from citedesk.ingest.sample.companies import (
    MOST_COMPANIES,
    SECTORS,
    make_accounts,
    make_companies,
    statements_table,
)
from citedesk.ingest.sample.details import fiscal_years, products_table, segments_table, with_details
from citedesk.ingest.sample.filings import write_filings
from citedesk.ingest.sample.prices import price_tables, simulate_worth
from citedesk.ingest.sample.texts import make_news, make_posts
from citedesk.market.calendar import Times, build_calendar
from citedesk.market.prices import Floats
from citedesk.market.symbols import DEFAULT_EXCHANGE
from citedesk.records.evidence import MADE_UP

_LAST_YEAR = 2025


def write_sample(
    folder: str | os.PathLike[str],
    *,
    companies: int = 120,
    years: int = 7,
    effects: float = 1.0,
    seed: int = 0,
    filings: int = 0,
) -> list[Path]:
    """Write a made-up market as Parquet files that `import_data` takes, and return their paths.

    `effects` multiplies the planted effects: 1 gives weekly ICs near 0.015, and 0 plants none.
    The first `filings` companies also get made-up reports and earnings releases, as Markdown files with an index.
    """
    limits = {
        "companies": (1, companies, MOST_COMPANIES),
        "years": (1, years, 40),
        "effects": (0, effects, 20),
        "seed": (0, seed, 2**63),
        "filings": (0, filings, companies),
    }
    for name, (low, value, high) in limits.items():
        if not low <= value <= high:
            raise CitedeskError("bad_option", f"{name} must be from {low} to {high:,}.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    tables = _tables(companies, years, effects, seed)
    for name, table in tables.items():
        paths.append(Path(folder, f"{MADE_UP}{name}.parquet"))
        table.select(pl.exclude("^_.*$")).write_parquet(paths[-1])
    if filings:
        paths += write_filings(Path(folder), tables["companies"]["ticker"].head(filings).to_list())
    return paths


def _tables(count: int, years: int, effects: float, seed: int) -> dict[str, pl.DataFrame]:
    # The details have a stream of their own, so that changing them leaves a seed's prices and stories alone.
    random, for_details = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    calendar = build_calendar(DEFAULT_EXCHANGE)
    span = np.array([date(_LAST_YEAR - years + 1, 1, 1), date(_LAST_YEAR + 1, 1, 1)], dtype="datetime64[D]")
    first, stop = np.searchsorted(calendar.days, span)
    closes = calendar.closes[first:stop]
    week_ends = (
        np.append(
            calendar.week_ends[(calendar.week_ends >= first) & (calendar.week_ends < stop - 1)], stop - 1
        )
        - first
    )

    companies = make_companies(count, calendar.days[first:stop], random)
    accounts = make_accounts(companies, random)
    statements = statements_table(companies, accounts)
    news, posts = make_news(companies, statements, closes, random), make_posts(companies, closes, random)
    people = posts.filter(pl.col("account_age_days") > 60).with_columns(one=1)
    moods = (
        _weekly(news.filter(pl.col("true_copy_of").is_null()), "true_sign", closes[week_ends], count),
        _weekly(people, "true_lean", closes[week_ends], count)
        / np.maximum(_weekly(people, "one", closes[week_ends], count), 1),
    )
    worth = simulate_worth(
        companies, accounts, accounts.known(calendar, first), week_ends, moods, effects, random
    )
    prices, actions = price_tables(companies, worth, random)
    statements = with_details(statements, companies, accounts, actions, for_details)
    industries = np.array([BUSINESSES[sector].industries for sector in SECTORS])
    changes = {
        "old_ticker": companies.old_tickers,
        "new_ticker": companies.tickers,
        "date": companies.days[companies.renamed],
    }
    return {
        "companies": pl.DataFrame(
            {
                "ticker": companies.tickers,
                "name": companies.names,
                "sector": np.array(SECTORS)[companies.sector],
                "industry": industries[companies.sector, for_details.integers(2, size=count)],
            }
        ),
        "symbols": pl.DataFrame(changes).filter(companies.renamed > 0),
        "prices": prices,
        "actions": actions,
        "statements": statements,
        "years": fiscal_years(statements),
        "segments": segments_table(statements, companies, for_details),
        "products": products_table(statements, companies, for_details),
        "news": news,
        "posts": posts,
    }


def _weekly(rows: pl.DataFrame, column: str, cutoffs: Times, companies: int) -> Floats:
    """Return the column's weekly sums, as weeks × companies."""
    totals = np.zeros((len(cutoffs) + 1, companies))
    cells = np.searchsorted(cutoffs, rows["published_at"].to_numpy()), rows["_company"].to_numpy()
    np.add.at(totals, cells, rows[column].to_numpy())
    return totals[:-1]
