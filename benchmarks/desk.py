"""One quick decision on a stock with all four kinds of data and 20 stories that week."""

import time

from benchmarks.measure import Row, command, python
from citedesk import Workspace
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, filled

_LIBRARIES, _FLOOR = (
    "import jinja2, numpy, polars, pydantic.main, rich.console, typer",
    "importing its libraries",
)


def run(folder):
    workspace = Workspace(folder)
    load(workspace, full_market())
    with ModelServer() as server:
        for rounds, limit in ((1, 64_000), (3, 120_000)):
            sizes = []
            for salt in range(8):  # what the mock cites decides what later roles are shown
                server.calls.clear()
                server.behave = lambda call, salt=salt: time.sleep(0.1) or filled(call.schema, salt)
                workspace.analyze(
                    "ACME", DAY, rounds=rounds, risk_rounds=rounds, depth="quick", **server.options
                )
                sizes.append(sum(call.characters for call in server.calls))
            if rounds == 1:
                yield Row("model calls", len(server.calls), most=12)
                yield Row("sequential steps", server.sequential_steps(), most=6)
            yield Row(
                f"input with schemas, {rounds} and {rounds} rounds, worst of 8",
                max(sizes),
                "characters",
                limit,
            )
        server.behave = lambda call: None
        cost = command(folder, "analyze", "ACME", "--as-of", DAY, "--depth", "quick", *server.flags)
    floor = python("-c", f"{_LIBRARIES}, langgraph.graph, pydantic_ai.models.openai")
    yield Row(
        "`analyze` with a mock model, CPU",
        cost.cpu_seconds,
        "s",
        baseline=Row(_FLOOR, floor.cpu_seconds, "s"),
    )
    cost, floor = (
        command(folder, "analyze", "ACME", "--as-of", DAY, "--depth", "quick"),
        python("-c", _LIBRARIES),
    )
    yield Row(
        "`analyze` with `rules`, CPU", cost.cpu_seconds, "s", 2, baseline=Row(_FLOOR, floor.cpu_seconds, "s")
    )
    yield Row("its memory", cost.megabytes, "MB", 300, baseline=Row(_FLOOR, floor.megabytes, "MB"))
    floor = python("-c", "import typer")
    yield Row(
        "`--help`", command(folder, "--help").seconds, "s", 0.3, baseline=Row(_FLOOR, floor.seconds, "s")
    )
