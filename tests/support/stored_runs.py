"""Save a workspace with every kind of run in every state, for later releases to open.

Run it once for each release, with that release installed:

    python -m tests.support.stored_runs NEW_FOLDER
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
import zipfile
from importlib.metadata import version
from pathlib import Path

from citedesk import Workspace
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, Raw, answer, script, varied

PRICES = {"compat:mock": {"input": 3, "output": 15}}
BACKTEST = {"start": "2024-05-20", "end": DAY, "universe": "ACME,BOLT,CRUX", "pack": 3}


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


def main(folder):
    workspace = Workspace(folder)
    load(workspace, full_market())
    shutil.rmtree(workspace.home / "incoming")
    with ModelServer() as server:
        runs = make_runs(workspace, server)
    workspace.runs.export(runs["published"], workspace.home / "exported.json")
    expected = {
        name: {"run_id": run_id, "outcome": record.outcome, "calls": record.usage.calls}
        for name, run_id in runs.items()
        for record in [workspace.runs.get(run_id)]
    }
    (workspace.home / "expected.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")
    for database in ("journal.sqlite", "checkpoints.sqlite"):
        sqlite3.connect(workspace.home / database).execute("PRAGMA wal_checkpoint(TRUNCATE)")
    target = Path(__file__).parents[1] / f"released/runs-{version('citedesk')}.zip"
    with zipfile.ZipFile(target, "x", zipfile.ZIP_LZMA) as archive:
        for path in workspace.home.rglob("*"):
            if (
                path.is_file()
                and path.parent.name != "locks"
                and not path.name.endswith((".lock", "-wal", "-shm"))
            ):
                archive.write(path, path.relative_to(workspace.home))


if __name__ == "__main__":
    main(sys.argv[1])
