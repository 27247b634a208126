"""Twenty years of 300 stocks, then of 3,000, and tool calls on those. Making the data needs about 10 GB."""

from benchmarks import tools
from benchmarks.measure import Row, command
from citedesk import Workspace


def run(folder):
    costs = {}
    for companies in (300, 3_000):
        home = folder / str(companies)
        command(home, "sample", home / "sample", "--companies", companies, "--years", 20, repeats=1)
        command(home, "import", home / "sample", repeats=1)
        costs[companies] = command(home, "backtest", "--runs", 100, repeats=1)
    small, large = costs.values()
    name = "3,000 stocks × 20 years, 5 numbers of rounds × 100 runs"
    yield Row(name, large.seconds, "s", 60, baseline=Row("300 stocks", small.seconds, "s"))
    yield Row("its memory", large.megabytes, "MB", 4_000, baseline=Row("300 stocks", small.megabytes, "MB"))
    yield Row("its time against 300 stocks'", large.seconds / small.seconds, "×", 12)
    fitted = command(folder / "3000", "backtest", "--runs", 100, "--fit", repeats=1)
    yield Row("its CPU time with `--fit`, against without", fitted.cpu_seconds / large.cpu_seconds, "×", 1.5)
    yield Row("its memory with `--fit`", fitted.megabytes, "MB", 4_000)
    yield from tools.measure(Workspace(folder / "3000"))
