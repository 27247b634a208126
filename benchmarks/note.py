"""The research note on the fullest real evidence, with a mock model that fills every answer to its limit."""

import compileall
import time
from pathlib import Path

import citedesk
from benchmarks.measure import Row, command, public_data
from citedesk import Workspace
from tests.support.model_server import ModelServer, at_its_limits

STOCKS = {"AAPL": "2025-05-09", "BA": "2025-07-31", "UNH": "2025-05-16"}
_DATA = ("dow-2025", "sec-edgar", "filings", "busy-news-2025")
_PRICES = {"compat:mock": {"input": 3, "output": 15}}
_POST = "has been hard to read lately and I keep changing my mind about whether to buy or sell. " * 3
_SALTS = 4
"""What the mock cites decides what later roles are shown, so each figure is the worst of this many runs."""


def run(folder):
    workspace = Workspace(folder, prices=_PRICES)
    for name in _DATA:
        workspace.import_data(public_data(name))
    workspace.import_data(_made_up_posts(folder))
    with ModelServer() as server:
        for ticker, day in STOCKS.items():
            yield from _with_the_mock(workspace, server, ticker, day)
    compileall.compile_dir(Path(citedesk.__file__).parent, quiet=1)  # as pip does when it installs
    for ticker, day in STOCKS.items():
        cost = command(workspace.home, "analyze", ticker, "--as-of", day)
        yield Row(f"{ticker} with `rules`, CPU", cost.cpu_seconds, "s", 3)
        yield Row("its memory", cost.megabytes, "MB", 350)


def _made_up_posts(folder):
    """The real data has no posts, and without any the sentiment analyst would not be called."""
    rows = [
        f"{day}T12:{minute:02}:00Z,${ticker} {_POST} Post {minute} of mine."
        for ticker, day in STOCKS.items()
        for minute in range(20)
    ]
    (folder / "posts.csv").write_text("\n".join(["published_at,text", *rows]))
    return folder / "posts.csv"


def _with_the_mock(workspace, server, ticker, day):
    """The target's dollars are at four characters a token. The cap has to hold at three as well."""
    calls, steps, sizes, costs = [], [], [], []
    server.characters_per_token = 4
    for salt in range(_SALTS):
        server.calls.clear()
        server.behave = lambda call, salt=salt: time.sleep(0.3) or at_its_limits(call, salt)
        result = workspace.analyze(ticker, day, focus="tariffs and costs", **server.full_options)
        calls.append(len(server.calls))
        steps.append(server.sequential_steps())
        sizes.append(sum(call.characters for call in server.calls))
        costs.append(result.usage.cost_usd)
    yield Row(f"{ticker}: model calls", max(calls), most=12)
    yield Row("sequential steps", max(steps), most=6)
    yield Row("input with schemas", max(sizes), "characters", 160_000)
    server.characters_per_token = 3
    capped = workspace.analyze(ticker, day, focus="tariffs and costs", max_cost=0.5, **server.options)
    dense = Row("at three characters a token", capped.usage.cost_usd, "USD")
    yield Row("cost at $3 and $15 a million tokens", max(costs), "USD", 0.25, baseline=dense)
    yield Row(
        "research notes that `auto` finished under a cap of $0.50", int(capped.note is not None), least=1
    )
