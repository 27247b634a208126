"""Importing ten million bars and a million stories from CSV, reading them back, and finding copies."""

import numpy as np
import polars as pl

from benchmarks.measure import Row, command, python
from citedesk import Workspace, write_sample
from citedesk.market.schema import NEWS
from tests.support.markets import EVENTS, LEAD, sessions

LAST_DAY = "2024-12-31"
_BARE = """
import pathlib, sys, polars
for file in pathlib.Path(sys.argv[1]).glob("*.csv"):
    polars.read_csv(file, try_parse_dates=True).sort("ticker").write_parquet(file.parent.parent / "bare.parquet")
"""


def run(folder):
    costs = {}
    for stocks in (200, 2_000):
        files = folder / f"files-{stocks}"
        _write(files, stocks)
        costs[stocks] = command(folder / f"home-{stocks}", "import", files, repeats=1)
    bare = python("-c", _BARE, folder / "files-2000", repeats=1)
    big, name = costs[2_000], "polars alone, with no checks"
    yield Row(
        "10 million bars and 1 million stories, from CSV",
        big.seconds,
        "s",
        90,
        baseline=Row(name, bare.seconds, "s"),
    )
    yield Row("its memory", big.megabytes, "MB", 3_000, baseline=Row(name, bare.megabytes, "MB"))
    tenth = Row("for a tenth", costs[200].seconds, "s")
    yield Row("its time against a tenth's", big.seconds / tenth.value, "×", 12, baseline=tenth)
    small, large = (
        command(folder / f"home-{n}", "evidence", "S7", "--as-of", LAST_DAY).seconds for n in costs
    )
    yield Row("`evidence` on that store", large, "s", 1.5, baseline=Row("on a tenth", small, "s"))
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

    stories(tickers, 500 * stocks, random).write_csv(folder / "news.csv")


def stories(tickers, count, random):
    """Make stories about the tickers, spread over five years."""
    ticker, amount = tickers.gather(random.integers(len(tickers), size=count)), pl.col("amount")
    ago = random.integers(5 * 365 * 86_400, size=count).astype("timedelta64[s]")
    columns = {
        "ticker": ticker,
        "published_at": (np.datetime64(LAST_DAY, "us") - ago),
        "event": random.choice(EVENTS, count),
        "amount": random.integers(100, 999, count),
    }
    return pl.DataFrame(columns).select(
        "ticker",
        pl.col("published_at").dt.strftime("%FT%TZ"),
        headline=pl.format("{} Industries {} worth ${} million", "ticker", "event", amount),
        body=pl.format(LEAD, amount),
    )


def _copies(folder):
    workspace, files = Workspace(folder / "sample-home"), write_sample(folder / "sample", seed=1)
    workspace.import_data(*files)
    truth = pl.read_parquet(next(file for file in files if "news" in file.name))
    true = set(truth.drop_nulls("true_copy_of")["id"])
    found = set(workspace._runtime.present().rows(NEWS).drop_nulls("copy_of")["id"])
    same = set(truth.remove(pl.struct("ticker", "headline").is_first_distinct())["id"])
    for name, share in (
        ("precision", lambda ids: len(true & ids) / len(ids)),
        ("recall", lambda ids: len(true & ids) / len(true)),
    ):
        baseline = Row("the same headline", 100 * share(same), "%")
        yield Row(
            f"{len(true):,} copies in the sample market: {name}", 100 * share(found), "%", baseline=baseline
        )
