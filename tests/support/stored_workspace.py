"""Saves a small workspace with some of everything, for later releases to open. Run it once for each format.

python -m tests.support.stored_workspace NEW_FOLDER
"""

import json
import shutil
import sqlite3
import sys
import zipfile
from importlib.metadata import version

from citedesk import Workspace
from tests.support.interface import PINNED
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, script

MORE = {
    "symbols": "old_ticker,new_ticker,date\nOLDE,ACME,2023-06-01\n",
    "insiders": "ticker,insider,transaction_date,filed,type,shares,price\nACME,Ana,2024-06-03,2024-06-04,P,100,50\n",
    "macro": "series,date,release_date,value,unit\nUNRATE,2024-05-01,2024-06-07,4.0,Percent\n",
    "features": "date,ticker,sue\n2023-02-03,ACME,1\n2024-06-14,ACME,1\n2024-09-13,ACME,1\n",
    "lexicon": "word,category\nwins,positive\nlawsuit,negative\n",
    "guidance": "ticker,published_at,headline\nACME,2024-06-12T12:00Z,Acme expects full-year revenue of $4.2 billion\n",
}

workspace = Workspace(sys.argv[1])
load(workspace, full_market() | MORE)
shutil.rmtree(workspace.home / "incoming")
with ModelServer() as server:
    workspace.extract(["ACME"], start="2024-06-12", as_of=DAY)
    workspace.score_tone(["BOLT"], start="2024-06-01", as_of=DAY, **server.options)
    published = workspace.analyze("ACME", DAY, horizon=20, **server.options)
    held = workspace.brief("ACME", DAY, review=True)
    runs = {
        "published": published,
        "held": held,
        "capped": workspace.analyze("BOLT", DAY, max_calls=5, **server.options),
        "proposal": workspace.runs.approve(
            workspace.propose(["ACME"], DAY, holdings={"ACME": 9}).run_id, by="Ana"
        ),
        "backtest": workspace.backtest(
            start="2024-05-28", end=DAY, universe="ACME,BOLT", pack=2, **server.options
        ),
    }
    server.behave = script(("price_summary", {"ticker": "ACME"}), "It is calm.")
    runs["chat"] = workspace.chat("How is ACME?", as_of=DAY, **server.options)
workspace.runs.score()
expected = {
    "runs": {name: run.run_id for name, run in runs.items()},
    "rows": {name: span.rows for name, span in workspace.coverage().tables.items()},
    "facts": {key: fact.value for key, fact in workspace.evidence("ACME", "2024-07-19").facts.items()},
    "outcomes": {run.run_id: run.outcome for run in workspace.runs.list(limit=100)},
    "calls": sum(total.usage.calls for total in workspace.runs.totals()),
    "rating": published.decision.rating,
    "draft": held.draft,
}
(workspace.home / "expected.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")
sqlite3.connect(workspace.home / "journal.sqlite").execute("PRAGMA wal_checkpoint(TRUNCATE)")
with zipfile.ZipFile(
    PINNED.with_name(f"workspace-{version('citedesk')}.zip"), "x", zipfile.ZIP_LZMA
) as archive:
    for path in workspace.home.rglob("*"):
        if path.is_file() and not path.name.endswith((".lock", "-wal", "-shm")):
            archive.write(path, path.relative_to(workspace.home))
