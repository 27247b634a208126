"""Importing ten million bars and a million stories from CSV, reading them back, and finding copies."""

import numpy as np
import polars as pl

from benchmarks.measure import Row, command
from citedesk import Workspace, write_sample
from citedesk.market.schema import NEWS
from tests.support.markets import EVENTS, LEAD, sessions

LAST_DAY = "2024-12-31"


def run(folder):
    costs = {}
    for stocks in (200, 2_000):
        files = folder / f"files-{stocks}"
        _write(files, stocks)
        costs[stocks] = command(folder / f"home-{stocks}", "import", files, repeats=1)
    yield Row("import of 10 million bars and 1 million stories", costs[2_000].seconds, "s", 90)
    yield Row("its memory", costs[2_000].megabytes, "MB", 3_000)
    yield Row(
        "its time a row, against a tenth of it", costs[2_000].seconds / costs[200].seconds / 10, "×", 1.5
    )
    cost = command(folder / "home-2000", "evidence", "S7", "--as-of", LAST_DAY)
    yield Row("`evidence` on that store", cost.seconds, "s", 1.5)
    yield from _copies(folder)


def _write(folder, stocks):
    folder.mkdir()
    random, days = np.random.default_rng(0), pl.Series(sessions("2000-01-01", LAST_DAY)[-5_000:])
    tickers, close = pl.Series([f"S{n}" for n in range(stocks)]), pl.col("close")
    walks = 50 * np.exp(np.cumsum(random.normal(0, 0.01, (len(days), stocks)), axis=0))
    bars = days.to_frame("date").join(tickers.to_frame("ticker"), how="cross", maintain_order="left_right")
    bars.with_columns(close=walks.ravel(), volume=random.integers(10**5, 10**7, walks.size)).with_columns(
        open=close, high=close * 1.01, low=close * 0.99
    ).write_csv(folder / "prices.csv", float_precision=2)

    count = 500 * stocks
    ticker, amount = tickers.gather(random.integers(stocks, size=count)), pl.col("amount")
    ago = random.integers(5 * 365 * 86_400, size=count).astype("timedelta64[s]")
    columns = {
        "ticker": ticker,
        "published_at": (np.datetime64(LAST_DAY, "us") - ago),
        "event": random.choice(EVENTS, count),
        "amount": random.integers(100, 999, count),
    }
    pl.DataFrame(columns).select(
        "ticker",
        pl.col("published_at").dt.strftime("%FT%TZ"),
        headline=pl.format("{} Industries {} worth ${} million", "ticker", "event", amount),
        body=pl.format(LEAD, amount),
    ).write_csv(folder / "news.csv")


def _copies(folder):
    workspace, files = Workspace(folder / "sample-home"), write_sample(folder / "sample", seed=1)
    workspace.import_data(*files)
    truth = pl.read_parquet(next(file for file in files if "news" in file.name))
    true = set(truth.drop_nulls("true_copy_of")["id"])
    found = set(workspace._home.present().rows(NEWS).drop_nulls("copy_of")["id"])
    yield Row(
        f"copies on the sample market: precision of {len(found):,}", 100 * len(true & found) / len(found), "%"
    )
    yield Row(f"recall of {len(true):,}", 100 * len(true & found) / len(true), "%")
