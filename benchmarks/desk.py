"""One decision on a stock with all four kinds of data and 20 stories that week."""

import time

from benchmarks.measure import Row, command
from citedesk import Workspace
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, filled


def run(folder):
    workspace = Workspace(folder)
    load(workspace, full_market())
    with ModelServer() as server:
        for rounds, limit in ((1, 64_000), (3, 120_000)):
            sizes = []
            for salt in range(8):  # what the mock cites decides what later roles are shown
                server.calls.clear()
                server.behave = lambda call, salt=salt: time.sleep(0.1) or filled(call.schema, salt)
                workspace.analyze("ACME", DAY, rounds=rounds, risk_rounds=rounds, **server.options)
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
        yield Row(
            "`analyze` with a mock model, CPU",
            command(folder, "analyze", "ACME", "--as-of", DAY, *server.flags).cpu_seconds,
            "s",
        )
    cost = command(folder, "analyze", "ACME", "--as-of", DAY)
    yield Row("`analyze` with `rules`, CPU", cost.cpu_seconds, "s", 2)
    yield Row("`analyze` with `rules`, memory", cost.megabytes, "MB", 300)
    yield Row("`--help`", command(folder, "--help").seconds, "s", 0.3)
