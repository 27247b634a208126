"""Keeping a store up to date: a folder of daily price files, and one more day of news."""

import shutil

import numpy as np
import polars as pl

from benchmarks.imports import LAST_DAY, stories
from benchmarks.measure import Row, command
from tests.support.markets import sessions

TICKERS = pl.Series("ticker", [f"S{number}" for number in range(1_000)])


def run(folder):
    few, many = (_daily_files(folder / f"days-{days}", days) for days in (60, 600))
    baseline = Row("for 60", few, "s of CPU")
    yield Row("600 daily files of 1,000 stocks", many, "s of CPU", baseline=baseline)
    yield Row("their time against 60 files'", many / few, "×", 12, baseline=baseline)
    yield from _one_more_day(folder)


def _daily_files(folder, days):
    (folder / "files").mkdir(parents=True)
    walks = 50 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.01, (days, len(TICKERS))), axis=0))
    for day, closes in zip(sessions("2020-01-01", LAST_DAY)[-days:], walks, strict=True):
        bars = pl.DataFrame({"ticker": TICKERS, "close": closes}).with_columns(date=day)
        bars.write_csv(folder / "files" / f"{day}.csv", float_precision=2)
    return command(folder / "home", "import", folder / "files", repeats=1).cpu_seconds


def _one_more_day(folder):
    news = stories(TICKERS, 450_250, np.random.default_rng(0)).sort("published_at")
    news.head(450_000).write_csv(folder / "news.csv")
    news.tail(250).write_csv(folder / "today.csv")
    first = command(folder / "home", "import", folder / "news.csv", repeats=1).cpu_seconds
    times = []
    for attempt in range(3):
        home = shutil.copytree(folder / "home", folder / f"home-{attempt}")
        times.append(command(home, "import", folder / "today.csv", repeats=1).cpu_seconds)
    added, baseline = float(np.median(times)), Row("for the 450,000", first, "s of CPU")
    yield Row("a day's 250 stories, added to 450,000", added, "s of CPU", baseline=baseline)
    yield Row("their share of the first import's time", 100 * added / first, "%", 20)
