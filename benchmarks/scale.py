"""Twenty years of 300 stocks, then of 3,000. Needs about 10 GB of memory to make the data, and 5 minutes."""

from benchmarks.measure import Row, command


def run(folder):
    costs = {}
    for companies in (300, 3_000):
        home = folder / str(companies)
        command(home, "sample", home / "sample", "--companies", companies, "--years", 20, repeats=1)
        command(home, "import", home / "sample", repeats=1)
        costs[companies] = command(home, "backtest", "--runs", 100, repeats=1)
    yield Row("backtest of 300 stocks × 20 years, 5 numbers of rounds × 100 runs", costs[300].seconds, "s")
    yield Row("the same on 3,000 stocks", costs[3_000].seconds, "s", 60)
    yield Row("its memory", costs[3_000].megabytes, "MB", 4_000)
    yield Row("time for ten times the stocks", costs[3_000].seconds / costs[300].seconds, "×", 12)
