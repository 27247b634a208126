"""Whether a digest puts the stocks that moved first, and what it costs for 500 stocks and for 3,000.

The thresholds were chosen on busy-news-2025's even weeks, counted as ISO 8601 does.
"""

import shutil
from datetime import date

import polars as pl

from benchmarks.measure import Row, command, public_data
from benchmarks.stores import kept_store
from citedesk import Workspace
from tests.support.digest_weeks import in_top_three, typical_share_flagged, weeks_of

BUSIEST_WEEK = "2025-10-31"
"""A third of the made-up companies report in this week."""


def run(folder):
    yield from order(folder)
    yield from speed(folder)


def order(folder):
    busy, prices = _imported(folder, "busy-news-2025")
    fridays = _fridays(date(2023, 12, 8), date(2025, 5, 23))
    for name, parity in (("even weeks", 0), ("odd weeks, set aside", 1)):
        half = [friday for friday in fridays if friday.isocalendar().week % 2 == parity]
        yield from _rows(f"busy-news-2025, {name}", list(weeks_of(busy, prices, half)), targets=True)
    dow, prices = _imported(folder, "dow-2025")
    yield from _rows("dow-2025", list(weeks_of(dow, prices, _fridays(date(2024, 12, 13), date(2025, 7, 25)))))

    stocknet, files = Workspace(folder / "stocknet"), public_data("stocknet-2014") / "prices"
    stocknet.import_data(files)
    prices = pl.concat(
        pl.read_csv(path, null_values="null", try_parse_dates=True).select(
            date="Date", close="Adj Close", ticker=pl.lit(path.name.split(".")[0])
        )
        for path in sorted(files.iterdir())
    )
    fridays = _fridays(date(2012, 9, 14), date(2017, 9, 1))
    for name, parity in (("odd years", 1), ("even years, set aside", 0)):
        half = [friday for friday in fridays if friday.year % 2 == parity]
        yield from _rows(f"stocknet-2014, {name}", list(weeks_of(stocknet, prices, half)))


def speed(folder):
    for companies, seconds, megabytes in ((500, 10, None), (3_000, 60, 2_000)):
        home = folder / str(companies)
        shutil.copytree(kept_store(companies, folder), home / "store")
        cost = command(home, "digest", "--as-of", BUSIEST_WEEK, repeats=1)
        yield Row(f"A digest of {companies:,} stocks, CPU", cost.cpu_seconds, "s", most=seconds)
        yield Row("its memory", cost.megabytes, "MB", most=megabytes)


def _imported(folder, name):
    workspace = Workspace(folder / name)
    workspace.import_data(public_data(name))
    return workspace, pl.read_csv(public_data(name) / "prices.csv", try_parse_dates=True)


def _fridays(first, last):
    return pl.date_range(first, last, "1w", eager=True).to_list()


def _rows(name, weeks, *, targets=False):
    found, movers = in_top_three(weeks)
    room = sum(min(len(week.movers), 3) for week in weeks)
    yield Row(
        f"{name}: {movers} movers of 6% in the top three",
        100 * found / movers,
        "%",
        least=85 if targets else None,
        baseline=Row("the most that three places hold", 100 * room / movers, "%"),
    )
    flagged = sum(len(week.movers.intersection(week.pressing)) for week in weeks)
    yield Row("those flagged at all", 100 * flagged / movers, "%")
    yield Row(
        f"stocks flagged in the median of {len(weeks)} weeks",
        100 * typical_share_flagged(weeks),
        "%",
        most=33,
    )
