"""The `upgrade` suite reads each run that 0.1.0 stored, finishes those that are open, and does new work beside them."""

import sys
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import httpx

from benchmarks.measure import public_data
from citedesk import Workspace
from citedesk.cli import main
from tests.support.model_server import ModelServer, script, varied
from tests.support.stored_first_release import DAY
from tests.support.web import running


def stored_answers_changed(home, database, said):
    """Count the runs, and the lines of the totals, in which today's code does not find all that 0.1.0 did."""
    runs = Workspace(home, database=database).runs
    pairs = [(record, runs.get(run_id).to_json()) for run_id, record in said["records"].items()]
    pairs += zip(said["totals"], (total.to_json() for total in runs.totals()), strict=True)
    return sum(not _holds(now, then) for then, now in pairs)


def _holds(now, then):
    """Say whether a JSON value has all of an earlier one. It may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and _holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(_holds, now, then))
    return now == then


def failed_uses(home, database, said, trades):
    """Return how many things were tried on the workspace, and how many gave a wrong result. Each of those is named."""
    workspace = Workspace(home, database=database)
    with ModelServer() as server:
        uses = [*_reading(workspace, said, database), *_finishing(workspace, said, server)]
        if not database:
            uses += _new_work(workspace, said["named"], trades, server)
    for run in workspace.runs.list(limit=1000):
        uses.append((f"verify {run.run_id} afterwards", workspace.runs.verify(run.run_id).ok))
    failed = [name for name, worked in uses if not worked]
    for name in failed:
        print(f"This failed: {name}", file=sys.stderr)
    return len(uses), len(failed)


def _reading(workspace, said, database):
    runs = workspace.runs
    with running(workspace) as url, httpx.Client(base_url=url, timeout=60) as app:
        for run_id, record in said["records"].items():
            name, result = f"{record['kind']} {run_id}", record["documents"].get("result")
            if not database:
                yield f"show {name}", run_id in _printed(workspace, "runs", "show", run_id, "--prompts")
            yield f"the page of {name}", app.get(f"/runs/{run_id}").status_code == 200
            yield f"verify {name}", runs.verify(run_id).ok
            if record["kind"] != "proposal":
                exported = runs.export(run_id, workspace.home / "exported.json")
                yield f"export {name}", runs.verify(exported).ok
            if record["kind"] in ("analyze", "brief") and result and (result["report"] or result["draft"]):
                yield f"replay {name}", runs.replay(run_id).report == (result["report"] or result["draft"])


def _printed(workspace, *arguments):
    with redirect_stdout(StringIO()) as output:
        try:
            main(["--home", str(workspace.home), *arguments])
        except SystemExit as stop:
            return "" if stop.code else output.getvalue()


def _finishing(workspace, said, server):
    runs = workspace.runs
    server.behave = varied
    for run_id, record in said["records"].items():
        name = f"{record['kind']} {run_id}"
        if record["outcome"] == "awaiting_review":
            approved = runs.approve(run_id, by="Ben")
            yield f"approve {name}", approved.outcome == "published"
            if draft := record["documents"]["result"].get("draft"):
                yield f"publish {name}", Path(approved.files["markdown"]).read_text(encoding="utf-8") == draft
        elif record["outcome"] == "handoff":
            yield f"take {name}", runs.approve(run_id, by="Ben").outcome == "handoff"
        elif record["outcome"] in (None, "capped", "error") and record["kind"] not in ("chat", "mcp"):
            resumed = runs.resume(run_id, max_calls=500, base_url=server.options["base_url"])
            yield f"resume {name}", (resumed.run_id, resumed.outcome) == (run_id, "published")
            paid = Counter(call.step for call in runs.get(run_id).calls if call.status == "answered")
            if record["kind"] != "backtest":  # whose steps recur on each date
                yield f"repeat no call of {name}", max(paid.values()) == 1


def _new_work(workspace, named, trades, server):
    runs, address = workspace.runs, server.options["base_url"]
    exported = runs.export(named["approved_proposal"], workspace.home / "trades.csv")
    yield "export the trades", exported.read_text(encoding="utf-8") == trades
    server.behave = script("Still here.")
    for name in ("chat", "line_chat"):
        yield f"go on with {name}", workspace.chat("And now?", run=named[name], base_url=address).turns == 2
    yield "keep the settings", workspace.settings.max_position == 0.08
    yield "keep the agent's line", "support" in workspace.lines()
    yield "score the decisions", runs.score().hindsight[0].decisions > 0

    before = workspace.evidence("AAPL", DAY)
    filing = public_data("filings/AAPL-10-K-2024-11-01.html.gz")
    imported = workspace.import_data(filing, ticker="AAPL", filed="2024-11-01")
    yield "import a filing", bool(workspace.search("supply chain", "AAPL", DAY, form="10-K").results)
    server.behave = lambda call: None
    note = workspace.analyze("AAPL", DAY, depth="full", **server.options)
    yield "write a note", note.outcome == "published" and note.note is not None
    yield "keep the role", "skeptic" in {part.role for part in note.notes}
    digest = workspace.digest(["AAPL", "MSFT", "UNH"], DAY)
    yield "make a digest", len(digest.stocks) + len(digest.quiet) == 3
    workspace.imports.undo(imported.import_id)
    yield "undo the import", workspace.evidence("AAPL", DAY).facts == before.facts
