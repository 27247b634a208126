"""Save a workspace with every kind of run in every state, for later releases to open.

Run it once for each release:

    python -m tests.support.stored_runs
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from mcp import Client

from citedesk.errors import BatchWaiting
from tests.support import library
from tests.support.batch_server import BatchServer
from tests.support.host_drafts import draft_with
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, Raw, answer, script, varied
from tests.support.stored_archive import archived
from tests.support.verifying import verifying

PRICES = {"compat:mock": {"input": 3, "output": 15}}
BACKTEST = {"start": "2024-05-20", "end": DAY, "universe": "ACME,BOLT,CRUX", "pack": 3}
BATCHED = {"start": "2024-05-28", "end": DAY, "universe": "ACME,BOLT", "pack": 2, "analysts": "technical"}
_BATCH_PORT = 28417


class _AtOneAddress(BatchServer):
    def server_bind(self):
        self.server_address = ("127.0.0.1", _BATCH_PORT)
        super().server_bind()


@contextmanager
def batch_provider():
    """Yield the mock of the batch API. A batch is collected only where it was sent, so its users share one port."""
    with (
        FileLock(Path(tempfile.gettempdir(), f"citedesk-port-{_BATCH_PORT}.lock")),
        _AtOneAddress() as server,
    ):
        yield server


def write_with_figures(evidence):
    """Return a behaviour that states figures in each way that the release's checker accepts."""
    story = evidence.news[0]
    amount = story.headline.split("$")[1].split(" million")[0]
    close = evidence.facts["close"].value
    texts = {
        "technical": (f"The stock closed at ${close:.2f}, after {{return_20d}} in 20 sessions.", ["close"]),
        "news": (f"The newest story is about a matter worth ${amount} million.", [story.ref]),
        "fundamental": ("Revenue was {revenue}, and the net margin {net_margin}.", ["revenue"]),
    }

    def behave(call):
        if call.role == "bull" and "was rejected" not in call.text:
            return answer(call, "The stock has gained 987% this year.")
        if call.role in texts:
            return answer(call, *texts[call.role])
        if call.role == "trader":
            levels = {"entry": close, "stop": round(close * 0.9, 2), "target": round(close * 1.2, 2)}
            return answer(call, "Buy with a stop at {stop}.", ["close"], action="buy", **levels)
        if call.role == "manager":
            return answer(call, decision="buy")
        return None

    return behave


def killed_at_the_trader(workspace, server):
    """Kill a decision while the trader's call is in flight, and return its id."""
    reached, killed = threading.Event(), threading.Event()

    def behave(call):
        if call.role == "trader":
            reached.set()
            killed.wait()

    server.behave = behave
    arguments = ["--home", workspace.home, "analyze", "HALO", "--as-of", DAY, *server.flags]
    process = subprocess.Popen([sys.executable, "-m", "citedesk", *arguments])
    reached.wait()
    process.kill()
    process.wait()
    killed.set()
    return workspace.runs.list(limit=1)[0].run_id


def make_runs(workspace, server):
    """Make the runs, and return their ids by name."""
    model = server.options | {"prices": PRICES}
    runs = {}
    server.behave = write_with_figures(workspace.evidence("ACME", DAY))
    runs["published"] = workspace.analyze("ACME", DAY, horizon=20, **model)
    runs["held"] = workspace.analyze("ACME", DAY, review=True, **model)
    server.behave = varied
    runs["spanish"] = workspace.analyze("BOLT", DAY, lang="es", rounds=2, **model)
    runs["repeated"] = workspace.analyze("CRUX", DAY, repeat=2, min_agreement=0, risk_rounds=0, **model)
    runs["capped"] = workspace.analyze("DYNA", DAY, max_calls=5, **model)
    runs["rules"] = workspace.analyze("EPIC", DAY)
    runs["rules_spanish"] = workspace.analyze("EPIC", DAY, lang="es")
    runs["brief"] = workspace.brief("ACME", DAY, **model)
    runs["capped_brief"] = workspace.brief("BOLT", DAY, max_calls=0, **model)
    held = workspace.brief("CRUX", DAY, review=True)
    runs["rejected"] = workspace.runs.reject(held.run_id, by="Ana", reason="Too thin.")
    holdings = {"ACME": 90, "CASH": 10_000}
    runs["proposal"] = workspace.propose(["ACME"], DAY, holdings=holdings, decide="desk", **model)
    runs["backtest"] = workspace.backtest(**BACKTEST, max_calls=500, **model)
    runs["capped_backtest"] = workspace.backtest(**BACKTEST, blind=True, max_calls=20, **model)
    runs["simulated_backtest"] = workspace.backtest(end=DAY, runs=2)
    server.behave = lambda call: answer(call, "It rose 987%.") if call.role == "manager" else None
    runs["abandoned"] = workspace.analyze("FLUX", DAY, **model)
    server.behave = lambda call: Raw("no", status=401) if call.role == "trader" else None
    runs["failed"] = workspace.analyze("GRID", DAY, **model)
    server.behave = script(("price_summary", {"ticker": "ACME"}), "It is calm.")
    runs["chat"] = workspace.chat("How is ACME?", as_of=DAY, **model)
    server.behave = script(("request_human", {"reason": "They asked for a person."}))
    runs["handoff"] = workspace.chat("A person, please.", as_of=DAY, **model)
    return {name: run.run_id for name, run in runs.items()} | {
        "killed": killed_at_the_trader(workspace, server)
    }


def make_research(workspace, server):
    """Make the full notes, the digests and a check, and return their ids by name."""
    model, runs = server.options | {"prices": PRICES}, {}
    library.add(workspace, "kite.txt", library.annual_report(), "2024-02-01", "KITE")
    server.behave = lambda call: None
    runs["note"] = workspace.analyze("KITE", DAY, depth="full", **model)
    runs["capped_note"] = workspace.analyze("KITE", "2024-06-13", depth="full", max_calls=5, **model)
    workspace.watchlists.add("Core", ["ACME", "BOLT", "KITE"])
    runs["digest"] = workspace.digest(as_of=DAY, watchlist="Core")
    server.behave = verifying({"closed": "contradicted"})
    judge = {"verifier": model["model"], "base_url": model["base_url"]}
    runs["check"] = workspace.check("The mill was closed.", "The mill is open, and makes anvils.", **judge)
    return {name: run.run_id for name, run in runs.items()}


def make_trials(workspace):
    """Make a sweep that is set aside, and a fitted backtest whose rule is in use. Return their ids by name."""
    sweep = workspace.sweep({"threshold": [0.5, 0.75]}, end=DAY)
    workspace.trials.set_aside(sweep.run_id, "The costs were wrong.")
    fitted = workspace.backtest(fit=True, end="2024-09-06", runs=1, rounds=1, save_rule="learned")
    workspace.rules.use("learned")
    return {"sweep": sweep.run_id, "fitted": fitted.run_id}


def serve_a_host(workspace):
    """Have an MCP host write a note, and return the id of the server's run."""

    async def write():
        with workspace.mcp_server(DAY) as server:
            async with Client(server) as client:
                await client.call_tool("check_note", {"ticker": "JADE", "draft": draft_with()})

    asyncio.run(write())
    return workspace.runs.list(kind="mcp")[0].run_id


def leave_batches_out(workspace):
    """Leave a backtest waiting for a batch, and return its id. `batches.json` has what the provider would hold."""
    with batch_provider() as server, suppress(BatchWaiting):
        model = server.options_for("anthropic:claude-haiku-4-5")
        workspace.backtest(**BATCHED, **model, rounds=1, risk_rounds=0, batch=True, detach=True, max_cost=50)
    batches = [{"id": job.id, "lines": job.lines, "route": job.route} for job in server.jobs]
    (workspace.home / "batches.json").write_text(json.dumps(batches), encoding="utf-8")
    return workspace.runs.list(kind="backtest")[0].run_id


def main():
    with archived("runs") as (workspace, expected), ModelServer() as server:
        load(workspace, full_market())
        runs = make_runs(workspace, server) | make_research(workspace, server)
        runs |= {"mcp": serve_a_host(workspace), "batch": leave_batches_out(workspace)}
        runs |= make_trials(workspace)
        workspace.runs.export(runs["published"], workspace.home / "exported.json")
        for name in ("note", "digest"):
            workspace.runs.export(runs[name], workspace.home / f"exported-{name}.json")
        for name, run_id in runs.items():
            record = workspace.runs.get(run_id)
            expected[name] = {"run_id": run_id, "outcome": record.outcome, "calls": record.usage.calls}


if __name__ == "__main__":
    main()
