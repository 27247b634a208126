"""Screens of 3,000 stocks with three years of data, each as a whole command."""

from benchmarks.measure import Row, command

SCREENS = {
    "pe_ratio < 20 and revenue_growth > 10": 30,
    "rsi_14 < 30 and close > sma_200": 30,
    "return_on_equity > 15 and free_cash_flow_yield > 5": 30,
    "score_fundamental > 1": 30,
}


def run(folder):
    command(folder, "sample", folder / "sample", "--companies", 3_000, "--years", 3, repeats=1)
    command(folder, "import", folder / "sample", repeats=1)
    yield from measure(folder)


def measure(home):
    for condition, most in SCREENS.items():
        cost = command(home, "screen", condition, "--as-of", "2025-12-31", repeats=1)
        yield Row(f"`{condition}`", cost.cpu_seconds, "s of CPU", most)
        yield Row("its memory", cost.megabytes, "MB")
