"""Have citedesk 0.1.0 build a workspace of real data, with every kind of run that it had, and say what is in it.

`benchmarks/upgrade.py` runs this file with that release's `citedesk` and `tests` on the path, so it can use nothing
that came later:

    python -P stored_first_release.py NEW_FOLDER DATA_FOLDER ANSWERS.json [DATABASE]

Given an empty PostgreSQL database, it makes some more runs in that.
"""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path

import polars as pl
from mcp import Client

from citedesk import Workspace
from tests.support.model_server import ModelServer, Raw, answer, script, varied

DAY = "2025-05-09"
BACKTEST = {"start": "2025-04-14", "end": DAY, "universe": "AAPL,MSFT,UNH", "pack": 3}
SETTINGS = """
max_position = 0.08

[backtest]
cost_bp = 7

[prices."compat:mock"]
input = 3
output = 15

[providers.cheap]
model = "compat:mock"
"""
ROLE = 'instructions = "You doubt the accounts."\nstudies = ["fundamental"]\n'
WORDS = "word,category\nbeats,positive\nlawsuit,negative\n"


def command(workspace, *arguments):
    line = [sys.executable, "-m", "citedesk", "--home", str(workspace.home), *arguments]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def write_own_files(home):
    """Write the settings, a role, and an agent line with its tools."""
    shutil.copytree("examples/support", home / "lines")
    (home / "roles").mkdir()
    (home / "roles/skeptic.toml").write_text(ROLE, encoding="utf-8")
    (home / "citedesk.toml").write_text(SETTINGS, encoding="utf-8")


def import_data(workspace, data):
    """Several vendors' files overlap, and two stocks' prices come in overlapping parts, as updates do."""
    incoming = workspace.home.parent / "incoming"
    incoming.mkdir(exist_ok=True)
    bars = pl.read_csv(data / "stocknet-2014/prices/XOM.csv")
    for first in (0, 400, 800):
        bars.slice(first, 410).write_csv(incoming / f"part-{first}.csv")
        workspace.import_data(incoming / f"part-{first}.csv", ticker="XOM")
    adjusted = pl.read_csv(data / "vendor-samples/stooq/msft_us_d.csv")
    for first in (0, 400, 800):
        adjusted.slice(first, 410).write_csv(incoming / f"adjusted-{first}.csv")
        workspace.import_data(incoming / f"adjusted-{first}.csv", ticker="PARTS", basis="adjusted")
    (incoming / "lexicon.csv").write_text(WORDS, encoding="utf-8")
    workspace.import_data(data / "stocknet-2014", incoming / "lexicon.csv")
    workspace.import_data(data / "dow-2025")
    workspace.import_data(data / "sec-edgar")
    workspace.import_data(data / "vendor-samples", tz="America/New_York")


def decisions(workspace, server):
    model = server.options
    server.behave = varied
    yield "published", workspace.analyze("AAPL", DAY, horizon=20, **model)
    yield "held", workspace.analyze("MSFT", DAY, review=True, **model)
    yield "capped", workspace.analyze("BA", DAY, max_calls=5, **model)
    yield "spanish", workspace.analyze("UNH", DAY, lang="es", rounds=2, **model)
    yield "repeated", workspace.analyze("JPM", DAY, repeat=2, min_agreement=0, risk_rounds=0, **model)
    yield "with_posts", workspace.analyze("AAPL", "2015-12-18", horizon=10, **model)
    yield "rules", workspace.analyze("CAT", DAY)
    yield "brief", workspace.brief("AAPL", DAY, **model)
    yield "llamaindex_brief", workspace.brief("GS", DAY, engine="llamaindex", **model)
    yield "held_brief", workspace.brief("HD", DAY, review=True, **model)
    yield "capped_brief", workspace.brief("V", DAY, max_calls=0, **model)
    held = workspace.brief("IBM", DAY, review=True)
    yield "rejected", workspace.runs.reject(held.run_id, by="Ana", reason="Too thin.")
    held = workspace.analyze("JNJ", DAY, review=True)
    yield "approved", workspace.runs.approve(held.run_id, by="Ana")
    server.behave = lambda call: answer(call, "It rose 987%.") if call.role == "manager" else None
    yield "abandoned", workspace.analyze("MCD", DAY, **model)
    server.behave = lambda call: Raw("no", status=401) if call.role == "trader" else None
    yield "failed", workspace.analyze("PG", DAY, **model)


def proposals_and_backtests(workspace, server):
    server.behave = varied
    holdings = {"AAPL": 90, "CASH": 100_000}
    yield "proposal", workspace.propose(["AAPL"], DAY, holdings=holdings, decide="desk", **server.options)
    held = workspace.propose(["AAPL", "MSFT"], DAY, holdings=holdings)
    yield "approved_proposal", workspace.runs.approve(held.run_id, by="Ana")
    held = workspace.propose(["AAPL"], DAY, holdings=holdings)
    yield "rejected_proposal", workspace.runs.reject(held.run_id, by="Ana")
    yield "backtest", workspace.backtest(**BACKTEST, max_calls=500, **server.options)
    yield "capped_backtest", workspace.backtest(**BACKTEST, blind=True, max_calls=20, **server.options)
    yield "simulated_backtest", workspace.backtest(start="2015-01-05", end="2015-12-18", runs=2)


def conversations(workspace, server):
    server.behave = script(("price_summary", {"ticker": "AAPL"}), "It is calm.")
    yield "chat", workspace.chat("How is AAPL?", as_of=DAY, **server.options)
    yield "capped_chat", workspace.chat("How is AAPL?", as_of=DAY, max_calls=1, **server.options)
    server.behave = script(("lookup_customer", {"email": "ana@example.com"}), "Hello, Ana.")
    yield "line_chat", workspace.chat("I am Ana.", workspace.home / "lines/line.json", **server.options)
    server.behave = script(("request_human", {"reason": "They asked for a person."}))
    yield "handoff", workspace.chat("A person, please.", as_of=DAY, **server.options)
    server.behave = lambda call: Raw("no", status=401)
    yield "failed_chat", workspace.chat("Hello?", as_of=DAY, **server.options)


def upkeep(workspace, server):
    """Make the kinds of run that return no id: `extract`, `tone`, `reflect`, `doctor`, `mcp` and `gather`."""
    server.behave = lambda call: None
    workspace.extract()
    workspace.score_tone(["AAPL"], start="2025-05-01", as_of=DAY, **server.options)
    workspace.runs.score(reflect=True, **server.options)
    command(workspace, "doctor", *server.flags).communicate()

    async def call_a_tool():
        with workspace.mcp_server(DAY) as tools:
            async with Client(tools) as client:
                await client.call_tool("price_summary", {"ticker": "AAPL"})

    asyncio.run(call_a_tool())
    serving = command(workspace, "mcp", "--http", "--port", "0", "--as-of", DAY)
    try:
        address = next(word for line in serving.stderr for word in line.split() if word.startswith("http://"))
        workspace.brief("AXP", DAY, mcp=address)
    finally:
        serving.kill()  # which leaves its run unfinished
        serving.wait()


def killed_at_the_trader(workspace, server):
    """Kill a decision while the trader's call is in flight, and return its summary."""
    reached, killed = threading.Event(), threading.Event()

    def behave(call):
        if call.role == "trader":
            reached.set()
            killed.wait()

    server.behave = behave
    process = command(workspace, "analyze", "HON", "--as-of", DAY, *server.flags)
    in_flight = reached.wait(timeout=300)
    process.kill()
    killed.set()
    assert in_flight, process.communicate()
    process.wait()
    return workspace.runs.list(limit=1)[0]


def account_of(workspace, named):
    """Return what this release says of a journal."""
    runs = workspace.runs
    return {
        "named": named,
        "records": {run.run_id: runs.get(run.run_id).to_json() for run in runs.list(limit=1000)},
        "totals": [total.to_json() for total in runs.totals()],
    }


def main(folder, data, answers, database=None):
    write_own_files(Path(folder))
    workspace, said = Workspace(folder), {}
    import_data(workspace, Path(data))
    with ModelServer() as server:
        named = {}
        for make in (decisions, proposals_and_backtests, conversations):
            named |= {name: run.run_id for name, run in make(workspace, server)}
        upkeep(workspace, server)
        named["killed"] = killed_at_the_trader(workspace, server).run_id
        said["sqlite"] = account_of(workspace, named)
        if database:
            shared = Workspace(folder, database=database)
            first_few = islice(decisions(shared, server), 4)
            said["postgres"] = account_of(shared, {name: run.run_id for name, run in first_few})
    trades = workspace.runs.export(named["approved_proposal"], Path(answers).with_suffix(".csv"))
    said["trades"] = trades.read_text(encoding="utf-8")
    Path(answers).write_text(json.dumps(said), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
