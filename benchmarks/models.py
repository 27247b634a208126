"""Backtests of a mock model that fills every answer to its limit."""

import shutil
import time

from benchmarks.measure import Row, command
from citedesk import Workspace, write_sample
from tests.support.markets import full_market, load
from tests.support.model_server import ModelServer, varied

LATENCY, AT_ONCE = 0.2, 64


def run(folder):
    rich, sample = Workspace(folder / "rich"), Workspace(folder / "sample")
    load(rich, full_market())
    sample.import_data(*write_sample(folder / "files", years=2))
    with ModelServer() as server:
        server.behave = varied
        for name, workspace, span in (
            ("sample market", sample, {"start": "2025-12-08"}),
            ("stocks with all four kinds of data", rich, {"start": "2024-06-10", "end": "2024-06-28"}),
        ):
            server.calls.clear()
            quote = workspace.quote(pack=20, **span, **server.options)
            workspace.backtest(pack=20, **span, **server.options)
            characters = sum(call.characters for call in server.calls)
            if workspace is sample:
                yield Row(
                    "calls a decision at `--pack 20`, with the one-call rival",
                    len(server.calls) / quote.decisions,
                    most=0.7,
                )
            yield Row(f"input a decision, {name}", characters / quote.decisions, "characters", 25_000)
            yield Row(
                "the quote's input against that",
                100 * quote.expected.input_tokens / (characters / 4),
                "%",
                120,
                80,
            )

        server.behave = lambda call: time.sleep(LATENCY) or varied(call)
        peaks = []
        for pack, start in ((1, "2025-12-15"), (20, "2025-12-08"), (20, "2025-03-28")):
            server.calls.clear()
            home = folder / f"home-{pack}-{start}"
            shutil.copytree(sample.home / "store", home / "store")
            flags = ("--start", start, "--pack", pack, "--concurrency", AT_ONCE, *server.flags)
            cost = command(home, "backtest", *flags, repeats=1)
            busy = max(call.ended for call in server.calls) - min(call.started for call in server.calls)
            peaks.append(cost.megabytes)
            if start != "2025-12-08":
                ideal = len(server.calls) * LATENCY / AT_ONCE
                yield Row(
                    f"throughput at `--pack {pack}`, 200 ms and 64 at once", 100 * ideal / busy, "%", least=80
                )
                yield Row("its CPU time a call", 1_000 * cost.cpu_seconds / len(server.calls), "ms")
                yield Row("its CPU time against the clock", 100 * cost.cpu_seconds / cost.seconds, "%")
        yield Row("memory over 40 weeks", peaks[2], "MB")
        yield Row("against that over 4", peaks[2] / peaks[1], "×", 1.5)
