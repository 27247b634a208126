"""Backtests of a mock model that fills every answer to its limit.

The quote is measured only if CITEDESK_TEST_MODEL names a model, whose tokenizer counts what was sent.
"""

import asyncio
import shutil
import time
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.measure import Row, command
from citedesk import Workspace, write_sample
from citedesk.lab.batches import Schedule
from citedesk.lab.panel import build_panel
from citedesk.models.interface import Request
from citedesk.models.registry import open_model
from citedesk.models.schemas import choice, object_of
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.models import ModelOptions
from tests.support.markets import full_market, load
from tests.support.model_server import ModelServer, varied
from tests.support.tokens import MODEL, count_tokens

LATENCY, AT_ONCE = 0.2, 64


def run(folder):
    rich, sample = Workspace(folder / "rich"), Workspace(folder / "sample")
    load(rich, full_market())
    sample.import_data(*write_sample(folder / "files", years=2))
    yield from _screening(sample)
    yield from _quoting(sample)
    with ModelServer() as server:
        server.behave = varied
        for name, workspace, span in (
            ("the sample market", sample, {"start": "2025-12-15"}),
            ("stocks with all four kinds of data", rich, {"start": "2024-06-10", "end": "2024-06-28"}),
        ):
            (calls, characters, quoted), alone = (
                _effort(workspace, server, pack=pack, **span) for pack in (20, 1)
            )
            if workspace is sample:
                yield Row(
                    "calls a decision at `--pack 20`, with its one-call rival",
                    calls,
                    most=0.7,
                    baseline=Row("unpacked", alone[0]),
                )
            yield Row(
                f"characters in, a decision: {name}",
                characters,
                most=25_000,
                baseline=Row("unpacked", alone[1]),
            )
            if MODEL:
                yield Row(
                    f"the quote's input against the tokens that {MODEL} counts",
                    quoted,
                    "%",
                    most=120,
                    least=80,
                    baseline=Row("unpacked", alone[2], "%"),
                )

        server.behave = lambda call: time.sleep(LATENCY) or varied(call)
        peaks, bare = [], Row("the model layer alone", asyncio.run(_bare_throughput(server)), "%")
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
                    f"throughput at `--pack {pack}`, 200 ms and 64 at once",
                    100 * ideal / busy,
                    "%",
                    baseline=bare,
                )
                yield Row("its CPU time a call", 1_000 * cost.cpu_seconds / len(server.calls), "ms")
                yield Row("its CPU time against the clock", 100 * cost.cpu_seconds / cost.seconds, "%")
        yield Row(
            "memory over 40 weeks",
            peaks[2],
            "MB",
            round(1.25 * peaks[1]),
            baseline=Row("over 4", peaks[1], "MB"),
        )


def _quoting(workspace):
    """A quote for two years of the sample market, beside the count that rehearses every decision."""
    model = "anthropic:claude-haiku-4-5"
    cost = command(workspace.home, "backtest", "--quote", "--model", model, "--pack", 20, repeats=3)
    sampled, started = workspace.quote(model=model, pack=20), time.process_time()
    with patch("citedesk.lab.quote.EXACT_UP_TO", sampled.decisions):
        exact = workspace.quote(model=model, pack=20).expected
    counting = Row("counting exactly", time.process_time() - started, "s")
    yield Row(
        f"`--quote` for {sampled.decisions:,} decisions, CPU", cost.cpu_seconds, "s", 8, baseline=counting
    )
    for name in ("calls", "input_tokens"):
        share = 100 * getattr(sampled.expected, name) / getattr(exact, name)
        yield Row(f"its `{name}` against the exact count", share, "%", most=110, least=90)


def _screening(workspace):
    """What `--screen` would leave out of a desk that reads the scores with noise."""
    options = BacktestOptions(screen=True)
    schedule = Schedule(panel := build_panel(workspace._runtime.present(), options), options)
    sent = {(panel.days[row], panel.grid.companies[column]) for row, column in np.argwhere(schedule.sent)}
    held = (
        workspace.backtest(runs=1, rounds=1)
        .weights()
        .filter(strategy="desk")
        .filter(pl.col("date") < panel.days[-1])
    )
    kept = [pair in sent for pair in held.select("date", "ticker").iter_rows()]
    yield Row("`--screen`: stocks sent", 100 * len(sent) / schedule.eligible.sum(), "%")
    yield Row("the simulated desk's positions that it keeps", 100 * np.mean(kept), "%")


def _effort(workspace, server, **settings):
    """Return the calls and characters a decision, and the quoted input as a percentage of the tokens sent."""
    server.calls.clear()
    quote = workspace.quote(**settings, **server.options)
    workspace.backtest(**settings, **server.options)
    characters = sum(call.characters for call in server.calls)
    return (
        len(server.calls) / quote.decisions,
        characters / quote.decisions,
        100 * quote.expected.input_tokens / count_tokens(server.calls) if MODEL else None,
    )


async def _bare_throughput(server):
    """With no evidence, checks or journal, and the mock in the same process."""
    model, schema = (
        open_model("compat:mock", ModelOptions(**server.options), {}),
        object_of({"view": choice(["a"])}),
    )

    async def ten_calls():
        for _ in range(10):
            await model.complete(Request("", "Hello", schema, 100))

    await model.complete(Request("", "Hello", schema, 100))
    started = time.monotonic()
    await asyncio.gather(*(ten_calls() for _ in range(AT_ONCE)))
    await model.close()
    return 100 * 10 * LATENCY / (time.monotonic() - started)
